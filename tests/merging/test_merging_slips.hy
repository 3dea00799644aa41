"What newcomers pass to the merging functions: it works, or the message names the slip."

(import copy [deepcopy]
        pickle
        numpy :as np
        pytest
        qo *
        tests.brute [DATA])

(setv PAPER (load-strategies (/ DATA "findler-1979.qo"))
      CHAIN "(defrule chain-close-points :on merge
               (points ??before (group ??low ?a) (group ?b ??high) ??after)
               :when (< (- ?b ?a) mor)
               => (points ??before (group ??low ?a ?b ??high) ??after))")


(defn test-a-rule-on-groups-is-offered-each-point-as-a-group [tmp-path]
  (defn merged [preamble]
    (.write-text (/ tmp-path "mine.hy") (+ preamble CHAIN))
    (super-tree PAPER (/ tmp-path "mine.hy")))
  (assert (is (. (merged "(extend-rules \"findler-1979\")") root) (. (super-tree PAPER) root)))
  (assert (= (. (merged "(defparam mor 15)") report (table) [0] points) #(30 60)))
  (with [(pytest.raises QoError :match "mor is unbound.*extend-rules")]
    (merged "")))


(defn test-a-pickle-keeps-the-report-and-a-copy-the-trace []
  (setv merged (super-tree PAPER :critic (fn [situation action] (len action)) :samples (np.int64 20))
        kept (. (pickle.loads (pickle.dumps merged)) report))
  (assert (= [(repr kept) kept.power kept.lost] [(repr merged.report) merged.report.power merged.report.lost]))
  (assert (. (why (deepcopy merged)) firings))
  (with [(pytest.raises QoError :match "no trace")]
    (why kept)))


(defn test-why-takes-rounded-points-and-rows-of-frames []
  (setv merged (super-tree [(read-strategy "(strategy a (space (x real 0 99))
                                              (split x (42.35000038146973 (act 1)) (99 (act 2))))")]))
  (assert (in "42.35000038146973 is a point of a" (repr (why merged "x" (np.float32 42.35)))))
  (assert (in "is a point of a" (repr (why merged "x" 42.35))))
  (assert (not (. (why merged "x" 42.36) accounts)))
  (assert (. (why-not merged "chain_close_points" (hy.I.pandas.Series {"x" 3.0})) failures)))


(defn test-numpy-numbers-and-generators-serve []
  (assert (= (leaf-count (simplify (read-strategy "(strategy a (space (x int 0 9))
                                                     (ensemble vote (split x (4 (act 1)) (9 (act 2))) (act 2)))")
                                   :max-leaves (np.int64 2)))
             2))
  (assert (in "findler-1979 :fuzz 0.3 " (repr (compare-rules PAPER (iter ["findler-1979"]) :sweep {"fuzz" [(* 3 0.1)]})))))


(defn test-slips-are-named []
  (setv one (get PAPER 0))
  (for [[slip message] [[(fn [] (why (prune one) "x1")) "as a whole"]
                        [(fn [] (why-not "thin" one)) "result first"]
                        [(fn [] (export-strategy "a.sql" one)) "strategy comes first"]
                        [(fn [] (write-report "a.html" one)) "parts come first"]
                        [(fn [] (load-rules (/ DATA "findler-1979.qo"))) "strategies, not rules"]
                        [(fn [] (from-model one)) "use it as it is"]
                        [(fn [] (combine PAPER max)) "^[^\n]*function first[^\n]*$"]]]
    (with [(pytest.raises QoError :match message)]
      (slip))))
