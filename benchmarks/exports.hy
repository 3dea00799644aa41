"Time the exports and pictures on fitted trees, beside m2cgen and scikit-learn."

(import functools [partial]
        numpy :as np
        sklearn.tree [DecisionTreeClassifier export-graphviz]
        qo [draw-map draw-tree export-strategy from-model leaf-count]
        benchmarks.harness [options peer print-table timed])

(setv VARIABLES 8
      CALLS 20_000)


(defn fitted [leaves rng]
  "Return a classifier with about so many `leaves`."
  (setv rows (.random rng #((* 6 leaves) VARIABLES))
        labels (% (.astype (+ (* 3 (.sum (get rows #(... (slice 3))) :axis 1)) (.normal rng 0 1 (len rows))) int)
                  3))
  (.fit (DecisionTreeClassifier :max-leaf-nodes leaves :random-state 0) rows labels))


(defn loaded [source name]
  "Return the function `name` that the Python `source` defines."
  (setv module {})
  (exec source module)
  (get module name))


(defn edge-rows [model rng]
  "Return rows in which every value is a threshold of `model`, or the float on either side of one."
  (setv tree model.tree_
        rows (np.column-stack (lfor i (range VARIABLES)
                                    (.choice rng [0.5 #* (get tree.threshold (= tree.feature i))] CALLS))))
  (np.nextafter rows (+ rows (.integers rng -1 2 rows.shape))))


(defn python-row [model strategy m2cgen rng]
  "Return the seconds to export, the microseconds a call and the wrong answers, of qo and then m2cgen."
  (setv rows (edge-rows model rng)
        wanted (.predict model rows)
        lists (.tolist rows)
        situations (lfor row lists (dict (zip strategy.space.names row)))
        ours (timed (fn [] (export-strategy strategy :format "py")) 3)
        theirs (timed (fn [] (m2cgen.export-to-python model)) 3)
        [our-function their-function] [(loaded ours.value "decide") (loaded theirs.value "score")]
        our-calls (timed (fn [] (list (map our-function situations))) 3)
        their-calls (timed (fn [] (list (map their-function lists))) 3))
  [(leaf-count strategy) ours.seconds theirs.seconds
   (len ours.value) (len theirs.value)
   (/ (* 1e6 our-calls.seconds) CALLS) (/ (* 1e6 their-calls.seconds) CALLS)
   (int (np.sum (!= wanted our-calls.value))) (int (np.sum (!= wanted (np.argmax their-calls.value :axis 1))))])


(defn format-row [model strategy]
  "Return the seconds that each other format takes."
  [(leaf-count strategy)
   #* (gfor work [#* (gfor name ["sql" "csv" "json" "dot"] (partial export-strategy strategy :format name))
                  (fn [] (export-graphviz model)) (fn [] (draw-tree strategy)) (fn [] (draw-map strategy))]
            (. (timed work 2) seconds))])


(when (= __name__ "__main__")
  (setv given (options __doc__ :sizes [300 3000 30_000])
        rng (np.random.default-rng given.seed)
        models (lfor size given.sizes (fitted size rng))
        pairs (lfor model models #(model (from-model model)))
        m2cgen (peer "m2cgen"))
  (when m2cgen
    (print-table "Python"
                 ["leaves" "export s, qo" "m2cgen" "bytes, qo" "m2cgen" "µs a call, qo" "m2cgen" "wrong, qo"
                  "m2cgen"]
                 (gfor pair pairs (python-row #* pair m2cgen rng))))
  (print-table "Seconds for other formats"
               ["leaves" "SQL" "table" "JSON" "DOT" "DOT, scikit-learn" "tree" "map"]
               (gfor pair pairs (format-row #* pair))))
