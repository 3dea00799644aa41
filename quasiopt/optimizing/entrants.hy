"Whatever a user enters in a contest, as strategies over one space."

(import collections.abc [Iterable Mapping]
        typing [Any]
        quasiopt.support.errors [QoError]
        quasiopt.trees.nodes [leaf]
        quasiopt.trees.spaces [Space space :as make-space]
        quasiopt.trees.strategies [Strategy checked-strategies checked-strategy distinct-names]
        quasiopt.trees.unifying [common-space over unify])


(defn #^ bool black-box? [#^ Any thing]
  "Tell whether `thing` is a plain function, which must be probed."
  (and (callable thing) (not (isinstance thing Strategy))))


(defn #^ (| str None) function-name [#^ Any function]
  "Return the name of `function` as Hy spells it, unless it is anonymous."
  (setv name (getattr function "__name__" "<lambda>"))
  (when (not (.startswith name #("<" "_hy_")))
    (hy.unmangle name)))


(defn #^ (get dict #(str Any)) by-name [#^ Any things]
  "Return `things`, a sequence or a dict of strategies and functions, as a dict with distinct names."
  (when (or (isinstance things str) (not (isinstance things Iterable)))
    (raise (QoError f"Expected a list of strategies or functions, not {things !r :.80}.")))
  (when (isinstance things Mapping)
    (return (dict (zip (distinct-names (map str things)) (.values things)))))
  (setv listed (list things)
        names (lfor [number thing] (enumerate listed 1)
                    (if (black-box? thing)
                        (or (function-name thing) f"input-{number}")
                        (. (checked-strategy thing) name))))
  (dict (zip (distinct-names names) listed)))


(defn #^ (get tuple #((get list Strategy) (get list str))) entrants [#^ Any things #^ Any space #^ Any situations
                                                                    #^ int seed]
  "Return `things` as strategies over one space, and a sentence on each model that had to be made of a function."
  (setv named (by-name things)
        spaces [#* (if (is space None) [] [(make-space space)])
                #* (gfor thing (.values named) :if (not (black-box? thing)) (. (checked-strategy thing) space))]
        notes [])
  (for [[name thing] (.items named) :if (black-box? thing)]
    (import quasiopt.modelling.probing [probe])
    (when (not spaces)
      (raise (QoError f"{name} is a plain function, so give the :space in which to probe it.")))
    (setv model (probe thing (common-space spaces) :seed seed :name name :situations situations)
          (get named name) model)
    (when (< model.report.proved 1)
      (.append notes (+ f"{name} competes as a model from {model.report.queries :,} queries"
                        (if (is model.report.fidelity None)
                            "."
                            f", which agrees with it in {model.report.fidelity :.1%} of fresh ones.")))))
  (setv inputs (unify named)
        common (common-space [#* spaces (. inputs [0] space)]))
  #((lfor one inputs (over one common)) notes))


(defn #^ (get list Strategy) named-strategies [#^ Iterable names #^ Space space]
  "Return for each of `names` a strategy whose action is that name."
  (checked-strategies (lfor name names (Strategy (str name) space (leaf (str name))))))
