"A strategy as LaTeX: for each action, the formula for where it is taken."

(import typing [Any]
        quasiopt.exports.labels [action-label one-line]
        quasiopt.exports.summaries [action-regions]
        quasiopt.formulas.regions [Region]
        quasiopt.trees.strategies [Strategy])


(defn #^ str equivalence [#^ Any action #^ Region region]
  "Return the lines that say where `action` is taken, one term a line."
  (import quasiopt.formulas.atoms [latex-word]
          quasiopt.formulas.booleans [boolean boolean-latex])
  (setv terms (match region.sexp
                ["or" #* parts] parts
                whole [whole])
        lines (lfor term terms (boolean-latex (boolean region.space term))))
  (+ (latex-word (action-label action)) r" \iff {} & "
     (.join " \\\\\n  {} \\lor {} & " (if (> (len lines) 1) (gfor text lines (+ r"\bigl(" text r"\bigr)")) lines))))


(defn #^ str latex-text [#^ Strategy strategy]
  "Return the formulas of `strategy` as an align* block."
  (.join "\n" [f"% The strategy {(one-line strategy.name)}, exported by qo. \\input this in a document that uses amsmath."
               r"{\allowdisplaybreaks"
               r"\begin{align*}"
               (.join " \\\\[1ex]\n" (gfor pair (action-regions strategy) (equivalence #* pair)))
               r"\end{align*}}"
               ""]))
