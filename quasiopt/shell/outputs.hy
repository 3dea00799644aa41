"What a command prints and writes, and the checks that come before it does any work."

(import argparse [Namespace]
        collections.abc [Callable Iterable Sequence]
        json
        os
        pathlib [Path]
        sys
        typing [Any NamedTuple]
        qo
        quasiopt.exports.decision-tables [csv-text]
        quasiopt.exports.exporting [FORMATS]
        quasiopt.exports.summaries [Formulas drawn-leaves size-sentence]
        quasiopt.shell.arguments [Source]
        quasiopt.shell.sources [file-and-name]
        quasiopt.support.errors [QoError]
        quasiopt.support.files [write-text]
        quasiopt.support.reports [Report inert plain-data]
        quasiopt.tables.cells [number numeral?]
        quasiopt.tables.columns [Table]
        quasiopt.trees.strategies [Strategy distinct-names])

(setv SUFFIXES {"decide" ["csv" "tsv"] "show" ["svg" "png"]})


(defclass Outcome [NamedTuple]
  "The result of a command: functions that give its `text` and its `data`, and one to `write` each output file.

  `parts` are what its HTML report holds, and `code` is its exit code."
  #^ (get Callable #([] str)) text
  #^ (get Callable #([] dict)) data
  (setv #^ (get Callable #([str] Any)) write (fn [path] None)
        #^ Sequence parts #()
        #^ int code 0))


(defn #^ bool same-file? [#^ Path a #^ Path b]
  "Tell whether two paths lead to one file, by any link."
  (or (= (os.path.realpath a) (os.path.realpath b))
      (and (os.path.exists a) (os.path.exists b) (.samefile a b))))


(defn #^ None check-outputs [#^ Namespace given]
  "Refuse an output that would replace an input, or that could not be written when the work is done."
  (setv settings (vars given)
        inputs (lfor value (.values settings)
                     word (if (isinstance value list) value [value])
                     :if (isinstance word Source)
                     :setv path (.expanduser (Path (get (file-and-name word) 0)))
                     :if (os.path.exists path)
                     path)
        outputs [#* (gfor name (or (.get settings "output") [])
                          #(name (.get SUFFIXES given.command [#* FORMATS "png"])))
                 #((.get settings "report") ["html" "htm"])
                 #((.get settings "journal") [])]
        #^ list taken [])
  (for [[name suffixes] outputs :if (is-not name None)]
    (setv path (.expanduser (Path name)))
    (cond
      (any (gfor other inputs (same-file? path other)))
        (raise (QoError f"{name} is an input, and qo never writes over one. Choose another name."))
      (any (gfor other taken (same-file? path other))) (raise (QoError f"{name} is given for two outputs."))
      (os.path.isdir path) (raise (QoError f"Cannot write {name}: it is a folder."))
      (and suffixes (not-in (.lower (cut path.suffix 1 None)) suffixes))
        (raise (QoError f"Cannot tell a format from the name {name !r}. End it in one of .{(.join ", ." suffixes)}."))
      (not (and (os.path.isdir path.parent) (os.access path.parent os.W-OK)))
        (raise (QoError f"Cannot write {name}: {path.parent} is not a folder that can be written to.")))
    (.append taken path)))


(defn #^ str strategy-view [#^ Strategy strategy #^ str account #^ str [advice ""]]
  "Return `account` and then `strategy`: abridged for a terminal, with `advice`, and otherwise a whole .qo file."
  (if (.isatty sys.stdout)
      f"{account}\n\n{strategy !r}{advice}"
      (.join "\n" [#* (gfor line (.split (inert account) "\n") (.rstrip f";; {line}")) (.as-data strategy)])))


(defn #^ dict strategy-facts [#^ Strategy strategy]
  "Return what --json tells of `strategy`."
  {"name" strategy.name "variables" strategy.space.names "leaves" (drawn-leaves strategy) "strategy" strategy})


(defn #^ Outcome made [#^ Strategy result #^ Namespace given #^ (get Iterable Strategy) [inputs #()]]
  "Return the outcome of a command that makes a strategy."
  (setv strategy (qo.renamed result (or given.name result.name))
        account (fn [] (if strategy.report (repr strategy.report) (size-sentence strategy))))
  (Outcome (fn [] (if given.output
                      (account)
                      (strategy-view strategy (account) "\n\nTo keep it, add -o FILE.qo.")))
           (fn [] (| (strategy-facts strategy) {"report" strategy.report}))
           (fn [path] (qo.export-strategy strategy path))
           [strategy #* inputs]))


(defn #^ Outcome described [#^ Report report #^ (get Iterable Strategy) inputs]
  "Return the outcome of a command whose result is a report."
  (Outcome report.__repr__ report.as-data :parts [report #* inputs]))


(defn #^ Outcome shown [#^ (get list Strategy) strategies #^ bool as-formulas]
  "Return the outcome of showing `strategies`."
  (Outcome (fn [] (.join "\n\n" (gfor one strategies
                                      (if as-formulas
                                          (repr (Formulas one))
                                          (strategy-view one (size-sentence one))))))
           (fn [] {"strategies" (lfor one strategies
                                      (| (strategy-facts one) (if as-formulas {"formulas" (Formulas one)} {})))})
           :parts strategies))


(defn #^ str cell [#^ Any value]
  "Return a plain value as text. A vector or set is JSON."
  (match value
    None ""
    (| (tuple) (frozenset)) (json.dumps (plain-data value) :ensure-ascii False)
    _ (str value)))


(defn #^ str sheet-cell [#^ Any value]
  "Return a plain value as a cell that no spreadsheet takes for a formula."
  (setv text (cell value))
  (if (and (.startswith (.lstrip text) #("=" "+" "-" "@")) (!= text "-") (is (number text) None) (not (numeral? text)))
      (+ "'" text)
      text))


(defn #^ Outcome decided [#^ Table table #^ Any actions #^ Sequence notes]
  "Return the outcome of deciding each row of `table`: its cells as they were written, and one more column."
  (setv columns (dfor [name column] (.items table.columns) name (.plain column))
        (get columns (get (distinct-names [#* columns "action"]) -1)) (.tolist actions))
  (defn #^ str text [#^ str [separator ","]]
    (csv-text (zip #* (gfor [name cells] (.items columns) (map sheet-cell [name #* cells]))) separator))
  (Outcome (fn [] (.removesuffix (text) "\n"))
           (fn [] {"actions" actions "notes" notes})
           (fn [path] (write-text path (text (if (.endswith (.lower path) ".tsv") "\t" ","))))))
