"Telling which library a model or a file is from. A file is only ever read as data."

(import inspect [getattr-static]
        json
        os
        pathlib [Path]
        re
        typing [Any]
        quasiopt.modelling.fitted [lgbm scikit xgb]
        quasiopt.modelling.fitted.forms [Model]
        quasiopt.support.errors [QoError import-extra]
        quasiopt.support.files [PathLike read-text]
        quasiopt.trees.strategies [Strategy])


(defn #^ Model best [#^ Any search]
  "Read the best estimator of a parameter search."
  (read-model search.best-estimator_))


(setv #^ (get dict #(str dict)) READERS {"sklearn" {#** scikit.READERS "BaseSearchCV" best}
                                         "xgboost" xgb.READERS "lightgbm" lgbm.READERS}
      ;; The methods that a subclass may replace, as no prediction calls them.
      HARMLESS (re.compile (+ r"__(init|new|repr|str|[gs]etstate|reduce|sklearn_tags|sklearn_clone)_*|_more_tags|fit|score"
                              r"|[gs]et_params|set_\w+_request|feature_importances_|_validate_estimator|\w*oob\w*"))
      PICKLE-SUFFIXES #(".pkl" ".pickle" ".joblib" ".sav")
      FILE-KINDS "A model file is what save_model writes: XGBoost's .json or .ubj, or LightGBM's text.")


(defn #^ Model read-model [#^ Any source]
  "Return the plain form of `source`, a fitted model or the path of a booster's file."
  (when (isinstance source #(str os.PathLike))
    (return (._replace (read-file source) :name (. (Path source) stem))))
  (setv kind (. (type source) __name__)
        reader (next (gfor base (library-classes source)
                           :setv found (.get (get READERS (library base)) base.__name__)
                           :if found
                           found)
                     None))
  (when (is reader None)
    (raise (QoError f"A {kind} is not a tree model that qo can read. {(advice source)}")))
  (when (and (hasattr source "fit") (not (hasattr source "n_features_in_")))
    (raise (QoError f"This {kind} has not been fitted yet.")))
  (for [part [source (.get (vars source) "_Booster") #* (getattr source "estimators_" [])]
        name (replaced-methods part)]
    (raise (QoError (+ f"This {(. (type part) __name__)} has a `{name}` of its own, so it may not predict as its trees do. "
                       "Model it with (probe f space)."))))
  (if (is reader best) (best source) (._replace (reader source) :name kind)))


(defn #^ str library [#^ type kind]
  "Return the package that defines the class `kind`."
  (get (.partition kind.__module__ ".") 0))


(defn #^ (get list type) library-classes [#^ Any thing]
  "Return the classes of `thing` that are from one of the libraries, the most special first."
  (lfor base (. (type thing) __mro__) :if (in (library base) READERS) base))


(defn #^ (get list str) replaced-methods [#^ Any model]
  "Return the methods of the library that `model`, or a class of the user's, replaces."
  (setv bases (library-classes model))
  (lfor owner (if bases [model #* (. (type model) __mro__)] [])
        :if (or (is owner model) (not (any (gfor base bases (issubclass base owner)))))
        [name value] (.items (vars owner))
        :if (and (or (callable value) (hasattr value "__get__"))
                 (not-in name ["__dict__" "__weakref__"])
                 (not (.fullmatch HARMLESS name))
                 (or (= name "predict") (any (gfor base bases (hasattr base name))))
                 (is (getattr-static model name) value))
        name))


(defn #^ str advice [#^ Any thing]
  "Return what to do about a `thing` that is no tree model."
  (cond
    (isinstance thing Strategy) "It needs no importing: use it as it is."
    (isinstance thing #(list tuple dict)) "Give one model at a time."
    (isinstance thing type) "Give a fitted instance of the class."
    (hasattr thing "boosters") "Give one of its boosters."
    (hasattr thing "best_estimator_") "Give its best_estimator_."
    (hasattr thing "steps") "Of a pipeline, give the last step, whose inputs are the transformed columns."
    True (+ "It reads scikit-learn's trees, forests and gradient boosting, XGBoost and LightGBM. "
            "Model anything else with (probe f space).")))


(defn #^ Model read-file [#^ PathLike path]
  "Return the model in the file at `path`, whatever its name ends in."
  (setv file (.expanduser (Path path)))
  (try
    (with [opened (open file "rb")]
      (setv start (.read opened 2)))
    (except [error OSError]
      (raise (QoError f"Cannot read {path}: {error.strerror}.") :from None)))
  (when (or (in file.suffix PICKLE-SUFFIXES) (.startswith start b"\x80"))
    (raise (QoError (+ f"{path} is a pickle, which can run code, so qo does not open it. If you trust it, "
                       f"load it yourself and pass the model. {FILE-KINDS}"))))
  (when (in start [b"{L" b"{i" b"{U"])
    (setv xgboost (import-extra "xgboost" "models"))
    (try
      (return (xgb.document (json.loads (.save-raw (xgboost.Booster :model-file (bytearray (.read-bytes file))) "json"))))
      (except [xgboost.core.XGBoostError]
        (raise (QoError f"{path} is damaged: XGBoost cannot read it.") :from None))))
  (setv text (.lstrip (read-text path)))
  (cond
    (.startswith text "tree") (lgbm.document text)
    (and (.startswith text "{") (in "\"learner\"" text)) (xgb.document (json.loads text))
    True (raise (QoError f"{path} is not a model. {FILE-KINDS}"))))
