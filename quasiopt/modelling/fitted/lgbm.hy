"LightGBM's models, from their text form."

(import json
        math [inf nan nextafter]
        re
        typing [Any]
        quasiopt.modelling.fitted.forms [Feature Model Tree set-bits]
        quasiopt.support.errors [QoError])

(setv LINKS {"binary" "logistic" "multiclassova" "logistic" "cross_entropy" "logistic" "multiclass" "softmax"
             "poisson" "exp" "gamma" "exp" "tweedie" "exp" "cross_entropy_lambda" "softplus"}
      ;; LightGBM takes all values no larger than this, the float32 nearest 1e-35, as zero.
      TINY 1.0000000180025095e-35
      ;; The bits of a node's decision type, and its kinds of missing value.
      [CATEGORICAL DEFAULT-LEFT] [1 2]
      [NO-MISSING ZERO-MISSING] [0 1])


(defn #^ Model booster [#^ Any model]
  "Read a Booster, up to its best iteration."
  (document (.model-to-string model)))


(defn #^ Model estimator [#^ Any model]
  "Read one of the scikit-learn wrappers. With an objective of the user's own, it predicts raw scores."
  (when (in (.lower (str (.get (.get-params model) "pred_early_stop"))) ["true" "+"])
    (raise (QoError "With pred_early_stop, this model leaves out trees for some rows. Set it to False.")))
  (setv plain (booster model.booster_))
  (._replace plain :deciding (when (and (hasattr model "classes_") (not (callable model.objective_)))
                               (deciding (.tolist model.classes_) (len (get plain.options "start"))))))


(defn #^ dict deciding [#^ list classes #^ int width]
  "Return the options that turn `width` probabilities into one of the `classes`."
  {"classes" (if (= (len classes) 1) (* classes 2) classes) "above" (if (= width 1) 0.5 0.0)})


(defn #^ (get dict #(str (get list str))) fields [#^ str block]
  "Return the words after the `=` of each line of `block`, by what stands before it. A name may hold a tab."
  (dfor line (.split block "\n") :setv [key _ words] (.partition line "=") key (list (filter None (.split words " ")))))


(defn #^ Model document [#^ str text]
  "Read the `text` of a model."
  (setv [body end tail] (.partition text "\nend of trees"))
  (when (not end)
    (raise (ValueError "it stops before the end of its trees")))
  (setv [header #* trees] (map fields (.split body "\nTree="))
        [objective #* settings] (.get header "objective" ["custom"])
        width (int (get header "num_tree_per_iteration" 0))
        sigmoid (.get (dfor setting settings :setv [key _ value] (.partition setting ":") key value) "sigmoid" 1))
  (Model "LightGBM" (features header tail) (list (map plain-tree trees))
         (if (in "average_output" header) "mean" "sum")
         {"start" (* [0.0] width) "scale" (float sigmoid)
          "link" (if (in "sqrt" settings) "square" (.get LINKS objective "identity"))}
         (when (in objective ["binary" "multiclass" "multiclassova"])
           (deciding (list (range (max width 2))) width))
         :exceptions {"score" {"name" "sum"}}
         :lists (or (json.loads (or (.strip (get (.partition tail "\npandas_categorical:") 2)) "null")) [])))


(defn #^ Tree plain-tree [#^ dict tree]
  "Return the saved `tree`, with its leaves numbered after its splits."
  (when (= (.get tree "is_linear") ["1"])
    (raise (QoError (+ "This LightGBM model has linear functions at its leaves, which a strategy cannot hold. "
                       "Fit it without linear_tree, or model it with (probe f space)."))))
  (setv [left right columns kinds bounds words]
        (gfor key ["left_child" "right_child" "split_feature" "decision_type" "cat_boundaries" "cat_threshold"]
              (list (map int (.get tree key []))))
        [thresholds values] (gfor key ["threshold" "leaf_value"] (list (map float (get tree key))))
        [low high] (gfor side [left right] (lfor child side (if (< child 0) (- (len left) child 1) child))))
  (Tree (+ low (* [-1] (len values))) high columns
        (lfor point thresholds (cond
                                 (not (and (<= (- TINY) point) (< point TINY))) point
                                 (< point 0) (nextafter (- TINY) (- inf))
                                 True TINY))
        (lfor [kind point] (zip kinds thresholds)
              (cond
                (& kind CATEGORICAL) False
                (= (>> kind 2) NO-MISSING) (<= 0 point)
                True (& kind DEFAULT-LEFT)))
        (+ (* [0.0] (len left)) values)
        (dfor [node [kind place]] (enumerate (zip kinds thresholds))
              :if (& kind CATEGORICAL)
              node (set-bits (cut words (get bounds (int place)) (get bounds (+ (int place) 1)))))
        (dfor [node kind] (enumerate kinds)
              :if (and (not (& kind CATEGORICAL)) (= (>> kind 2) ZERO-MISSING))
              node #((- TINY) TINY))))


(defn #^ (get list Feature) features [#^ dict header #^ str tail]
  "Return the inputs of a model. `tail` holds its parameters."
  (setv declared (re.findall r"\d+" (.join "" (re.findall r"\[categorical_feature: ([\d,]*)\]" tail))))
  (lfor [i [name seen]] (enumerate (zip (get header "feature_names") (get header "feature_infos") :strict True))
        (feature name seen (in (str i) declared))))


(defn #^ Feature feature [#^ str name #^ str seen #^ bool declared]
  "Return the input `name`, of which LightGBM has `seen` a range, all but the rarest codes, or \"none\" of any use."
  (setv numbers (if (= seen "none") [] (list (map float (.split (.strip seen "[]") ":")))))
  (if (.startswith seen "[")
      (Feature name :range (tuple numbers) :unlisted nan)
      (Feature name (or declared (bool numbers)) :seen (frozenset (gfor code numbers :if (>= code 0) (int code)))
               :unlisted nan)))


(setv READERS {"Booster" booster "LGBMModel" estimator})
