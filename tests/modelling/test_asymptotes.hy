"Limits of snapshots whose true limits are known."

(import random [Random]
        numpy :as np
        pytest
        quasiopt.modelling.asymptotes [asymptote]
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [UNDEFINED shares]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.reading [read-strategy]
        tests.brute [random-strategy])

(setv STEPS (np.arange 12.0))


(defn snapshot [point [response "call"] [y 50] [y-first False]]
  "Return one function of x and y, in either of two shapes."
  (setv by-x (fn [low] f"(split x ({point} {low}) (100 (act {response})))"))
  (read-strategy (+ "(strategy s (space (x real 0 100) (y int 0 100)) "
                    (if y-first
                        f"(split y ({y} {(by-x "(act fold)")}) (100 {(by-x "(act wait)")})))"
                        (+ (by-x f"(split y ({y} (act fold)) (100 (act wait)))") ")")))))


(defn action-at [strategy x [y 0]]
  (. (leaf-at strategy {"x" x "y" y}) action))


(defn [(pytest.mark.parametrize "gap" [(** 0.85 STEPS) (/ 1 (+ STEPS 1)) (** (+ STEPS 1) -0.5) (** -0.8 STEPS)])]
  test-a-point-is-extrapolated [gap]
  (setv report (. (asymptote (map snapshot (+ 40 (* 30 gap)))) report)
        point (get report.estimates 0))
  (assert report.justified)
  (assert (< (abs (- point.limit 40)) (/ (abs (- point.last 40)) 10)))
  (assert (<= (get point.interval 0) 40 (get point.interval 1))))


(defn test-noise-leaves-most-limits-and-half-the-error []
  (setv rng (np.random.default-rng 0)
        points (lfor _ (range 20)
                     (. (asymptote (map snapshot (.normal rng (+ 40 (* 30 (** (.uniform rng 0.8 0.9) STEPS))) 0.1))) report estimates [0]))
        settled (lfor point points :if point.interval point))
  (assert (>= (len settled) 16))
  (assert (< (sum (gfor point settled (abs (- point.limit 40)))) (/ (sum (gfor point settled (abs (- point.last 40)))) 2))))


(defn test-shapes-may-differ []
  (setv limit (asymptote (gfor t (range 12) (snapshot (+ 40 (* 30 (** 0.8 t))) :y (+ 20 (int (* 60 (** 0.5 t)))) :y-first (% t 2)))))
  (assert (= (lfor [x y] [[39.9 20] [39.9 21] [40.1 20] [40.1 21]] (action-at limit x y)) ["fold" "wait" "call" "call"])))


(defn test-responses-are-extrapolated []
  (defn limit [spell]
    (action-at (asymptote (gfor t STEPS (snapshot 50 (spell (+ 0.2 (* 0.5 (** 0.8 t))))))) 99))
  (assert (= (limit str) (pytest.approx 0.2 :abs 0.002)))
  (assert (= (limit (fn [p] f"(vector {p} 7)")) (pytest.approx #(0.2 7) :abs 0.002)))
  (assert (= (dict (shares (limit (fn [p] f"(mix (a {p}) (b {(- 1 p)}))")))) (pytest.approx {"a" 0.2 "b" 0.8} :abs 0.002))))


(defn [(pytest.mark.parametrize "points, verdict"
         [#((+ 20 (* 3 STEPS)) "drifts")
          #((+ 20 (* 10 (np.log1p STEPS))) "drifts")
          #((+ 45 (* 9 (np.sin STEPS))) "oscillates")
          #((+ 40 (* 9 (% STEPS 2))) "oscillates")])]
  test-no-limit-is-claimed-where-a-point-keeps-moving [points verdict]
  (setv limit (asymptote (map snapshot points)))
  (assert (= (lfor one limit.report.unsettled #(one.what one.verdict)) [#("point of x" verdict)]))
  (assert (= [(action-at limit 5) (action-at limit 44)] ["fold" UNDEFINED]))
  (assert (in {"x" 44 "y" 0} limit.report.region))
  (assert (in "No limit is justified" (repr limit.report))))


(defn test-named-actions-must-hold []
  (setv flipping (asymptote (gfor t (range 9) (snapshot 50 (% t 2))))
        learnt (asymptote (gfor t (range 9) (snapshot 50 (int (> t 2))))))
  (assert (= [(action-at flipping 99) flipping.report.region.share] [UNDEFINED (pytest.approx 0.5)]))
  (assert (= [(action-at learnt 99) learnt.report.justified] [1 True])))


(defn test-uneven-times []
  (setv times [0 1 2 4 8 12 16])
  (assert (= (. (asymptote (gfor t times (snapshot (+ 40 (* 30 (** 0.9 t))))) :times times) report estimates [0] limit)
             (pytest.approx 40 :abs 0.3))))


(defn [(pytest.mark.parametrize "seed" (range 15))] test-any-trees-give-a-tree-and-equal-ones-give-themselves [seed]
  (setv rng (Random seed)
        first (random-strategy rng)
        limit (asymptote (lfor _ (range 5) (random-strategy rng first.space :actions ["a" 1.5 2.5 3]))))
  (assert (is (. (read-strategy (.as-data limit)) root) limit.root))
  (assert (is (canonical (. (asymptote (* [first] 4)) root) first.space) (canonical first.root first.space))))


(defn test-refusals []
  (with [(pytest.raises QoError :match "at least 4")]
    (asymptote (* [(snapshot 50)] 3)))
  (with [(pytest.raises QoError :match "rising number")]
    (asymptote (* [(snapshot 50)] 4) :times [1 2 2 3])))
