"A strategy as a decision table: one rule a row, in the cells that `load-decision-table` reads."

(import collections.abc [Iterable]
        csv
        functools [cache]
        io [StringIO]
        itertools [chain]
        json
        re
        typing [Any]
        quasiopt.exports.cascades [bound]
        quasiopt.support.limits [Meter]
        quasiopt.tables.cells [meaning]
        quasiopt.tables.conditions [TEST-IN-WORDS]
        quasiopt.trees.spans [MISSING-BIT Span has-present?]
        quasiopt.trees.strategies [Strategy distinct-names]
        quasiopt.trees.syntax [atom-text]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [bare pathway-count pathways trim]
        quasiopt.trees.writing [value-text variable-text])

;; Where a spreadsheet splits lines at semicolons, this would start a cell with a formula.
(setv FORMULA-AFTER-SEMICOLON (re.compile r";(?=\s*[-=+@])"))


(defn #^ str atom [#^ Any value]
  "Return a value as a cell spells it. Text is quoted unless it is a plain word, so it is never a formula."
  (if (and (isinstance value str)
           (or (in (.lower value) #("null" "nan")) (!= (meaning value) value) (not (.isalpha (cut value 1)))
               (re.search "[<>=]" value) (.fullmatch TEST-IN-WORDS value)))
      (json.dumps value :ensure-ascii (not (.isprintable value)))
      (atom-text value)))


(defn #^ str range-cell [#^ Variable variable #^ Span span]
  "Return the test for the numbers of `span`."
  (setv [over low] (bound variable span.low False)
        [under high] (bound variable span.high True)
        whole variable.whole)
  (cond
    (= (.above variable span.low) span.high) (atom span.high)
    (and (= span.low whole.low) (= span.high whole.high)) "not(null)"
    (= span.low whole.low) f"{under} {high}"
    (= span.high whole.high) f"{over} {low}"
    (= variable.kind "int") f"[{(+ low 1)}..{high}]"
    True f"{(if (= over ">") "(" "[")}{low}..{high}{(if (= under "<") ")" "]")}"))


(defn #^ str condition-cell [#^ Variable variable #^ Span span]
  "Return the cell that admits the values of `span`."
  (cond
    (= span variable.whole) "-"
    (& span.bits variable.other.bits) f"not({(condition-cell variable (Span 0 0 (- variable.whole.bits span.bits)))})"
    True (.join ", " [#* (cond
                           (not (has-present? span)) []
                           variable.values (map atom (.values-in variable span))
                           True [(range-cell variable span)])
                      #* (if (& span.bits MISSING-BIT) ["null"] [])])))


(defn #^ str inert-cell [#^ str cell]
  "Return `cell` with no part that a spreadsheet could take for a formula."
  (.sub FORMULA-AFTER-SEMICOLON r"\\u003b" cell))


(defn #^ str csv-text [#^ (get Iterable (get Iterable str)) rows #^ str [separator ","]]
  "Return `rows` of cells as the text of a file."
  (setv page (StringIO))
  (.writerows (csv.writer page :delimiter separator :lineterminator "\n") rows)
  (.getvalue page))


(defn #^ str decision-table-text [#^ Strategy strategy #^ str [separator ","]]
  "Return the rules of `strategy`. Exactly one holds in each situation."
  (setv space strategy.space
        tree (trim (bare strategy.tree) space)
        cell (cache (fn [variable span] (inert-cell (condition-cell variable span))))
        outcome (cache (fn [one] (inert-cell ((if (isinstance one.action str) atom value-text) one.action)))))
  (.spend (Meter "Writing a row for each leaf" "Export to .py, .sql or .json, or simplify first.")
          (pathway-count tree))
  (csv-text (chain [[#* (gfor v space (inert-cell (variable-text v))) (get (distinct-names [#* space.names "action"]) -1)]]
                   (gfor [box one] (pathways tree space) [#* (map cell space box) (outcome one)]))
            separator))
