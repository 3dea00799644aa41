"Telling which library a model or a file is from. A file is only ever read as data."

(import json
        os
        pathlib [Path]
        typing [Any]
        quasiopt.modelling.fitted [lgbm scikit xgb]
        quasiopt.modelling.fitted.forms [Model]
        quasiopt.support.errors [QoError import-extra]
        quasiopt.support.files [PathLike read-text]
        quasiopt.trees.strategies [Strategy])

(setv #^ (get dict #(str dict)) READERS {"sklearn" scikit.READERS "xgboost" xgb.READERS "lightgbm" lgbm.READERS}
      PICKLE-SUFFIXES #(".pkl" ".pickle" ".joblib" ".sav")
      FILE-KINDS "A model file is what save_model writes: XGBoost's .json or .ubj, or LightGBM's text.")


(defn #^ Model read-model [#^ Any source]
  "Return the plain form of `source`, a fitted model or the path of a booster's file."
  (when (isinstance source #(str os.PathLike))
    (return (._replace (read-file source) :name (. (Path source) stem))))
  (setv model (getattr source "best_estimator_" source)
        kind (. (type model) __name__)
        reader (next (gfor base (. (type model) __mro__)
                           :setv found (.get (.get READERS (get (.split base.__module__ ".") 0) {}) base.__name__)
                           :if found
                           found)
                     None))
  (when (is reader None)
    (raise (QoError f"A {kind} is not a tree model that qo can read. {(advice model)}")))
  (when (and (hasattr model "fit") (not (hasattr model "n_features_in_")))
    (raise (QoError f"This {kind} has not been fitted yet.")))
  (._replace (reader model) :name kind))


(defn #^ str advice [#^ Any thing]
  "Return what to do about a `thing` that is no tree model."
  (cond
    (isinstance thing Strategy) "It needs no importing: use it as it is."
    (isinstance thing #(list tuple dict)) "Give one model at a time."
    (isinstance thing type) "Give a fitted instance of the class."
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
