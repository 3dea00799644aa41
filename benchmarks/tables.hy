"decide-many beside scikit-learn on a tree of 10,000 leaves, and read-table beside pandas."

(import os
        pathlib [Path]
        tempfile [TemporaryDirectory]
        time [perf-counter]
        numpy :as np
        pandas
        qo
        sklearn.tree [DecisionTreeClassifier]
        benchmarks.harness [options print-table timed verdict])


(defn wall-seconds [work]
  "Return the least time by the clock that `work` takes in nine runs."
  (min (gfor _ (range 9) :setv start (perf-counter) :do (work) (- (perf-counter) start))))


(defn deciding-rows [rng name width labelled rows]
  "Yield the figures for one tree, with its rows in each form. All but the last figure are for one core."
  (setv known (.random rng #(100_000 width))
        cart (.fit (DecisionTreeClassifier :max-leaf-nodes 10_000 :random-state 0) known (labelled known))
        strategy (qo.from-model cart)
        cells (.random rng #(rows width))
        cores (os.sched-getaffinity 0))
  (for [[form given] [#("matrix" cells) #("columns" (dict (zip strategy.space.names (.copy cells.T))))]]
    (setv work (fn [] (qo.decide-many strategy given)))  ; noqa: B023
    (os.sched-setaffinity 0 [(max cores)])
    (setv ours (timed work 5)
          theirs (timed (fn [] (.predict cart cells)) 5)
          alone (wall-seconds work))
    (os.sched-setaffinity 0 cores)
    (assert (np.array-equal ours.value theirs.value))
    (yield [name form (/ rows theirs.seconds 1e6) (/ rows ours.seconds 1e6) (/ theirs.seconds ours.seconds)
            (verdict (>= theirs.seconds (* 3 ours.seconds))) (/ alone (wall-seconds work))])))


(defn reading-row [rng rows folder]
  "Return the figures for a CSV file of six columns of numbers and one of words."
  (setv file (/ (Path folder) "log.csv"))
  (.to-csv (pandas.DataFrame (| (dfor i (range 6) f"x{i}" (np.round (.random rng rows) (+ i 1)))
                                {"action" (.choice rng ["fold" "call"] rows)}))
           file :index False)
  [rows #* (gfor read [qo.read-table pandas.read-csv] (. (timed (fn [] (read file)) 2) seconds))])  ; noqa: B023


(when (= __name__ "__main__")
  (setv given (options __doc__ :rows 1_000_000)
        rng (np.random.default-rng given.seed))
  (print-table "Million rows a second" ["tree" "rows as" "scikit-learn" "qo" "ratio" "at least 3" "gain from all cores"]
               [#* (deciding-rows rng "smooth, 6 variables" 6 (fn [x] (% (.astype (* 2 (.sum (np.sin (* 7 x)) :axis 1)) int) 5)) given.rows)
                #* (deciding-rows rng "noise, 10 variables" 10 (fn [x] (.integers rng 5 :size (len x))) given.rows)])
  (with [folder (TemporaryDirectory)]
    (print-table "Seconds to read a CSV file" ["rows" "qo" "pandas"]
                 (gfor rows [(// given.rows 10) given.rows] (reading-row rng rows folder)))))
