"Turning a table's columns into variables, and its cells into checked codes."

(import collections.abc [Container Iterable]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [action-order]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [Variable variable]
        quasiopt.tables.cells [meaning no-value? number numeral? read-amounts]
        quasiopt.tables.columns [Column Table first-rows]
        quasiopt.tables.reading [read-table])

(setv MOST-NUMBERED-NAMES 20
      LARGEST (np.nextafter 1.7e308 0)
      FOLD 64)


(defn #^ Space infer-space [#^ Any source #^ (| Iterable None) [names None] * #^ Iterable [without #()]]
  "Return the space of the columns `names` of a table, or of all its columns `without` some.

  Numbers give an unbounded int or real, whose range only weights volume. Anything else gives a
  one-of, or a rank for an ordered categorical. Empty cells give the missing share. The space is open:
  it takes unlisted values, fractions among whole numbers, and a missing value in any column."
  (setv table (read-table source)
        left-out (sfor name without (.name-of table name)))
  (when (= table.size 0)
    (raise (QoError f"{(or table.source "The table")} has no rows.")))
  (Space (gfor name (if (is names None) table names)
               :if (not-in (.name-of table name) left-out)
               (infer-variable table name))))


(defn #^ Variable infer-variable [#^ Table table #^ str name]
  "Return the variable that the column `name` holds."
  (setv column (variable-column table name)
        empty (empty-cells column)
        missing (float (np.mean empty)))
  (when (.all empty)
    (raise (QoError f"Column {name !r} is empty in every row. Leave it out, or give its space.")))
  (if column.numeric
      (variable name column.kind (finite-range column.array) True missing (= column.kind "int"))
      (do (refuse-spoilt-numbers table name)
          (setv values (lfor value column.labels.values :if (is-not value None) value))
          (if (= column.kind "rank")
              (variable name "rank" values :missing missing)
              (variable name "one-of" (sorted values :key action-order) :missing missing
                        :open (!= (list (map type values)) [bool bool]))))))


(defn #^ (| Column None) amounts [#^ Table table #^ str name]
  "Return the column `name` as numbers, if it is text that spells sums of money."
  (setv column (.column table name))
  (when (= column.kind "one-of")
    (try
      (setv found (read-amounts column.labels.values table.decimal table.separator))
      (except [error QoError]
        (raise (QoError f"Column {name !r}: {error}") :from None)))
    (return (when found (Column (.take (np.array found float) column.labels.places)))))
  None)


(defn #^ Column variable-column [#^ Table table #^ str name]
  "Return the column `name` as a variable takes it. Sums of money are numbers, unless they are a few whole ones."
  (setv column (.column table name)
        sums (amounts table name))
  (if (and sums (or (= sums.kind "real") (> (len column.labels.values) MOST-NUMBERED-NAMES))) sums column))


(defn #^ np.ndarray empty-cells [#^ Column column]
  "Return which cells of `column` are empty."
  (if column.numeric
      (np.isnan column.array)
      (.take (np.array (lfor value column.labels.values (is value None)) bool) column.labels.places)))


(defn #^ (get tuple #(float float)) finite-range [#^ np.ndarray cells]
  "Return the least and greatest of the finite `cells`."
  (setv ends (np.array [(np.nanmin cells) (np.nanmax cells)] float))
  (when (not (.all (np.isfinite ends)))
    (setv finite (.tolist (get cells (np.isfinite cells)))
          ends (np.array [(min finite :default 0) (max finite :default 0)])))
  (tuple (.tolist ends)))


(defn #^ None refuse-spoilt-numbers [#^ Table table #^ str name]
  "Refuse a column that looks like numbers spoilt by some text, as against names such as 9, 10, J and Q."
  (setv [values places] (. table (column name) labels)
        counts (np.bincount places :minlength (len values))
        meant (lfor value values (if (isinstance value str) (or (number value) (number value ",") (meaning value)) value))
        numeric (lfor [i value] (enumerate meant) :if (in (type value) #(int float)) i)
        words (lfor [i value] (enumerate meant) :if (and (isinstance value str) (not (no-value? value))) i)
        worded (.sum (get counts words)))
  (when (and (> (len words) MOST-NUMBERED-NAMES)
             (all (gfor i words :setv text (str (get meant i)) (and (.endswith text "%") (numeral? (cut text -1))))))
    (raise (QoError (+ f"Column {name !r} holds percentages as text, such as {(get meant (get words 0)) !r}, which could be "
                       "out of 1 or of 100. Save them as plain numbers, or leave the column out with :variables."))))
  (when (and words
             (> (.sum (get counts numeric)) worded)
             (or (= worded 1) (> (len numeric) MOST-NUMBERED-NAMES) (any (gfor i numeric (% (get meant i) 1)))))
    (setv row (np.argmax (np.isin places words)))
    (raise (QoError (+ f"{(.where table row)}: column {name !r} holds numbers, but this cell is "
                       f"{(get values (get places row)) !r}. Mend it, or give the column's values in a space.")))))


(defn #^ np.ndarray encode [#^ Any source #^ Space space #^ (| Container None) [tested None]]
  "Return the coded rows of a table, or of a 2-D array in the order of `space`. Other columns are ignored.

  A value outside the space is an error that names its row. The result may share memory with the array given.
  Given the variables that are `tested`, a table needs only those, and the others may get their lowest code."
  (setv coder (Coder source space tested)
        codes (.codes coder (slice 0 coder.table.size)))
  (when (.any coder.rounded)
    (setv codes (np.where coder.rounded (np.ceil codes) codes)))
  (if (all coder.read) codes (np.where coder.read codes (lfor v space v.low))))


(defn #^ Space holding-cells [#^ Space space #^ Table table]
  "Return `space` with its open variables made to tell apart the cells of `table`.

  A one-of lists the values in its column as well, and an int whose column has fractions becomes a real."
  (Space (gfor v space
               (cond
                 v.other (.listing v (cell-values table v))
                 (and v.open (= (. table (column v.name) kind) "real")) (.as-real v)
                 True v))))


(defn #^ np.ndarray encode-column [#^ Table table #^ Variable v]
  "Return the checked codes of the column of `v`."
  (.ravel (encode table (Space [v]))))


(defclass Coder []
  "Gives the codes of a table a block at a time, so that numbers are checked while they are in the cache.

  A variable that is not `tested` is passed over, unless it has a column and limits to enforce.
  `some-missing` tells that a code so far was NaN. Fractions in the `rounded` columns are left as they are."

  (defn #^ None __init__ [self #^ Any source #^ Space space #^ (| Container None) [tested None]]
    (setv self.table (read-table source space.names)
          self.space space
          self.read (lfor v space (or (is tested None) (in v tested) (and (not v.unrestricted) (in v.name self.table))))
          raw (lfor [v read] (zip space self.read) (if read (number-cells self.table v) (np.broadcast-to 0 self.table.size)))
          self.columns (lfor [v cells] (zip space raw) (if (is cells None) (label-codes self.table v) cells))
          self.matrix (when (and (is (type source) np.ndarray) (= source.ndim 2) (in source.dtype.kind "iuf")
                                 (all (gfor cells raw (is-not cells None))))
                        source)
          self.lows (np.where self.read (lfor v space (if v.unbounded (- LARGEST) v.low)) (- Inf))
          self.highs (np.where self.read (lfor v space (if v.unbounded LARGEST (+ v.high (bool v.other)))) Inf)
          self.optional (np.array (lfor v space (is-not v.missing None)) bool)
          floats (np.array (lfor [v cells] (zip space raw) (and (= v.kind "int") (is-not cells None) (= cells.dtype.kind "f")))
                           bool)
          self.rounded (& floats (np.array (lfor v space v.open) bool))
          self.whole (& floats (bnot self.rounded))
          self.some-missing False))

  (defn #^ dict situation [self #^ int row]
    "Return the cells that are read in `row`, by name."
    (dfor [v read] (zip self.space self.read)
          :if read
          :setv [values places] (. self table (column v.name) labels)
          v.name (get values (get places row))))

  (defn #^ np.ndarray codes [self #^ slice block]
    "Return the checked codes of the rows `block`."
    (if (is self.matrix None)
        (do (setv codes (np.empty #((- block.stop block.start) (len self.columns))))
            (for [[i column] (enumerate self.columns)]
              (setv (get codes.T i) (get column block))))
        (setv codes (np.ascontiguousarray (get self.matrix block) float)))
    (when (not (.plainly-within? self codes))
      (for [[row i] (.tolist (cut (np.argwhere (bnot (.within self codes))) 1))]
        (code-at self.table (+ block.start row) (get self.space i) (.item (get self.columns i) (+ block.start row)))))
    codes)

  (defn #^ np.ndarray within [self #^ np.ndarray codes]
    "Return which of `codes` stand for values of their variables."
    (setv missing (np.isnan codes))
    (when (.any missing)
      (setv self.some-missing True))
    (| (& (>= codes self.lows) (<= codes self.highs) (| (bnot self.whole) (= (np.floor codes) codes)))
       (& missing self.optional)))

  (defn #^ bool plainly-within? [self #^ np.ndarray codes]
    "Tell quickly, from the extremes of each column, that all of many `codes` are `within`. False is no verdict."
    (setv count (- (len codes) (% (len codes) FOLD)))
    (when (not (and count codes.size))
      (return False))
    ;; numpy reduces long rows far faster than short ones.
    (setv folded (.reshape (cut codes count) -1 (* FOLD (len self.columns)))
          ends (np.array [(.min folded :axis 0) (.max folded :axis 0)]))
    (when (.any (np.isnan ends))
      (when (not (.all (.within self (.reshape ends (* 2 FOLD) -1))))
        (return False))
      (setv ends (np.array [(np.fmin.reduce folded) (np.fmax.reduce folded)])))
    (bool (and (.all (.within self (np.vstack [(.reshape ends (* 2 FOLD) -1) (cut codes count None)])))
               (or (not (.any self.whole)) (not (.any (get (> codes (np.floor codes)) #(... self.whole)))))))))


(defn #^ (| np.ndarray None) number-cells [#^ Table table #^ Variable v]
  "Return the column of `v` if its cells are their own codes."
  (when (not v.values)
    (setv column (.column table v.name))
    (return (if column.numeric column.array (getattr (amounts table v.name) "array" None))))
  None)


(defn #^ float code-at [#^ Table table #^ int row #^ Variable v #^ Any value]
  "Return the code of `value`, or refuse it in the name of its `row`."
  (try
    (.code v value)
    (except [error QoError]
      (raise (QoError f"{(.where table row)}: {error}") :from None))))


(defn #^ np.ndarray label-codes [#^ Table table #^ Variable v]
  "Return the codes of the column of `v`, working out each distinct cell once."
  (setv values (cell-values table v)
        places (. table (column v.name) labels places)
        rows (first-rows places (len values))
        codes (np.zeros (len values)))
  (for [i (np.argsort rows)]
    (when (>= (get rows i) 0)
      (setv (get codes i) (code-at table (get rows i) v (get values i)))))
  (.take codes places))


(defn #^ list cell-values [#^ Table table #^ Variable v]
  "Return the value of `v` that each distinct cell of its column stands for.

  Outside a file, an unlisted value is taken as it is, just as `decide` takes it."
  (setv spelt (spellings v))
  (lfor cell (. table (column v.name) labels values)
        (if (and v.other (not table.source) (.other? v cell)) cell (intended v cell spelt))))


(defn #^ dict spellings [#^ Variable v]
  "Return the named values of `v` by what they spell, where only one spells it."
  (setv #^ dict spelt {})
  (for [value v.values]
    (.append (.setdefault spelt (meaning value) []) value))
  (dfor [key values] (.items spelt) :if (= (len values) 1) key (get values 0)))


(defn #^ Any intended [#^ Variable v #^ Any cell #^ dict spelt]
  "Return the value of `v` that `cell` stands for: a file cannot tell 7 from \"7\"."
  (cond
    (in cell v.codes) cell
    (in (meaning cell) spelt) (get spelt (meaning cell))
    v.values (if (or (= (meaning cell) "") (and (no-value? cell) (= (len v.numerals) (len v.values)))) None cell)
    (no-value? cell) None
    True (meaning cell)))
