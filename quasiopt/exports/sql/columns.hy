"Values as SQL literals, and variables as columns."

(import collections.abc [Iterable Sequence]
        fractions [Fraction]
        json
        math [isinf ulp]
        quasiopt.exports.cascades [Test]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.reports [plain-data]
        quasiopt.trees.actions [UNDEFINED spelling-key]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [Variable])


(defn #^ str quoted [#^ str text #^ str mark]
  "Return `text` as a string or, between double quotes, as a column's name."
  (when (any (gfor c text (or (= c "\x00") (<= "\ud800" c "\udfff"))))
    (raise (QoError f"SQL cannot hold the text {text !r}. Rename it, or export to .py or .json.")))
  (+ mark (.replace text mark (* 2 mark)) mark))


(defn #^ str float-literal [#^ float number]
  "Return a literal that both engines read as exactly `number`.

  Without an exponent DuckDB reads a decimal. SQLite rounds twice, so the shortest
  digits will not do where they lie nearly halfway to the next float, and it misreads the tiniest numbers."
  (when (isinf number)
    (return (if (> number 0) "9e999" "-9e999")))
  (when (< 0 (abs number) 1e-250)
    (return f"({(float-literal (* number (** 2.0 500)))} / {(float-literal (** 2.0 500))})"))
  (setv shortest (repr number)
        digits (if (< (abs (- (Fraction shortest) (Fraction number))) (* (Fraction (ulp number)) (Fraction 49 100)))
                   shortest
                   f"{number :.17e}"))
  (if (in "e" digits) digits (+ (.removesuffix digits ".0") "e0")))


(defn #^ str sql-type [#^ Iterable values]
  "Return the one type of column that can hold `values`."
  (setv types (sfor value values
                    :if (not (or (is value None) (is value UNDEFINED)))
                    (if (and (is (type value) int) (>= (abs value) (** 2 63))) str (type value))))
  (cond
    (= types #{bool}) "boolean"
    (<= types #{int float}) "number"
    (= types #{str}) "text"
    True "mixed"))


(defn #^ dict literals [#^ Sequence values #^ Space space]
  "Return the literal of each of `values` by its tag. Among values of mixed types, all are text."
  (setv kind (sql-type values)
        ;; SQLite takes TRUE for a column, if there is one of that name.
        truths (if (& #{"true" "false"} (set (map str.lower space.names))) ["(1 = 0)" "(1 = 1)"] ["FALSE" "TRUE"])
        spelt (dfor value values
                    (spelling-key value)
                    (cond
                      (or (is value None) (is value UNDEFINED)) "NULL"
                      (= kind "boolean") (get truths value)
                      (= kind "number") (number-literal value)
                      (isinstance value #(tuple frozenset)) (quoted (json.dumps (plain-data value)) "'")
                      True (quoted (str value) "'")))
        texts (lfor text (.values spelt) :if (!= text "NULL") text))
  (when (< (len (set texts)) (len texts))
    (raise (QoError f"A SQL column holds one type, and as text some of these are alike: {(listing values)}.")))
  spelt)


(defclass Columns []
  "The variables of a space as the columns of a table."

  (defn #^ None __init__ [self #^ Space space]
    (setv lowered (lfor name space.names (.lower name))
          alike (lfor name space.names :if (> (.count lowered (.lower name)) 1) name))
    (when alike
      (raise (QoError f"SQL ignores the case of a column's name, so it cannot tell apart {(listing alike)}.")))
    (setv self.space space
          self.literals (dfor v space v (literals v.values space))
          self.terms (dfor v space
                           :setv name (quoted v.name "\"")
                           v (if (= (sql-type v.values) "mixed") f"CAST({name} AS TEXT)" name))))

  (defn #^ str condition [self #^ Test test]
    "Return `test` as a condition."
    (setv term (get self.terms test.variable)
          spelt (fn [value] (get self.literals test.variable (spelling-key value)))
          text (match #(test.relation test.operand)
                 #("missing" _) f"{term} IS NULL"
                 #("present" _) f"{term} IS NOT NULL"
                 #("in" [only]) f"{term} = {(spelt only)}"
                 #("in" values) f"{term} IN ({(.join ", " (map spelt values))})"
                 #(relation point) f"{term} {relation} {(number-literal point)}"))
    (if test.or-missing f"({text} OR {term} IS NULL)" text))

  (defn #^ str guard [self #^ Variable v]
    "Return the condition that the column of `v` holds one of its values."
    (setv term (get self.terms v)
          [low high] (if v.unbounded #(-1.7e308 1.7e308) #(v.low v.high))
          ;; The + stops SQLite from comparing a column of text with these numbers as text.
          text (if v.values
                   (.condition self (Test v "in" v.values False))
                   (+ f"+{term} BETWEEN {(number-literal low)} AND {(number-literal high)}"
                      (if (= v.kind "int") f" AND {term} = ROUND({term})" ""))))
    (if (is v.missing None) text f"({term} IS NULL OR {text})"))

  (defn #^ str spare-name [self #^ str name]
    "Return a name like `name` with which no column's name starts."
    (while (any (gfor taken self.space.names (.startswith (.lower taken) name)))
      (+= name "_"))
    name))


(defn #^ str number-literal [#^ float number]
  "Return an int or a float as a literal."
  (if (isinstance number float) (float-literal number) (str number)))
