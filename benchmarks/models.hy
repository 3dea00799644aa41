"Model import against each library's own predict, and :max-leaves against CART."

(import warnings
        lightgbm
        numpy :as np
        sklearn [datasets ensemble tree]
        sklearn.model-selection [train-test-split]
        xgboost
        qo
        benchmarks.edges [edge-rows]
        benchmarks.harness [options print-table timed verdict])

(setv DATA-SETS ["breast_cancer" "wine" "digits" "iris" "diabetes"])


(defn fitted-models [rows classes numbers seed]
  "Yield each kind of model, fitted on `rows`, with its name."
  (setv quiet {"n_jobs" 1 "random_state" seed})
  (for [[model target] [#((tree.DecisionTreeClassifier :random-state seed) classes)
                        #((ensemble.RandomForestClassifier 30 #** quiet) classes)
                        #((ensemble.RandomForestRegressor 30 :max-depth 10 #** quiet) numbers)
                        #((ensemble.GradientBoostingClassifier :n-estimators 30 :random-state seed) classes)
                        #((ensemble.HistGradientBoostingRegressor :random-state seed) numbers)
                        #((xgboost.XGBClassifier :n-estimators 30 #** quiet) classes)
                        #((xgboost.XGBRegressor #** quiet) numbers)
                        #((lightgbm.LGBMClassifier :n-estimators 30 :verbose -1 #** quiet) classes)
                        #((lightgbm.LGBMRegressor :verbose -1 #** quiet) numbers)]]
    (yield (.fit model (if (isinstance model ensemble.GradientBoostingClassifier) (np.nan-to-num rows) rows) target))))


(defn import-rows [count seed]
  "Yield for each model its disagreements on `count` rows at its edges, and the times taken."
  (setv rng (np.random.default-rng seed)
        [rows classes] (datasets.make-classification 3000 12 :n-informative 8 :n-classes 3 :random-state seed)
        numbers (+ classes (* (get rows.T 0) (get rows.T 1)))
        (get rows (< (.random rng rows.shape) (np.resize [0.1 0] 12))) np.nan)
  (for [model (fitted-models rows classes numbers seed)]
    (setv [strategy importing] (timed (fn [] (qo.from-model model)))  ; noqa: B023
          edges (edge-rows strategy (np.nan-to-num rows) count rng))
    (qo.decide-many strategy (cut edges 600_000))
    (setv ours (timed (fn [] (qo.decide-many strategy edges)))  ; noqa: B023
          theirs (timed (fn [] (.predict model edges))))  ; noqa: B023
    (yield [strategy.name (int (.sum (!= ours.value theirs.value))) importing ours.seconds theirs.seconds])))


(defn distilling-trial [rows target numeric seed]
  "Return how qo and CART follow a 100-tree forest on held-out rows with 32 leaves, and qo's time."
  (setv [seen held-out labels _] (train-test-split rows target :test-size 0.3 :random-state seed)
        forest (.fit ((if numeric ensemble.RandomForestRegressor ensemble.RandomForestClassifier) 100 :random-state seed)
                     seen labels)
        cart (.fit ((if numeric tree.DecisionTreeRegressor tree.DecisionTreeClassifier) :max-leaf-nodes 32 :random-state seed)
                   seen (.predict forest seen))
        small (timed (fn [] (qo.simplify (qo.from-model forest) :max-leaves 32 :situations seen :seed seed)))
        wanted (.predict forest held-out))
  [#* (gfor given [(qo.decide-many small.value held-out) (.predict cart held-out)]
            (if numeric (np.sqrt (np.mean (** (- given wanted) 2))) (np.mean (= given wanted))))
   small.seconds])


(defn distilling-rows [seeds]
  "Yield the mean of the trials on each data set, and how many of them qo did not lose."
  (for [name DATA-SETS]
    (setv numeric (= name "diabetes")
          [rows target] ((getattr datasets f"load_{name}") :return-X-y True)
          trials (np.array (lfor seed seeds (distilling-trial rows target numeric seed)))
          lead (* (if numeric -1 1) (- (get trials.T 0) (get trials.T 1))))
    (yield [name (if numeric "RMS error" "agreement") #* (.tolist (.mean trials :axis 0))
            f"{(.sum (>= lead 0))} of {(len lead)}" (verdict (>= (.mean lead) 0))])))


(when (= __name__ "__main__")
  (setv given (options __doc__ :rows 1_000_000 :splits 5))
  (warnings.filterwarnings "ignore" "X does not have valid feature names")
  (print-table f"Agreement on {given.rows :,} rows" ["Model" "Disagreements" "Import, s" "decide-many, s" "predict, s"]
               (import-rows given.rows given.seed))
  (print-table "A forest of 100 trees in 32 leaves, on held-out rows"
               ["Data" "Measure" "qo" "CART" "qo, s" "Splits as good" "Target"]
               (distilling-rows (range given.seed (+ given.seed given.splits)))))
