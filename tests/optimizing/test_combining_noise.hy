"quasi-optimize with noisy critics and tables of outcomes, against what was planted."

(import random [Random]
        numpy :as np
        pytest
        benchmarks.combining [Problem by-critic by-table measured]
        qo [QoError Strategy decide-many leaf-count quasi-optimize read-strategy space why]
        quasiopt.trees.nodes [leaf])

(setv SQUARE (space {"x" #(0.0 1.0) "y" #(0.0 1.0)})
      [LEFT RIGHT] (gfor name ["left" "right"] (Strategy name SQUARE (leaf name)))
      GRID (. (np.random.default-rng 0) (random #(2000 2))))


(defn noisy [quality seed [log None]]
  (setv rng (Random seed))
  (fn [situation action]
    (when (is-not log None)
      (.append log situation))
    (.gauss rng (quality situation action) 1)))


(defn sided [situation action]
  (float (= (= action "left") (< (get situation "x") 0.4))))


(defn striped [name actions]
  (read-strategy (+ f"(strategy {name} (space (x real 0 1) (y real 0 1)) (split x "
                    (.join "" (gfor [i action] (enumerate actions 1) f"({(/ i (len actions))} (act {action}))")) "))")))


(defn test-regret-on-the-four-strategy-problem []
  (setv regrets (lfor seed (range 3)
                      :setv problem (Problem seed 0.2)
                      (get (measured problem (fn [] (by-critic problem 10_000))) 0)))
  (assert (< (np.mean regrets) 0.28)))


(defn test-calls-go-where-the-choice-is-close-and-within-the-budget []
  (setv log []
        best (quasi-optimize [LEFT RIGHT] :critic (noisy sided 1 log) :budget 3000))
  (assert (<= (len log) 3000))
  (assert (= (len log) best.report.calls))
  (assert (> (np.mean (lfor situation log (< (abs (- (get situation "x") 0.4)) 0.05))) 0.2))
  (assert (> (np.mean (= (= (decide-many best GRID) "left") (< (get GRID.T 0) 0.4))) 0.98)))


(defn test-a-seed-repeats-exactly []
  (setv [one two other] (gfor seed [5 5 6] (quasi-optimize [LEFT RIGHT] :critic (noisy sided 0) :budget 400 :seed seed)))
  (assert (= [one one.report.gain] [two two.report.gain]))
  (assert (!= one.report.gain other.report.gain)))


(defn test-the-interval-holds-the-true-gain []
  (defn held? [seed]
    (setv best (quasi-optimize [LEFT RIGHT] :critic (noisy sided seed) :budget 500 :seed seed)
          [low high] best.report.interval
          worth (fn [actions] (np.mean (= (= actions "left") (< (get GRID.T 0) 0.4)))))
    (<= low (- (worth (decide-many best GRID)) (worth best.report.best-input)) high))
  (assert (>= (sum (map held? (range 30))) 26)))


(defn test-pure-noise-leaves-the-best-input-alone []
  (setv inputs [(striped "one" (* "ab" 10)) (striped "two" (* "bca" 7))])
  (defn kept? [seed]
    (setv best (quasi-optimize inputs :critic (noisy (fn [s a] 0) seed) :budget 800 :seed seed)
          usual (next (gfor one inputs :if (= one.name best.report.best-input) one)))
    (assert (is (get best.report.parts usual.name) (max (.values best.report.parts) :key (fn [part] part.quality))))
    (.all (= (decide-many best GRID) (decide-many usual GRID))))
  (assert (>= (sum (map kept? (range 15))) 12)))


(defn test-a-critic-that-is-seldom-random-is-not-taken-for-exact []
  (setv rng (Random 0)
        inputs (lfor name "ab" (Strategy name (space {"x" (range 400)}) (leaf name)))
        best (quasi-optimize inputs :critic (fn [s a] (< (.random rng) 0.02)) :budget 2000))
  (assert (= [best.report.basis (leaf-count best)] ["fresh calls" 1])))


(defn test-a-small-space-is-asked-about-again-and-again []
  (setv inputs (lfor name "ab" (Strategy name (space {"mood" ["calm" "wild" "drunk"]}) (leaf name)))
        best (quasi-optimize inputs :budget 3000
                             :critic (noisy (fn [s action] (* 0.4 (= (= action "a") (= (get s "mood") "wild")))) 0)))
  (assert (= (lfor mood ["calm" "wild" "drunk"] (best {"mood" mood})) ["b" "a" "b"])))


(defn outcomes [count [seed 0]]
  (setv rng (np.random.default-rng seed)
        [x y] (.random rng #(2 count)))
  {"x" x "y" y "left" (.normal rng (< x 0.4)) "right" (.normal rng (>= x 0.4))})


(defn test-every-way-to-give-outcomes-finds-the-same []
  (setv table (outcomes 2000)
        other {"x" (get table "x") "y" (get table "y") "l" (get table "left") "r" (get table "right")}
        results [(quasi-optimize [LEFT RIGHT] :outcomes table)
                 (quasi-optimize [LEFT RIGHT] :situations other :outcomes ["l" "r"])
                 (quasi-optimize [LEFT RIGHT] :situations other :outcomes {"right" "r" "left" "l"})
                 (quasi-optimize table :outcomes ["left" "right"] :space SQUARE)
                 (quasi-optimize other :outcomes {"left" "l" "right" "r"} :variables ["x" "y"])
                 (quasi-optimize table :outcomes (np.array ["left" "right"]))
                 (quasi-optimize table :outcomes ["left" "right"])])
  (for [best results]
    (assert (= [(leaf-count best) best.report.basis best.report.checked] [2 "held-out rows" 400]))
    (assert (> (np.mean (= (= (decide-many best GRID) "left") (< (get GRID.T 0) 0.4))) 0.98))
    (assert (< (get best.report.interval 0) 0.4 (get best.report.interval 1)))))


(defn test-a-column-of-many-names-is-not-taken-for-a-cause []
  (setv table {#** (outcomes 1500) "customer" (lfor i (range 1500) f"c{(% i 400)}")}
        best (quasi-optimize table :outcomes ["left" "right"]))
  (assert (= [(leaf-count best) best.tree.variable.name] [2 "x"])))


(defn test-a-large-table-leaves-almost-no-regret []
  (setv problem (Problem 1 0.2))
  (assert (< (get (measured problem (fn [] (by-table problem #* (.table problem 30_000)))) 0) 0.05)))


(defn test-a-weak-lead-is-dropped-by-the-usual-rules-only []
  ;; On the right, `right` leads by 0.05 where the standard error is 0.2.
  (setv table {"x" (+ (* [0.25] 40) (* [0.75] 26)) "y" (* [0.5] 66)
               "one" (+ (* [5 5.5] 20) (* [0] 26)) "two" (+ (* [0] 40) (* [1.05 -0.95] 13))}
        inputs [(striped "one" "aa") (striped "two" "bb")]
        cautious (quasi-optimize inputs :outcomes table)
        there {"x" 0.75 "y" 0.5})
  (assert (= [(cautious there) ((quasi-optimize inputs :outcomes table :rules None) there)] ["a" "b"]))
  (assert (in "keep-best-input" (repr (why cautious there))))
  (assert (is cautious.report.interval None)))


(defn test-the-majority-rules-settle-a-close-call []
  (setv inputs [(striped "one" "a") (striped "two" "b") (striped "three" "b")]
        table {"x" (* [0.5] 20) "y" (* [0.5] 20) "one" (* [1.1 -0.9] 10) "two" (* [0] 20) "three" (* [0] 20)})
  (assert (= (lfor rules ["cautious" "majority"] ((quasi-optimize inputs :outcomes table :rules rules) {"x" 0.5 "y" 0.5}))
             ["a" "b"])))


(defn [(pytest.mark.parametrize
         ["options" "words"]
         [[{"outcomes" {"x" [0.1] "y" [0.1] "left" [1]}} "no column 'right'"]
          [{"outcomes" {"x" [0.1 0.2] "y" [0.1 0.2] "left" [1 None] "right" [1 2]}} "'left' is missing"]
          [{"outcomes" ["left"] "situations" (outcomes 5)} "one column for each"]
          [{"outcomes" ["left" "right"]} "table as :situations"]
          [{"outcomes" (outcomes 5) "budget" 9} "no use for 'budget'"]])]
  test-bad-outcomes-are-named [options words]
  (with [(pytest.raises QoError :match words)]
    (quasi-optimize [LEFT RIGHT] #** options)))
