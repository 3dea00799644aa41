"Taking a strategy's action in every row of a table."

(import typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [UNDEFINED likeliest]
        quasiopt.trees.routing [action-array route]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.tables.coding [encode]
        quasiopt.tables.reading [read-table])


(defn #^ np.ndarray decide-many [#^ Strategy strategy #^ Any rows]
  "Return the array of the actions that `decide` takes in `rows`: a 2-D array in the space's order, or a table.

  A value outside the space, or a situation with no action, is an error that names its row."
  (setv table (read-table rows (. (checked-strategy strategy) space names))
        codes (encode table strategy.space)
        [leaves places] (route strategy codes)
        actions (lfor one leaves (likeliest one.action))
        undefined (np.array (lfor action actions (is action UNDEFINED)) bool))
  (when (and (.any undefined) (.any (get undefined places)))
    (setv row (np.argmax (get undefined places)))
    (raise (QoError (+ f"{(.where table row)}: the strategy has no action in the situation "
                       f"{(.decode strategy.space (get codes row)) !r}."))))
  (setv stand-in (next (gfor action actions :if (is-not action UNDEFINED) action) None))
  (.take (action-array (lfor action actions (if (is action UNDEFINED) stand-in action))) places))
