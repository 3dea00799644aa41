"What the text of a cell means: a number, a truth value, nothing, or just itself."

(import collections.abc [Iterable Sequence]
        re
        typing [Any]
        unicodedata [normalize]
        quasiopt.support.errors [QoError]
        quasiopt.trees.variables [LARGEST-INT])

(setv ;; These mean "no value" among numbers. Among words, NA may well be North America.
      NO-VALUE (frozenset ["" "-" "?" "na" "n/a" "#n/a" "nan" "null" "none"])
      ERRORS #("#DIV/0!" "#NAME?" "#NULL!" "#NUM!" "#REF!" "#VALUE!" "#SPILL!" "#CALC!")
      ERROR "which is a spreadsheet's error. Mend it, or leave the column out."
      IN-DOUBT "?"
      CURRENCY (re.compile r"[$€£¥₹]")
      TRUTHS {"true" True "false" False}
      SPELLINGS (dfor [point groups] [#("." ", '’") #("," ". '’")]
                      point (re.compile (+ r"[-+]?(?:[1-9][0-9]{0,2}(?P<group>[" groups r"])[0-9]{3}(?:(?P=group)[0-9]{3})*"
                                           r"|[0-9]*)(?:[" point r"][0-9]*)?(?:[eE][-+]?[0-9]{1,4})?"))))


(defn #^ str tidy [#^ str text]
  "Return `text` without stray spaces at its ends, and with its accents in one form."
  (normalize "NFC" (.strip (.strip (.strip text) "\ufeff\u200b\x00"))))


(defn #^ str folded [#^ Any name]
  "Return a key on which names that differ only in case, spacing, hyphens or underscores agree."
  (re.sub r"[\s_-]+" " " (.casefold (normalize "NFKC" (tidy (str name))))))


(defn #^ (| int float None) number [#^ str text #^ str [point "."]]
  "Return the number that `text` spells with this decimal `point`, or None."
  (setv plain (.replace (normalize "NFKC" (.strip text)) "−" "-")
        found (and (< (len plain) 400) (.fullmatch (get SPELLINGS point) plain)))
  (when (in (.lower (.lstrip plain "+-")) #("inf" "infinity"))
    (return (if (.startswith plain "-") (- Inf) Inf)))
  (when (and found (re.match r"[-+]?[.,]?[0-9]" plain))
    (setv digits (.replace (.replace plain (or (get found "group") " ") "") point "."))
    (if (.isdigit (.lstrip digits "+-")) (int digits) (float digits))))


(defn #^ bool code? [#^ str text]
  "Tell whether `text` has digits that a number would lose."
  (or (bool (re.fullmatch r"0[0-9]+" text))
      (and (> (len text) 15)
           (any (gfor mark ".," :setv found (number text mark) (and (isinstance found int) (> (abs found) LARGEST-INT)))))))


(defn #^ bool numeral? [#^ str text]
  "Tell whether `text` is a number in digits, with either decimal mark."
  (any (gfor mark ".," (not-in (number text mark) #(None Inf (- Inf))))))


(defn #^ bool no-value? [#^ Any cell]
  "Tell whether `cell`, in a column of numbers, is empty."
  (or (is cell None) (and (isinstance cell str) (in (.lower (.strip cell)) NO-VALUE))))


(defn #^ Any meaning [#^ Any cell]
  "Return the number or truth value that `cell` spells, or else the cell."
  (if (isinstance cell str)
      (next (gfor found [(number cell) (.get TRUTHS (.lower (tidy cell)))] :if (is-not found None) found)
            (tidy cell))
      cell))


(defn #^ (| int float None) read-number [#^ str text #^ str [decimal ""] #^ str [separator ""]]
  "Return the number that `text` spells in a table with this `decimal` mark and `separator`, or None.

  If the mark is not known, 1.234 is an error between semicolons, and 1,234 is one elsewhere.
  If it is IN-DOUBT, both are."
  (setv [pointed other] (gfor mark ".," (number text mark)))
  (cond
    (= decimal ".") pointed
    (is other None) pointed
    (or (= decimal ",") (is pointed None)) other
    (= pointed other) pointed
    (= decimal IN-DOUBT) (raise (two-ways text))
    (= separator ";") (if (in "," text) other (raise (two-ways text)))
    True (if (in "." text) pointed (raise (two-ways text)))))


(defn #^ QoError two-ways [#^ str text]
  "Return the error for a `text` that spells one number with each decimal mark."
  (setv [small large] (sorted (gfor mark ".," (or (number text mark) 0)) :key abs))
  (QoError f"{text !r} could be {large} or {small}. Name the decimal mark, as in (read-table path :decimal \".\")."))


(defn #^ (get set str) shown-marks [#^ Iterable texts]
  "Return the decimal marks that any of `texts` needs in order to be a number."
  (sfor text texts
        :if (or (in "." text) (in "," text))
        :setv marks (lfor mark ".," :if (is-not (number text mark) None) mark)
        :if (= (len marks) 1)
        (get marks 0)))


(defn #^ (get set str) column-marks [#^ Sequence texts]
  "Return the decimal mark that a column of `texts` needs in order to be numbers, if it needs one."
  (setv marks (sfor mark ".," :if (column-numbers texts mark) mark))
  (if (= (len marks) 1) marks (set)))


(defn #^ (get set str) rule-marks [#^ Sequence texts #^ str separator]
  "Return the decimal marks that `texts` show, which may be tests such as <= 0,5, or lists such as 1,2."
  (shown-marks (lfor text texts
                     :if (not-in "\"" text)
                     part (re.split r"[<>=≤≥≠\[\]()]|\.\." text)
                     :if (or (= separator ";") (in "." part) (and (!= separator ",") (re.search r"[<>=≤≥≠]|\.\." text)))
                     part)))


(defn #^ str plain-pattern [#^ str mark]
  "Return a regular expression for the numbers that need no thought, with this decimal `mark` or with none."
  (+ " *-?(?:0|[1-9][0-9]{0,14})" (if mark f"(?:[{mark}][0-9]+)?" "") "(?:[eE][-+]?[0-9]{1,2})? *"))


(defn #^ (| list None) column-numbers [#^ Sequence texts #^ str mark]
  "Return the numbers that all the `texts` of a column spell with this decimal `mark`, or None if they do not."
  (setv plain? (. (re.compile (plain-pattern mark)) fullmatch)
        #^ list found [])
  (for [text texts]
    (.append found (cond
                     (and text (plain? text)) (float (.replace text "," "."))
                     (no-value? text) None
                     (or (is (setx value (number text mark)) None) (code? text)) (return None)
                     True value)))
  (when (< (.count found None) (len found))
    found))


(defn #^ (| list None) read-numbers [#^ Sequence texts #^ str marks #^ str decimal #^ str separator]
  "Return the numbers that a column of `texts` spells with one of `marks`, or None. `read-number` settles two readings."
  (match (lfor mark marks :setv found (column-numbers texts mark) :if found found)
    [] None
    [only] only
    readings (lfor [text one other] (zip texts #* readings) (if (= one other) one (read-number text decimal separator)))))


(defn #^ (| list None) read-amounts [#^ Sequence cells #^ str decimal #^ str separator]
  "Return the numbers in `cells`, if all that are filled are sums in one currency, such as $1,200, -$5 and ($5)."
  (setv signs (gfor cell cells :if (not (no-value? cell)) (.findall CURRENCY (str cell)))
        first (next signs []))
  (when (and (= (len first) 1) (all (gfor found signs (= found first))))
    (read-numbers (lfor cell cells (and cell (re.sub r"^\((.*)\)$" r"-\1" (.strip (.sub CURRENCY "" cell)))))
                  ".," decimal separator)))


(defn #^ list twins [#^ Sequence values]
  "Return the first two texts among `values` that differ only in case or a final stop, if any do."
  (setv #^ dict seen {})
  (for [value values]
    (when (and (isinstance value str) (!= (.setdefault seen (.rstrip (folded value) ".") value) value))
      (return [(get seen (.rstrip (folded value) ".")) value])))
  [])
