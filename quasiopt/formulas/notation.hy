"Range notation, `x1 in [0, 19] or [54, 128]`: writing it, and reading it as an s-expression."

(import collections.abc [Sequence]
        json
        re
        typing [Any]
        quasiopt.formulas.conditions [Term lower-bound present-parts upper-bound]
        quasiopt.support.errors [QoError]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Span has-present?]
        quasiopt.trees.syntax [atom-text read-atom]
        quasiopt.trees.variables [Variable])

(setv TOKEN (re.compile #[=["(?:[^"\\]|\\.)*"|[<>!=]=|[][(){},<>=]|[^][\s(){},<>="!]+|\S]=])
      WORDS #{"and" "or" "not" "in" "is" "missing" "always" "never"}
      OPERATORS #{"<" "<=" ">" ">=" "=" "==" "!="}
      DEEPEST-FORMULA 100)


(defn #^ str word [#^ Any value]
  "Return a name, value or number as the one token that reads back as it."
  (setv text (atom-text value))
  (cond
    (isinstance value float) (.removesuffix text ".0")
    (or (in text WORDS) (not (.fullmatch TOKEN text))) (json.dumps value :ensure-ascii False)
    True text))


(defn #^ str range-of [#^ Variable variable #^ Span span]
  "Return the values of `span` as they follow `in`."
  (setv names (list (map word (if variable.values (.values-in variable span) []))))
  (if (or (not variable.ordered) (< 0 (len names) 3))
      (+ "{" (.join ", " names) "}")
      (do (setv [lower low] (lower-bound variable span.low)
                [upper high] (upper-bound variable span.high))
          (+ (if (= lower ">") "(" "[") (word (.value variable low)) ", "
             (word (.value variable high)) (if (= upper "<") ")" "]")))))


(defn #^ (get list str) alternatives [#^ Variable variable #^ (get Sequence Span) spans]
  "Return the parts, to be joined by `or`, that say `variable` lies in one of `spans`."
  (setv name (word variable.name)
        parts []
        in-ranges False)
  (for [span (filter has-present? spans)]
    (setv comparisons (present-parts variable span)
          short (match comparisons
                  [] f"{name} is not missing"
                  [["not" [_ _ value]]] f"{name} != {(word value)}"
                  [["not" [_ _ #* values]]] f"{name} not in {{{(.join ", " (map word values))}}}"
                  [[(| "in" "=") _ value]] f"{name} = {(word value)}"
                  _ :if (and (= (.above variable span.low) span.high) (not variable.values))
                    f"{name} = {(word span.high)}"
                  [[op _ number]] :if variable.unbounded f"{name} {op} {(word number)}"))
    (.append parts (or short (+ (if in-ranges "" f"{name} in ") (range-of variable span))))
    (setv in-ranges (not short)))
  (+ parts (lfor span spans :if (& span.bits MISSING-BIT) f"{name} is missing")))


(defn #^ str term-text [#^ Space space #^ Term term]
  "Return `term` in range notation."
  (setv conditions (lfor [variable spans] (zip space term)
                         :if (!= spans #(variable.whole))
                         (alternatives variable spans)))
  (or (.join " and " (gfor parts conditions
                           :setv text (.join " or " parts)
                           (if (and (> (len parts) 1) (> (len conditions) 1)) f"({text})" text)))
      "always"))


(defn #^ str lines-text [#^ (get Sequence str) lines]
  "Return the OR of terms in range notation, on one line."
  (or (.join " or " (gfor line lines (if (and (> (len lines) 1) (in " and " line)) f"({line})" line)))
      "never"))


(defclass Parser []
  "Reads range notation, with `<`, `<=`, `>`, `>=`, `=` and `!=` as well, by recursive descent."

  (defn #^ None __init__ [self #^ str text]
    (setv self.text text
          self.tokens (cut (.findall TOKEN text) None None -1)
          self.depth 0))

  (defn #^ str peek [self #^ int [ahead 0]]
    (if (< ahead (len self.tokens)) (get self.tokens (- -1 ahead)) ""))

  (defn #^ str take [self #^ str #* choices]
    "Take and return the next token if it is one of `choices`."
    (if (in (.lower (.peek self)) choices) (.lower (.pop self.tokens)) ""))

  (defn #^ str expect [self #^ str #* choices]
    (or (.take self #* choices) (raise (.confused self (.join " or " choices)))))

  (defn #^ tuple closed [self #^ tuple found #^ str token]
    "Return what was `found`, once `token` has ended it."
    (.expect self token)
    found)

  (defn #^ QoError confused [self #^ str wanted]
    (QoError f"In the condition {self.text !r :.200}, expected {wanted} but found {(or (.peek self) "its end")}."))

  (defn #^ Any value [self]
    "Read a name, a value or a number."
    (when (or (in (.peek self) (| WORDS OPERATORS)) (in (.peek self) "[](){},"))
      (raise (.confused self "a name or a value")))
    (read-atom (.pop self.tokens) 0))

  (defn #^ tuple series [self #^ str joiner #^ Any read]
    (setv parts [(read)])
    (while (.take self joiner)
      (.append parts (read)))
    #(joiner #* parts))

  (defn #^ tuple formula [self]
    (.series self "or" (fn [] (.series self "and" self.factor))))

  (defn #^ Any factor [self]
    (+= self.depth 1)
    (when (> self.depth DEEPEST-FORMULA)
      (raise (QoError f"A condition may nest at most {DEEPEST-FORMULA} deep.")))
    (setv found (match (.take self "not" "(" "always" "never")
                  "not" #("not" (.factor self))
                  "(" (.closed self (.formula self) ")")
                  "always" True
                  "never" False
                  _ (.comparison self (.value self))))
    (-= self.depth 1)
    found)

  (defn #^ tuple comparison [self #^ Any left]
    (match (.expect self "in" "is" "not" #* (sorted OPERATORS))
      "in" (.ranges self left)
      "not" (do (.expect self "in")
                #("and" #("not" #("missing" left)) #("not" (.ranges self left))))
      "is" (.closed self (if (.take self "not") #("not" #("missing" left)) #("missing" left)) "missing")
      op (do (setv right (.value self))
             (if (in (.peek self) OPERATORS)
                 #("and" #(op left right) (.comparison self right))
                 #(op left right)))))

  (defn #^ tuple ranges [self #^ Any name]
    (setv parts [(.range self name)])
    (while (and (= (.peek self) "or") (or (in (.peek self 1) #("[" "{")) (= [(.peek self 1) (.peek self 3)] ["(" ","])))
      (.pop self.tokens)
      (.append parts (.range self name)))
    #("or" #* parts))

  (defn #^ tuple range [self #^ Any name]
    (setv opening (.expect self "[" "(" "{")
          [_ #* values] (.series self "," self.value))
    (cond
      (= opening "{") (.closed self #("in" name #* values) "}")
      (!= (len values) 2) (raise (QoError f"In the condition {self.text !r :.200}, a range needs two ends. Put a set in braces."))
      True #("and" #((if (= opening "[") ">=" ">") name (get values 0))
                   #((if (= (.expect self "]" ")") "]") "<=" "<") name (get values 1))))))


(defn #^ tuple read-notation [#^ str text]
  "Return the s-expression of the condition `text`."
  (setv parser (Parser text)
        sexp (.formula parser))
  (when parser.tokens
    (raise (.confused parser "and, or or the end")))
  sexp)
