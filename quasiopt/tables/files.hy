"Tables in files, each read as its suffix tells."

(import collections.abc [Iterator]
        gzip
        json
        pathlib [Path]
        re
        zlib
        quasiopt.support.errors [QoError glimpse]
        quasiopt.support.files [PathLike]
        quasiopt.tables.columns [Table relabelled]
        quasiopt.tables.delimited [read-delimited]
        quasiopt.tables.reading [arrow-table row-table]
        quasiopt.tables.sheets [Layout Sheet twin-notes])

(setv WORKBOOKS #(".xlsx" ".xlsm" ".xlsb" ".xls" ".ods")
      NAMED-SEPARATORS {".tsv" "\t"}
      NOT-SPACE (re.compile r"\S"))


(defn #^ Table read-file [#^ PathLike path #^ Layout layout]
  "Return the table in the file at `path`, whose suffix tells its format."
  (setv file (.absolute (.expanduser (Path path)))
        source (str path)
        suffix (. (Path (.removesuffix (.lower file.name) ".gz")) suffix))
  (try
    (when (and (.is-file file) (= (. file (stat) st-size) 0))
      (raise (QoError f"{path} is empty.")))
    (cond
      (in suffix WORKBOOKS) (hy.I.quasiopt/tables/workbooks.read-workbook file source layout)
      (in suffix #(".parquet" ".pq")) (read-parquet file source)
      (in suffix #(".jsonl" ".ndjson" ".json")) (read-json (file-text file layout.encoding) source layout)
      True (read-delimited (file-text file layout.encoding) source
                           (._replace layout :separator (or layout.separator (.get NAMED-SEPARATORS suffix)))))
    (except [UnicodeError]
      (raise (QoError (+ f"Cannot read {path}: it is not {(.upper layout.encoding)} text. Save it as UTF-8, or name its "
                         "encoding, such as \"cp1252\" or \"utf-16\": (read-table path :encoding \"cp1252\")."))
             :from None))
    (except [error [OSError EOFError zlib.error]]
      (raise (QoError f"Cannot read {path}: {(or (getattr error "strerror" None) error)}.") :from None))))


(defn #^ str file-text [#^ Path file #^ str encoding]
  "Return the text in `file`, which may be packed with gzip."
  (with [stream ((if (= (.lower file.suffix) ".gz") gzip.open open) file "rb")]
    (try
      (.removeprefix (.decode (.read stream) encoding) "\ufeff")
      (except [LookupError]
        (raise (QoError f"There is no encoding called {encoding !r}.") :from None)))))


(defn #^ Table read-parquet [#^ Path file #^ str source]
  "Return the table in a Parquet file, with the types that it states."
  (import pyarrow [ArrowException] pyarrow.parquet [ParquetFile])
  (try
    (with [stream (open file "rb")]
      (arrow-table (.read (ParquetFile stream)) source))
    (except [error ArrowException]
      (raise (QoError f"Cannot read {source}: {error}") :from None))))


(defn #^ Table read-json [#^ str text #^ str source #^ Layout layout]
  "Return the table in JSON objects, one a line or in one array. Its text is read as a CSV file's is."
  (setv given (. (row-table (list (json-rows text source)) None) columns)
        spelt (.table (Sheet source "" layout)
                      (dfor [name column] (.items given)
                            :if (and (not column.numeric) (<= (set (map type column.cells)) #{str (type None)}))
                            name (relabelled column.labels (gfor cell column.labels.values (or cell "")))))
        columns (| given spelt.columns))
  (Table columns source
         [#* (gfor [name column] (.items spelt.columns) :if column.numeric
                   f"Column {name !r} holds numbers as text, and was read as numbers.")
          #* (twin-notes columns)]
         :decimal spelt.decimal))


(defn #^ (get Iterator dict) json-rows [#^ str text #^ str source]
  "Yield the objects in `text`, which stand one after another or in an array."
  (setv decode (. (json.JSONDecoder) raw-decode)
        count 0
        end 0)
  (while (setx start (.search NOT-SPACE text end))
    (try
      (setv [found end] (decode text (.start start)))
      (except [error [ValueError RecursionError]]
        (raise (QoError f"Cannot read {source}, row {(+ count 1)}: this is not JSON: {error}.") :from None)))
    (for [row (if (isinstance found list) found [found])]
      (+= count 1)
      (when (not (isinstance row dict))
        (raise (QoError f"{source}, row {count}: expected an object of names and values, not {(glimpse row)}.")))
      (yield row))))
