"The command line, run as a user would in a folder of their own files."

(import csv
        importlib
        json
        os
        pathlib [Path]
        random [Random]
        re
        shlex
        shutil
        subprocess
        sys
        types [SimpleNamespace]
        pytest
        qo
        quasiopt.shell [sources]
        quasiopt.shell.arguments [COMMANDS]
        quasiopt.shell.commands [main]
        quasiopt.support.progress [WATCHERS]
        tests.brute [DATA])

(setv SHOP "
SPACE = {'weight': range(31), 'zone': ['home', 'abroad']}

def price(s):
    print('chatter')
    return (5 if s['weight'] <= 10 else 9) + (7 if s['zone'] == 'abroad' else 0)

def by_keyword(zone, weight):
    return price({'weight': weight, 'zone': zone})

def flat(s):
    return 8

def judge(s, price):
    return -abs(price - (5 if s['weight'] <= 10 else 8))

def broken(s):
    return 1 / (s['weight'] - 20)

def stopped(s):
    raise KeyboardInterrupt
"
      PRICES "(strategy prices (space (weight int 0 30) (zone one-of home abroad))
                (split weight (10 (split zone ((home) (act 5)) ((abroad) (act 12))))
                              (30 (split zone ((home) (act 9)) ((abroad) (act 16))))))")


(defn [pytest.fixture] run [tmp-path monkeypatch capsys]
  "Return a function that runs a command line in a new folder, and gives its `code`, `out` and `err`."
  (.chdir monkeypatch tmp-path)
  (.setattr monkeypatch sys "path" (list sys.path))
  (.write-text (Path "shop.py") SHOP)
  (.write-text (Path "prices.qo") PRICES)
  (shutil.copy (/ DATA "findler-1979.qo") "trio.qo")
  (sources.program.cache-clear)
  (setv watchers (list WATCHERS))
  (yield (fn [line]
           (setv code (main (shlex.split line))
                 [out err] (.readouterr capsys))
           (SimpleNamespace :code code :out out :err err)))
  (setv (cut WATCHERS) watchers))


(defn data [result]
  (assert (= result.code 0) result.err)
  (json.loads result.out))


(defn same-as-prices? [strategy]
  (. (qo.compare strategy (qo.read-strategy PRICES)) equivalent))


(defn [(pytest.mark.parametrize "name" COMMANDS)] test-each-command-has-help-whose-examples-parse [run name]
  (assert (and (= (. (run f"{name} --help") code) 0) (in name (. (run "--help") out))))
  (for [example (. COMMANDS [name] examples)]
    (assert (in example (. (run f"{name} -h") out)))
    (assert (not-in "usage:" (. (run f"{name} {example}") err)))))


(defn [(pytest.mark.parametrize "line" ["shop.py:price" "shop.py:by_keyword --space prices.qo"
                                        "shop.py:price --var weight=0..30 --var zone=home,abroad"
                                        "shop.py:price --space shop.py:SPACE" "prices.qo"])]
  test-probe-prints-a-qo-file-when-piped [run line]
  (assert (same-as-prices? (qo.read-strategy (. (run f"probe {line}") out)))))


(defn test-probe-takes-a-hy-file-from-windows-and-every-kind-of-variable [run]
  (.write-bytes (Path "box.hy") b"\xef\xbb\xbf(defn heavy? [s]\r\n  (> (get s \"n\") 1))\r\n")
  (setv found (data (run "probe box.hy:heavy? --var n=-1..3 --var x=0..1.5 --var 'seat=low<high' --var k=1,2? --budget 300 --json")))
  (assert (= (. (qo.read-strategy (get found "strategy")) space)
             (qo.space {"n" (range -1 4) "x" #(0.0 1.5) "seat" (qo.rank "low" "high") "k" (qo.optional [1 2])}))))


(defn test-one-run-writes-several-files [run]
  (setv found (data (run "probe shop.py:price --name mine -o a.qo -o a.sql --report a.html --json")))
  (assert (= (get found "written") ["a.qo" "a.sql" "a.html"]))
  (assert (= (. (qo.load-strategy "a.qo") name) "mine"))
  (assert (in "<svg" (.read-text (Path "a.html") "utf-8"))))


(defn write-log [path]
  "Write a log of prices, and of a profit that is poor for heavy parcels, as a European spreadsheet saves it."
  (setv rng (Random 0)
        prices (qo.read-strategy PRICES))
  (.write-text (Path path)
               (+ "\ufeffWeight;Zone;price;profit\r\n"
                  (.join "" (gfor _ (range 10) weight (range 31) zone ["home" "abroad"]
                                  :setv profit (+ (.random rng) (if (> weight 20) 0 5))
                                  (.replace f"{weight};{zone};{(prices (dict :weight weight :zone zone))};{profit :.2f}\r\n" "." ","))))
               :encoding "utf-8" :newline ""))


(defn test-observe-and-credit-read-a-log [run]
  (write-log "log.csv")
  (assert (= (get (data (run "observe log.csv --action price --variables weight zone --json")) "leaves") 4))
  (assert (re.search r"(?i)bad +weight >= 21 "
                     (. (run "credit log.csv --quality profit --variables weight zone") out))))


(defn test-credit-by-a-critic [run]
  (for [subject ["prices.qo" "shop.py:price"]]
    (assert (< -4.5 (get (data (run f"credit {subject} --critic shop.py:judge --budget 1000 --json")) "quality")
               -3.5))))


(defn test-merge-and-simplify [run]
  (setv merged (data (run "merge trio.qo --json")))
  (assert (= #((get merged "leaves") (round (get merged "report" "power") 3)) #(34 0.195)))
  (run "merge trio.qo:A trio.qo:B trio.qo:C --vote -o vote.qo")
  (run "simplify vote.qo -o small.qo")
  (assert (= (. (run "compare vote.qo small.qo") code) 0))
  (assert (<= (get (data (run "simplify vote.qo --max-leaves 5 --json")) "leaves") 5)))


(defn test-optimize-takes-the-better-part-of-each [run]
  (data (run "optimize prices.qo shop.py:flat --critic shop.py:judge --budget 2000 -o best.qo --json"))
  (assert (= (lfor weight [3 25] (. (run f"decide best.qo weight={weight} zone=home") out)) ["5\n" "8\n"])))


(defn test-compare-exits-with-one-on-a-difference [run]
  (setv result (run "compare trio.qo:A trio.qo:B --json"))
  (assert (= result.code 1))
  (assert (= (get (json.loads result.out) "share")
             (. (qo.compare #* (cut (qo.load-strategies "trio.qo") 2)) share))))


(defn test-a-decision-table-is-a-strategy [run]
  (.write-text (Path "rules.csv") "weight,zone,price\n<= 10,home,5\n<= 10,abroad,12\n> 10,home,9\n> 10,abroad,16\n")
  (assert (= (data (run "decide rules.csv weight=11 zone=abroad --json"))
             {"situation" {"weight" 11 "zone" "abroad"} "action" 16 "written" []}))
  (.write-text (Path "first.csv") "weight,price\n<= 10,5\n-,9\n")
  (assert (in "--hit" (. (run "decide first.csv weight=3") err)))
  (assert (= (. (run "decide first.csv weight=3 --hit first") out) "5\n")))


(defn test-decide-adds-a-column-in-which-no-cell-is-a-formula [run]
  (.write-text (Path "rows.csv") "note,weight,zone\n=1+1,3,home\n\x1b[31m,30,abroad\n-5,0,home\n")
  (run "decide prices.qo rows.csv -o out.csv")
  (assert (= (list (csv.reader (.splitlines (.read-text (Path "out.csv")))))
             [["note" "weight" "zone" "action"] ["'=1+1" "3" "home" "5"] ["\x1b[31m" "30" "abroad" "16"]
              ["-5" "0" "home" "5"]]))
  (assert (in r"\x1b[31m,30" (. (run "decide prices.qo rows.csv") out)))
  (assert (= (get (data (run "decide prices.qo rows.csv --json")) "actions") [5 16 5])))


(defn test-decide-tells-what-reading-set-aside [run]
  (.write-text (Path "rows.csv") "Parcels of May\n\nweight,zone\n3,home\n")
  (setv result (run "decide prices.qo rows.csv"))
  (assert (and (= result.out "weight,zone,action\n3,home,5\n") (in "Parcels of May" result.err))))


(defn test-show-and-export [run]
  (assert (in "weight in [11, 30] and zone = abroad" (. (run "show prices.qo --formulas") out)))
  (assert (= (lfor one (get (data (run "show trio.qo --formulas --json")) "strategies") (get one "leaves"))
             [11 17 11]))
  (run "show trio.qo:A --map x1 x2 --at x3=40 -o map.svg")
  (assert (in "At x3 = 40." (.read-text (Path "map.svg") "utf-8")))
  (run "export prices.qo p.sql p.py")
  (assert (= (. (run "export prices.qo --format sql") out) (.read-text (Path "p.sql")))))


(defn [(pytest.mark.parametrize "line,code,cause"
         [#("decide prices.qo weight=99 zone=home" 2 "qo: 'weight' is 99, outside")
          #("decide prices.qo wieght=9" 2 "Did you mean 'weight'")
          #("decide prices.qo weight=1 weight=2" 2 "given twice")
          #("decide trio.qo x1=1" 2 "trio.qo:A")
          #("decide absent.qo x=1" 2 "Cannot read absent.qo")
          #("probe shop.py:prise -o a.qo" 2 "Did you mean 'price'")
          #("probe shop.py -o a.qo" 2 "shop.py:name")
          #("probe shop.py:SPACE" 2 "not a function")
          #("probe shop.py:price --var weight=0-30" 2 "Cannot read the range")
          #("probe shop.py:broken -o a.qo" 2 "ZeroDivisionError")
          #("probe shop.py:stopped -o a.qo" 130 "stopped")
          #("probe shop.py:price --budget many" 2 "--budget")
          #("probe shop.py:price -o a.qo -o a.exe" 2 "Cannot tell a format")
          #("probe shop.py:price -o a.qo --report no/a.html" 2 "not a folder")
          #("probe shop.py:price -o shop.py" 2 "is an input")
          #("export prices.qo ./prices.qo" 2 "is an input")
          #("export prices.qo a.py a.py" 2 "two outputs")
          #("export prices.qo" 2 "--format")
          #("compare shop.py:price prices.qo" 2 "qo probe shop.py:price")
          #("compare trio.qo" 2 "two strategies")
          #("merge trio.qo --vote --rules consensus" 2 "no --rules")
          #("merge trio.qo --limit-nodes 5 -o a.qo" 3 ":nodes is --limit-nodes")
          #("show prices.qo --map" 2 "-o map.svg")
          #("frobnicate" 2 "invalid choice")])]
  test-a-failed-run-says-why-and-changes-nothing [run line code cause]
  (setv files (fn [] (dfor file (.glob (Path) "*.*") file.name (.read-bytes file)))
        before (files)
        result (run line))
  (assert (= #(result.code result.out) #(code "")))
  (assert (in cause result.err))
  (assert (= (files) before)))


(defn [(pytest.mark.parametrize "link" [os.link os.symlink])] test-an-input-is-safe-under-another-name [run link]
  (link "prices.qo" "other.qo")
  (assert (in "is an input" (. (run "simplify prices.qo -o other.qo") err))))


(defn test-a-program-does-not-displace-the-library-of-its-name [run]
  (shutil.copy "shop.py" "colorsys.py")
  (assert (= (. (run "probe colorsys.py:price") code) 0))
  (assert (hasattr (importlib.import-module "colorsys") "rgb_to_hsv")))


(defn test-a-program-that-fails-to-load-is-named-with-its-line [run]
  (.write-text (Path "bad.py") "x = 1\nimport nowhere\n")
  (assert (in "bad.py:2: loading it raised ModuleNotFoundError" (. (run "probe bad.py:f --var x=0..1") err))))


(defn test-a-closed-pipe-ends-the-process-quietly [run]
  (setv [reader writer] (os.pipe))
  (os.close reader)
  (setv done (subprocess.run [sys.executable "-c" "import sys, quasiopt.shell.commands as c; sys.exit(c.main())"
                              "show" "trio.qo"]
                             :stdout writer :stderr subprocess.PIPE
                             :env (| os.environ {"PYTHONPATH" (str (get DATA.parents 1))})))
  (os.close writer)
  (assert (= #(done.returncode done.stderr) #(141 b""))))


(defn test-decide-passes-other-columns-through-as-they-were-written [run]
  (.write-text (Path "rows.csv") "phone,version,weight,zone\n+491701234567,1.10,3,home\n")
  (assert (in "+491701234567,1.10,3,home,5" (. (run "decide prices.qo rows.csv") out))))
