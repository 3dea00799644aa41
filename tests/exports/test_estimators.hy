"The estimator, in scikit-learn's own tools."

(import pickle
        numpy :as np
        pandas :as pd
        pytest
        sklearn [base inspection metrics model-selection pipeline preprocessing]
        qo [QoError as-estimator read-strategy])

(defn strategy [low high]
  (read-strategy f"(strategy s (space (x real 0 1) (y real 0 1)) (split x (0.5 (act {low})) (1 (act {high}))))"))

(setv RNG (np.random.default-rng 0)
      X (.random RNG #(200 2))
      NOISY (> (+ (get X #(... 0)) (.normal RNG 0 0.1 200)) 0.5)
      WORDS (np.where NOISY "go" "stop")
      WEIGHTS (.random RNG 200))


(defn test-a-classifier-scores-as-scikit-learn-does []
  (setv model (as-estimator (strategy "stop" "go"))
        expected (np.where (> (get X #(... 0)) 0.5) "go" "stop"))
  (assert (base.is-classifier model))
  (assert (= (list (.predict model X)) (list expected)))
  (assert (= (.score model X WORDS WEIGHTS)
             (pytest.approx (metrics.accuracy-score WORDS expected :sample-weight WEIGHTS)))))


(defn test-a-regressor-scores-as-scikit-learn-does []
  (for [[low high y]
        [#(0.25 1 (get X #(... 0))) #("(vector 0.25 0.5)" "(vector 0.75 0.5)" X) #(0.5 0.5 (np.ones 200))]]
    (setv model (as-estimator (strategy low high)))
    (assert (base.is-regressor model))
    (assert (= (.score model X y WEIGHTS)
               (pytest.approx (metrics.r2-score y (.predict model X) :sample-weight WEIGHTS)))))
  (assert (base.is-regressor (as-estimator (strategy 0 1) :regression True))))


(defn test-probabilities-are-the-shares-of-a-mix []
  (setv model (as-estimator (strategy "stop" "(mix (go 0.8) (stop 0.2))")))
  (assert (= (list model.classes_) ["go" "stop"]))
  (assert (= (.tolist (.predict-proba model [[0.1 0] [0.9 0]])) [[0 1] [0.8 0.2]]))
  (setv observed (as-estimator (strategy "stop :frequencies (mix (stop 0.75) (wait 0.25))" "stop")))
  (assert (= (.tolist (.predict-proba observed [[0.1 0]])) [[0.75 0.25]])))


(defn test-a-frame-needs-only-the-tested-columns []
  (setv model (as-estimator (strategy "stop" "(mix (go 0.8) (stop 0.2))"))
        frame (pd.DataFrame {"x" [0.1 0.9]}))
  (assert (= (.tolist (.predict model frame)) ["stop" "go"]))
  (assert (= (.tolist (.predict-proba model frame)) [[0 1] [0.8 0.2]])))


(defn test-it-works-in-pipelines-and-inspection []
  (setv model (pickle.loads (pickle.dumps (as-estimator (strategy "stop" "go"))))
        frame (pd.DataFrame {"y" (get X #(... 1)) "x" (get X #(... 0))})
        piped (pipeline.make-pipeline (preprocessing.FunctionTransformer) model)
        [y x] (. (inspection.permutation-importance model frame WORDS :random-state 0 :n-repeats 2)
                 importances-mean))
  (assert (> (.mean (model-selection.cross-val-score piped frame WORDS :scoring "roc_auc" :cv 2)) 0.85))
  (assert (and (= y 0) (> x 0.3))))


(defn test-parameters-can-be-set []
  (setv model (as-estimator (strategy "stop" "go")))
  (assert (= (list model.classes_) ["go" "stop"]))
  (assert (= (list (. model (set-params :strategy (strategy 1 2)) classes_)) [1 2])))


(defn test-mistakes-are-named []
  (setv model (as-estimator (strategy "stop" "go")))
  (for [[attempt cause] [#((fn [] (.predict model [[2 0]])) "outside its range")
                         #((fn [] (.score model X ["go"])) "200 rows")
                         #((fn [] (.set-params model :depth 3)) "no parameter")
                         #((fn [] (.predict-proba (as-estimator (strategy 0.5 1)) X)) "classifier")]]
    (with [(pytest.raises QoError :match cause)]
      (attempt))))
