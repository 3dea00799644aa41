"The cells of a file, through DuckDB or, for a workbook, calamine."

(import glob
        pathlib [Path]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.tables.cells [TRUTHS numbers tidy]
        quasiopt.tables.columns [Column Table object-labels relabelled])


(defn #^ Table read-file [#^ Any path]
  "Return the table in the file at `path`."
  (import duckdb)
  (setv file (.resolve (.expanduser (Path path))))
  (when (not (.is-file file))
    (raise (QoError f"Cannot read {path}: there is no such file.")))
  (with [db (duckdb.connect :config {"autoinstall_known_extensions" False "autoload_known_extensions" False})]
    (setv found (.execute db "from read_csv(?, all_varchar=true, header=true, comment='', hive_partitioning=false)"
                          [(glob.escape (str file))])
          names (lfor about found.description (tidy (get about 0)))
          rows (.fetchall found)))
  (Table (dfor [i name] (enumerate names) name (typed (object-labels (lfor row rows (get row i))))) (str path)))


(defn #^ Column typed [#^ Any labels]
  "Return the column that these texts spell."
  (setv texts (lfor text labels.values (or (tidy (or text "")) None))
        found (numbers texts "."))
  (cond
    (is found None) (Column (relabelled labels (if (all (gfor t texts (or (not t) (in (.lower t) TRUTHS))))
                                                   (gfor t texts (and t (get TRUTHS (.lower t))))
                                                   texts)))
    (in None found) (Column (.take (np.array found float) labels.places) (if (in float (map type found)) "real" "int"))
    True (Column (.take (np.array found) labels.places))))
