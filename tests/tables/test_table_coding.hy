"Tables in memory, their spaces, and deciding their rows."

(import random [Random]
        numpy :as np
        pandas
        polars
        pytest
        tests.brute [all-situations random-strategy slow-decide]
        quasiopt.support.errors [QoError]
        quasiopt.tables.coding [encode infer-space]
        quasiopt.tables.deciding [decide-many]
        quasiopt.tables.reading [read-table]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.routing :as routing
        quasiopt.trees.spaces [optional rank space unbounded])

(setv COLUMNS {"n" [3 None 5 4] "x" [0.5 1.5 None 1.0] "mood" ["wild" "calm" None "calm"] "ok" [True False True True]}
      TIMID (read-strategy "(strategy timid (space (x int 0 9) (y real 0 1))
                              (split x (4 (act 1)) (8 (act 2)) (9 (act :undefined))))"))


(defn [(pytest.mark.parametrize "form" [dict polars.DataFrame polars.LazyFrame
                                        (fn [columns] (.convert-dtypes (pandas.DataFrame columns)))
                                        (fn [columns] (.to-arrow (polars.DataFrame columns)))
                                        (fn [columns] (.to-dicts (polars.DataFrame columns)))])]
  test-every-form-gives-one-space [form]
  (setv found (infer-space (form COLUMNS)))
  (assert (= found (space {"n" (._replace (optional (unbounded (range 3 6)) 0.25) :open True)
                           "x" (optional (unbounded #(0.5 1.5)) 0.25)
                           "mood" (optional (unbounded ["calm" "wild"]) 0.25) "ok" (optional [False True] 0)})))
  (assert (= (lfor row (encode (form COLUMNS) found) (.decode found row)) (.rows (read-table COLUMNS)))))


(defn test-an-ordered-categorical-is-a-rank []
  (setv seats (pandas.Categorical ["late" "early"] ["early" "middle" "late"] :ordered True))
  (assert (= (infer-space (pandas.DataFrame {"seat" seats})) (space {"seat" (optional (rank "early" "middle" "late") 0)}))))


(defn test-cards-are-names-and-not-spoilt-numbers []
  (assert (= (. (infer-space {"card" (* ["7" "8" "9" "10" "J" "Q"] 2)}) ["card"] kind) "one-of")))


(defn [(pytest.mark.parametrize "seed" (range 30))] test-decide-many-agrees-with-the-tree [seed]
  (setv strategy (random-strategy (Random seed))
        situations (all-situations strategy.space)
        expected (lfor situation situations (slow-decide strategy situation))
        rows (lfor situation situations (list (.values situation))))
  (for [form [situations rows (np.array rows object) (pandas.DataFrame situations)]]
    (assert (= (.tolist (decide-many strategy form)) expected))))


(defn [(pytest.mark.parametrize "rows, cause"
         [#([[1 0.5] [10 0.5]] r"Row 2 \(index 1\): 'x' is 10.*outside its range")
          #([[1.5 0.5]] "whole number")
          #([[1 NaN]] "'y' is missing")
          #([[1 Inf]] "finite")
          #([[1 0.5] [2 0.5] [9 0.5]] "Row 3.*no action")
          #([[1 0.5 2]] "each of 'x', 'y'")])]
  test-a-bad-row-is-named [rows cause]
  (for [form [rows (np.array rows)]]
    (with [(pytest.raises QoError :match cause)]
      (decide-many TIMID form))))


(defn test-an-action-that-no-row-takes-leaves-the-type-alone []
  (assert (= (. (decide-many TIMID (np.array [[1 0] [5 1]])) dtype) np.int64))
  (assert (= (len (decide-many TIMID (np.empty #(0 2)))) 0)))


(defn [(pytest.mark.parametrize "source, cause"
         [#({"ex" [1] "y" [0]} "no column 'x'")
          #({"x" [1 2] "y" [0]} "has 1 cells")
          #({"x" 1 "y" 0} "list or array")
          #(7 "Expected a table")])]
  test-a-bad-table-is-refused [source cause]
  (with [(pytest.raises QoError :match cause)]
    (decide-many TIMID source)))


(defn [(pytest.mark.parametrize "seed" (range 8))] test-large-batches-agree-and-are-checked [monkeypatch seed]
  (for [[name value] [#("ROWS_WORTH_COMPILING" 0) #("ROWS_IN_CACHE" 300) #("ROWS_WORTH_A_THREAD" 300)]]
    (monkeypatch.setattr routing name value))
  (setv rng (Random seed)
        strategy (random-strategy rng (space {"x" (optional #(0.0 3.0)) "n" (range 5)}) :depth 8)
        situations (.choices rng (all-situations strategy.space) :k 1000)
        rows (np.array (lfor situation situations (list (.values situation))) float))
  (assert (= (.tolist (decide-many strategy rows)) (lfor situation situations (slow-decide strategy situation))))
  (for [[column value] [#(0 3.5) #(0 (- Inf)) #(1 NaN) #(1 2.5) #(1 -1)]]
    (setv spoilt (.copy rows)
          row (.randrange rng 1000)
          (get spoilt #(row column)) value)
    (with [(pytest.raises QoError :match f"index {row}\\)")]
      (decide-many strategy spoilt))))


(defn test-sums-of-money-are-numbers-and-percentages-are-refused []
  (setv sums {"paid" ["$1,200.50" "-$5" "($7.25)" "N/A"]}
        found (infer-space sums))
  (assert (= (lfor row (encode sums found) (get (.decode found row) "paid")) [1200.5 -5 -7.25 None]))
  (assert (= (lfor cells [["$5" "$10"] ["$5.5" "€10"]] (. (infer-space {"paid" cells}) [0] kind)) ["one-of" "one-of"]))
  (with [(pytest.raises QoError :match "percentages")]
    (infer-space {"rate" (lfor i (range 30) f"{i}%")})))
