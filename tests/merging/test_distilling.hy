(import random [Random]
        numpy :as np
        pytest
        sklearn [datasets ensemble tree]
        quasiopt.merging.simplifying [simplify]
        quasiopt.modelling.importing [from-model]
        quasiopt.tables.deciding [decide-many]
        quasiopt.trees.actions [any-of shares]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.strategies [leaf-count]
        tests.brute [random-strategy slow-decide weighted-situations])

(setv STEPS (read-strategy "(strategy s (space (x int 0 99)) (split x (9 (act a)) (59 (act b)) (99 (act c))))"))


(defn test-the-agreement-reported-is-the-true-one []
  (for [seed (range 30)]
    (setv s (random-strategy (Random seed) :actions ["a" "b" "c" (any-of "ab")])
          most (+ 1 (% seed 5))
          small (simplify s :max-leaves most)
          true (sum (gfor [situation weight] (weighted-situations s.space)
                          (* weight (in (small situation) (dict (shares (slow-decide s situation))))))))
    (assert (<= (leaf-count small) most))
    (assert (= small.report.agreement (pytest.approx true)))))


(defn test-what-is-given-up-is-what-matters-least []
  (setv by-volume (simplify STEPS :max-leaves 2)
        by-data (simplify STEPS :max-leaves 2 :situations {"x" [1 2 3 4 5 5 20 30 40 99]}))
  (assert (= (lfor x [0 59 60] (by-volume {"x" x})) ["b" "b" "c"]))
  (assert (= (lfor x [9 10 99] (by-data {"x" x})) ["a" "b" "b"]))
  (assert (= [by-volume.report.agreement by-data.report.agreement] (pytest.approx [0.9 0.9]))))


(defn test-nothing-is-lost-where-there-is-room []
  (assert (is (. (simplify STEPS :max-leaves 3) root) STEPS.root))
  (assert (. (simplify STEPS :max-leaves 3) report exact)))


(defn test-a-forest-too-large-to-merge-is-followed-better-than-by-cart []
  (setv [rows labels] (datasets.load-wine :return-X-y True)
        seen (cut rows None None 2)
        forest (.fit (ensemble.RandomForestClassifier 40 :random-state 0) seen (cut labels None None 2))
        small (simplify (from-model forest) :max-leaves 16 :situations seen)
        cart (.fit (tree.DecisionTreeClassifier :max-leaf-nodes 16 :random-state 0) seen (.predict forest seen)))
  (assert (<= (leaf-count small) 16))
  (assert (= small.report.agreement (pytest.approx (np.mean (= (decide-many small seen) (.predict forest seen))))))
  (assert (> (np.mean (= (decide-many small rows) (.predict forest rows)))
             (np.mean (= (.predict cart rows) (.predict forest rows))))))


(defn test-amounts-are-averaged []
  (setv [rows target] (datasets.load-diabetes :return-X-y True)
        forest (.fit (ensemble.RandomForestRegressor 10 :max-depth 5 :random-state 0) rows target)
        small (simplify (from-model forest) :max-leaves 6 :situations rows)
        misses (- (decide-many small rows) (.predict forest rows)))
  (assert (= small.report.error (pytest.approx (np.sqrt (np.mean (** misses 2))))))
  (assert (< small.report.error (* 0.5 (np.std (.predict forest rows))))))
