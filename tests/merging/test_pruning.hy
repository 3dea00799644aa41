"The prune stage."

(import random [Random]
        pytest
        qo [QoError leaf-count load-rules prune read-strategy super-tree why why-not]
        tests.brute [all-situations random-strategy slow-decide weighted-situations])

(setv seeds (pytest.mark.parametrize "seed" (range 20))
      STEPS (read-strategy "(strategy s (space (x int 0 99) (y int 0 9))
                              (split x (40 (act a)) (96 (split y (4 (act a)) (9 (act a)))) (99 (act b))))"))


(defn [seeds] test-tidy-changes-no-action [seed]
  (setv s (random-strategy (Random seed) :depth 4 :actions [0 1])
        pruned (prune s))
  (assert (<= (leaf-count pruned) (leaf-count s)))
  (assert (= pruned.report.changed 0))
  (for [situation (all-situations s.space)]
    (assert (= (slow-decide pruned situation) (slow-decide s situation)))))


(defn [seeds] test-a-lossy-pruning-says-how-much-it-changed [seed]
  (setv s (random-strategy (Random seed) :depth 4 :actions [0 1])
        pruned (prune s (load-rules "prune-rare" :purity 0.7)))
  (assert (= pruned.report.changed
             (pytest.approx (sum (gfor [situation weight] (weighted-situations s.space)
                                       :if (!= (slow-decide pruned situation) (slow-decide s situation))
                                       weight))))))


(defn test-pruning-explains-itself []
  (assert (= (list (map leaf-count [(prune STEPS None) (prune STEPS) (prune STEPS "prune-rare")])) [4 2 1]))
  (assert (= (lfor firing (. (why (prune STEPS "prune-rare") {"x" 0}) firings) firing.rule)
             ["join-equal-neighbours" "keep-dominant-leaf"]))
  (assert (in "the guard (>= ?share purity) was false"
              (repr (why-not (prune STEPS (load-rules "prune-rare" :purity 0.99)) "keep-dominant-leaf"))))
  (assert (in "3% of the volume" (repr (. (prune STEPS "prune-rare") report)))))


(defn test-a-merge-runs-the-prune-rules-of-its-set []
  (setv merged (super-tree [STEPS] ["findler-1979" "tidy"]))
  (assert (= #(merged.report.leaves merged.report.lost) #(2 0)))
  (assert (in "skip-idle-split" (repr (why merged)))))


(defn [(pytest.mark.parametrize "result, message"
         [["(split y (4 ?a))" "gap"] ["(split z (9 ?a))" "no variable 'z'"] ["(split y (9 ?a) (4 ?a))" "out of order"]
          ["(leaf 1)" "expected"] ["(act 1 :qualty 2)" "no note"]])]
  test-an-invalid-tree-names-its-rule [tmp-path result message]
  (.write-text (/ tmp-path "mine.hy") f"(defrule bad :on prune (split y (4 ?a) ?) => {result})")
  (with [(pytest.raises QoError :match f"rule bad made an invalid term: .*{message}")]
    (prune STEPS (/ tmp-path "mine.hy"))))
