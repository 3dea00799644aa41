"Whatever a user holds as a table, as a `Table`."

(import collections.abc [Iterable Mapping Sequence]
        os
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError listing glimpse]
        quasiopt.trees.variables [LARGEST-INT]
        quasiopt.tables.columns [Column Labels Table object-labels objects relabelled])


(defn #^ Table read-table [#^ Any source #^ (| (get Sequence str) None) [names None] *
                           #^ (| str None) [separator None] #^ (| str None) [decimal None]
                           #^ str [encoding "utf-8"] #^ (| int None) [skip None]
                           #^ (| str None) [sheet None] #^ bool [text False]]
  "Return `source` as a table: a path, a data frame, a dict of columns or a list of dicts.

  A 2-D array or a list of rows needs the `names` of its columns. Whatever takes a table calls
  this itself, so call it only to settle what a file leaves open: its `separator`, its `decimal`
  mark, its `encoding` (such as \"cp1252\" or \"utf-16\"), how many filled rows to `skip` above the
  header, or the `sheet` of a workbook. With `text`, no cell of such a file becomes a number."
  (when (not-in decimal #(None "." ","))
    (raise (QoError f"The decimal mark is \".\" or \",\", not {decimal !r}.")))
  (when (not (or (is separator None) (and (isinstance separator str) (= (len separator) 1) (not-in separator "\"\r\n"))))
    (raise (QoError f"The separator is one character, such as \";\", not {separator !r}.")))
  (when (not (or (is skip None) (and (isinstance skip int) (>= skip 0))))
    (raise (QoError f":skip is a number of rows, not {skip !r}.")))
  (cond
    (isinstance source Table) source
    (isinstance source #(str os.PathLike))
      (do (import quasiopt.tables.files [read-file] quasiopt.tables.sheets [Layout])
          (read-file source (Layout separator decimal encoding skip sheet text)))
    (isinstance source Mapping) (table-of (.items source))
    (hasattr source "column_names") (arrow-table source)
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
  (setv given (list pairs)
        columns (dfor [name cells] given (str name) (column-of name cells)))
  (when (< (len columns) (len given))
    (raise (QoError f"{(or source "The table")} names a column twice: {(listing (gfor [name _] given (str name)) 20)}.")))
  (Table columns source))


(defn #^ Table arrow-table [#^ Any table #^ str [source ""]]
  "Return the table of an Arrow `table`. What was a pandas index comes first, if it has a name."
  (setv index (.get (or table.schema.pandas-metadata {}) "index_columns" [])
        pairs (+ (lfor one index :if (and (isinstance one dict) (get one "name") (not-in (get one "name") table.column-names))
                       :setv cells (np.arange (get one "start") (get one "stop") (get one "step"))
                       :if (= (len cells) table.num-rows)
                       #((get one "name") cells))
                 (sorted (zip table.column-names table.columns) :key (fn [pair] (not-in (get pair 0) index)))))
  (table-of (gfor [name cells] pairs :if (not (.startswith (str name) "__index_level_")) #(name cells)) source))


(defn #^ Table frame-table [#^ Any frame]
  "Return the table of a pandas or polars `frame`. A pandas index counts as columns if it has a name."
  (setv names (lfor name frame.columns (str name)))
  (table-of [#* (gfor name (getattr (getattr frame "index" None) "names" [])
                      :if (and name (not-in name names))
                      #(name (.to-series (.get-level-values frame.index name))))
             #* (if (hasattr frame "items") (.items frame) (gfor name frame.columns #(name (get frame name))))]))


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
    (hasattr cells "dictionary_encode") (arrow-column cells)
    (hasattr cells "to_physical") (polars-column cells)
    (hasattr (getattr cells "dtype" None) "categories") (pandas-categorical (getattr cells "cat" cells))
    (hasattr cells "to_numpy") (series-column cells)
    True (listed-column (list cells))))


(defn #^ Column array-column [#^ np.ndarray cells]
  "Return the column of an array, without copying one of numbers."
  (if (or (> cells.ndim 1) (= cells.dtype.kind "O") (and (in cells.dtype.kind "iu") cells.flags.contiguous (large? cells)))
      (listed-column (.tolist cells))
      (Column cells)))


(defn #^ bool large? [#^ np.ndarray numbers]
  "Tell whether any of `numbers` is so large that a float may not hold it exactly."
  (bool (or (> (np.fmax.reduce numbers :initial 0) LARGEST-INT) (< (np.fmin.reduce numbers :initial 0) (- LARGEST-INT)))))


(defn #^ Column series-column [#^ Any series]
  "Return the column of a pandas or polars `series`. Large integers stay exact where some are missing."
  (setv cells (.to-numpy series))
  (if (and (= cells.dtype.kind "f") (.startswith (.lower (str series.dtype)) #("int" "uint")) (large? cells))
      (listed-column (list series))
      (array-column cells)))


(defn #^ Column categorical-column [#^ list categories #^ np.ndarray codes #^ bool ordered]
  "Return the column of `codes` into `categories`, with -1 or NaN where empty. If they are `ordered`, it is a rank."
  (setv labels (relabelled (Labels [] (.astype (np.where (>= codes 0) codes -1) np.intp)) [#* categories None]))
  (if ordered (Column labels "rank") (Column (.used labels))))


(defn #^ Column pandas-categorical [#^ Any cells]
  "Return the column of a pandas categorical."
  (categorical-column (.plain (series-column cells.categories)) (np.asarray cells.codes) cells.ordered))


(defn #^ Column polars-column [#^ Any series]
  "Return the column of a polars `series`, of which an Enum is a rank."
  (match (. (type series.dtype) __name__)
    "Enum" (categorical-column (.to-list series.dtype.categories) (.to-numpy (.cast (.to-physical series) int)) True)
    (| "Categorical" "Int128" "UInt128" "Struct") (listed-column (.to-list series))
    "Datetime" (if series.dtype.time-zone (listed-column (.to-list series)) (series-column series))
    _ (series-column series)))


(defn #^ Column arrow-column [#^ Any cells]
  "Return the column of an Arrow array, of which an ordered dictionary is a rank."
  (import pyarrow [chunked-array types])
  (setv cells (if (hasattr cells "chunks") cells (chunked-array [cells]))
        kind cells.type)
  (cond
    (types.is-dictionary kind)
      (do (setv whole (.combine-chunks (.unify-dictionaries cells)))
          (categorical-column (.plain (arrow-column whole.dictionary))
                              (arrow-numbers (chunked-array [(.cast whole.indices "int64")])) kind.ordered))
    (or (types.is-string kind) (types.is-large-string kind)) (Column (arrow-labels cells))
    (or (types.is-duration kind) (and (types.is-timestamp kind) (not kind.tz))) (Column (.to-numpy cells))
    (or (types.is-floating kind) (types.is-integer kind))
      (do (setv numbers (arrow-numbers cells))
          (if (and (types.is-integer kind) (large? numbers)) (listed-column (.to-pylist cells)) (Column numbers)))
    True (listed-column (.to-pylist cells))))


(defn #^ np.ndarray arrow-numbers [#^ Any cells]
  "Return a chunked Arrow array of numbers for numpy, with NaN for null. Arrow's own way to do so loads pandas."
  (setv found (np.concatenate (or (lfor chunk (. (.drop-null cells) chunks) (np.from-dlpack chunk)) [(np.empty 0)])))
  (when (not cells.null-count)
    (return found))
  (setv numbers (np.full (len cells) np.nan)
        (get numbers (.astype (arrow-numbers (.cast (.is-valid cells) "int8")) bool)) found)
  numbers)


(defn #^ Labels arrow-labels [#^ Any texts]
  "Return the labels of a chunked Arrow array of `texts`."
  (setv coded (.dictionary-encode texts "encode"))
  (if (len coded)
      (Labels (.to-pylist (. coded chunks [-1] dictionary))
              (np.concatenate (lfor chunk coded.chunks (np.from-dlpack chunk.indices)) :dtype np.intp))
      (object-labels [])))


(defn #^ Column listed-column [#^ list cells]
  "Return the column of Python values, as an array of numbers if they all are and floats can hold them."
  (setv kinds (set (map type cells))
        filled (lfor kind kinds :if (not-in kind.__name__ #("NoneType" "NAType")) kind)
        whole (all (gfor kind filled (issubclass kind #(int np.integer))))
        #^ Any exact (tuple (gfor kind filled :if (not (issubclass kind #(float np.floating))) kind)))
  (cond
    (= kinds #{bool}) (Column (np.array cells))
    (or (not filled) (in bool kinds)
        (not (all (gfor kind exact (or (issubclass kind #(int np.integer)) (= kind.__name__ "Decimal")))))
        (any (gfor kind filled (hasattr kind "__members__")))
        (and exact (any (gfor cell cells (and (isinstance cell exact) (= cell cell) (> (abs cell) LARGEST-INT))))))
      (Column (objects cells))
    (= (len filled) (len kinds)) (Column (np.array cells (if whole np.int64 float)))
    True (Column (np.array (lfor cell cells (if (in (type cell) filled) cell None)) float))))
