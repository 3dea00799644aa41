"Taking a strategy's action in every row of a table."

(import typing [Any]
        warnings [warn]
        numpy :as np
        quasiopt.support.errors [QoError listing]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.routing [action-array]
        quasiopt.trees.rows [tested-rows]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.tables.coding [Coder])


(defclass UnseenValues [UserWarning]
  "Some rows took an :other branch, or lacked a value that a learned tree never saw missing. `rows` are their indices."
  #^ np.ndarray rows)


(defn #^ np.ndarray decide-many [#^ Strategy strategy #^ Any rows]
  "Return the array of the actions that `decide` takes in `rows`: a 2-D array in the space's order, or a table.

  A table needs only the columns that the strategy tests. An `UnseenValues` warning tells how many rows took
  an :other branch. A value outside the space, or a situation with no action, is an error that names its row."
  (setv coder (Coder rows (. (checked-strategy strategy) space) strategy.decider.tested)
        router strategy.decider.router
        actions (.decide router coder.table.size coder.codes))
  (when router.partial
    (setv actions (all-defined (.tolist actions) coder)))
  (when (setx unseen (unseen-values strategy coder))
    (warn unseen :stacklevel 3))
  actions)


(defn #^ np.ndarray all-defined [#^ list actions #^ Coder coder]
  "Return `actions` as an array, or refuse the first row that has none."
  (when (in UNDEFINED actions)
    (setv row (.index actions UNDEFINED))
    (raise (QoError f"{(.where coder.table row)}: the strategy has no action in the situation {(.situation coder row) !r}.")))
  (action-array actions))


(defn #^ (| UnseenValues None) unseen-values [#^ Strategy strategy #^ Coder coder]
  "Return the warning about the rows of `coder` whose way down `strategy` turned on a value that it never saw."
  (setv learned (and coder.some-missing strategy.decider.learned)
        marked (dfor [v column] (zip strategy.space coder.columns)
                     :if (and (in v strategy.decider.tested) (or v.other (and learned (= v.missing 0))))
                     :setv flags (| (if v.other (= column (len v.values)) False)
                                    (if (and learned (= v.missing 0)) (np.isnan column) False))
                     :if (np.any flags)
                     v flags))
  (when (not marked)
    (return None))
  (setv met (tested-rows strategy.root strategy.space (.codes coder (slice 0 coder.table.size)) marked)
        rows (np.flatnonzero (np.logical-or.reduce (list (.values met))))
        causes (lfor [v flags] (.items met) :if (.any flags) (cause coder v (np.flatnonzero flags)))
        warning (UnseenValues (+ f"{(len rows) :,} of {coder.table.size :,} rows had an unlisted or missing value, "
                                 f"and took an :other or :missing branch of {strategy.name}: {(.join "; " causes)}."))
        warning.rows rows)
  (when causes warning))


(defn #^ str cause [#^ Coder coder #^ Variable v #^ np.ndarray rows]
  "Return the words for the cells of `v` in `rows`."
  (setv [values places] (. coder table (column v.name) labels)
        cells (lfor place (np.unique (get places rows)) (get values place)))
  f"{v.name !r} is {(if (= cells [None]) "missing" (listing cells 3))} in {(len rows) :,}")
