"The cells of a decision table: DMN's unary tests, such as `<= 20`, `[10..30)`, `calm, wild` and `-`."

(import itertools [pairwise]
        math [inf]
        re
        typing [Any NamedTuple]
        quasiopt.support.errors [QoError listing glimpse]
        quasiopt.trees.reading [build-value]
        quasiopt.trees.spans [ONLY-MISSING Span interval meet]
        quasiopt.trees.syntax [read-atom read-forms]
        quasiopt.trees.variables [Variable]
        quasiopt.formulas.conditions [united]
        quasiopt.tables.cells [code? meaning number read-number rule-marks shown-marks]
        quasiopt.tables.coding [intended]
        quasiopt.tables.columns [Table])

(setv ANYTHING #("" "-" "–" "—" "*")
      LONGEST-CELL 1_000_000
      QUOTED r"\"(?:[^\"\\]|\\.)*+\""
      WORD (+ "(?:" QUOTED r"|(?:[^\"<>=≤≥≠\[\].]|\.(?!\.))+?)")
      TOKEN (re.compile (+ QUOTED r"|[0-9]++(?:[.,][0-9]++)*+|[\",]") re.DOTALL)
      CURLY-QUOTED (re.compile r"[“„]([^“”„]*+)[”“]")
      OPERATOR (re.compile r"[<>=≤≥≠]|\.\.")
      NUMBER-TEST (re.compile r"(?:[<>≤≥]=?|[\[\](]?\s*+[-+]?[0-9][0-9,]*+(?:\.[0-9]++)?\s*+\.\.)\s*+[-+]?[0-9][0-9.,]*+\s*+[\[\])]?")
      ERROR-CELL (re.compile r"#(?:[A-Z/0]+[!?]|N/A|NV|#{3,})|Err:[0-9]{3}")
      COMPARISON (re.compile (+ r"(<=|>=|<>|!=|==|[<>=≤≥≠])\s*+(" WORD ")") re.DOTALL)
      RANGE (re.compile (+ r"([\[\](]?+)\s*+(" WORD r")\.\.\s*+(" WORD r")\s?([\[\])]?)") re.DOTALL)
      NEGATION (re.compile r"not\s*\((.*)\)" (| re.DOTALL re.IGNORECASE))
      ;; Accountants' negatives, money, a row of units and NaN.
      DRESSED-NUMBER (re.compile r"\([0-9][0-9.,]*+\)|[0-9][0-9.,]*+(?:-|\s?[$€£¥])|-?[$€£¥]\s?-?[0-9][0-9.,]*+|[$€£¥%]|nan|NaN")
      ;; As names these would never match, and an open variable would send their situations to another rule.
      TEST-IN-WORDS (re.compile (+ r"(?is)any(thing)?|else|otherwise|.*[;\n].*|(from |between )?[0-9.,]+ (to|and) [0-9.,]+"
                                   r"|(under|over|above|below|at least|at most|up to|less than|more than) [0-9.,]+"
                                   r"|[0-9.,]+ (or|and) (more|less|over|under|above|below)|--+|!\w+|not null|'.*'|in ?\(.*"
                                   r"|(?-i:not [A-Z0-9]+|[A-Z0-9]+( or [A-Z0-9]+)+)"))
      ;; These are as often names.
      MAYBE-A-TEST (re.compile r"(?is)all|others?|default|n/a|not .+|.+ or .+")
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


(defclass Notation [NamedTuple]
  "How a table writes numbers. It has `sure-commas` if that decimal mark was named, or shows in a comparison."
  (setv #^ str decimal ""
        #^ str separator ""
        #^ bool sure-commas False))


(defn #^ Notation table-notation [#^ Table table #^ (get list str) acted #^ (get list str) tested]
  "Return the notation of `table`, whose columns `acted` hold actions, and `tested` conditions."
  (when (or table.decimal-named (not table.separator))
    (return (Notation table.decimal table.separator (and table.decimal-named (= table.decimal ",")))))
  (setv [actions conditions] (gfor titles [acted tested]
                                   (lfor title titles cell (. table (column title) labels values) :if cell cell))
        marks (| (shown-marks actions) (rule-marks conditions table.separator)))
  (Notation (if (= (len marks) 1) (min marks) "") table.separator
            (= marks #{","} (rule-marks (list (filter OPERATOR.search conditions)) table.separator))))


(defn #^ Any word-value [#^ str word #^ Notation notation]
  "Return the value that `word` spells: quoted text, a number, true, false, null, or else plain text."
  (setv text (.strip word))
  (cond
    (re.fullmatch QUOTED text re.DOTALL) (read-atom text 0)
    (not text) (raise (QoError "a value is missing before or after a comma or comparison."))
    (.fullmatch ERROR-CELL text)
      (raise (QoError f"{text} is a spreadsheet's error. Mend its formula, or put it in quotes if it is a name."))
    (= (.lower text) "null") None
    (code? text) text
    (is-not (setx amount (read-number text notation.decimal notation.separator)) None) amount
    True (meaning text)))


(defn #^ bool one-number? [#^ str digits #^ bool compared #^ Notation notation]
  "Tell whether `digits` with commas are one number and not a list, and refuse those that could be either."
  (setv mark (or notation.decimal (if (= notation.separator ";") "," "."))
        possible (is-not (number digits mark) None)
        ;; Nobody lists 1 and 000.
        unlike-a-list (or compared notation.sure-commas (re.match "[1-9].*,0[0-9]" digits)))
  (cond
    (and possible unlike-a-list (or notation.decimal (= mark ",") (is (number digits ",") None))) True
    (or possible compared notation.sure-commas)
      (raise (QoError (+ "a comma between digits could be part of a number or end one. Put a space after each comma "
                         "of a list. Write a number as in 1234.5, or use (read-table path :decimal \",\" :text True).")))
    True False))


(defn #^ Condition read-condition [#^ Any cell #^ Notation notation]
  "Return the condition in `cell`, which is text or a plain value."
  (cond
    (is cell None) ALWAYS
    (not (isinstance cell str)) (Condition #(#((Bound "=" cell))) False)
    (in (.strip cell) ANYTHING) ALWAYS
    (> (len cell) LONGEST-CELL) (raise (QoError f"a cell may have at most {LONGEST-CELL :,} characters."))
    True (do (setv text (.strip (if (in "\"" cell) cell (.sub CURLY-QUOTED "\"\\1\"" cell)))
                   negation (.fullmatch NEGATION text))
             (Condition (tuple (gfor item (items (if negation (get negation 1) text) notation) (choice item notation)))
                        (bool negation)))))


(defn #^ (get list str) items [#^ str text #^ Notation notation]
  "Return the parts of `text` between the commas that are outside quotes and numbers."
  (setv compared (bool (.search OPERATOR (re.sub QUOTED "" text :flags re.DOTALL)))
        commas [-1])
  (for [token (.finditer TOKEN text)]
    (setv found (get token 0))
    (when (= found "\"")
      (raise (QoError "a quote is never closed.")))
    (when (and (in "," found) (!= (get found 0) "\"") (or (= found ",") (not (one-number? found compared notation))))
      (.extend commas (gfor [i letter] (enumerate found (.start token)) :if (= letter ",") i))))
  (lfor [start end] (pairwise [#* commas (len text)]) (.strip (cut text (+ start 1) end))))


(defn #^ (get tuple #(Bound ...)) choice [#^ str item #^ Notation notation]
  "Return the bounds that must all hold for one `item` of a cell."
  (defn #^ Bound bound [#^ str operator #^ str word]
    (Bound (.get SPELLINGS operator operator) (word-value word notation)))
  (setv comparison (.fullmatch COMPARISON item)
        between (.fullmatch RANGE item)
        bare (re.sub QUOTED "\"" item))
  (cond
    comparison #((bound #* (.groups comparison)))
    (and between (= (bool (get between 1)) (bool (get between 4))))
      #((bound (if (in (get between 1) #("(" "]")) ">" ">=") (get between 2))
        (bound (if (in (get between 4) #(")" "[")) "<" "<=") (get between 3)))
    (and (!= bare "\"") (re.search r"(?i)^[\[\](]|^not\s*\(|[\"<>=≤≥≠]|\.\." bare))
      (raise (QoError "expected a value, or a test such as <= 20, [10..30], (10..30], not(calm) or -. Put other text in quotes."))
    (re.fullmatch r"[0-9.,]+\s*[-–]\s*[0-9.,]+|[0-9.,]+\+" bare)
      (raise (QoError "write a range as [10..30] or >= 10. If this is a name, put it in quotes."))
    (.fullmatch TEST-IN-WORDS bare)
      (raise (QoError "write a test as in -, [18..64], > 65 or a, b. If this is a name, put it in quotes."))
    True #((bound "=" item))))


(defn #^ (get tuple #(Span ...)) condition-spans [#^ Condition condition #^ Variable v #^ dict spelt]
  "Return the values of `v`, whose `spellings` are `spelt`, for which `condition` holds, as rising spans."
  (setv spans (united (gfor bounds condition.choices span (choice-spans bounds v spelt) span)))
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
    [["=" value]] [(value-span v value spelt)]
    [["!=" value]] (list (complement [(value-span v value spelt)] v))
    [one] [(bound-span one v spelt)]
    _ (do (setv [low high] bounds)
          (when (> (bound-code low v spelt) (bound-code high v spelt))
            (raise (QoError f"the range runs backwards, from {low.value !r} to {high.value !r}.")))
          [(meet (bound-span low v spelt) (bound-span high v spelt))])))


(defn #^ Span value-span [#^ Variable v #^ Any written #^ dict spelt]
  "Return the span of the one value that is `written`, which must be one of `v`."
  (setv value (if v.values (intended v written spelt) (meaning written))
        code (.code v value))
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


(defn #^ bool number-test? [#^ Any cell]
  "Tell whether `cell` compares with a number, as a condition does and an action seldom would."
  (and (isinstance cell str) (bool (.fullmatch NUMBER-TEST (.strip cell)))))


(defn #^ None refuse-dressed-number [#^ Any cell]
  "Refuse a `cell` among numbers that is meant for one, but would be read as text."
  (when (and (isinstance cell str) (.fullmatch DRESSED-NUMBER (.strip cell)))
    (raise (QoError "others in the column are numbers, but this is text. Write it as in -1234.5, or put it in quotes."))))


(defn #^ Any read-action [#^ Any cell #^ Notation notation]
  "Return the action in `cell`: a value as in a condition, or any action as a .qo file writes it."
  (cond
    (or (is cell None) (and (isinstance cell str) (in (.strip cell) ANYTHING)))
      (raise (QoError "the action is empty. Fill it in, or name another column with :action."))
    (not (isinstance cell str)) cell
    (re.match r"\s*(\((vector|set|any|mix|inputs)\b|:undefined\s*$)" cell)
      (match (read-forms cell)
        [form] (build-value form)
        _ (raise (QoError "expected one action.")))
    (= (.strip cell) "None") None
    (re.fullmatch r"\s*[-+]?[1-9][0-9]{15,400}\s*" cell) (int cell)
    True (word-value cell notation)))
