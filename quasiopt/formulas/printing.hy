"A formula in each of its written forms."

(import typing [Any]
        quasiopt.formulas.evaluating [sexp-of]
        quasiopt.formulas.regions [Region as-region]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.trees.models [as-model]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        hy.models [Expression Symbol])


(defn #^ Region region [#^ Any condition #^ (| Space Strategy None) [space None]]
  "Return the region where `condition` holds: a sympy Boolean, an s-expression, or text such as \"x < 10\".

  `space` may be a strategy. Without one, a sympy Boolean's numbers are taken as unbounded reals."
  (cond
    (is-not space None) (as-region condition (if (isinstance space Strategy) space.space space))
    (isinstance condition Region) condition
    (hasattr condition "free_symbols")
      (as-region condition (hy.I.quasiopt/formulas/booleans.implied-space condition))
    True (raise (QoError f"To read {(glimpse condition)} as a region, give its space too."))))


(defn #^ str range-text [#^ Any formula #^ (| Space Strategy None) [space None]]
  "Return `formula` in range notation. Given its `space`, a range shows both of its ends."
  (. (region formula space) text))


(defn #^ Any formula-sexp [#^ Any formula]
  "Return `formula` as a quoted Hy form, such as '(and (<= x 19) (in mood calm wild))."
  (defn #^ Any model [#^ Any part]
    (if (isinstance part tuple)
        (Expression [(Symbol (get part 0)) #* (map model (cut part 1 None))])
        (as-model part)))
  (model (sexp-of formula)))


(defn #^ str formula-latex [#^ Any formula]
  "Return `formula`, a sympy Boolean or a region, as LaTeX in which names and values stay text."
  (hy.I.quasiopt/formulas/booleans.boolean-latex (if (isinstance formula Region) formula.formula formula)))
