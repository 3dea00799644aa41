"Splits in which no child splits the same variable again at once."

(import quasiopt.trees.nodes [Node Split reduced-split rising]
        quasiopt.trees.spans [meet]
        quasiopt.trees.variables [Variable])


(defn #^ Node flat-split [#^ Variable v #^ list branches]
  "Return the split with these `branches`, where a child that splits `v` again gives its own."
  (setv flat (lfor [span child] branches
                   [inner below] (if (and (isinstance child Split) (is child.variable v)) (.branches child) [#(span child)])
                   :setv part (meet span inner)
                   :if part
                   #(part below)))
  (reduced-split v (rising flat)))
