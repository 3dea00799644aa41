"scikit-learn's trees, forests and gradient boosting."

(import math [nan nextafter]
        numbers [Real]
        typing [Any]
        numpy :as np
        quasiopt.modelling.fitted.forms [Feature Model Tree float32-points set-bits]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.trees.actions [as-action])

(setv #^ (get dict #(str dict)) LINKS
      {"IdentityLink" {} "LogLink" {"link" "exp"} "LogitLink" {"link" "logistic"}
       "HalfLogitLink" {"link" "logistic" "scale" 2.0} "MultinomialLogit" {"link" "softmax"}})


(defn #^ (get list Feature) features [#^ Any model]
  "Return the inputs of `model`, under scikit-learn's own default names if it has none."
  (lfor name (getattr model "feature_names_in_" (gfor i (range model.n-features-in_) f"x{i}")) (Feature (str name))))


(defn #^ Tree plain-tree [#^ Any fitted #^ np.ndarray values]
  "Return the tree of the estimator `fitted`, which casts its input to float32, with a row of `values` a node."
  (setv tree fitted.tree_)
  (Tree (.tolist tree.children-left) (.tolist tree.children-right) (.tolist tree.feature)
        (.tolist (float32-points tree.threshold)) (.tolist tree.missing-go-to-left)
        (if (= (get values.shape 1) 1) (.tolist (.ravel values)) (list (map tuple (.tolist values))))))


(defn #^ Model forest [#^ Any model]
  "Read a forest, or one tree. Classifiers average the class probabilities of their leaves."
  (setv trees (getattr model "estimators_" [model])
        several (> model.n-outputs_ 1)
        outputs (when (hasattr model "classes_") (if several model.classes_ [model.classes_]))
        sizes (if outputs (list (map len outputs)) (* [1] model.n-outputs_)))
  (Model (. (type model) __name__) (features model)
         (lfor fitted trees
               (plain-tree fitted (np.hstack (lfor [i size] (enumerate sizes)
                                                   (get fitted.tree_.value #((slice None) i (slice size)))))))
         "mean" {"start" (* [0.0] (sum sizes))}
         (when outputs {"classes" model.classes_})
         (._support-missing-values (get trees 0) None)))


(defn #^ Model boosted [#^ Any model #^ (get list Feature) inputs #^ (get list Tree) trees #^ np.ndarray start
                        #^ float above]
  "Return either kind of gradient boosting. Of two classes, it takes the second where its score is `above` this."
  (setv link (get LINKS (. (type model._loss.link) __name__)))
  (Model (. (type model) __name__) inputs trees "sum" {"start" (.ravel start) #** link}
         (when (hasattr model "classes_")
           {"classes" model.classes_ "link" "identity" "probability" (get link "link")
            "above" (if (= start.size 1) above 0.0)})))


(defn #^ bool constant? [#^ Any start]
  "Tell whether `start`, the first estimator of gradient boosting, gives every row the same."
  (import sklearn.dummy [DummyClassifier DummyRegressor])
  (or (= start "zero") (and (in (type start) [DummyClassifier DummyRegressor]) (!= start.strategy "stratified"))))


(defn #^ Model boosting [#^ Any model]
  "Read classic gradient boosting, where a score of exactly 0 gives the second class."
  (when (not (constant? model.init_))
    (raise (QoError (+ f"This model starts from {(glimpse model.init_)}, which is not a tree. "
                       "Fit it without `init`, or model it with (probe f space)."))))
  (setv trees (lfor fitted model.estimators_.flat
                    (plain-tree fitted (* model.learning-rate (get fitted.tree_.value #(... 0)))))
        start (._raw-predict-init model (np.zeros #(1 model.n-features-in_))))
  (._replace (boosted model (features model) trees start (nextafter 0 -1)) :takes-missing False))


(defn #^ Model histogram-boosting [#^ Any model]
  "Read histogram gradient boosting, which recodes its categorical inputs and moves them to the front."
  (setv inputs (features model)
        named (if (is model.is-categorical_ None) (np.zeros (len inputs) bool) model.is-categorical_)
        columns (np.argsort (bnot named) :kind "stable"))
  (when (.any named)
    (for [[i known] (zip columns (. model _preprocessor named-transformers_ ["encoder"] categories_))]
      (setv (get inputs i) (encoded-feature (. inputs [i] name) (list known)))))
  (boosted model inputs
           (lfor stage model._predictors predictor stage (histogram-tree predictor columns))
           model._baseline-prediction 0.0))


(defn #^ Feature encoded-feature [#^ str name #^ list known]
  "Return the input `name`, whose `known` categories end with None and NaN if it met those.

  None is a category like any other there. What is neither text nor a number is named by its text."
  (setv labels (lfor label known :if (and (is-not label None) (= label label)) label)
        plain (all (gfor label labels (isinstance label #(str Real np.bool_)))))
  (when (> (len known) (+ (len labels) 1))
    (raise (QoError (+ f"This model tells None from NaN in {name !r}, and a strategy has one missing value. "
                       "Fit it with one of them."))))
  (Feature name True
           (dfor [code label] (enumerate (map (if plain as-action str) labels))
                 code (if (and (isinstance label float) (.is-integer label)) (int label) label))
           :unlisted (when plain nan)
           :absent (if (is (get known -1) None) (len labels) nan)))


(defn #^ Tree histogram-tree [#^ Any predictor #^ np.ndarray columns]
  "Return the tree of `predictor`, whose features are these `columns` of the input."
  (setv nodes predictor.nodes)
  (Tree (.tolist (np.where (get nodes "is_leaf") -1 (.astype (get nodes "left") int))) (.tolist (get nodes "right"))
        (.tolist (get columns (get nodes "feature_idx"))) (.tolist (get nodes "num_threshold"))
        (.tolist (get nodes "missing_go_to_left")) (.tolist (get nodes "value"))
        (dfor i (.tolist (np.flatnonzero (get nodes "is_categorical")))
              i (set-bits (get predictor.raw-left-cat-bitsets (get nodes "bitset_idx" i))))))


(setv READERS {"BaseDecisionTree" forest "ForestClassifier" forest "ForestRegressor" forest
               "BaseGradientBoosting" boosting "BaseHistGradientBoosting" histogram-boosting})
