"Writing a strategy in the format that a file's suffix names."

(import collections.abc [Callable]
        functools [partial]
        pathlib [Path]
        quasiopt.exports.decision-tables [decision-table-text]
        quasiopt.exports.graphviz [graphviz-text]
        quasiopt.exports.latex [latex-text]
        quasiopt.exports.pictures.trees [draw-tree]
        quasiopt.exports.plain [json-text]
        quasiopt.exports.python [python-text]
        quasiopt.exports.sql.expressions [sql-text]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.files [PathLike write-text]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.writing [file-text])

(setv #^ (get dict #(str (get Callable #([Strategy] str)))) FORMATS
      {"py" python-text
       "sql" sql-text
       "csv" decision-table-text
       "tsv" (partial decision-table-text :separator "\t")
       "json" json-text
       "dot" graphviz-text
       "gv" graphviz-text
       "tex" latex-text
       "html" (fn [strategy] (hy.I.quasiopt/exports/pages.report-text strategy strategy.name))
       "svg" (fn [strategy] (. (draw-tree strategy) svg))
       "qo" (fn [strategy] (file-text [strategy]))})


(defn #^ str format-of [#^ (| PathLike None) path #^ (| str None) [format None]]
  "Return `format`, or else the one that the suffix of `path` names."
  (setv name (.lower (.lstrip (or format (. (Path (or path "")) suffix)) ".")))
  (when (not (or (in name FORMATS) (and path (= name "png") (not format))))
    (raise (QoError (+ (if format
                           f"There is no format {format !r}."
                           f"Cannot tell a format from the name {(str path) !r}.")
                       f" Use one of {(listing [#* FORMATS "png"] 20)}."))))
  name)


(defn #^ (| str None) export-strategy [#^ Strategy strategy #^ (| PathLike None) [path None] *
                                       #^ (| str None) [format None]]
  "Write `strategy` to `path`, whole or not at all, in the format that its suffix names.

  .py is a module that defines `decide(situation)`, .sql a CASE expression, .csv and .tsv a
  decision table, .json data, .dot a Graphviz graph, .tex formulas, .svg and .png a picture,
  and .html a report. With a `format` and no `path`, return the text instead."
  (when (isinstance path Strategy)
    (raise (QoError "The strategy comes first and then the file, as in (export-strategy s \"rules.py\").")))
  (checked-strategy strategy)
  (when (not (or path format))
    (raise (QoError "Give a file to write, such as \"rules.py\", or a :format for the text.")))
  (setv name (format-of path format))
  (when (and path (= name "png"))
    (return (.save (draw-tree strategy) path)))
  (with [(uncollected)]
    (setv text ((get FORMATS name) strategy)))
  (if path (write-text path text) text))
