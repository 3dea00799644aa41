"One tree as a CASE expression."

(import collections.abc [Callable Iterable Iterator Mapping]
        typing [Any]
        quasiopt.exports.cascades [Plan]
        quasiopt.exports.sql.columns [Columns]
        quasiopt.trees.actions [spelling-key]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.walks [leaves])

;; SQLite's parser holds about 15 nested CASEs. Past this many, tests are joined by AND instead.
(setv DEEPEST-CASE 5
      MOST-UNFOLDED-LEAVES 20_000)


(defn #^ str indented [#^ Iterable clauses #^ int depth]
  "Return each of `clauses` on a line of its own."
  (.join "" (gfor clause clauses (+ "\n" (* "  " depth) clause))))


(defn #^ str case-text [#^ Columns columns #^ Plan plan #^ Node root #^ Mapping named #^ Callable answer
                        #^ int depth]
  "Return the CASE for `root`, in which a leaf is `(answer action)` and a `named` subtree is its name."
  (defn #^ str ending [#^ Any node]
    (if node.children (get named node) (answer node.action)))
  (defn #^ (get Iterator str) clauses [#^ Node node #^ list given #^ int level]
    (setv [steps last] (.cascade plan node named))
    (for [[test child] steps]
      (setv tests [#* given (.condition columns test)])
      (cond
        (or (not child.children) (in child named)) (yield f"WHEN {(.join " AND " tests)} THEN {(ending child)}")
        (< level (+ depth DEEPEST-CASE)) (yield f"WHEN {(get tests 0)} THEN {(whole child (+ level 1))}")
        True (yield :from (clauses child tests level))))
    (yield (if given f"WHEN {(.join " AND " given)} THEN {(ending last)}" f"ELSE {(ending last)}")))
  (defn #^ str whole [#^ Node node #^ int level]
    (+ "CASE" (indented (clauses node [] level) (+ level 1)) (indented ["END"] level)))
  (if root.children (whole root depth) (ending root)))


(defn #^ str lookup [#^ str key #^ Iterable pairs #^ int depth]
  "Return the CASE that takes `key` to the second of the pair whose first it equals."
  (+ f"CASE {key}" (indented (gfor [first second] pairs f"WHEN {first} THEN {second}") (+ depth 1))
     (indented ["END"] depth)))


(defn #^ str tree-text [#^ Columns columns #^ Plan plan #^ Callable answer #^ int depth]
  "Return the expression for one tree.

  A CASE cannot share subtrees. Where spelling them out would be too long, a recursive query
  steps from one shared subtree to the next, and ends at a negative number that stands for a leaf."
  (setv parts (if (> (get plan.sizes plan.root) (max MOST-UNFOLDED-LEAVES (* 10 (len plan.sizes))))
                  [plan.root #* (.repeated plan)]
                  []))
  (when (< (len parts) 2)
    (return (case-text columns plan plan.root {} answer depth)))
  (setv named (dfor [i node] (enumerate parts) node (str i))
        ends (dfor [i one] (enumerate (leaves plan.root) 1) (spelling-key one.action) #((str (- i)) (answer one.action)))
        step (.spare-name columns "qo_part")
        moves (gfor [node number] (.items named)
                    #(number
                      (case-text columns plan node named (fn [action] (get ends (spelling-key action) 0)) (+ depth 2)))))
  (+ "(WITH RECURSIVE qo_walk(" step ") AS ("
     (indented [f"SELECT 0 UNION ALL SELECT {(lookup step moves (+ depth 1))} FROM qo_walk WHERE {step} >= 0)"
                f"SELECT {(lookup step (.values ends) (+ depth 1))} FROM qo_walk WHERE {step} < 0)"]
               (+ depth 1))))
