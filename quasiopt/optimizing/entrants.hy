"Whatever a user enters in a contest, as strategies over one space."

(import collections.abc [Callable Iterable Mapping]
        enum [Enum]
        typing [Any NamedTuple]
        hy.models [Keyword Symbol]
        quasiopt.optimizing.pools [listed-size]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.support.options [function-name]
        quasiopt.tables.coding [holding-cells]
        quasiopt.trees.actions [as-action action-key]
        quasiopt.trees.nodes [leaf]
        quasiopt.trees.spaces [Space space :as make-space]
        quasiopt.trees.strategies [Strategy checked-strategies checked-strategy distinct-names]
        quasiopt.trees.unifying [common-space over unify])


(defclass Entrants [NamedTuple]
  "The `inputs`, over one space. Those that only resemble a plain function have it in `functions`, and a note.

  `spellings` has the keyword, symbol or enum that a function gave for each action that a tree holds as text.
  `space` is that of the result, if the inputs are over its closed form."
  #^ (get list Strategy) inputs
  #^ dict functions
  #^ (get list str) notes
  #^ dict spellings
  (setv #^ (| Space None) space None))


(defn #^ bool black-box? [#^ Any thing]
  "Tell whether `thing` is a plain function, which must be probed."
  (and (callable thing) (not (isinstance thing Strategy))))


(defn #^ Callable noting [#^ Callable function #^ dict spellings]
  "Return `function`, made to keep in `spellings` those of its actions that a tree would turn into text."
  (fn [situation]
    (setv action (function situation))
    (when (isinstance action #(Keyword Symbol Enum))
      (setv (get spellings (action-key (as-action action))) action))
    action))


(defn #^ (get dict #(str Any)) by-name [#^ Any things]
  "Return `things`, a sequence or a dict of strategies and functions, as a dict with distinct names."
  (when (or (isinstance things str) (not (isinstance things Iterable)))
    (raise (QoError f"Expected a list of strategies or functions, not {(glimpse things)}.")))
  (when (hasattr things "columns")
    (raise (QoError (+ "Give the strategies first, and this table as :situations or :outcomes. "
                       "With no strategies, :outcomes lists the names of its columns to choose among."))))
  (when (isinstance things Mapping)
    (return (dict (zip (distinct-names (map str things)) (.values things)))))
  (setv listed (list things)
        names (lfor [number thing] (enumerate listed 1)
                    (if (black-box? thing)
                        (or (function-name thing) f"input-{number}")
                        (. (checked-strategy thing) name))))
  (dict (zip (distinct-names names) listed)))


(defn #^ Entrants entrants [#^ Any things #^ Any space #^ Any situations #^ int seed]
  "Return `things` as strategies over one space, with a model in the place of each plain function."
  (setv named (by-name things)
        spaces [#* (if (is space None) [] [(make-space space)])
                #* (gfor thing (.values named) :if (not (black-box? thing)) (. (checked-strategy thing) space))]
        functions {}
        #^ dict spellings {}
        notes [])
  (for [[name thing] (.items named) :if (black-box? thing)]
    (import quasiopt.modelling.probing [USUAL-BUDGET probe])
    (when (not spaces)
      (raise (QoError f"{name} is a plain function, so give the :space in which to probe it.")))
    ;; A space that can be listed is probed in full, so that the model is the function.
    (setv domain (common-space spaces)
          model (probe (noting thing spellings) domain :seed seed :name name :situations situations
                       :budget (+ USUAL-BUDGET (listed-size domain)))
          (get named name) model)
    (when (< model.report.proved 1)
      (setv (get functions name) thing)
      (.append notes (+ f"{name} competes as a model from {model.report.queries :,} queries"
                        (if (is model.report.fidelity None)
                            "."
                            f", which agrees with it in {model.report.fidelity :.1%} of fresh ones.")))))
  (setv inputs (unify named)
        common (common-space [#* spaces (. inputs [0] space)]))
  (when (is-not situations None)
    (setv common (holding-cells common situations)))
  (Entrants (lfor one inputs (over one common)) functions notes spellings))


(defn #^ Entrants named-strategies [#^ Iterable names #^ Space space]
  "Return for each of `names` a strategy whose action is that name."
  (Entrants (checked-strategies (lfor name names (Strategy (str name) space (leaf (str name))))) {} [] {}))
