"Taking a strategy's action in every row of a table."

(import typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.routing [action-array]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.tables.coding [Coder])


(defn #^ np.ndarray decide-many [#^ Strategy strategy #^ Any rows]
  "Return the array of the actions that `decide` takes in `rows`: a 2-D array in the space's order, or a table.

  A value outside the space, or a situation with no action, is an error that names its row."
  (setv coder (Coder rows (. (checked-strategy strategy) space))
        router strategy.decider.router
        actions (.decide router coder.table.size coder.codes))
  (when (not router.partial)
    (return actions))
  (setv taken (.tolist actions))
  (when (in UNDEFINED taken)
    (setv row (.index taken UNDEFINED))
    (raise (QoError (+ f"{(.where coder.table row)}: the strategy has no action in the situation "
                       f"{(.decode strategy.space (get (.codes coder (slice row (+ row 1))) 0)) !r}."))))
  (action-array taken))
