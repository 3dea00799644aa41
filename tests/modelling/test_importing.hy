(import json
        pickle
        lightgbm :as lgb
        numpy :as np
        pandas :as pd
        pytest
        sklearn [ensemble linear-model tree]
        xgboost :as xgb
        benchmarks.edges [edge-rows]
        quasiopt.modelling.importing [from-model members]
        quasiopt.support.errors [QoError]
        quasiopt.tables.deciding [decide-many]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.strategies [leaf-count])

(setv RNG (np.random.default-rng 0)
      X (.round (* (.normal RNG :size #(300 3)) [1 1000 0.01]) 3)
      (get X #((slice 40) 0)) 0
      NUMBER (+ (get X.T 0) (/ (get X.T 1) 1000) (.normal RNG :size 300))
      GAPPY (np.where (< (.random RNG X.shape) (np.outer (> NUMBER 0) [0.2 0.2 0])) np.nan X)
      TWO (* 1 (> NUMBER 0))
      THREE (np.digitize NUMBER [-1 1])
      WORDS (get (np.array ["low" "mid" "high"]) THREE)
      PAIRS (np.column-stack [TWO (* 1 (> (get X.T 2) 0))])
      FRAME (pd.DataFrame {"size" (get X.T 0)
                           "colour" (pd.Categorical (np.where (< (.random RNG 300) 0.1) None WORDS))
                           "zone" (pd.Categorical (.choice RNG [30 10 20 50] 300))})
      LABEL (+ (* 1 (.isin FRAME.zone [10 50])) (= FRAME.colour "mid") (> NUMBER 1)))


(defn boost [kind #** options] (kind :n-estimators 4 :max-depth 3 :n-jobs 1 #** options))
(defn light [kind #** options] (kind :n-estimators 4 :num-leaves 6 :n-jobs 1 :verbose -1 #** options))
(defn few [kind #** options] (kind :n-estimators 4 :max-depth 4 :random-state 0 #** options))


(setv EXACT [#((tree.DecisionTreeClassifier :random-state 0) GAPPY WORDS)
             #((tree.DecisionTreeRegressor :max-depth 5) X (np.column-stack [NUMBER TWO]))
             #((few ensemble.RandomForestClassifier) GAPPY WORDS)
             #((few ensemble.RandomForestClassifier) X (np.column-stack [TWO THREE]))
             #((few ensemble.ExtraTreesRegressor) GAPPY NUMBER)
             #((few ensemble.GradientBoostingClassifier :loss "exponential") X (= TWO 1))
             #((few ensemble.GradientBoostingClassifier) X WORDS)
             #((few ensemble.GradientBoostingRegressor :loss "huber") X NUMBER)
             #((ensemble.HistGradientBoostingClassifier :max-iter 4) GAPPY WORDS)
             #((ensemble.HistGradientBoostingRegressor :max-iter 4 :loss "poisson") GAPPY (abs NUMBER))
             #((boost xgb.XGBClassifier) GAPPY TWO)
             #((boost xgb.XGBClassifier) X PAIRS)
             #((boost xgb.XGBClassifier :num-parallel-tree 2 :subsample 0.5) GAPPY THREE)
             #((boost xgb.XGBClassifier :objective "multi:softmax" :tree-method "exact" :gamma 2) X THREE)
             #((boost xgb.XGBClassifier :objective "binary:hinge") X TWO)
             #((boost xgb.XGBRegressor) GAPPY NUMBER)
             #((boost xgb.XGBRegressor :missing 0.0) X NUMBER)
             #((boost xgb.XGBRegressor :multi-strategy "multi_output_tree") X (np.column-stack [NUMBER TWO]))
             #((light lgb.LGBMClassifier :sigmoid 0.7) GAPPY TWO)
             #((light lgb.LGBMClassifier) X WORDS)
             #((light lgb.LGBMClassifier :objective "multiclassova") GAPPY WORDS)
             #((light lgb.LGBMRegressor :zero-as-missing True) GAPPY NUMBER)
             #((light lgb.LGBMRegressor :boosting-type "rf" :subsample 0.5 :subsample-freq 1) X NUMBER)
             #((light lgb.LGBMRegressor :reg-sqrt True) X NUMBER)]
      ;; These end in an exponential or a reweighting, whose last bit is the platform's.
      CLOSE [#((boost xgb.XGBRegressor :objective "count:poisson") X THREE)
             #((boost xgb.XGBRegressor :objective "reg:logistic") X TWO)
             #((boost xgb.XGBRegressor :booster "dart" :rate-drop 0.5) X NUMBER)
             #((light lgb.LGBMRegressor :objective "tweedie") X THREE)
             #((light lgb.LGBMRegressor :objective "cross_entropy_lambda") X TWO)])


(defn answers [strategy rows]
  (np.array (.tolist (decide-many strategy rows))))


(defn [(pytest.mark.filterwarnings "ignore:X does not have valid feature names")
       (pytest.mark.parametrize "model, data, target, tolerance"
                                (+ (lfor case EXACT #(#* case 0)) (lfor case CLOSE #(#* case 1e-6))))]
  test-a-model-agrees-with-its-own-predict-at-every-edge [model data target tolerance]
  (setv s (from-model (.fit model data target))
        rows (edge-rows s data 3000 (np.random.default-rng 1)))
  (if tolerance
      (np.testing.assert-allclose (answers s rows) (.predict model rows) :atol tolerance :rtol tolerance)
      (np.testing.assert-array-equal (answers s rows) (.predict model rows)))
  (assert (is (. (read-strategy (.as-data s)) root) s.root))
  (when (and (hasattr model "predict_proba") (= target.ndim 1) (!= (getattr model "objective" None) "binary:hinge")
             (!= (getattr model "objective" None) "multiclassova"))
    (setv expected (.predict-proba model rows)
          found (answers (from-model model :output "probability") rows))
    (np.testing.assert-allclose found (if (= found.ndim 1) (get expected.T 1) expected) :atol 1e-6)))


(defn [(pytest.mark.parametrize "model" [(ensemble.HistGradientBoostingClassifier :max-iter 5)
                                         (boost xgb.XGBClassifier :enable-categorical True)
                                         (boost xgb.XGBClassifier :enable-categorical True :max-cat-to-onehot 1)
                                         (light lgb.LGBMClassifier :min-data-per-group 5 :max-cat-to-onehot 1)])]
  test-names-and-categories-carry-over [model]
  (setv s (from-model (.fit model FRAME LABEL)))
  (assert (= s.space.names #("size" "colour" "zone")))
  (assert (= (lfor v s.space v.values) [#() #("high" "low" "mid") #(10 20 30 50)]))
  (np.testing.assert-array-equal (answers s FRAME) (.predict model FRAME))
  (with [(pytest.raises QoError :match "'mauve' is not a value of 'colour'")]
    (s {"size" 0 "colour" "mauve" "zone" 10})))


(defn test-categories-given-as-codes-or-in-order []
  (setv codes (np.column-stack [(get X.T 0) FRAME.zone.cat.codes])
        ordered (.assign FRAME :zone (FRAME.zone.cat.as-ordered)))
  (for [[model data options] [#((boost xgb.XGBRegressor :enable-categorical True :feature-types ["q" "c"]) codes {})
                              #((ensemble.HistGradientBoostingRegressor :max-iter 4 :categorical-features [1]) codes {})
                              #((light lgb.LGBMRegressor) codes {"categorical_feature" [1]})
                              #((light lgb.LGBMRegressor) ordered {})]]
    (.fit model data LABEL #** options)
    (np.testing.assert-array-equal (answers (from-model model) data) (.predict model data))))


(defn test-categories-that-the-model-lost-are-asked-for []
  (setv frame (.assign FRAME :colour (FRAME.colour.cat.rename-categories ["a" "bé" "c"]))
        model (.fit (boost xgb.XGBRegressor :enable-categorical True) frame LABEL))
  (with [(pytest.raises QoError :match ":categories")]
    (from-model model))
  (np.testing.assert-array-equal (answers (from-model model :categories {"colour" ["a" "bé" "c"]}) frame)
                                 (.predict model frame)))


(defn test-early-stopping-is-honoured []
  (setv model (xgb.XGBRegressor :n-estimators 30 :early-stopping-rounds 2 :learning-rate 1 :n-jobs 1))
  (.fit model (cut X 200) (cut NUMBER 200) :eval-set [#((cut X 200 None) (cut NUMBER 200 None))] :verbose False)
  (assert (< (len (members (from-model model))) (.num-boosted-rounds (.get-booster model))))
  (np.testing.assert-array-equal (answers (from-model model) X) (.predict model X)))


(defn test-files-give-what-their-models-do [tmp-path]
  (setv first (.fit (boost xgb.XGBClassifier :enable-categorical True) FRAME LABEL)
        second (.fit (light lgb.LGBMClassifier) FRAME LABEL))
  (for [[model saver name] [#(first first "m.json") #(first (.get-booster first) "m.ubj") #(second second.booster_ "m.txt")]]
    (.save-model saver (/ tmp-path name))
    (assert (is (. (from-model (/ tmp-path name)) root) (. (from-model model) root) (. (from-model saver) root)))))


(defn test-bad-files-are-refused [tmp-path]
  (setv text (.model-to-string (. (.fit (light lgb.LGBMRegressor) X NUMBER) booster_))
        saved (json.loads (.save-raw (.get-booster (.fit (boost xgb.XGBRegressor) X NUMBER)) "json"))
        (get saved "learner" "gradient_booster" "model" "trees" 0 "left_children" 1) 0)
  (for [[content message] [#((pickle.dumps [1]) "can run code") #(b"a,b\n1,2\n" "not a model") #(b"" "not a model")
                           #((.encode (cut text 900)) "stops before the end")
                           #((.encode (json.dumps saved)) "do not form a tree")
                           #(b"{\"learner\": {}}" "has no 'objective'")]]
    (.write-bytes (/ tmp-path "model") content)
    (with [(pytest.raises QoError :match message)]
      (from-model (/ tmp-path "model")))))


(defn test-members-act-as-the-forest-s-own-trees []
  (setv model (.fit (few ensemble.RandomForestClassifier) X WORDS))
  (for [[member fitted] (zip (members (from-model model)) model.estimators_ :strict True)]
    (assert (= (leaf-count member) (.get-n-leaves fitted)))
    (np.testing.assert-array-equal (answers member X) (get model.classes_ (.astype (.predict fitted X) int)))))


(defn test-a-declared-space-is-enforced []
  (setv model (.fit (few ensemble.RandomForestClassifier) X TWO)
        s (from-model model :names ["a" "b" "c"] :classes ["no" "yes"] :missing False
                      :space {"a" #(0.0 1.0) "b" (range -500 500)})
        rows (np.column-stack [(.random RNG 500) (.integers RNG -500 500 500) (.normal RNG 0 0.01 500)]))
  (assert (= (lfor v s.space #(v.kind v.unbounded v.missing)) [#("real" False None) #("int" False None) #("real" True None)]))
  (np.testing.assert-array-equal (= (answers s rows) "yes") (.predict model rows)))


(defn test-misuse-names-the-cause []
  (setv model (.fit (tree.DecisionTreeRegressor :max-depth 2) X NUMBER))
  (for [[given options message] [#((linear-model.Ridge) {} "not a tree model")
                                 #([] {} "one model at a time")
                                 #((ensemble.RandomForestClassifier) {} "not been fitted")
                                 #((xgb.XGBClassifier) {} "not been fitted")
                                 #((lgb.LGBMClassifier) {} "not been fitted")
                                 #((.fit (light lgb.LGBMRegressor :linear-tree True) X NUMBER) {} "linear")
                                 #(model {"names" ["a"]} "has 3 inputs")
                                 #(model {"output" "class"} "no output 'class'")
                                 #(model {"space" {"x9" (range 3)}} "no input 'x9'")
                                 #(model {"space" {"x0" ["a" "b"]}} ":categories")]]
    (with [(pytest.raises QoError :match message)]
      (from-model given #** options))))
