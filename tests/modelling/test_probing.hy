"The three designs of `probe`, held against brute force."

(import json
        math [comb]
        random [Random]
        numpy :as np
        pytest
        benchmarks.black-boxes [PARCELS hidden hidden-tree postage]
        quasiopt.modelling.experiments.checking [fidelity-interval]
        quasiopt.modelling.probing [probe]
        quasiopt.support.errors [LimitError QoError]
        quasiopt.support.progress :as progress
        quasiopt.trees.actions [shares]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.routing [decide-codes]
        quasiopt.trees.sampling [sample situations-of]
        quasiopt.trees.spaces [optional rank space]
        quasiopt.trees.strategies [leaf-count]
        tests.brute [all-situations random-strategy])

(setv SQUARE (space {"x" (range 128) "y" (range 128)})
      PLANE (space {"x" #(0.0 1.0) "y" #(0.0 1.0)}))


(defclass Watched []
  "A black box that keeps what it is asked."
  (defn __init__ [self f] (setv self.f f self.asked []))
  (defn __call__ [self situation]
    (.append self.asked (tuple (.values situation)))
    (self.f situation)))


(defn fresh [space [count 2000]]
  (situations-of space (sample space count (np.random.default-rng 99))))


(defn agreement [model f [situations None]]
  (np.mean (lfor s (or situations (fresh model.space)) (= (model s) (f s)))))


(defn in-range? [space situation]
  (all (gfor v space :setv value (get situation v.name)
             (or (not v.unbounded) (is value None) (<= v.low value v.high)))))


(defn bands [s]
  (+ (> (get s "x") 40) (> (get s "x") 99) (* 3 (> (get s "y") 17))))


(defn [(pytest.mark.parametrize "design" ["exhaustive" "adaptive"])] test-random-trees-are-recovered [design]
  (for [seed (range 25)]
    (setv truth (random-strategy (Random seed))
          box (Watched truth)
          model (probe box truth.space :design design :resolution 0.25 :budget (if (= design "adaptive") 600 None)))
    (assert (= model.report.queries (len box.asked) (len (set box.asked))))
    (for [situation (all-situations truth.space) :if (in-range? truth.space situation)]
      (assert (= (model situation) (truth situation))))))


(defn test-the-default-is-exhaustive-where-that-fits []
  (setv small (. (probe bands {"x" (range 128) "y" (range 20)}) report)
        large (. (probe bands SQUARE :budget 200) report))
  (assert (= #(small.design small.queries small.proved small.interval) #("exhaustive" 2560 1 #(1 1))))
  (assert (= large.design "adaptive"))
  (assert (< large.proved 0.02))
  (assert (in "Sampled" (repr large)))
  (assert (= (get (json.loads (json.dumps (.as-data large))) "queries") large.queries)))


(defn test-exhaustive-fits-parity-without-its-idle-variable []
  (setv model (probe (fn [a b] (% (+ a b) 2)) {"idle" (range 3) "a" (range 300) "b" (range 2)}))
  (assert (= #((leaf-count model) model.report.dropped) #(600 #("idle")))))


(defn [(pytest.mark.parametrize "f" [bands (fn [s] (// (+ (- (get s "x")) (* 2 (get s "y"))) 150))])]
  test-chopping-is-exact-on-a-monotonic-response [f]
  (setv model (probe f SQUARE :design "chop"))
  (assert model.report.monotonic)
  (assert (< model.report.queries 3000))
  (assert (is (canonical model.root SQUARE) (canonical (. (probe f SQUARE :design "exhaustive") root) SQUARE))))


(defn test-chopping-takes-every-kind-of-variable []
  (setv mixed (space {"x" (optional #(0.0 2.0)) "seat" (rank "early" "middle" "late") "mood" ["calm" "wild" "drunk" None]})
        f (fn [s] (cond (is (get s "x") None) "wait"
                        (in (get s "mood") ["wild" None]) (< (get s "x") 0.3)
                        True (int (and (> (get s "x") 1.5) (!= (get s "seat") "early")))))
        model (probe f mixed :design "chop"))
  (assert model.report.monotonic)
  (assert (= (agreement model f) 1)))


(defn test-chopping-says-when-its-assumption-fails []
  (setv f (fn [s] (< 30 (get s "x") 70)))
  (with [(pytest.warns :match "not monotonic")]
    (setv model (probe f SQUARE :design "chop" :budget 500)))
  (assert (is model.report.monotonic False))
  (assert (in "not monotonic" (repr model.report)))
  (assert (= (agreement model f) 1)))


(defn [(pytest.mark.filterwarnings "ignore")] test-no-budget-is-passed-and-nothing-is-asked-twice []
  (for [budget [1 2 7 30 250] design ["adaptive" "chop"]]
    (setv box (Watched (fn [s] (% (hash (tuple (.values s))) 3)))
          model (probe box SQUARE :budget budget :design design))
    (assert (>= budget model.report.queries))
    (assert (= model.report.queries (len box.asked) (len (set box.asked))))))


(defn test-fifty-leaves-take-a-thousand-queries []
  (setv truth (hidden-tree 4 50 True 3)
        model (probe (hidden truth) truth.space :budget 1100 :batch True)
        codes (sample truth.space 20_000 (np.random.default-rng 0)))
  (assert (> (np.mean (= (decide-codes model codes) (decide-codes truth codes))) 0.99)))


(defn test-thresholds-are-exact-and-idle-variables-dropped []
  (setv wide (space (dfor i (range 12) f"v{i}" #(0.0 100.0)))
        model (probe (fn [s] (and (<= (get s "v3") 12.5) (< (get s "v7") 61.25))) wide :budget 400)
        middle (dict.fromkeys wide.names 1.0))
  (assert (= (set model.report.dropped) (- (set wide.names) #{"v3" "v7"})))
  (assert (= model.report.exact-points model.report.points 2))
  (assert (= (lfor change [{"v3" 12.5} {"v3" 12.500000001} {"v7" 61.25} {"v7" 61.249999999}] (model (| middle change)))
             [True False False True])))


(defn test-categories-and-missing-values []
  (assert (> (np.median (lfor seed (range 3) (agreement (probe postage PARCELS :budget 800 :seed seed) postage)))
             0.995)))


(defn test-a-one-of-with-many-values []
  (setv f (fn [code x] (> x (get [20 50 80] (% (% (* code code) 7) 3))))
        model (probe f {"code" (list (range 60)) "x" (range 100)} :budget 1200))
  (assert (> (agreement model (fn [s] (f #** s))) 0.98)))


(defn test-illegal-situations-are-never-asked []
  (setv legal (fn [s] (<= (+ (get s "x") (get s "y")) 60))
        f (fn [s] (assert (legal s)) (bands s)))
  (for [budget [300 2000]]
    (setv model (probe f SQUARE :legal legal :budget budget))
    (assert (= model.report.design (if (= budget 300) "adaptive" "exhaustive")))
    (assert (= (agreement model f (list (filter legal (fresh SQUARE)))) 1))))


(defn test-effort-goes-where-situations-occur []
  (setv f (fn [s] (% (+ (int (* 40 (get s "x"))) (int (* 40 (get s "y")))) 2))
        rows (lfor s (fresh PLANE) {"x" (/ (get s "x") 10) "y" (/ (get s "y") 10)})
        model (probe f PLANE :situations (cut rows 1000) :budget 400 :random False))
  (assert (> (agreement model f (cut rows 1000 None)) 0.95)))


(defn [(pytest.mark.parametrize "design" ["exhaustive" "chop" "adaptive"])] test-numbers-stay-within-the-tolerance [design]
  (setv f (fn [s] ["bid" (+ (get s "x") (/ (get s "y") 4)) (// (get s "x") 50)])
        model (probe f SQUARE :design design :tolerance [12 0] :budget (if (= design "adaptive") 1500 None)))
  (assert (< (leaf-count model) 60))
  (for [s (fresh SQUARE)]
    (setv [word bid step] (model s))
    (assert (and (= word "bid") (<= (abs (- bid (get (f s) 1))) 12) (is step (get (f s) 2))))))


(defn test-sets-sequences-and-look-alike-actions-stay-apart []
  (setv actions [1 1.5 True None "1" #{"a" "b"} ["a" "b"] ["b" "a"]]
        model (probe (fn [s] (get actions (// (get s "x") 16))) SQUARE :budget 400))
  (assert (= (lfor x (range 0 128 16) (repr (model {"x" x "y" 0})))
             (lfor action [1 1.5 True None "1" (frozenset ["a" "b"]) #("a" "b") #("b" "a")] (repr action)))))


(defn [(pytest.mark.parametrize "random" [True None])] test-a-random-strategy-gives-frequencies [random]
  (setv rng (Random 0)
        model (probe (fn [s] (if (< (.random rng) (if (< (get s "x") 0.4) 0.2 0.9)) "bluff" "fold")) PLANE
                     :budget 1500 :random random))
  (assert model.report.random)
  (for [[x share] [#(0.2 0.2) #(0.7 0.9)]]
    (assert (< (abs (- (get (dict (shares (. (leaf-at model {"x" x "y" 0.5}) action))) "bluff") share)) 0.07))))


(defn test-a-small-random-strategy-is-asked-again-and-again []
  (setv rng (Random 0)
        model (probe (fn [s] (< (.random rng) (/ (get s "x") 2))) {"x" (range 3)} :random True :budget 900))
  (assert (= (leaf-count model) 3))
  (assert (< 0.4 (get (shares (. (leaf-at model {"x" 1}) action)) 0 1) 0.6)))


(defn test-an-oblique-boundary-stops-at-the-precision []
  (setv f (fn [s] (< (+ (get s "x") (get s "y")) 1))
        model (probe f PLANE :precision 0.95)
        [low high] model.report.interval)
  (assert (< model.report.queries 1500))
  (assert (<= 0.95 low (agreement model f) high)))


(defn test-a-rough-black-box-is-modelled-by-a-committee []
  (setv cube (space (dfor i (range 6) f"v{i}" #(0.0 1.0)))
        f (fn [s] (> (sum (.values s)) 3))
        model (probe f cube :budget 600))
  (assert (is model.report.points None))
  (assert (> (agreement model f) 0.8)))


(defn test-the-interval-is-exact []
  (for [size [1 20 75] truth [0.5 0.9 0.97 0.999]]
    (assert (<= 0.96 (sum (gfor misses (range (+ size 1))
                                :setv [low high] (fidelity-interval misses size 0.04)
                                :if (<= low truth high)
                                (* (comb size misses) (** (- 1 truth) misses) (** truth (- size misses))))))))
  (assert (= (fidelity-interval 0 100 0.05) (pytest.approx #((** 0.025 0.01) 1)))))


(defn test-progress-counts-every-query [monkeypatch]
  (setv amounts [])
  (.setattr monkeypatch progress "WATCHERS" [(fn [_label _total] (hy.I.contextlib.nullcontext amounts.append))])
  (assert (= (. (probe bands SQUARE :budget 100) report queries) (sum amounts))))


(defn test-bad-options-are-named []
  (for [[options message] [[{"design" "adaptiv"} "Did you mean 'adaptive'"] [{"budget" 0} ":budget"] [{"budget" 2.5} ":budget"]
                           [{"resolution" {"x" 0.1}} "not a real"] [{"precision" 99} ":precision"] [{"seed" "a"} ":seed"]
                           [{"tolerance" -1} "tolerance"] [{"workers" 0} ":workers"] [{"legal" (fn [_] False)} "legal"]
                           [{"design" "exhaustive" "budget" 9} "needs 16,384"] [{"design" "chop" "random" True} "Chopping"]]]
    (with [(pytest.raises QoError :match message)]
      (probe bands SQUARE #** options)))
  (with [(pytest.raises LimitError :match "adaptive")]
    (probe bands PLANE :design "exhaustive" :resolution 1e-9)))


(defn test-rows-between-levels-do-not-fail-a-spot-check []
  (setv model (probe (fn [s] (> (get s "x") 0.437)) PLANE :design "chop" :resolution 0.1
                     :situations [{"x" 0.42 "y" 0.5} {"x" 0.44 "y" 0.5}]))
  (assert model.report.monotonic))


(defn test-one-threshold-takes-few-queries []
  (setv model (probe (fn [s] (> (get s "x") 40)) {"x" (range 1000)} :budget 60))
  (assert (= (lfor x [40 41] (model {"x" x})) [False True])))


(defn test-a-black-box-that-answers-with-a-mix-is-matched-with-the-mix []
  (setv model (probe (fn [s] (if (> (get s "x") 0.4) (hy.I.qo.mix {"a" 3 "b" 7}) "c")) {"x" #(0.0 1.0)} :budget 400))
  (assert (= model.report.fidelity 1)))


(defn test-equal-numbers-are-one-action-and-an-empty-vector-is-one []
  (assert (not (. (probe (fn [s] [(if (> (get s "x") 4) 1 1.0)]) {"x" (range 9)}) root children)))
  (assert (= ((probe (fn [s] []) {"x" #(0.0 1.0)} :budget 200) {"x" 0.5}) #())))
