"The exports that people read: decision tables, JSON, Graphviz and LaTeX."

(import csv
        io [StringIO]
        json
        random [Random]
        re
        shutil [which]
        subprocess
        xml.etree.ElementTree :as xml
        pytest
        qo
        qo [LimitError QoError Strategy UNDEFINED any-of export-strategy load-strategy mix space]
        quasiopt.exports.labels [one-line]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.nodes [ensemble leaf]
        tests.brute [DATA all-situations random-strategy]
        tests.exports.engines [AWKWARD answers awkward-strategy parity staircase])

(setv SMALL (qo.read-strategy #[[
  (strategy small (space (x real 0 1 :missing 0.1) (n int 0 9) (mood one-of calm wild))
    (split x (0.49999999999999994 (act fold :quality 3))
             (1 :missing (split n (2 (act (mix (call 0.75) (fold 0.25))))
                                  (5 (act :undefined))
                                  (9 (split mood ((calm) (act (vector raise 2))) ((wild) (act fold))))))))]]))


(defn needs [program]
  (pytest.mark.skipif (not (which program)) :reason f"{program} is not installed"))


(defn test-a-decision-table-has-one-rule-a-row []
  (assert (= (list (csv.reader (StringIO (export-strategy SMALL :format "csv"))))
             [["(x real 0.0 1.0 :missing 0.1)" "(n int 0 9)" "(mood one-of calm wild)" "action"]
              ["< 0.5" "-" "-" "fold"]
              [">= 0.5, null" "<= 2" "-" "(mix (call 0.75) (fold 0.25))"]
              [">= 0.5, null" "[3..5]" "-" ":undefined"]
              [">= 0.5, null" "> 5" "calm" "(vector raise 2)"]
              [">= 0.5, null" "> 5" "wild" "fold"]])))


(defn [(pytest.mark.parametrize "suffix" ["csv" "tsv"])] test-a-decision-table-reads-back [tmp-path suffix]
  (setv path (/ tmp-path f"rules.{suffix}")
        actions ["fold" "True" True -1.5 7 "7" None UNDEFINED #(1 "a b") (any-of [1 2]) (mix {"a" 1 "b" 3})])
  (for [[strategy situations] [(awkward-strategy)
                               (staircase [-1e-7 0.1 0.30000000000000004 1e22])
                               #* (gfor seed (range 10)
                                        :setv one (random-strategy (Random seed) :actions actions)
                                        #(one (all-situations one.space)))]]
    (export-strategy strategy path)
    (setv back (qo.load-decision-table path))
    (assert (= back.space strategy.space))
    (assert (= (repr (answers back situations)) (repr (answers strategy situations))))))


(defn [(pytest.mark.parametrize "separator"
                                ",;\t")] test-no-cell-is-a-formula-however-a-spreadsheet-splits-it [separator]
  (setv text (export-strategy (get (awkward-strategy) 0) :format "csv"))
  (for [row (csv.reader (StringIO text) :delimiter separator)
        cell row]
    (assert (not (re.match r"\s*([=+@]|-[^,])" cell)))))


(defn test-a-table-too-long-to-write-is-refused-and-leaves-the-old-file [tmp-path]
  (setv path (/ tmp-path "rules.csv"))
  (.write-text path "old")
  (with [(pytest.raises LimitError :match r"\.py")]
    (export-strategy (parity 60) path))
  (assert (= (lfor file (.iterdir tmp-path) (.read-text file)) ["old"])))


(defn test-json-keeps-shares-notes-and-members []
  (setv nodes (get (json.loads (export-strategy SMALL :format "json")) "nodes")
        voters (Strategy "v" SMALL.space (ensemble (combiner "vote") [(leaf (any-of [1 2])) SMALL.root]))
        [top #* rest] (get (json.loads (export-strategy voters :format "json")) "nodes"))
  (assert (in {"action" "fold" "quality" 3} nodes))
  (assert (in {"action" "call" "mix" [{"action" "call" "share" 0.75} {"action" "fold" "share" 0.25}]} nodes))
  (assert (= (get top "ensemble") "vote"))
  (assert (= (get rest (- (get top "members" 0) 1)) {"action" 1 "any" [1 2]})))


(defn [(needs "dot")] test-graphviz-shows-awkward-text-as-it-is []
  (setv drawn (subprocess.check-output ["dot" "-Tsvg"] :encoding "utf-8"
                                       :input (export-strategy (get (awkward-strategy) 0) :format "dot"))
        texts (sfor node (.iterfind (xml.fromstring drawn) ".//{*}text") (.strip (.replace node.text "\xa0" " "))))
  (assert (<= (sfor text AWKWARD (.strip (one-line text))) texts)))


(defn test-graphviz-draws-a-shared-subtree-once []
  (assert (= (.count (export-strategy (parity 60) :format "dot") "->") (* 2 119))))


(defn test-latex-has-a-formula-for-each-action []
  (setv text (export-strategy SMALL :format "tex"))
  (assert (= (re.findall r"\\text{(.*?)} \\iff" text) ["call" "fold" "(raise, 2)" "no action"]))
  (assert (in r"\text{x} < 0.5" text))
  (assert (= (.count (export-strategy (get (staircase (lfor i (range 20) (/ i 2))) 0) :format "tex") r"\iff") 21)))


(defn [(needs "pdflatex")] test-latex-compiles-with-awkward-text [tmp-path]
  (setv names (lfor text AWKWARD :if (.isascii text) text))
  (export-strategy (qo.probe (fn [s] (get s r"\input{x}_%")) (space {r"\input{x}_%" names}))
                   (/ tmp-path "rules.tex"))
  (.write-text (/ tmp-path "page.tex")
               r"\documentclass{article}\usepackage{amsmath}\begin{document}\input{rules}\end{document}")
  (assert (= 0 (subprocess.call ["pdflatex" "-interaction=batchmode" "-halt-on-error" "page.tex"] :cwd tmp-path))))


(defn test-the-suffix-names-the-format [tmp-path]
  (setv strategy (load-strategy (/ DATA "findler-1983.qo")))
  (for [[name start]
        [#("a.PY" "\"\"\"") #("a.gv" "digraph") #("a.svg" "<svg") #("a.html" "<!doctype") #("a.qo" "(strategy")]]
    (export-strategy strategy (/ tmp-path name))
    (assert (.startswith (.read-text (/ tmp-path name) "utf-8") start)))
  (for [[arguments cause] [#([strategy "a.exe"] "Cannot tell a format")
                           #([strategy] "Give a file")
                           #([len "a.py"] "probe")
                           #([strategy (/ tmp-path "no" "a.py")] "Cannot write")]]
    (with [(pytest.raises QoError :match cause)]
      (export-strategy #* arguments))))
