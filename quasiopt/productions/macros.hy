"The syntax of rule files, which also works at the REPL. docs/rules.md is the reference."

(defmacro defrule [_hy-compiler name #* forms]
  "Define a production. In a rule file it joins the set, and elsewhere it is bound to `name`.

  (defrule thin :on merge
    \"Of two close points, keep the first.\"
    (points ??before ?a ?b ??after)
    :when (< (- ?b ?a) 10)
    => (points ??before ?a ??after)
    :example ((points 30 35 60) => (points 30 60)))"
  (import quasiopt.productions.definitions [declaration rule-code])
  (declaration "rule" rule-code name forms (str _hy-compiler.filename)))


(defmacro deffact [_hy-compiler name #* forms]
  "Define a fact for the rules of a stage, computed once for each term: (deffact mor :on merge (/ mir 2))."
  (import quasiopt.productions.definitions [declaration fact-code])
  (declaration "fact" fact-code name forms (str _hy-compiler.filename)))


(defmacro defparam [name default [doc None]]
  "Define a parameter that `load-rules` can set and `compare-rules` can sweep: (defparam fuzz 0.25 \"Why.\")."
  `(setv ~name (hy.I.quasiopt/productions/loading.declare-parameter (globals) ~(str name) ~default)))
