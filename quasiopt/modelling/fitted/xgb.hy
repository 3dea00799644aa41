"XGBoost's models, from their JSON form. XGBoost works in float32 throughout."

(import itertools [pairwise]
        json
        math [inf isnan log]
        typing [Any]
        numpy :as np
        quasiopt.modelling.fitted.forms [FAR Feature Model Tree float32-points]
        quasiopt.support.errors [QoError])

(setv LINKS (dfor [link objectives]
                  (.items {"logistic" "binary:logistic reg:logistic"
                           "softmax" "multi:softprob multi:softmax"
                           "exp" "count:poisson reg:gamma reg:tweedie survival:cox survival:aft"
                           "identity" (+ "reg:squarederror reg:linear reg:squaredlogerror reg:pseudohubererror "
                                         "reg:absoluteerror reg:quantileerror binary:logitraw binary:hinge "
                                         "rank:pairwise rank:ndcg rank:map")})
                  objective (.split objectives)
                  objective link)
      ;; XGBoost keeps a base probability this far from 0 and 1.
      SLIGHT (np.float32 1e-6))


(defn #^ Model booster [#^ Any model]
  "Read a Booster."
  (document (json.loads (.save-raw model "json"))))


(defn #^ Model estimator [#^ Any model]
  "Read one of the scikit-learn wrappers."
  (document (json.loads (.save-raw (.get-booster model) "json"))
            (if (hasattr model "predict_proba") "classifier" "regressor")
            (if (is model.missing None) np.nan model.missing)))


(defn #^ Model document [#^ dict saved #^ (| str None) [wrapper None] #^ float [missing np.nan]]
  "Read the `saved` JSON of a model. A `wrapper` stops at the best iteration, and may take a number as `missing`."
  (setv learner (get saved "learner")
        attributes (.get learner "attributes" {})
        wrapper (or wrapper (.get (json.loads (.get attributes "scikit_learn" "{}")) "_estimator_type"))
        objective (get learner "objective" "name")
        outer (get learner "gradient_booster")
        forest (get (.get outer "gbtree" outer) "model")
        sizes (get learner "learner_model_param")
        width (max (int (get sizes "num_class")) (int (.get sizes "num_target" 1))))
  (when (not-in "trees" forest)
    (raise (QoError "This XGBoost model is linear, and has no trees. Model it with (probe f space).")))
  (when (not-in objective LINKS)
    (raise (QoError f"The XGBoost objective {objective !r} is not supported. Model it with (probe f space).")))
  (setv count (len (get forest "trees")))
  (when (and wrapper (in "best_iteration" attributes))
    (setv a-round (* width (int (.get (get forest "gbtree_model_param") "num_parallel_tree" 1)))
          count (get (.get forest "iteration_indptr" (range 0 (+ count 1) a-round))
                     (+ (int (get attributes "best_iteration")) 1))))
  (setv trees (lfor [tree weight] (zip (cut (get forest "trees") count) (.get outer "weight_drop" (* [1] count)))
                    (plain-tree tree weight missing)))
  (Model "XGBoost" (features learner forest (int (get sizes "num_feature")))
         (by-turns trees (get forest "tree_info"))
         "sum" {"start" (margins (get sizes "base_score") (get LINKS objective) width)
                "precision" 32 "link" (get LINKS objective)}
         (deciding objective wrapper width)
         :exceptions (if (= objective "binary:hinge") {"probability" {"classes" (pairs [0.0 1.0] width)}} {})))


(defn #^ list pairs [#^ list labels #^ int width]
  "Return the classes of `width` outputs that each have these two `labels`."
  (if (= width 1) labels (* [labels] width)))


(defn #^ (| dict None) deciding [#^ str objective #^ (| str None) wrapper #^ int width]
  "Return the options that turn scores into a class, or None for a model that predicts numbers."
  (setv classes (pairs [0 1] width))
  (cond
    (= objective "multi:softmax") {"classes" (list (range width)) "link" "identity" "probability" "softmax"}
    (= objective "binary:hinge") {"classes" classes}
    (= wrapper "regressor") None
    ;; The wrapper takes two softprob classes for two outputs.
    (and (= objective "multi:softprob") (!= #(wrapper width) #("classifier" 2))) {"classes" (list (range width))}
    (or (= wrapper "classifier") (= objective "binary:logistic")) {"classes" classes "above" 0.5}))


(defn #^ list margins [#^ str base-score #^ str link #^ int width]
  "Return the scores before any tree. `base-score` gives one, or one each, on the scale of the prediction."
  (lfor score (np.broadcast-to (np.array (json.loads base-score) np.float32) width)
        (float (np.float32 (match link
                             "logistic" (- (log (- (/ 1 (np.clip score SLIGHT (- 1 SLIGHT))) 1)))
                             "exp" (if score (log score) (- FAR))
                             _ score)))))


(defn #^ (get list Tree) by-turns [#^ (get list Tree) trees #^ (get list int) scores]
  "Return `trees` so ordered that they add to the `scores` by turns, each score's in their old order."
  (setv #^ dict queues {})
  (for [[tree score] (zip trees scores)]
    (.append (.setdefault queues score []) tree))
  (lfor turn (zip #* (gfor score (sorted queues) (get queues score)) :strict True) tree turn tree))


(defn #^ np.ndarray points-under [#^ Any conditions]
  "Return for each of `conditions` the greatest double that is less than it after a cast to float32."
  (float32-points (np.nextafter (np.array conditions np.float32) (np.float32 (- inf)))))


(defn #^ Tree plain-tree [#^ dict tree #^ float weight #^ float missing]
  "Return the saved `tree`. A value goes left if it is under the condition, or is not a listed category."
  (setv [left right conditions] (gfor key ["left_children" "right_children" "split_conditions"] (get tree key))
        width (int (get tree "tree_param" "size_leaf_vector"))
        groups (dfor [node start size] (zip #* (gfor key ["nodes" "segments" "sizes"] (.get tree f"categories_{key}" [])))
                     node (set (cut (get tree "categories") start (+ start size))))
        named (np.isin (np.arange (len left)) (list groups))
        values (* (np.float32 weight)
                  (np.array (cond
                              (< width 2) conditions
                              (in "leaf_weights" tree) (.take (np.reshape (get tree "leaf_weights") #(-1 width)) right
                                                              :axis 0 :mode "clip")
                              True (np.reshape (get tree "base_weights") #(-1 width)))
                            np.float32)))
  (Tree (.tolist (np.where named right left)) (.tolist (np.where named left right)) (get tree "split_indices")
        (.tolist (points-under conditions)) (.tolist (!= named (get tree "default_left")))
        (if (< width 2) (.tolist values) (list (map tuple (.tolist values))))
        groups
        (if (isnan missing)
            {}
            (dict.fromkeys (range (len left)) #((float (np.nextafter (points-under missing) inf))
                                                (float (float32-points (np.float32 missing))))))))


(defn #^ (get list Feature) features [#^ dict learner #^ dict forest #^ int count]
  "Return the inputs of a model, with the categories of those that came from a data frame.

  A model that has categories refuses any other. One that has names but no record may have lost them."
  (setv names (.get learner "feature_names")
        types (or (.get learner "feature_types") (* ["float"] count))
        encodings (.get (.get forest "cats" {}) "enc"))
  (lfor [name kind encoding] (zip (or names (gfor i (range count) f"f{i}")) types (or encodings (* [{}] count))
                                  :strict True)
        (Feature name (= kind "c") (if (and (= kind "c") names (not encodings)) {} (labels name encoding))
                 :unlisted (when (not (.get encoding "values")) FAR))))


(defn #^ (| dict None) labels [#^ str name #^ dict encoding]
  "Return the categories of the input `name` by code: None if they were not saved, and none if they are damaged.

  XGBoost counts the offsets in characters and the text in bytes, and so cuts up what is not ASCII."
  (setv values (.get encoding "values" [])
        parts (lfor [start end] (pairwise (.get encoding "offsets" [])) (bytes (gfor byte (cut values start end) (% byte 256)))))
  (when (< (len (set parts)) (len parts))
    (raise (QoError (+ f"XGBoost itself takes some categories of {name !r} for others, as it damages text that is "
                       "not ASCII. Rename them, and fit it again."))))
  (cond
    (not values) None
    (not parts) (dict (enumerate values))
    (all (map bytes.isascii parts)) (dict (enumerate (map bytes.decode parts)))
    True {}))


(setv READERS {"Booster" booster "XGBModel" estimator})
