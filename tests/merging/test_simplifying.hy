(import functools [cache]
        itertools [combinations product]
        random [Random]
        subprocess
        hy
        numpy :as np
        pytest
        quasiopt.merging.boxes [Boxes]
        quasiopt.merging.searching [Searcher]
        quasiopt.merging.simplifying [simplify]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.trees.actions [UNDEFINED action-key any-of mix shares]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.nodes [binary-split leaf split]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.routing [decide-codes]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spaces [optional space]
        quasiopt.trees.strategies [Strategy leaf-count]
        quasiopt.trees.walks [pathway-count pathways]
        tests.brute [DATA all-situations random-strategy slow-decide])


(defn tabled [sp action]
  "Return the full tree of `(action values)` over a small space of ints and one-ofs."
  (defn grown [values]
    (if (= (len values) (len sp))
        (leaf (action values))
        (do (setv v (get sp (len values)))
            (split v (lfor value (domain v) #((cell v value) (grown #(#* values value))))))))
  (Strategy "table" sp (grown #())))


(defn domain [v]
  #(#* (or v.values (range v.low (+ v.high 1))) #* (if (is v.missing None) [] [None])))


(defn cell [v value]
  (if (or v.values (is value None)) (.group v [value]) (._replace v.whole :low (- value 1) :high value :bits 0)))


(defn fewest-leaves [s]
  "Return the fewest leaves of any tree for `s`, by trying every split of every part."
  (defn sides [v values]
    (setv present (lfor value values :if (is-not value None) value))
    (if v.ordered
        (lfor end (range (+ (len present) 1)) extra [[] [None]] (set (+ (cut present end) extra)))
        (lfor size (range 1 (len values)) group (combinations values size) (set group))))
  (defn [cache] fewest [part]
    (if (set.intersection #* (gfor values (product #* part)
                                   (sfor [action _] (shares (. (leaf-at s (dict (zip s.space.names values))) action)) action)))
        1
        (min (gfor [i values] (enumerate part)
                   side (sides (get s.space i) values)
                   :setv halves (lfor keep [True False] (tuple (gfor value values :if (= (in value side) keep) value)))
                   :if (all halves)
                   (sum (gfor half halves (fewest #(#* (cut part i) half #* (cut part (+ i 1) None)))))))))
  (fewest (tuple (map domain s.space))))


(defn deep-tree [rng variables leaves]
  "Return a strategy that splits real variables at points that never recur."
  (setv sp (space (dfor i (range variables) f"x{i}" #(0.0 1.0))))
  (defn grown [count box]
    (setv i (.randrange rng variables)
          point (.uniform rng #* (get box i))
          half (.randint rng 1 (max 1 (- count 1))))
    (if (= count 1)
        (leaf (.randrange rng 3))
        (binary-split (get sp i) point (grown half (| box {i #((get box i 0) point)}))
                      (grown (- count half) (| box {i #(point (get box i 1))})))))
  (Strategy "deep" sp (grown leaves (dict.fromkeys (range variables) #(0.0 1.0)))))


(defn test-simplifying-keeps-the-behaviour-and-never-adds-leaves []
  (for [seed (range 60)]
    (setv s (random-strategy (Random seed) :depth 4 :actions [1 1.0 True UNDEFINED (mix {"a" 1 "b" 1})])
          small (simplify s))
    (for [situation (all-situations s.space)]
      (assert (= #* (gfor one [s small] (action-key (slow-decide one situation))))))
    (assert (<= (leaf-count small) (leaf-count s)))
    (assert (= (leaf-count small) small.report.leaves (len (list (pathways small.root s.space)))))
    (assert (is (. (read-strategy (.as-data small)) root) small.root))))


(defn [(pytest.mark.parametrize "actions" [["a" "a" "b"] ["a" "b" (any-of "ab") (any-of "bc") (any-of "ac")]])
       (pytest.mark.parametrize "specs" [{"x" (range 3) "y" (range 4) "z" (range 2)}
                                         {"x" (optional (range 3)) "y" (optional (range 2))}
                                         {"x" ["p" "q" "r" None] "y" (range 3)}])]
  test-optimal-matches-brute-force [specs actions]
  (for [seed (range 6)]
    (setv rng (Random seed)
          s (tabled (space specs) (fn [_] (.choice rng actions)))
          small (simplify s :optimal True))
    (assert (= (leaf-count small) (fewest-leaves s)))
    (assert small.report.optimal)
    (for [situation (all-situations s.space)]
      (assert (<= (.keys (dict (shares (slow-decide small situation)))) (.keys (dict (shares (slow-decide s situation)))))))))


(defn test-the-table-of-boxes-matches-brute-force []
  (for [seed (range 5)]
    (setv rng (Random seed)
          s (tabled (space {"x" (range 4) "y" (range 2) "z" (range 3)}) (fn [_] (.choice rng "aab")))
          searcher (Searcher s.space s.root True (Meter "test")))
    (.load searcher :canonical True :steps Inf)
    (setv root (.optimum (Boxes searcher.reduced searcher.tests searcher.leaves) Inf))
    (assert (= (pathway-count root) (fewest-leaves s)))
    (assert (is (canonical root s.space) (canonical s.root s.space)))))


(defn test-optimal-out-of-time-gives-the-best-so-far-with-a-bound []
  (setv s (tabled (space (dict.fromkeys "abcde" (range 4))) (fn [values] (% (hash values) 3)))
        small (simplify s :optimal True :seconds 1e-6))
  (assert (not small.report.optimal))
  (assert (< 1 small.report.bound (leaf-count small) (leaf-count s)))
  (assert (is (canonical small.root s.space) (canonical s.root s.space))))


(defn test-each-branch-may-take-its-own-order []
  (setv s (tabled (space {"a" (range 2) "b" (range 2) "pick" (range 2)}) (fn [values] (get values (get values 2)))))
  (assert (= (leaf-count (simplify s)) 4)))


(defn test-a-deep-tree-over-many-reals-shrinks-without-its-canonical-form []
  (setv s (deep-tree (Random 0) 25 600)
        small (simplify s)
        rows (sample s.space 20_000 (np.random.default-rng 0)))
  (assert (< (leaf-count small) (* 0.9 (leaf-count s))))
  (assert (.all (= (decide-codes small rows) (decide-codes s rows)))))


(defn test-a-large-ensemble-is-merged-with-its-most-tested-variables-first [monkeypatch]
  (.setattr monkeypatch "quasiopt.merging.simplifying.NODES_IN_ANY_ORDER" 1)
  (setv s (read-strategy "(strategy s (space (a int 0 1) (b int 0 1) (pick int 0 1))
                            (ensemble vote (split pick (0 (split a (0 (act 0)) (1 (act 1))))
                                                       (1 (split b (0 (act 0)) (1 (act 1)))))))")
        small (simplify s :effort 0))
  (assert (= [small.report.before (leaf-count s)] [4 6]))
  (assert (is (canonical small.root small.space) s.tree)))


(defn test-no-depth-overflows-the-stack []
  (setv sp (space {"x" (range 3000) "y" (range 3000)})
        root (leaf "end"))
  (for [i (reversed (range 2400))]
    (setv root (binary-split (get sp (% i 2)) i (leaf (// i 4)) root)))
  (setv s (Strategy "chain" sp root)
        rows (sample sp 2000 (np.random.default-rng 0)))
  (assert (.all (= (decide-codes (simplify s) rows) (decide-codes s rows)))))


(defn test-notes-are-dropped-unless-named []
  (setv s (read-strategy "(strategy s (space (x int 0 2)) (split x (0 (act a :from p :quality 1))
                                                                   (1 (act a :from p :quality 2)) (2 (act a :from q))))"))
  (assert (= (lfor notes [False ["from"] True] (leaf-count (simplify s :notes notes))) [1 2 3]))
  (assert (= (. (simplify s :notes ["from"]) report dropped) #("quality"))))


(defn test-permitted-actions-narrow-only-if-asked []
  (setv s (read-strategy "(strategy s (space (x int 0 1)) (split x (0 (act (any a b c))) (1 (act (any b c d)))))"))
  (assert (= (. (simplify s) root action) (any-of "bc")))
  (assert (is (. (simplify s :narrow False) root) s.root)))


(defn test-a-small-tree-does-not-load-numba []
  (setv program f"(import sys qo *) (setv ss (load-strategies {(hy.repr (str (/ DATA "findler-1979.qo")))}))
                  (simplify (vote ss)) (simplify (get ss 0) :max-leaves 3) (print (in \"numba\" sys.modules))")
  (assert (= (subprocess.check-output [(getattr hy "sys_executable" hy.I.sys.executable) "-m" "hy" "-c" program] :text True)
             "False\n")))


(defn test-bad-options-are-refused []
  (setv s (random-strategy (Random 0)))
  (for [[options message] [#({"max_leaves" 0} "1 or more") #({"max_leaves" 2.5} "whole number")
                           #({"seconds" 5} ":optimal") #({"situations" {"x" [1]}} ":max-leaves")
                           #({"notes" ["form"]} "Did you mean 'from'")]]
    (with [(pytest.raises QoError :match message)]
      (simplify s #** options))))
