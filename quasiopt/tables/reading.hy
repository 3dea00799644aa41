"Whatever a user holds as a table, as a `Table`."

(import collections.abc [Iterable Mapping Sequence]
        os
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError listing glimpse]
        quasiopt.tables.columns [Column Labels Table objects])


(defn #^ Table read-table [#^ Any source #^ (| (get Sequence str) None) [names None] *
                           #^ (| str None) [separator None] #^ (| str None) [decimal None]
                           #^ str [encoding "utf-8"] #^ (| int None) [skip None]
                           #^ (| str None) [sheet None] #^ bool [text False]]
  "Return `source` as a table: a path, a data frame, a dict of columns or a list of dicts.

  A 2-D array or a list of rows needs the `names` of its columns. Whatever takes a table calls
  this itself, so call it only to settle what a file leaves open: its `separator`, its `decimal`
  mark, its `encoding` (\"latin-1\" or \"utf-16\"), how many filled rows to `skip` above the
  header, or the `sheet` of a workbook. With `text`, no cell of such a file becomes a number."
  (when (not-in decimal #(None "." ","))
    (raise (QoError f"The decimal mark is \".\" or \",\", not {decimal !r}.")))
  (when (not (or (is skip None) (and (isinstance skip int) (>= skip 0))))
    (raise (QoError f":skip is a number of rows, not {skip !r}.")))
  (cond
    (isinstance source Table) source
    (isinstance source #(str os.PathLike))
      (do (import quasiopt.tables.files [Layout read-file])
          (read-file source (Layout separator decimal encoding skip sheet text)))
    (isinstance source Mapping) (table-of (.items source))
    (hasattr source "column_names") (table-of (gfor name source.column-names #(name (.to-pylist (get source name)))))
    (hasattr source "collect_schema") (frame-table (.collect (.lazy source)))
    (hasattr source "columns") (frame-table source)
    (isinstance source np.ndarray) (array-table source names)
    (isinstance source Iterable) (row-table (list source) names)
    True (raise (not-a-table source))))


(defn #^ (get list str) as-names [#^ Any names]
  "Return `names`, which is one column's name or several, as a list."
  (if (and (isinstance names Iterable) (not (isinstance names str))) (lfor name names (str name)) [(str names)]))


(defn #^ QoError not-a-table [#^ Any source]
  "Return the error that says what a table is."
  (QoError f"Expected a table (a path, a data frame, a dict of columns or a list of dicts), not {(glimpse source)}."))


(defn #^ Table table-of [#^ Iterable pairs #^ str [source ""]]
  "Return the table of these pairs of a name and its cells."
  (Table (dfor [name cells] pairs (str name) (column-of name cells)) source))


(defn #^ Table frame-table [#^ Any frame]
  "Return the table of a pandas or polars `frame`. A pandas index counts as columns if it has a name."
  (setv names (lfor name frame.columns (str name)))
  (when (< (len (set names)) (len names))
    (raise (QoError f"The table names a column twice: {(listing names 20)}.")))
  (table-of [#* (gfor name (getattr (getattr frame "index" None) "names" [])
                      :if (and name (not-in name names))
                      #(name (.to-series (.get-level-values frame.index name))))
             #* (gfor name frame.columns #(name (get frame name)))]))


(defn #^ Table array-table [#^ np.ndarray array #^ (| (get Sequence str) None) names]
  "Return the table of a record array, or of a matrix whose columns are `names`."
  (cond
    array.dtype.names (table-of (gfor name array.dtype.names #(name (get array name))))
    (= array.ndim 1) (row-table (.tolist array) names)
    (is names None) (raise (not-a-table array))
    (!= (cut array.shape 1 None) #((len names)))
      (raise (QoError f"The array has the shape {array.shape}, but needs a column for each of {(listing names)}."))
    True (table-of (zip names (. (np.asanyarray array) T)))))


(defn #^ Table row-table [#^ list rows #^ (| (get Sequence str) None) names]
  "Return the table of `rows`, which are dicts, or sequences in the order of `names`."
  (when (and rows (all (gfor row rows (isinstance row Mapping))))
    (return (table-of (gfor name (dict.fromkeys (gfor row rows name row name))
                            #(name (lfor row rows (.get row name)))))))
  (when (and rows (is names None))
    (raise (not-a-table rows)))
  (setv order (or names []))
  (for [[i row] (enumerate rows)]
    (when (not (and (isinstance row #(list tuple np.ndarray)) (= (len row) (len order))))
      (raise (QoError f"{(.where (Table {}) i)} is {(glimpse row)}, but needs a value for each of {(listing order)}."))))
  (table-of (gfor [i name] (enumerate order) #(name (lfor row rows (get row i))))))


(defn #^ Column column-of [#^ Any name #^ Any cells]
  "Return the column of `cells`: an array, a series or any sequence."
  (cond
    (or (isinstance cells #(str bytes Mapping)) (not (isinstance cells Iterable)) (= (getattr cells "ndim" 1) 0))
      (raise (QoError f"Column {name !r} must be a list or array of cells, not {(glimpse cells)}."))
    (and (isinstance cells np.ma.MaskedArray) (not-in cells.dtype.kind "Mm")) (listed-column (.tolist cells))
    (isinstance cells np.ma.MaskedArray) (array-column (.filled cells (cells.dtype.type "NaT")))
    (isinstance cells np.ndarray) (array-column (np.asarray cells))
    (hasattr (getattr cells "dtype" None) "categories") (categorical-column (getattr cells "cat" cells))
    (hasattr cells "to_numpy") (series-column cells)
    True (listed-column (list cells))))


(defn #^ Column array-column [#^ np.ndarray cells]
  "Return the column of an array, without copying one of numbers."
  (cond
    (in cells.dtype.kind "Mm") (Column (np.where (np.isnat cells) None (.astype cells str)))  ; type: ignore[call-overload]
    (or (> cells.ndim 1) (= cells.dtype.kind "O")) (listed-column (.tolist cells))
    True (Column cells)))


(defn #^ Column series-column [#^ Any series]
  "Return the column of a pandas or polars `series`. Whole numbers stay whole where some are missing."
  (setv column (array-column (.to-numpy series)))
  (if (and column.numeric (.startswith (.lower (str series.dtype)) #("int" "uint")))
      (Column column.cells "int")
      column))


(defn #^ Column categorical-column [#^ Any categorical]
  "Return the column of a pandas categorical, which is a rank if it is ordered."
  (setv values [#* (. (array-column (.to-numpy categorical.categories)) (plain)) None])
  (Column (Labels values (% (np.asarray categorical.codes np.intp) (len values)))
          (if categorical.ordered "rank" "one-of")))


(defn #^ Column listed-column [#^ list cells]
  "Return the column of Python values, as an array of numbers if they all are."
  (setv kinds (set (map type cells))
        filled (lfor kind kinds :if (not-in kind.__name__ #("NoneType" "NAType")) kind)
        whole (all (gfor kind filled (issubclass kind #(int np.integer)))))
  (cond
    (= kinds #{bool}) (Column (np.array cells))
    (or (not filled) (in bool kinds)
        (not (all (gfor kind filled (or (issubclass kind #(int float np.integer np.floating)) (= kind.__name__ "Decimal")))))
        (any (gfor kind filled (hasattr kind "__members__")))
        (and (in int kinds) (any (gfor cell cells (and (is (type cell) int) (>= (abs cell) (** 2 63)))))))
      (Column (objects cells))
    (= (len filled) (len kinds)) (Column (np.array cells (if whole np.int64 float)))
    True (Column (np.array (lfor cell cells (if (in (type cell) filled) cell None)) float) (if whole "int" "real"))))
