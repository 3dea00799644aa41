"The whole expression: a check that the row lies in the space, and then its action."

(import collections.abc [Sequence]
        quasiopt.exports.cascades [Plan actions-of]
        quasiopt.exports.sql.cases [indented tree-text]
        quasiopt.exports.sql.columns [Columns literals]
        quasiopt.exports.sql.ensembles [ensemble-text]
        quasiopt.trees.actions [spelling-key]
        quasiopt.trees.nodes [Ensemble Node]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [uses])

(setv PREFACE #[sql[-- The strategy {name}, exported by qo: SELECT <this expression> FROM your_table.
-- NULL is a missing value. A row outside the strategy's space, or with no action, gives NULL.
-- The first test makes a column that does not exist an error in SQLite too.
]sql])


(defn #^ str all-of [#^ (get Sequence str) conditions]
  "Return `conditions` joined by AND, in groups that keep the expression shallow."
  (if (> (len conditions) 200)
      (all-of (lfor i (range 0 (len conditions) 100) f"({(all-of (cut conditions i (+ i 100)))})"))
      (.join (indented ["AND "] 2) conditions)))


(defn #^ str action-text [#^ Columns columns #^ Node root]
  "Return the expression for the action of `root` in a row that lies in the space."
  (when (isinstance root Ensemble)
    (return (ensemble-text columns root)))
  (setv plan (Plan root)
        spelt (literals (actions-of [plan]) columns.space))
  (tree-text columns plan (fn [action] (.get spelt (spelling-key action) "NULL")) 1))


(defn #^ str sql-text [#^ Strategy strategy]
  "Return the CASE expression that gives the action of `strategy` in each row of a table."
  (setv columns (Columns strategy.space (uses strategy.root))
        guards (or (list (filter None [(.existence columns) #* (map columns.guard columns.tested)])) ["1 = 1"]))
  (+ (.format PREFACE :name (ascii strategy.name))
     f"CASE\n  WHEN {(all-of guards)}\n  THEN {(action-text columns strategy.root)}\nEND\n"))
