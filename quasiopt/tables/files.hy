"Tables in files. DuckDB decodes them and finds the separator; calamine opens workbooks."

(import glob
        json
        pathlib [Path]
        re
        typing [Any NamedTuple]
        duckdb
        quasiopt.support.errors [QoError suggestion glimpse]
        quasiopt.support.files [PathLike]
        quasiopt.tables.columns [Table relabelled]
        quasiopt.tables.reading [row-table table-of]
        quasiopt.tables.sheets [Sheet spelt-column twin-notes])

(setv WORKBOOKS #(".xlsx" ".xlsm" ".xlsb" ".xls" ".ods")
      NAMED-SEPARATORS {".tsv" "\t"}
      ;; With no extension to fetch or load, DuckDB has no way to the network.
      OFFLINE {"autoinstall_known_extensions" False "autoload_known_extensions" False "temp_directory" ""}
      ;; These catch the cells of a row that is longer than those sniffed.
      SPARE-COLUMNS 2
      ;; No row is skipped as a comment or a misfit, and only padding is NULL.
      DIALECT (+ "header=false, all_varchar=true, comment='', quote='\"', escape='\"', null_padding=true, "
                 "strict_mode=false, parallel=false, nullstr=chr(1), hive_partitioning=false, encoding=$encoding"))


(defclass Layout [NamedTuple]
  "What a user may say of a file. `read-table` explains each."
  #^ (| str None) separator
  #^ (| str None) decimal
  #^ str encoding
  #^ (| int None) skip
  #^ (| str None) sheet
  #^ bool text)


(defn #^ Table read-file [#^ PathLike path #^ Layout layout]
  "Return the table in the file at `path`, whose suffix tells its format."
  (setv file (.absolute (.expanduser (Path path)))
        suffix (. (Path (.removesuffix (.lower file.name) ".gz")) suffix))
  (try
    (with [stream (open file "rb")]
      (when (not (.read stream 1))
        (raise (QoError f"{path} is empty."))))
    (with [db (duckdb.connect :config OFFLINE)]  ; type: ignore[arg-type]
      (.execute db "set enable_progress_bar = false")
      ((cond
         (in suffix WORKBOOKS) read-workbook
         (in suffix #(".parquet" ".pq")) read-parquet
         (in suffix #(".jsonl" ".ndjson" ".json")) read-json
         True read-separated)
       db file (str path) (._replace layout :separator (or layout.separator (.get NAMED-SEPARATORS suffix)))))
    (except [error OSError]
      (raise (QoError f"Cannot read {path}: {(or error.strerror error)}.") :from None))
    (except [error duckdb.Error]
      (raise (QoError f"Cannot read {path}: {(cause error)}") :from None))))


(defn #^ str cause [#^ Exception error]
  "Return what DuckDB's `error` means to someone who did not call DuckDB."
  (setv text (str error))
  (cond
    (re.search r"not [\w-]+ encoded" text)
      "it is not UTF-8 text. Save it as UTF-8, or name its encoding: (read-table path :encoding \"latin-1\")."
    (in "when sniffing" text) "its rows cannot be told apart. Look for a quote that is never closed."
    True (get (.split (re.sub r"^[\w ]+ Error: " "" text) "\n\n") 0)))


(defn #^ str literal [#^ Path file]
  "Return the pattern that matches `file` and nothing else."
  (when (and (in "\\" (.as-posix file)) (glob.has-magic (str file)))
    (raise (QoError f"Cannot read {file}, whose name has both a backslash and one of * ? [. Rename it.")))
  (glob.escape (str file)))


(defn #^ str compression [#^ Path file]
  "Return DuckDB's name for how `file` is packed."
  (if (= (.lower file.suffix) ".gz") "gzip" "none"))


(defn #^ Table read-separated [#^ Any db #^ Path file #^ str source #^ Layout layout]
  "Return the table in a CSV file, or one with another separator, on which the meaning of a comma depends."
  (setv given {"file" (literal file) "encoding" layout.encoding}
        dialect f"{DIALECT}, compression='{(compression file)}'"
        [separator width] (.fetchone
                            (.execute db (+ f"select Delimiter, len(Columns) + {SPARE-COLUMNS} "
                                            f"from sniff_csv($file, {dialect}"
                                            (if layout.separator ", delim=$separator)" ")"))
                                      (| given (if layout.separator {"separator" layout.separator} {})))))
  (.execute db f"create table cells as from read_csv($file, {dialect}, auto_detect=false, delim=$separator, columns=$columns)"
            (| given {"separator" separator "columns" (dfor i (range width) f"c{i}" "varchar")}))
  (.table (Sheet db width source separator layout)))


(defn #^ Table read-workbook [#^ Any db #^ Path file #^ str source #^ Layout layout]
  "Return the table on the named sheet of a workbook, or on the one with the most cells."
  (import python-calamine [CalamineError CalamineWorkbook])
  (try
    (with [book (CalamineWorkbook.from-path file)]
      (when (and layout.sheet (not-in layout.sheet book.sheet-names))
        (raise (QoError f"{source} has no sheet {layout.sheet !r}. {(suggestion layout.sheet book.sheet-names)}")))
      (setv names (if layout.sheet [layout.sheet] book.sheet-names)
            [name rows] (max (gfor name names #(name (.to-python (.get-sheet-by-name book name :load-merged-cells False)
                                                                  :preserve-errors True)))
                             :key (fn [sheet] (sum (map len (get sheet 1)))))))
    (except [error CalamineError]
      (raise (QoError f"Cannot read {source} as a workbook: {error}") :from None)))
  (setv columns (lfor column (zip #* (or rows [[""]])) (json.dumps (list (map workbook-text column))))
        unnested (gfor i (range (len columns)) f"unnest(?::json::varchar[]) c{i}"))
  (.execute db f"create table cells as select {(.join ", " unnested)}" columns)
  (.table (Sheet db (len columns) source "" layout)
          (if (> (len names) 1) [f"Of the {(len names)} sheets, the largest, {name !r}, was read. Name another with :sheet."] [])))


(defn #^ str workbook-text [#^ Any cell]
  "Return `cell` as a CSV file would hold it. A workbook keeps whole numbers as floats."
  (str (if (and (isinstance cell float) (.is-integer cell) (< (abs cell) 1e15))
           (int cell)
           ;; An error cell has its text, such as #DIV/0!, as its value.
           (getattr cell "value" cell))))


(defn #^ Table read-parquet [#^ Any db #^ Path file #^ str source #^ Layout _layout]
  "Return the table in a Parquet file, with the types that it states."
  (setv found (.execute db "from read_parquet(?, hive_partitioning=false)" [(literal file)]))
  (table-of (gfor pair (.items (.fetchnumpy found)) :if (!= (get pair 0) "__index_level_0__") pair) source))


(defn #^ Table read-json [#^ Any db #^ Path file #^ str source #^ Layout layout]
  "Return the table in a file of JSON objects, one a line or in one array. Its text is read as a CSV file's is."
  (setv found (.execute db "from read_json_objects(?, format='auto', hive_partitioning=false, compression=?)"
                        [(literal file) (compression file)])
        rows (lfor [i [text]] (enumerate (.fetchall found) 1) (json-row text f"{source}, row {i}"))
        given (. (row-table rows None) columns)
        columns (dfor [name column] (.items given)
                      name (if (and (not column.numeric) (<= (set (map type column.cells)) #{str (type None)}))
                               (spelt-column (relabelled column.labels (gfor text column.labels.values (or text "")))
                                             "." layout.text)
                               column)))
  (Table columns source
         [#* (gfor [name column] (.items columns) :if (and column.numeric (not (. given [name] numeric)))
                   f"Column {name !r} holds numbers as text, and was read as numbers.")
          #* (twin-notes columns)]))


(defn #^ dict json-row [#^ (| str None) text #^ str where]
  "Return the object that `text` spells."
  (try
    (setv row (json.loads (or text "null")))
    (except [error [ValueError RecursionError]]
      (raise (QoError f"{where}: this is not JSON: {error}.") :from None)))
  (when (not (isinstance row dict))
    (raise (QoError f"{where}: expected an object of names and values, not {(glimpse row)}.")))
  row)
