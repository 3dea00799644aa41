"Trees made from rows: new values go the way of most rows, and shares are of those rows."

(import numpy :as np
        pytest
        qo [UNDEFINED QoError UnseenValues action-region assign-credit check combine compare decide-many draw-tree formula
            observe pool-credit probe quasi-optimize read-strategy renamed simplify space]
        quasiopt.exports.summaries [Formulas]
        tests.exports.engines [answers run])

(setv JOBS (observe {"job" (+ (* ["clerk"] 30) (* ["nurse"] 40) (* ["pilot"] 30))
                     "action" (+ (* ["a"] 30) (* ["b"] 40) (* ["c"] 30))})
      DEBTS (.lognormal (np.random.default-rng 0) 2.6 1.05 2000)
      LENDER (observe {"debt" DEBTS "age" (% (np.arange 2000) 50) "action" (np.where (> DEBTS 40) "decline" "approve")}))


(defn test-an-unlisted-or-missing-value-takes-the-branch-of-most-rows []
  (with [caught (pytest.warns UnseenValues :match "2 of 3 rows")]
    (assert (= (list (decide-many JOBS {"job" ["judge" "pilot" None]})) ["b" "c" "b"])))
  (assert (= (list (. caught [0] message rows)) [0 2]))
  (setv steps (observe {"x" (range 100) "action" (+ (* ["a"] 30) (* ["b"] 30) (* ["c"] 40))}))
  (assert (= (lfor x [None 29 29.5 -7.5] (steps {"x" x})) ["c" "a" "b" "a"])))


(defn [(pytest.mark.filterwarnings "error")] test-an-untested-column-may-hold-anything-or-be-absent []
  (assert (= (list (decide-many LENDER {"debt" [1 99]})) (list (decide-many LENDER {"debt" [1 99] "age" ["old" None]}))
             ["approve" "decline"])))


(defn test-a-declared-space-stays-enforced []
  (setv model (observe {"x" [1 2 8 9] "y" [0 0 0 0] "action" (list "aabb")} :space {"x" (range 10) "y" (range 1)}))
  (for [situation [{"x" 10} {"x" None} {"x" 1.5} {"x" 1 "y" 3}]]
    (with [(pytest.raises QoError)]
      (model situation))
    (with [(pytest.raises QoError)]
      (decide-many model [situation]))))


(defn test-a-number-for-its-listed-text-is-not-another-value []
  (with [(pytest.raises QoError :match "Did you mean '7'")]
    ((read-strategy "(strategy s (space (c one-of \"7\" J :open)) (split c ((\"7\") (act a)) ((J) :other (act b))))") {"c" 7})))


(defn [(pytest.mark.parametrize "listed, refused, other" [#("a b" [0 1.5 True] [2 -1 404.5 "0"]) 
                                                          #("3 5 6" ["3" 3.5] [4 4.5 Inf "c"]) #("yes" [True] [0 "no"])])]
  test-a-value-that-may-stand-for-a-listed-one-is-refused [listed refused other]
  (setv s (read-strategy f"(strategy s (space (c one-of {listed} :open)) (split c (({listed}) (act 1)) (:other (act 2))))")
        rows (lfor value (+ refused other) {"c" value}))
  (assert (= (answers s rows) (run "python" s rows) (+ (* [UNDEFINED] (len refused)) (* [2] (len other))))))


(defn test-a-formula-takes-a-fraction-as-decide-does []
  (setv model (observe {"x" (range 30) "y" (* ["p"] 30) "action" (+ (* ["a"] 14) ["b"] (* ["c"] 15))}))
  (for [x [13 13.5 14 14.5 None] action "abc"]
    (assert (= (bool (.subs (formula model action) {"x" x "y" "two words"})) (= (model {"x" x}) action)))))


(defn test-shares-are-of-the-rows-also-after-saving []
  (setv saved (read-strategy (.as-data LENDER))
        declined (np.mean (> DEBTS 40))
        found (action-region saved "decline"))
  (assert (= (pytest.approx declined) found.share (. (check saved :never "decline") share)))
  (assert (and (= found.basis "rows") (> found.volume 0.8)))
  (assert (in "share of rows" (repr (Formulas saved))))
  (assert (all (gfor text [f">{declined :.0%}" "shares of the rows"] (in text (. (draw-tree saved) svg))))))


(defn test-a-share-of-volume-says-so []
  (setv bare (simplify LENDER)
        critic (fn [s action] (* (get s "age") (= action "approve"))))
  (assert (= (. (action-region bare "decline") basis) "volume"))
  (for [text [(repr (Formulas bare)) (. (draw-tree bare) svg) (repr (check LENDER :never "decline" :when "age < 9"))
              (repr (compare bare JOBS)) (repr (assign-credit bare :critic critic :budget 300))
              (repr (. (quasi-optimize [bare LENDER] critic :budget 300) report))]]
    (assert (in "volume" text))))


(defn test-a-black-box-is-asked-only-about-values-that-occur []
  (setv pay {"clerk" 1 "nurse" 2 "pilot" 3 "judge" 4}
        box (fn [s] (get pay (get s "job")))
        model (probe box JOBS.space))
  (assert (= model.space JOBS.space))
  (assert (in "were not asked" (repr model.report)))
  (assert (= ((probe box JOBS.space :situations {"job" ["judge" "clerk"]}) {"job" "judge"}) 4)))


(defn test-a-critic-sees-the-real-value-of-an-unlisted-cell []
  (setv seen (set))
  (assign-credit JOBS :critic (fn [s action] (.add seen (get s "job")) 1) :situations {"job" ["judge" "cook" "clerk"]})
  (assert (= seen #{"judge" "cook" "clerk"})))


(defn test-a-black-box-is-asked-about-the-fractions-in-its-situations []
  (setv box (fn [s] (>= (get s "age") 5))
        model (probe box (space {"age" (get LENDER.space "age")}) :situations {"age" [4.2 4.7 5.5 1.0]}))
  (assert (= (lfor age [4.2 4.7 5.5] (model {"age" age})) [False False True])))


(defn test-a-finding-names-the-missing-and-unlisted-values-that-it-holds []
  (setv rows {"job" (* ["clerk" "nurse" "judge" None] 100)}
        chance (np.random.default-rng 0)
        credits (lfor name "ab"
                      (assign-credit (renamed JOBS name) :situations rows
                                     :critic (fn [s _] (+ (.normal chance 0 0.1) (if (in (get s "job") ["judge" None]) -5 1))))))
  (for [credit [(get credits 0) (. (pool-credit credits) shared)]]
    (assert (= (lfor job ["clerk" "nurse" "judge" None] (in {"job" job} credit.bad.area)) [False False True True]))
    (assert (in "missing" (repr credit)))))


(defn [(pytest.mark.filterwarnings "ignore")] test-a-frame-s-unlisted-text-is-taken-as-decide-takes-it []
  (setv jobs ["" " pilot" "pilot" 404])
  (assert (= (list (decide-many JOBS {"job" jobs})) (lfor job jobs (JOBS {"job" job})) ["b" "b" "c" "b"])))


(defn test-combine-is-given-each-strategy-s-own-spelling []
  (setv [whole real] (lfor action ["1" "1.0"] (read-strategy f"(strategy s (space (x int 0 1)) (split x (0 (act 0)) (1 (act {action}))))")))
  (assert (= ((combine repr [whole real]) {"x" 1}) "[1, 1.0]")))


(defn test-a-permitted-action-is-the-same-in-any-spelling []
  (setv s (read-strategy "(strategy s (space (x int 0 1)) (split x (0 (act (any 1 2))) (1 (act 1.0))))"))
  (assert (= (. (simplify s) report leaves) 1)))


(defn test-one-row-may-hold-what-a-table-may []
  (setv rows [{"debt" (hy.I.decimal.Decimal "99.5")} {"debt" hy.I.pandas.NA}])
  (assert (= (answers LENDER rows) (run "python" LENDER rows) ["decline" "approve"])))


(defn test-a-column-of-counts-is-not-taken-for-the-action []
  (with [(pytest.raises QoError :match ":action")]
    (observe {"dept" ["a" "b"] "admit" ["yes" "no"] "Freq" [512 313]})))
