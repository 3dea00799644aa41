"Turning a table's columns into variables, and its cells into checked codes."

(import collections.abc [Iterable]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [action-order]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [Variable variable]
        quasiopt.tables.cells [meaning no-value? number]
        quasiopt.tables.columns [Column Table first-rows]
        quasiopt.tables.reading [read-table])

(setv MOST-NUMBERED-NAMES 20
      LARGEST (np.nextafter 1.7e308 0)
      FOLD 64)


(defn #^ Space infer-space [#^ Any source #^ (| Iterable None) [names None] * #^ Iterable [without #()]]
  "Return the space of the columns `names` of a table, or of all its columns `without` some.

  Numbers give an unbounded int or real, whose range only weights volume. Anything else gives a
  one-of, or a rank for an ordered categorical. Empty cells give the missing share."
  (setv table (read-table source)
        left-out (sfor name without (.name-of table name)))
  (when (= table.size 0)
    (raise (QoError f"{(or table.source "The table")} has no rows.")))
  (Space (gfor name (if (is names None) table names)
               :if (not-in (.name-of table name) left-out)
               (infer-variable table name))))


(defn #^ Variable infer-variable [#^ Table table #^ str name]
  "Return the variable that the column `name` holds."
  (setv column (.column table name)
        empty (empty-cells column)
        missing (or (float (np.mean empty)) None))
  (when (.all empty)
    (raise (QoError f"Column {name !r} is empty in every row. Leave it out, or give its space.")))
  (if column.numeric
      (variable name column.kind (finite-range column.array) True missing)
      (do (refuse-spoilt-numbers table name)
          (setv values (lfor value column.labels.values :if (is-not value None) value))
          (variable name column.kind (if (= column.kind "rank") values (sorted values :key action-order))
                    False missing))))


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
  (when (and words
             (> (.sum (get counts numeric)) worded)
             (or (= worded 1) (> (len numeric) MOST-NUMBERED-NAMES) (any (gfor i numeric (% (get meant i) 1)))))
    (setv row (np.argmax (np.isin places words)))
    (raise (QoError (+ f"{(.where table row)}: column {name !r} holds numbers, but this cell is "
                       f"{(get values (get places row)) !r}. Mend it, or give the column's values in a space.")))))


(defn #^ np.ndarray encode [#^ Any source #^ Space space]
  "Return the coded rows of a table, or of a 2-D array in the order of `space`. Other columns are ignored.

  A value outside the space is an error that names its row. The result may share memory with the array given."
  (setv coder (Coder source space))
  (.codes coder (slice 0 coder.table.size)))


(defn #^ np.ndarray encode-column [#^ Table table #^ Variable v]
  "Return the checked codes of the column of `v`."
  (.ravel (encode table (Space [v]))))


(defclass Coder []
  "Gives the codes of a table a block at a time, so that numbers are checked while they are in the cache."

  (defn #^ None __init__ [self #^ Any source #^ Space space]
    (setv self.table (read-table source space.names)
          self.space space
          raw (lfor v space :setv column (.column self.table v.name) (if (and column.numeric (not v.values)) column.array None))
          self.columns (lfor [v cells] (zip space raw) (if (is cells None) (label-codes self.table v) cells))
          self.matrix (when (and (is (type source) np.ndarray) (= source.ndim 2) (all (gfor cells raw (is-not cells None))))
                        source)
          self.lows (np.array (lfor v space (if v.unbounded (- LARGEST) v.low)) float)
          self.highs (np.array (lfor v space (if v.unbounded LARGEST v.high)) float)
          self.optional (np.array (lfor v space (is-not v.missing None)) bool)
          self.whole (np.array (lfor [v cells] (zip space raw)
                                     (and (= v.kind "int") (is-not cells None) (= cells.dtype.kind "f")))
                               bool)))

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
    (| (& (>= codes self.lows) (<= codes self.highs) (| (bnot self.whole) (= (np.floor codes) codes)))
       (& (np.isnan codes) self.optional)))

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


(defn #^ float code-at [#^ Table table #^ int row #^ Variable v #^ Any value]
  "Return the code of `value`, or refuse it in the name of its `row`."
  (try
    (.code v value)
    (except [error QoError]
      (raise (QoError f"{(.where table row)}: {error}") :from None))))


(defn #^ np.ndarray label-codes [#^ Table table #^ Variable v]
  "Return the codes of the column of `v`, working out each distinct cell once."
  (setv [values places] (. table (column v.name) labels)
        spelt (spellings v)
        rows (first-rows places (len values))
        codes (np.zeros (len values)))
  (for [i (np.argsort rows)]
    (when (>= (get rows i) 0)
      (setv (get codes i) (code-at table (get rows i) v (intended v (get values i) spelt)))))
  (.take codes places))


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
    v.values (if (= (meaning cell) "") None cell)
    (no-value? cell) None
    True (meaning cell)))
