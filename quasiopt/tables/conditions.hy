"The cells of a decision table: DMN's unary tests, such as `<= 20`, `[10..30)`, `calm, wild` and `-`."

(import math [inf]
        re
        typing [Any NamedTuple]
        quasiopt.support.errors [QoError listing glimpse]
        quasiopt.trees.reading [build-value]
        quasiopt.trees.spans [ONLY-MISSING Span interval meet]
        quasiopt.trees.syntax [read-atom read-forms]
        quasiopt.trees.variables [Variable]
        quasiopt.formulas.conditions [united]
        quasiopt.tables.cells [code? meaning numbers]
        quasiopt.tables.coding [intended spellings])

(setv ANYTHING #("" "-" "–" "—" "*")
      LONGEST-CELL 1_000_000
      QUOTED r"\"(?:[^\"\\]|\\.)*+\""
      WORD (+ "(?:" QUOTED r"|(?:[^\"<>=≤≥≠\[\].]|\.(?!\.))+?)")
      ITEM (re.compile (+ r"((?:" QUOTED r"|[^\",])*+)(,|\Z)") re.DOTALL)
      COMPARISON (re.compile (+ r"(<=|>=|<>|!=|==|[<>=≤≥≠])\s*+(" WORD ")") re.DOTALL)
      RANGE (re.compile (+ r"([\[\](]?+)\s*+(" WORD r")\.\.\s*+(" WORD r")\s?([\[\])]?)") re.DOTALL)
      NEGATION (re.compile r"not\s*\((.*)\)" (| re.DOTALL re.IGNORECASE))
      SPELLINGS {"≤" "<=" "≥" ">=" "≠" "!=" "<>" "!=" "==" "="})


(defclass Bound [NamedTuple]
  "One comparison with a value, which is None for the missing one."
  #^ str operator
  #^ Any value)


(defclass Condition [NamedTuple]
  "A cell: it holds where all the bounds of any of its `choices` do, or if `negated` where that fails."
  #^ (get tuple #((get tuple #(Bound ...)) ...)) choices
  #^ bool negated)


(setv ALWAYS (Condition #() True))


(defn #^ Any word-value [#^ str word]
  "Return the value that `word` spells: quoted text, a number, true, false, null, or else plain text."
  (setv text (.strip word))
  (cond
    (re.fullmatch QUOTED text re.DOTALL) (read-atom text 0)
    (not text) (raise (QoError "a value is missing before or after a comma or comparison."))
    (= (.lower text) "null") None
    (code? text) text
    True (meaning text)))


(defn #^ str with-points [#^ str text #^ bool decimal-commas]
  "Return `text` with its decimal commas as points, and refuse a comma that could mean two things."
  (setv bare (re.sub QUOTED "" text)
        doubtful (re.findall r"[0-9],[0-9]+" bare)
        ordered (re.search r"[<>≤≥]|\.\." bare))
  (cond
    (not doubtful) text
    (and decimal-commas ordered (= bare text)) (re.sub r"(?<=[0-9]),(?=[0-9])" "." text)
    (or ordered (and decimal-commas (= (len doubtful) 1)) (all (gfor pair doubtful (= (len pair) 5))))
      (raise (QoError (+ "a comma between digits could be part of a number or end one. "
                         "Write numbers as in 1234.5, and put a space after each comma of a list.")))
    True text))


(defn #^ Condition read-condition [#^ Any cell #^ bool [decimal-commas False]]
  "Return the condition in `cell`, which is text or a plain value."
  (cond
    (is cell None) ALWAYS
    (not (isinstance cell str)) (Condition #(#((Bound "=" cell))) False)
    (in (.strip cell) ANYTHING) ALWAYS
    (> (len cell) LONGEST-CELL) (raise (QoError f"a cell may have at most {LONGEST-CELL :,} characters."))
    True (do (setv text (with-points (.strip cell) decimal-commas)
                   negation (.fullmatch NEGATION text))
             (Condition (tuple (gfor item (items (if negation (get negation 1) text)) choice (choices item) choice))
                        (bool negation)))))


(defn #^ (get list str) items [#^ str text]
  "Return the parts of `text` between the commas that are outside quotes."
  (setv found []
        at 0)
  (while (setx item (.match ITEM text at))
    (.append found (.strip (get item 1)))
    (when (not (get item 2))
      (return found))
    (setv at (.end item)))
  (raise (QoError "a quote is never closed.")))


(defn #^ list choices [#^ str item]
  "Return the ways in which one `item` of a cell can hold, each a tuple of bounds."
  (setv comparison (.fullmatch COMPARISON item)
        between (.fullmatch RANGE item)
        bare (re.sub QUOTED "\"" item))
  (cond
    comparison [#((Bound (.get SPELLINGS (get comparison 1) (get comparison 1)) (word-value (get comparison 2))))]
    (and between (= (bool (get between 1)) (bool (get between 4))))
      [#((Bound (if (in (get between 1) #("(" "]")) ">" ">=") (word-value (get between 2)))
         (Bound (if (in (get between 4) #(")" "[")) "<" "<=") (word-value (get between 3))))]
    (and (!= bare "\"") (re.search r"^[\[\](]|^not\s*\(|[\"<>=≤≥≠]|\.\." bare))
      (raise (QoError "expected a value, or a test such as <= 20, [10..30], (10..30], not(calm) or -. Put other text in quotes."))
    (re.fullmatch r"[0-9.]+\s*[-–]\s*[0-9.]+|[0-9.]+\+" bare)
      (raise (QoError "write a range as [10..30] or >= 10. If this is a name, put it in quotes."))
    True [#((Bound "=" (word-value item)))]))


(defn #^ (get tuple #(Span ...)) condition-spans [#^ Condition condition #^ Variable v]
  "Return the values of `v` for which `condition` holds, as rising spans."
  (setv spelt (spellings v)
        spans (united (gfor bounds condition.choices span (choice-spans bounds v spelt) span)))
  (tuple (filter None (if condition.negated (complement spans v) spans))))


(defn #^ (get tuple #(Span ...)) complement [#^ Any spans #^ Variable v]
  "Return the values of `v` outside the rising `spans`."
  (setv inner (lfor span spans :if (< span.low span.high) span)
        ends [v.whole.low #* (gfor span inner end [span.low span.high] end) v.whole.high])
  (united [(Span 0 0 (- v.whole.bits (sum (gfor span spans span.bits))))
           #* (map interval (cut ends None None 2) (cut ends 1 None 2))]))


(defn #^ list choice-spans [#^ tuple bounds #^ Variable v #^ dict spelt]
  "Return the spans of `v` that meet all of `bounds`."
  (match bounds
    [["=" value]] [(value-span v (intended v value spelt))]
    [["!=" value]] (list (complement [(value-span v (intended v value spelt))] v))
    [one] [(bound-span one v spelt)]
    _ (do (setv [low high] bounds)
          (when (> (bound-code low v spelt) (bound-code high v spelt))
            (raise (QoError f"the range runs backwards, from {low.value !r} to {high.value !r}.")))
          [(meet (bound-span low v spelt) (bound-span high v spelt))])))


(defn #^ Span value-span [#^ Variable v #^ Any value]
  "Return the span of `value` alone, which must be one of `v`."
  (setv code (.code v value))
  (cond
    (is value None) ONLY-MISSING
    v.ordered (Span (.below v code) code 0)
    True (.group v [value])))


(defn #^ float bound-code [#^ Bound bound #^ Variable v #^ dict spelt]
  "Return the code that `bound` compares with, which for a number may lie outside the range of `v`."
  (cond
    (not v.ordered) (raise (QoError (+ f"{v.name !r} has the named values {(listing v.values)}, in no order. "
                                       "To compare them, make it a rank in a space.")))
    (and v.values (is-not bound.value None)) (.code v (intended v bound.value spelt))
    (and (in (type bound.value) #(int float)) (or (< (abs bound.value) 1e300) (in bound.value #(inf (- inf))))) bound.value
    True (raise (QoError f"{v.name !r} is compared with {(glimpse bound.value)}, which is not a number that it can hold."))))


(defn #^ Span bound-span [#^ Bound bound #^ Variable v #^ dict spelt]
  "Return the span of `v` on one side of `bound`."
  (setv code (bound-code bound v spelt)
        point (.point v code))
  (when (and (in bound.operator #("<" ">=")) (= point code) (< (abs code) inf))
    (setv point (.below v point)))
  (meet v.whole (if (in "<" bound.operator) (interval (- inf) point) (interval point inf))))


(defn #^ Any read-action [#^ Any cell #^ bool [decimal-commas False]]
  "Return the action in `cell`: a value as in a condition, or any action as a .qo file writes it."
  (cond
    (or (is cell None) (and (isinstance cell str) (in (.strip cell) ANYTHING))) (raise (QoError "the action is empty."))
    (not (isinstance cell str)) cell
    (re.match r"\s*(\((vector|set|any|mix|inputs)\b|:undefined\s*$)" cell)
      (match (read-forms cell)
        [form] (build-value form)
        _ (raise (QoError "expected one action.")))
    (= (.strip cell) "None") None
    (re.fullmatch r"\s*-?[0-9]{16,400}\s*" cell) (int cell)
    True (match (numbers [cell] (if (and decimal-commas (in "," cell)) ",." ".,"))
           [amount] amount
           _ (word-value cell))))
