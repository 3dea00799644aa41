"From a formula in any of its forms to its region."

(import functools [reduce]
        itertools [pairwise]
        math [inf]
        operator
        typing [Any]
        hy.models :as models
        quasiopt.formulas.conditions [comparisons-in]
        quasiopt.formulas.notation [DEEPEST-FORMULA OPERATORS read-notation]
        quasiopt.formulas.regions [Region region-of-boxes]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.trees.actions [as-action]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span interval narrowed]
        quasiopt.trees.variables [Variable])

(setv MIRRORED {"<" ">" "<=" ">=" ">" "<" ">=" "<="})


(defn #^ Any sexp-of [#^ Any condition]
  "Return the s-expression of `condition`, in whichever form it is given."
  (match condition
    (Region) condition.sexp
    (models.Symbol) (as-action condition)
    (str) (read-notation (str condition))
    (| (bool) (tuple) (list)) (as-action condition)
    _ (if (hasattr condition "free_symbols")
          (hy.I.quasiopt/formulas/booleans.boolean-sexp condition)
          (raise (QoError f"Expected a formula, such as \"x < 10\", not {(glimpse condition)}.")))))


(defn #^ Region region-of [#^ Any condition #^ Space space]
  "Return the region of `space` where `condition` holds."
  (if (and (isinstance condition Region) (= condition.space space))
      condition
      (evaluate (sexp-of condition) space 0)))


(defn #^ Space listing-space [#^ Space space #^ Any sexp]
  "Return `space` with each open one-of listing the values that the formula `sexp` gives it as well."
  (setv #^ dict named {})
  (for [found (comparisons-in sexp)]
    (match found
      [(| "in" "=" "==" "!=") (str) :as name #* values] (.extend (.setdefault named name []) values)))
  (Space (gfor v space (.listing v (.get named v.name [])))))


(defn #^ Region evaluate [#^ Any sexp #^ Space space #^ int depth]
  "Return the region of the formula `sexp`."
  (defn #^ Region every [#^ list regions]
    (reduce operator.and_ regions (region-of-boxes space [space.whole])))
  (when (> depth (* 3 DEEPEST-FORMULA))
    (raise (QoError f"A condition may nest at most {DEEPEST-FORMULA} deep.")))
  (match sexp
    (bool) (region-of-boxes space (if sexp [space.whole] []))
    ["and" #* parts] (every (lfor part parts (evaluate part space (+ depth 1))))
    ["or" #* parts] (reduce operator.or_ (lfor part parts (evaluate part space (+ depth 1))) (Region space :pieces []))
    ["not" part] (bnot (evaluate part space (+ depth 1)))
    ["missing" (str) :as name] (slab space (get space name) [ONLY-MISSING])
    ["in" (str) :as name #* values]
      (slab space (get space name) (lfor value values span (compared (get space name) "=" value) span))
    [(str) :as op _ _ #* _rest] :if (in op OPERATORS)
      (every (lfor [left right] (pairwise (cut sexp 1 None)) (comparison space op left right)))
    _ (raise (QoError f"{(glimpse sexp)} is not a formula. Use and, or, not, in, missing or a comparison."))))


(defn #^ Region slab [#^ Space space #^ Variable variable #^ (get list Span) spans]
  "Return the region where `variable` lies in one of `spans`."
  (region-of-boxes space (gfor span spans (narrowed space.whole (get space.positions variable) span))))


(defn #^ Region comparison [#^ Space space #^ str op #^ Any left #^ Any right]
  "Return the region of `left` `op` `right`, one of which names a variable."
  (setv [name op value] (if (and (not-in left space) (or (in right space) (not (isinstance left str))))
                            #(right (.get MIRRORED op op) left)
                            #(left op right))
        variable (get space (str name)))
  (slab space variable (compared variable op value)))


(defn #^ (get list Span) compared [#^ Variable variable #^ str op #^ Any value]
  "Return the spans of the values of `variable` that stand in relation `op` to `value`."
  (when (not variable.ordered)
    (setv bits (<< 2 (.listed-code variable value)))
    (return (match op
              (| "=" "==") [(Span 0 0 bits)]
              "!=" [(Span 0 0 (& variable.whole.bits (bnot (| bits MISSING-BIT))))]
              _ (raise (QoError f"The values of {variable.name !r} have no order, so {op} does not apply.")))))
  (when (not (or variable.values (and (isinstance value #(int float)) (or (isinstance value float) (< (abs value) 1e300)))))
    (raise (QoError f"{variable.name !r} can be compared only with a number, not {value !r}.")))
  (setv code (if variable.values (.listed-code variable value) value)
        at-most (.point variable code)
        under (if (= at-most code) (.below variable at-most) at-most))
  (match op
    "<" [(interval (- inf) under)]
    "<=" [(interval (- inf) at-most)]
    ">" [(interval at-most inf)]
    ">=" [(interval under inf)]
    "!=" [(interval (- inf) under) (interval at-most inf)]
    _ [(interval under at-most)]))
