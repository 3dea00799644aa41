"A strategy in Graphviz's DOT language."

(import collections.abc [Iterator]
        itertools [count]
        typing [Any]
        quasiopt.exports.labels [branch-label leaf-lines one-line]
        quasiopt.trees.nodes [Ensemble Leaf Node]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [pathway-count])

;; In a larger tree, a repeated subtree is drawn once.
(setv MOST-UNFOLDED-LEAVES 1000
      ;; Graphviz reads backslashes and HTML entities inside a quoted string.
      ESCAPES (str.maketrans {"\\" "\\\\" "\"" "\\\"" "&" "&amp;"}))


(defn #^ str quoted [#^ str #* lines]
  "Return a label that shows `lines` as they are."
  (+ "\"" (.join "\\n" (gfor line lines (.translate (one-line line) ESCAPES))) "\""))


(defn #^ (get tuple #(str list)) looks [#^ Any node]
  "Return the attributes of `node`, and the label of the edge to each child."
  (cond
    (isinstance node Leaf) #(f"label={(quoted #* (leaf-lines node))}, style=\"rounded,filled\"" [])
    (isinstance node Ensemble) #(f"label={(quoted node.combiner.name)}, shape=ellipse" (lfor _ node.children ""))
    True #(f"label={(quoted node.variable.name)}"
           (lfor span node.spans (branch-label node.variable span node.variable.whole)))))


(defn #^ (get Iterator str) statements [#^ Node root]
  "Yield a statement for each node and edge under `root`."
  (setv sharing (> (pathway-count root) MOST-UNFOLDED-LEAVES)
        numbers (count 1)
        #^ dict drawn {}
        queue [#(0 root)])
  (for [[number node] queue]
    (setv [attributes labels] (looks node))
    (yield f"n{number} [{attributes}];")
    (for [[label child] (zip labels node.children)]
      (when (not (and sharing child.children (in child drawn)))
        (setv (get drawn child) (next numbers))
        (.append queue #((get drawn child) child)))
      (yield f"n{number} -> n{(get drawn child)} [label={(quoted label)}];"))))


(defn #^ str graphviz-text [#^ Strategy strategy]
  "Return `strategy` as a DOT graph."
  (+ (.join "\n  " ["digraph {"
                    f"graph [label={(quoted strategy.name)}, labelloc=t, rankdir=LR, ordering=out, fontname=Helvetica];"
                    "node [shape=box, fillcolor=\"#dce9f7\", fontname=Helvetica];"
                    "edge [fontname=Helvetica, fontsize=11];"
                    #* (statements strategy.root)])
     "\n}\n"))
