"Values as SQL literals, and variables as columns."

(import collections [Counter]
        collections.abc [Container Iterable Sequence]
        fractions [Fraction]
        json
        math [isinf ulp]
        re
        string [ascii-letters]
        typing [Any]
        quasiopt.exports.cascades [Test]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.reports [plain-data]
        quasiopt.trees.actions [UNDEFINED spelling-key]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [LARGEST-INT Variable])

(setv OTHER-CASE (str.maketrans ascii-letters (.swapcase ascii-letters))
      DATE (re.compile r"\d{4}-\d\d-\d\d"))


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
  "Return the literal of each of `values` by its spelling key. Among values of mixed types, all are text."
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


(defn #^ bool numeric? [#^ Variable v]
  "Tell whether the column of `v` is read as doubles. That also serves booleans, FLOATs and numbers stored as text."
  (all (gfor value v.values (and (in (type value) #(int float)) (<= (abs value) LARGEST-INT)))))


(defclass Columns []
  "The `tested` variables of a space as the columns of a table."

  (defn #^ None __init__ [self #^ Space space #^ Container tested]
    (setv self.space space
          self.tested (lfor v space :if (in v tested) v)
          counts (Counter (gfor v self.tested (.lower v.name)))
          alike (lfor v self.tested :if (> (get counts (.lower v.name)) 1) v.name))
    (when alike
      (raise (QoError f"SQL ignores the case of a column's name, so it cannot tell apart {(listing alike)}.")))
    (setv self.literals (dfor v self.tested v (literals v.values space))
          self.terms (dfor v self.tested
                           :setv name (quoted v.name "\"")
                           v (cond
                               (numeric? v) f"CAST({name} AS DOUBLE)"
                               (= (sql-type v.values) "mixed") f"CAST({name} AS TEXT)"
                               True name))))

  (defn #^ (get list str) spellings [self #^ Variable v #^ Any value]
    "Return the literals that a column may hold for `value`. An open variable would take any other for an unlisted one."
    (setv own (get self.literals v (spelling-key value))
          also (cond
                 (not (and v.other (.startswith own "'"))) None
                 (is (type value) int) f"{value}.0"
                 (.fullmatch DATE (str value)) f"{value} 00:00:00"))
    [own #* (if (and also (not-in also v.codes)) [(quoted also "'")] [])])

  (defn #^ str condition [self #^ Test test]
    "Return `test` as a condition."
    (setv term (get self.terms test.variable)
          name (quoted test.variable.name "\"")
          #^ Any operand (if (isinstance test.operand #(list tuple))
                             (lfor value test.operand one (.spellings self test.variable value) one)
                             test.operand)
          text (match #(test.relation operand)
                 #("missing" _) f"{name} IS NULL"
                 #("present" _) f"{name} IS NOT NULL"
                 #("in" [only]) f"{term} = {only}"
                 #("not in" [only]) f"{term} <> {only}"
                 #((| "in" "not in") :as word values) f"{term} {(.upper word)} ({(.join ", " values)})"
                 #(relation point) f"{term} {relation} {(number-literal point)}"))
    (if test.or-missing f"({text} OR {name} IS NULL)" text))

  (defn #^ (| str None) guard [self #^ Variable v]
    "Return the condition that the column of `v` holds one of its values, unless it must."
    (setv name (quoted v.name "\"")
          term (get self.terms v)
          [low high] (if v.unbounded #(-1.7e308 1.7e308) #(v.low v.high))
          ;; SQLite casts any text to a number, but only a numeral equals its cast.
          text (.join " AND " [#* (if (numeric? v) [f"{term} = {name}"] [])
                               #* (cond
                                    v.other (if (is v.missing None) [f"{name} IS NOT NULL"] [])
                                    v.values [(.condition self (Test v "in" v.values False))]
                                    True [f"{term} BETWEEN {(number-literal low)} AND {(number-literal high)}"])
                               #* (if (and (= v.kind "int") (not v.open)) [f"{term} = ROUND({term})"] [])]))
    (if (and text (is-not v.missing None)) f"({name} IS NULL OR {text})" text))

  (defn #^ (| str None) existence [self]
    "Return a condition that is true, or else an error if a column does not exist.

    SQLite reads a quoted name that no column has as a string. Only then does its case matter, and a bad JSON
    path raises the error."
    (setv clauses (lfor v self.tested
                        :setv name (quoted v.name "\"")
                        :setv other (quoted (.translate v.name OTHER-CASE) "\"")
                        :setv absent (if (= name other)
                                         f"typeof({name}) = 'text' AND CAST({name} AS TEXT) = {(quoted v.name "'")}"
                                         f"{name} <> {other}")
                        f"WHEN {absent} THEN {(quoted f"no such column: {v.name}" "'")}"))
    (when clauses
      (+ "json_extract('0', CASE" (.join "" (gfor clause clauses f"\n      {clause}")) "\n    END) IS NULL")))

  (defn #^ str spare-name [self #^ str name]
    "Return a name like `name` with which no column's name starts."
    (while (any (gfor taken self.space.names (.startswith (.lower taken) name)))
      (+= name "_"))
    name))


(defn #^ str number-literal [#^ float number]
  "Return an int or a float as a literal."
  (if (isinstance number float) (float-literal number) (str number)))
