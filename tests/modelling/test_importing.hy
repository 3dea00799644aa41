(import json
        pickle
        lightgbm :as lgb
        numpy :as np
        pandas :as pd
        pytest
        sklearn
        sklearn [dummy ensemble linear-model model-selection tree]
        xgboost :as xgb
        benchmarks.edges [edge-rows]
        quasiopt.exports.estimators [as-estimator]
        quasiopt.modelling.importing [from-model members]
        quasiopt.support.errors [QoError]
        quasiopt.tables.coding [infer-space]
        quasiopt.tables.deciding [decide-many]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.strategies [leaf-count])

(setv pytestmark (pytest.mark.filterwarnings "ignore::quasiopt.tables.deciding.UnseenValues")
      KEEPS-CATEGORIES (hasattr xgb.Booster "get_categories")
      RNG (np.random.default-rng 0)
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
             #((few ensemble.ExtraTreesRegressor) (if (.startswith sklearn.__version__ #("1.4." "1.5.")) X GAPPY) NUMBER)
             #((few ensemble.GradientBoostingClassifier :loss "exponential") X (= TWO 1))
             #((few ensemble.GradientBoostingClassifier) X WORDS)
             #((few ensemble.GradientBoostingRegressor :loss "huber") X NUMBER)
             #((few ensemble.GradientBoostingRegressor :init (dummy.DummyRegressor :strategy "constant" :constant 2)) X NUMBER)
             #((ensemble.HistGradientBoostingClassifier :max-iter 4) GAPPY WORDS)
             #((ensemble.HistGradientBoostingClassifier :max-iter 1) GAPPY TWO)
             #((ensemble.HistGradientBoostingRegressor :max-iter 4 :loss "poisson") GAPPY (abs NUMBER))
             #((boost xgb.XGBClassifier) GAPPY TWO)
             #((boost xgb.XGBClassifier) X PAIRS)
             #((boost xgb.XGBClassifier :num-parallel-tree 2 :subsample 0.5) GAPPY THREE)
             #((boost xgb.XGBClassifier :objective "multi:softmax" :tree-method "exact" :gamma 2) X THREE)
             #((boost xgb.XGBClassifier :objective "binary:hinge") X TWO)
             #((boost xgb.XGBClassifier :objective "multi:softprob" :num-class 2) X TWO)
             #((boost xgb.XGBClassifier) X (* 0 TWO))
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
  (when (setx raw (raw-scores model rows))
    (np.testing.assert-allclose (answers (from-model model :output "score") rows) (get raw 0) :atol 1e-5 :rtol 1e-6))
  (when (and (hasattr model "predict_proba") (= target.ndim 1))
    (setv expected (.predict-proba model rows)
          found (answers (from-model model :output "probability") rows))
    (np.testing.assert-allclose found (if (= found.ndim 1) (get expected.T 1) expected) :atol 1e-6)))


(defn raw-scores [model rows]
  (cond
    (isinstance model xgb.XGBModel) [(.predict model rows :output-margin True)]
    (isinstance model lgb.LGBMModel) [(.predict model rows :raw-score True)]
    (hasattr model "decision_function") [(.decision-function model rows)]))


(defn [(pytest.mark.filterwarnings "ignore:X does not have valid feature names")
       (pytest.mark.parametrize "model, target"
                                [#((tree.DecisionTreeClassifier :max-depth 3) WORDS)
                                 #((few ensemble.RandomForestClassifier) WORDS)
                                 #((few ensemble.GradientBoostingClassifier :loss "exponential") TWO)
                                 #((ensemble.HistGradientBoostingClassifier :max-iter 1) TWO)
                                 #((ensemble.HistGradientBoostingClassifier :max-iter 4) WORDS)
                                 #((boost xgb.XGBClassifier) TWO)
                                 #((boost xgb.XGBClassifier :objective "multi:softmax") THREE)
                                 #((light lgb.LGBMClassifier :objective "multiclassova") WORDS)
                                 #((light lgb.LGBMClassifier :boosting-type "rf" :subsample 0.5 :subsample-freq 1) TWO)])]
  test-the-estimator-gives-the-model-s-own-probabilities-even-from-a-file [model target]
  (setv estimator (as-estimator (read-strategy (.as-data (from-model (.fit model X target))))))
  (np.testing.assert-array-equal estimator.classes_ model.classes_)
  (np.testing.assert-allclose (.predict-proba estimator X) (.predict-proba model X) :atol 1e-6))


(defn test-the-estimator-keeps-every-class-and-its-label []
  (setv weightless (.fit (tree.DecisionTreeClassifier :max-depth 2) X THREE :sample-weight THREE)
        forest (.fit (few ensemble.RandomForestClassifier) X THREE))
  (np.testing.assert-allclose (.predict-proba (as-estimator (from-model weightless)) X) (.predict-proba weightless X))
  (np.testing.assert-allclose (.predict-proba (as-estimator (from-model forest :classes ["z" "y" "x"])) X)
                              (np.fliplr (.predict-proba forest X))))


(defn test-the-estimator-refuses-probabilities-that-it-lacks []
  (for [[model target] [#((tree.DecisionTreeClassifier :max-depth 2) PAIRS)
                        #((few ensemble.RandomForestClassifier) PAIRS)
                        #((xgb.XGBClassifier :n-estimators 1 :objective "binary:logitraw") TWO)]]
    (with [(pytest.raises QoError :match ":output \"probability\"")]
      (.predict-proba (as-estimator (from-model (.fit model X target))) X))))


(defn test-a-regressor-of-whole-numbers-scores-as-a-regressor []
  (setv model (.fit (tree.DecisionTreeRegressor :random-state 0) (cut X 200) (cut THREE 200)))
  (assert (= (.score (as-estimator (from-model model)) X THREE) (pytest.approx (.score model X THREE)))))


(defn categories-of [frame]
  (dfor name frame :if (= (. frame [name] dtype) "category") name (. frame [name] cat categories)))


(defn [(pytest.mark.parametrize "model" [(ensemble.HistGradientBoostingClassifier :max-iter 5 :categorical-features "from_dtype")
                                         (boost xgb.XGBClassifier :enable-categorical True)
                                         (boost xgb.XGBClassifier :enable-categorical True :max-cat-to-onehot 1)
                                         (light lgb.LGBMClassifier :min-data-per-group 5 :max-cat-to-onehot 1)])]
  test-names-and-categories-carry-over [model]
  (setv extreme (isinstance model xgb.XGBModel)
        s (from-model (.fit model FRAME LABEL) :categories (when (and extreme (not KEEPS-CATEGORIES)) (categories-of FRAME)))
        later (.assign FRAME :colour (. FRAME.colour cat (add-categories "mauve") (mask (> NUMBER 0) "mauve"))
                       :zone (. FRAME.zone cat (add-categories 70) (mask (> (get X.T 2) 0) 70))))
  (assert (= s.space.names #("size" "colour" "zone")))
  (assert (= (lfor v s.space v.values) [#() #("high" "low" "mid") #(10 20 30 50)]))
  (np.testing.assert-array-equal (answers s FRAME) (.predict model FRAME))
  (if (and extreme KEEPS-CATEGORIES)
      (for [[predict error] [#(model.predict xgb.core.XGBoostError) #((fn [rows] (answers s rows)) QoError)]]
        (with [(pytest.raises error :match "mauve")]
          (predict (.assign later :zone FRAME.zone :colour (later.colour.cat.rename-categories {"mauve" "zmauve"})))))
      (for [strategy [s (from-model model :space (infer-space later) :categories (categories-of FRAME))]]
        (np.testing.assert-array-equal (answers strategy later) (.predict model later)))))


(defn test-rare-and-new-codes-go-as-in-lightgbm []
  (setv frame (pd.DataFrame {"zip" (+ (* [10001 60601 94110] 100) [30301])})
        model (.fit (light lgb.LGBMRegressor) frame (% frame.zip 7) :categorical-feature ["zip"])
        later (pd.DataFrame {"zip" [10001 60601 94110 30301 5 -1 np.nan]}))
  (np.testing.assert-array-equal (answers (from-model model) later) (.predict model later)))


(defn test-a-number-that-lightgbm-would-take-for-a-code-is-refused []
  (setv frame (.assign FRAME :zone (.astype FRAME.zone int))
        s (from-model (.fit (light lgb.LGBMRegressor) frame LABEL :categorical-feature ["colour" "zone"])))
  (for [[colour zone] [#(1 10) #("mid" 10.5)]]
    (with [(pytest.raises QoError :match "is not a value")]
      (s {"size" 0 "colour" colour "zone" zone}))))


(defn test-none-is-a-category-in-histogram-boosting []
  (setv frame (pd.DataFrame {"word" (pd.Series (np.where (> NUMBER 1) None (.choice RNG ["a" "b"] 300)) :dtype object)})
        model (.fit (ensemble.HistGradientBoostingRegressor :max-iter 3 :categorical-features ["word"]) frame NUMBER)
        later (pd.DataFrame {"word" (pd.Series ["a" "b" "new" None] :dtype object)}))
  (np.testing.assert-array-equal (answers (from-model model) later) (.predict model later))
  (setv (get frame.loc #(0 "word")) np.nan)
  (with [(pytest.raises QoError :match "None from NaN")]
    (from-model (.fit model frame NUMBER))))


(defn [(pytest.mark.parametrize "labels" [[1 2 3 4] [0 1 2 3] [3 2 1 0] [10 20 30 40] ["1" "2" "3" "4"] (list "wxyz")])
       (pytest.mark.parametrize "first_shop" [0 1])
       (pytest.mark.parametrize "bands" [3 4])]
  test-lightgbm-s-lists-never-reach-the-wrong-column-in-silence [labels first-shop bands]
  (setv rng (np.random.default-rng 0)
        [band shop] [(.integers rng bands :size 300) (+ first-shop (.integers rng 4 :size 300))]
        frame (pd.DataFrame {"band" (pd.Categorical.from-codes band labels :ordered True) "shop" shop})
        model (.fit (light lgb.LGBMRegressor) frame (+ band (% shop 2)) :categorical-feature ["shop"])
        expected (.predict model frame))
  (for [given [{"band" labels} {"shop" None}]]
    (np.testing.assert-array-equal (answers (from-model model :categories given) frame) expected))
  (if (or first-shop (= labels [0 1 2 3]))
      (np.testing.assert-array-equal (answers (from-model model) frame) expected)
      (with [(pytest.raises QoError)]
        (answers (from-model model) frame))))


(defn test-flags-beside-categories-raise-no-question []
  (setv frame (.assign FRAME :flag TWO :constant 1)
        model (.fit (light lgb.LGBMRegressor) frame LABEL))
  (np.testing.assert-array-equal (answers (from-model model) frame) (.predict model frame)))


(defn test-given-categories-cannot-shuffle-the-model-s-own []
  (setv model (ensemble.HistGradientBoostingRegressor :max-iter 3 :categorical-features [0])
        frame (pd.DataFrame {"word" WORDS})
        codes (pd.DataFrame {"word" (get (np.array [3 0 2]) THREE)}))
  (np.testing.assert-array-equal (answers (from-model (.fit model frame NUMBER) :categories {"word" ["low" "mid" "high"]}) frame)
                                 (.predict model frame))
  (np.testing.assert-array-equal
    (answers (from-model (.fit model codes NUMBER) :categories {"word" ["mid" "unused" "high" "low"]}) frame)
    (.predict model codes)))


(defn test-names-take-the-user-s-white-space []
  (setv names ["loan size" "main\u00a0colour" "a\tzone"]
        frame (.set-axis FRAME names :axis 1)
        model (.fit (light lgb.LGBMRegressor) frame LABEL))
  (assert (= (. (from-model model) space names) #("loan_size" #* (cut names 1 None))))
  (for [options [{"space" {"loan size" #(-9.0 9.0)}} {"space" (infer-space frame)} {"categories" {"loan size" None}}]]
    (setv s (from-model model #** options))
    (assert (= (list s.space.names) names))
    (np.testing.assert-array-equal (answers s frame) (.predict model frame))))


(defn test-a-space-inferred-from-whole-numbers-does-not-round []
  (setv model (.fit (tree.DecisionTreeRegressor) [[1] [2] [3]] [1.5 2.5 3.5])
        rows (np.array [[1.2] [2.4] [2.6]]))
  (np.testing.assert-array-equal (answers (from-model model :space (infer-space {"x0" [1 2 3]})) rows) (.predict model rows)))


(defn test-a-method-of-the-user-s-own-is-refused []
  (defclass Preset [ensemble.RandomForestClassifier]
    (defn __init__ [self] (.__init__ (super) 3))
    (defn summary [self] "three trees"))
  (defclass Shifting []
    (defn _raw-predict [self rows] (+ 1 (._raw-predict (super) rows))))
  (defclass Shifted [Shifting ensemble.GradientBoostingClassifier])
  (defclass Search [model-selection.GridSearchCV]
    (defn predict [self rows] (* 0 rows)))
  (setv [preset patched forest] (lfor _ (range 3) (.fit (Preset) X TWO))
        wrapper (.fit (light lgb.LGBMRegressor) X NUMBER)
        search (.fit (model-selection.GridSearchCV (tree.DecisionTreeClassifier) {"max_depth" [1 2]}) X TWO))
  (for [model [preset search]]
    (np.testing.assert-array-equal (answers (from-model model) X) (.predict model X)))
  (for [part [patched (get forest.estimators_ 1) wrapper.booster_ search.best-estimator_]]
    (setv part.predict np.zeros-like))
  (for [model [patched forest wrapper search (.fit (Shifted :n-estimators 2) X TWO)
               (.fit (Search (tree.DecisionTreeClassifier) {} :scoring (fn [#* _] 0)) X TWO)]]
    (with [(pytest.raises QoError :match "predict` of its own.*probe")]
      (from-model model))))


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
  (for [[labels rounds] [#(["a" "bé" "c"] None) #([1 2 3] 2)]]
    (setv frame (.assign FRAME :colour (FRAME.colour.cat.rename-categories labels))
          whole (.get-booster (.fit (boost xgb.XGBRegressor :enable-categorical True) frame LABEL))
          model (if rounds (cut whole rounds) whole))
    (with [(pytest.raises QoError :match ":categories")]
      (from-model model))
    (np.testing.assert-array-equal (answers (from-model model :categories (categories-of frame)) frame)
                                   (.inplace-predict model frame)))
  (with [(pytest.raises QoError :match "has 1 for 'colour'")]
    (from-model model :categories (| (categories-of frame) {"colour" [1]}))))


(defn [(pytest.mark.skipif (not KEEPS-CATEGORIES) :reason "XGBoost recodes categories since 3.1")]
  test-categories-that-xgboost-confuses-are-refused []
  (setv frame (.assign FRAME :colour (FRAME.colour.cat.rename-categories ["é" "è" "à"])))
  (with [(pytest.raises QoError :match "not ASCII")]
    (from-model (.fit (boost xgb.XGBRegressor :enable-categorical True) frame LABEL) :categories (categories-of frame))))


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
    (assert (hy.pyops.is #* (gfor source [(/ tmp-path name) model saver]
                                  (. (from-model source :categories (when (not KEEPS-CATEGORIES) (categories-of FRAME))) root))))))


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
                                 #((.fit (light lgb.LGBMClassifier :pred-early-stop True) X TWO) {} "pred_early_stop")
                                 #((.fit (xgb.XGBRegressor :n-estimators 0) X TWO) {} "no trees")
                                 #((.fit (few ensemble.GradientBoostingRegressor :init (linear-model.Ridge)) X TWO) {} "init")
                                 #(model {"categories" {"x0" "abc"}} "a list in the order")
                                 #(model {"names" ["a"]} "has 3 inputs")
                                 #(model {"output" "class"} "no output 'class'")
                                 #(model {"space" {"x9" (range 3)}} "no input 'x9'")
                                 #(model {"space" {"x0" ["a" "b"]}} ":categories")]]
    (with [(pytest.raises QoError :match message)]
      (from-model given #** options))))
