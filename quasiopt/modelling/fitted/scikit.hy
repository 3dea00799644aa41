"scikit-learn's trees, forests and gradient boosting."

(import math [nextafter]
        typing [Any]
        numpy :as np
        quasiopt.modelling.fitted.forms [Feature Model Tree float32-points set-bits]
        quasiopt.support.errors [QoError glimpse])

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
  (setv several (> model.n-outputs_ 1)
        outputs (when (hasattr model "classes_") (if several model.classes_ [model.classes_]))
        sizes (if outputs (list (map len outputs)) (* [1] model.n-outputs_)))
  (Model (. (type model) __name__) (features model)
         (lfor fitted (getattr model "estimators_" [model])
               (plain-tree fitted (np.hstack (lfor [i size] (enumerate sizes)
                                                   (get fitted.tree_.value #((slice None) i (slice size)))))))
         "mean" {"start" (* [0.0] (sum sizes))}
         (when outputs {"classes" model.classes_})
         (. model (__sklearn-tags__) input-tags allow-nan)))


(defn #^ Model boosted [#^ Any model #^ (get list Feature) inputs #^ (get list Tree) trees #^ np.ndarray start
                        #^ float above]
  "Return either kind of gradient boosting. Of two classes, it takes the second where its score is `above` this."
  (Model (. (type model) __name__) inputs trees
         "sum" {"start" (.ravel start) #** (get LINKS (. (type model._loss.link) __name__))}
         (when (hasattr model "classes_")
           {"classes" model.classes_ "link" "identity" "scale" 1.0 "above" (if (= start.size 1) above 0.0)})
         (. model (__sklearn-tags__) input-tags allow-nan)))


(defn #^ Model boosting [#^ Any model]
  "Read classic gradient boosting, where a score of exactly 0 gives the second class."
  (when (not (or (= model.init_ "zero") (in (getattr model.init_ "strategy" None) ["prior" "mean" "median" "quantile"])))
    (raise (QoError f"This model starts from {(glimpse model.init_)}, which is not a tree. Fit it without `init`.")))
  (boosted model (features model)
           (lfor fitted model.estimators_.flat
                 (plain-tree fitted (* model.learning-rate (get fitted.tree_.value #(... 0)))))
           (._raw-predict-init model (np.zeros #(1 model.n-features-in_)))
           (nextafter 0 -1)))


(defn #^ Model histogram-boosting [#^ Any model]
  "Read histogram gradient boosting, which recodes its categorical inputs and moves them to the front."
  (setv inputs (features model)
        named (if (is model.is-categorical_ None) (np.zeros (len inputs) bool) model.is-categorical_)
        columns (np.argsort (bnot named) :kind "stable"))
  (when (.any named)
    (for [[i known] (zip columns (. model _preprocessor named-transformers_ ["encoder"] categories_))]
      (setv labels (lfor label (.tolist known) :if (and (is-not label None) (= label label))
                         (if (and (isinstance label float) (.is-integer label)) (int label) label))
            (get inputs i) (Feature (. inputs [i] name) True (dict (enumerate labels))))))
  (boosted model inputs
           (lfor stage model._predictors predictor stage (histogram-tree predictor columns))
           model._baseline-prediction 0.0))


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
