"Formulas as sympy Booleans, and back."

(import itertools [product]
        typing [Any]
        sympy [And Eq Float Ge Gt Integer Le Lt Not Or Symbol false latex simplify-logic true]
        sympy.core.relational [Relational]
        sympy.core.symbol [Str]
        sympy.logic.boolalg [BooleanAtom BooleanFunction]
        quasiopt.formulas.atoms [AllOf AnyOf Compared ExactFloat LoneEq LoneGe LoneGt LoneLe LoneLt Missing NoneOf OneOf
                                 latex-word one-of]
        quasiopt.formulas.conditions [comparison-count comparisons-in joined]
        quasiopt.formulas.evaluating [compared]
        quasiopt.formulas.regions [Region]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [check-time]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [holds?]
        quasiopt.trees.variables [OTHER variable])

(setv PLAIN {"and" And "or" Or "not" Not "<" Lt "<=" Le ">" Gt ">=" Ge "=" Eq}
      TAKING-VALUES {"and" AllOf "or" AnyOf "not" NoneOf "<" LoneLt "<=" LoneLe ">" LoneGt ">=" LoneGe "=" LoneEq}
      ;; simplify_logic does nothing above this many distinct comparisons.
      MOST-FOR-SYMPY 8)


(defn #^ Any number [#^ float value]
  "Return `value` as a sympy number whose printed form reads back exactly."
  (cond
    (isinstance value int) (Integer value)
    (= (float f"{value :.15g}") value) (Float value)
    True (ExactFloat value)))


(defn #^ Any boolean [#^ Space space #^ Any sexp]
  "Return the sympy Boolean of `sexp`, in sympy's own classes unless values are named or missing."
  (setv connectives (if (any (gfor v space (or v.values (is-not v.missing None)))) TAKING-VALUES PLAIN))
  (defn #^ Any build [#^ Any part #^ bool [whole False]]
    (check-time)
    (match part
      (bool) (if part true false)
      [(| "and" "or" "not") :as word #* parts] ((get connectives word) #* (map build parts))
      ["missing" name] (Missing (Symbol name))
      ["in" name #* values] (one-of name values [#* (. space [name] values) #* (if (. space [name] other) [OTHER] [])])
      ;; An open int takes a fraction as the next whole number up, and sympy must do the same.
      [">=" name value] :if (. space [name] open) (build #(">" name (- value 1)) whole)
      ["<" name value] :if (. space [name] open) (build #("<=" name (- value 1)) whole)
      ["=" name value] :if (. space [name] open) (build #("and" #(">=" name value) #("<=" name value)))
      [op name value] (if (is (. space [name] missing) None)
                          ((get (if whole connectives PLAIN) op) (Symbol name) (number value) :evaluate False)
                          (Compared (Symbol name) (Str (if (= op "=") "==" op)) (number value)))))
  (build sexp True))


(defn #^ Any shortest-boolean [#^ Region region]
  "Return the sympy Boolean of `region`: its OR of ANDs, or an AND of ORs if that is shorter."
  (boolean region.space (min region.sexp (as-clauses region) :key comparison-count)))


(defn #^ Any as-clauses [#^ Region region]
  "Return the formula of `region` as sympy's least AND of ORs, where that could be the shorter.

  sympy sees each comparison as a free variable, so it is told which combinations cannot happen."
  (setv space region.space
        sexp region.sexp
        listed (comparisons-in sexp)
        flags (dfor [i comparison] (enumerate (dict.fromkeys listed)) comparison (Symbol f"c{i}")))
  (when (or (> (len flags) MOST-FOR-SYMPY) (= (len flags) (len listed))
            (any (gfor [_ name #* _rest] flags (or (. space [name] other) (is-not (. space [name] missing) None))))
            ;; The clauses are the negated terms of the complement, which is far quicker to measure.
            (>= (. (bnot region) comparisons) (len listed)))
    (return sexp))
  (defn #^ Any flagged [#^ Any part]
    (if (in part flags) (get flags part) ((get PLAIN (get part 0)) #* (map flagged (cut part 1 None)))))
  (defn #^ Any unflagged [#^ Any part]
    (match part
      (Symbol) (get (list flags) (int (cut part.name 1 None)))
      (Not) (opposite space (unflagged (get part.args 0)))
      _ (joined (if (isinstance part And) "and" "or") (map unflagged part.args))))
  (unflagged (simplify-logic (flagged sexp) :form "cnf" :force True
                             :dontcare (Or #* (gfor v space combination (impossible v flags) combination)))))


(defn #^ Any opposite [#^ Space space #^ tuple comparison]
  "Return the negation of `comparison`, on a variable that is never missing."
  (match comparison
    ["in" name #* values] #("in" name #* (gfor value (. space [name] values) :if (not-in value values) value))
    ["=" name value] #("or" #("<" name value) #(">" name value))
    [op name value] #((get {"<" ">=" "<=" ">" ">" "<=" ">=" "<"} op) name value)))


(defn #^ list impossible [#^ Any v #^ dict flags]
  "Return each combination of the `flags` on the variable `v` that no value gives."
  (setv own (dfor [[op name #* values] flag] (.items flags)
                  :if (= name v.name)
                  flag (lfor value values span (compared v (if (= op "in") "=" op) value) span))
        trials (if v.values
                   (range (len v.values))
                   (lfor spans (.values own) span spans end [span.low span.high]
                         code [end (.above v end)]
                         :if (holds? v.whole code)
                         code))
        possible (sfor code trials (tuple (gfor spans (.values own) (any (gfor span spans (holds? span code)))))))
  (lfor truths (product [True False] :repeat (len own))
        :if (and own (not-in truths possible))
        (And #* (gfor [flag truth] (zip own truths) (if truth flag (Not flag))))))


(defn #^ Any boolean-sexp [#^ Any formula]
  "Return the s-expression of the sympy Boolean `formula`."
  (match formula
    (BooleanAtom) (bool formula)
    (And) #("and" #* (map boolean-sexp formula.args))
    (Or) #("or" #* (map boolean-sexp formula.args))
    (Not) #("not" (boolean-sexp (get formula.args 0)))
    (BooleanFunction) (boolean-sexp (.to-nnf formula False))
    (Missing) #("missing" (. formula args [0] name))
    (OneOf) #("in" (. formula args [0] name) #* formula.chosen)
    (Compared) (boolean-sexp formula.relation)
    (Symbol) #("=" formula.name True)
    (Relational) #(formula.rel-op #* (map operand formula.args))
    _ (raise (QoError f"{formula} is not a Boolean formula."))))


(defn #^ Any operand [#^ Any side]
  "Return the name or number that one `side` of a comparison is."
  (cond
    (isinstance side Symbol) side.name
    side.is-Integer (int side)
    side.is-number (float side)
    True (raise (QoError f"A formula compares one variable with a constant, so {side} has no place in one."))))


(defn #^ Space implied-space [#^ Any formula]
  "Return the widest space that `formula` could be about."
  (setv named (dfor atom (.atoms formula OneOf) (. atom args [0] name) atom.known)
        optional (sfor atom (.atoms formula Missing Compared) symbol atom.free-symbols symbol.name))
  (Space (gfor name (sorted (gfor symbol formula.free-symbols symbol.name))
               :setv missing (if (in name optional) 0.0 None)
               (if (in name named)
                   (variable name "one-of" (gfor value (get named name) :if (!= value OTHER) value)
                             :missing missing :open (in OTHER (get named name)))
                   (variable name "real" [0 1] :unbounded True :missing missing)))))


(defn #^ str boolean-latex [#^ Any formula]
  "Return `formula` as LaTeX in which names stay text."
  (latex formula :symbol-names (dfor symbol formula.free-symbols symbol (latex-word symbol.name))))
