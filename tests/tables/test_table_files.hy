"A file as people save it reads as the clean one does, or is refused for a cause that the message names."

(import csv
        gzip
        json
        subprocess
        sys
        hypothesis [given settings strategies :as st]
        pytest
        quasiopt.support.errors [QoError]
        quasiopt.tables.coding [encode infer-space]
        quasiopt.tables.reading [read-table]
        quasiopt.trees.spaces [space])

(setv CLEAN "strength,pot,table mood,suited,action\n10,20.5,calm,yes,fold\n55,,café,no,call\n-3,1300.75,NA,yes,raise\n"
      ROWS [{"strength" 10 "pot" 20.5 "table mood" "calm" "suited" "yes" "action" "fold"}
            {"strength" 55 "pot" None "table mood" "café" "suited" "no" "action" "call"}
            {"strength" -3 "pot" 1300.75 "table mood" "NA" "suited" "yes" "action" "raise"}]
      GERMAN (.replace (.replace CLEAN "," ";") "." ",")
      SAVED {"clean" CLEAN
             "tabs" (.replace CLEAN "," "\t")
             "semicolons" (.replace CLEAN "," ";")
             "decimal commas" GERMAN
             "thousands points" (.replace GERMAN "1300" "1.300")
             "thousands commas" (.replace CLEAN "1300.75" "\"1,300.75\"")
             "byte-order mark" (+ "\ufeff" CLEAN)
             "crlf" (.replace CLEAN "\n" "\r\n")
             "mixed line ends" (.replace CLEAN "\n" "\r\n" 2)
             "blank rows" (+ (.replace CLEAN "fold\n" "fold\n\n,,,,\n  \n") ",,,,\n\n")
             "title" (+ "Friday's game\n\n" CLEAN)
             "padded title" (+ "Friday's game,,,,\n,,,,\n" CLEAN)
             "lone CRs" (.replace (.replace CLEAN "\n" "\r\n") "fold\r\n" "fold\r")
             "title with a comma" (+ "Friday, late\n" CLEAN)
             "title with many commas" (+ "Friday, late, at Al's, upstairs, table 2, poker\n\n" CLEAN)
             "title of several rows" (+ "Game:,poker,stud\nPlayers:,4,of 6\n\n" CLEAN)
             "title over semicolons" (+ "Friday, late\n\n" GERMAN)
             "separator line" (+ "sep=;\n" GERMAN)
             "spaces around quotes" (.replace CLEAN "calm" " \"calm\" ")
             "stray spaces" (.replace CLEAN "," " , ")
             "spelt gaps" (.replace CLEAN "55,," "55,n/a,")
             "trailing separator" (.replace CLEAN "\n" ",\n")
             "separate accents" (.replace CLEAN "é" "e\u0301")
             "typographic minus" (.replace CLEAN "-3" "−3")
             "all at once" (+ "\ufeffFriday\r\n\r\n" (.replace (.replace GERMAN ";" "; ") "\n" "\r\n\r\n"))})


(defn saved [folder text [name "log.csv"] [encoding "utf-8"]]
  (.write-bytes (/ folder name) (.encode text encoding))
  (/ folder name))


(defn same? [rows]
  "Tell whether `rows` are the clean ones, with the same types."
  (= (repr rows) (repr ROWS)))


(defn [(pytest.mark.parametrize "form" SAVED)] test-saved-forms [tmp-path form]
  (assert (same? (.rows (read-table (saved tmp-path (get SAVED form)))))))


(defn [(pytest.mark.parametrize "text, rows"
         [#("a;b\n1,5;2,5\n3,5;4,5\n" [{"a" 1.5 "b" 2.5} {"a" 3.5 "b" 4.5}])
          #("kg, net;cm, all\n1,5;2,5\n" [{"kg, net" 1.5 "cm, all" 2.5}])
          #("a\n1,5\n\"\"\n2,5\n" [{"a" 1.5} {"a" None} {"a" 2.5}])
          #("a;b\n1.234;2,5\n" [{"a" 1234 "b" 2.5}])
          #("a;b\n1.234;2.5\n" [{"a" 1.234 "b" 2.5}])
          #("a,b\n\"1,234\",2.5\n" [{"a" 1234 "b" 2.5}])
          #("a,b\n1,\"Big\" deal\n2,5\" pipe\n3,a \"b\" c\n"
            [{"a" 1 "b" "\"Big\" deal"} {"a" 2 "b" "5\" pipe"} {"a" 3 "b" "a \"b\" c"}])
          #("a,b\n1,\"Main St\nParis, TX\"\n" [{"a" 1 "b" "Main St\nParis, TX"}])
          #("Fees, 2024\n\nage,fee\n1,2\n" [{"age" 1 "fee" 2}])
          #("age,fee\n\nchild,free\nadult,5\n" [{"age" "child" "fee" "free"} {"age" "adult" "fee" "5"}])
          #("inf,a|b\n1,2|3\n4,5\n" [{"inf" 1 "a|b" "2|3"} {"inf" 4 "a|b" "5"}])
          #("a\n1\n\"\"\n" [{"a" 1} {"a" None}])
          #("a,b\n-9007199254740993,9007199254740991\n" [{"a" "-9007199254740993" "b" 9007199254740991}])
          #("a,b\n1.0,1e300\n" [{"a" 1 "b" 1e300}])])]
  test-hard-files [tmp-path text rows]
  (assert (= (repr (.rows (read-table (saved tmp-path text)))) (repr rows))))


(defn [(settings :max-examples 60 :derandomize True :deadline None)
       (given (st.lists (st.text "ab\"',;|\t\r\n\\ é" :max-size 6) :min-size 1 :max-size 8) (st.sampled-from ",;\t|")
              (st.sampled-from [1 600]))]
  test-any-text-that-the-csv-module-writes-reads-back [tmp-path-factory words separator copies]
  (setv file (/ (.mktemp tmp-path-factory "csv") "log.csv")
        rows (lfor [i word] (enumerate (* words copies)) [(+ i 0.5) f"<{word}>" (* "padding" 30)]))
  (with [stream (open file "w" :newline "" :encoding "utf-8")]
    (.writerows (csv.writer stream :delimiter separator) [["n" "word" "rest"] #* rows]))
  (assert (= (lfor row (.rows (read-table file)) (list (.values row))) rows)))


(defn [(pytest.mark.parametrize "last, value"
         [#("7,5" 7.5) #("" None) #(" n/a" None) #("1.200" 1200) #("−2" -2) #("1e3" 1000) #("+4" 4)])]
  test-the-end-of-a-long-file-reads-as-its-start-would [tmp-path last value]
  (setv body (.join "" (gfor i (range 9000) f"{i},25;{i};x\r\n"))
        table (read-table (saved tmp-path f"Log\n\na;b;c\n{body};;\n  \n\n{last};{last};\"y\" z\r")))
  (assert (= (.rows table) [#* (gfor i (range 9000) {"a" (+ i 0.25) "b" i "c" "x"}) {"a" value "b" value "c" "\"y\" z"}]))
  (assert (in "Blank rows left out: 2." table.notes)))


(defn [(pytest.mark.parametrize "last" ["007" "-9007199254740993"])] test-a-late-code-is-not-a-number [tmp-path last]
  (setv cells [#* (map str (range 30000)) last])
  (assert (= (list (get (read-table (saved tmp-path (.join "\n" ["a" #* cells]))) "a")) cells)))


(defn test-the-decimal-mark-of-rules-is-found [tmp-path]
  (for [[text mark] [#("a;b\n<= 1.500;[0,5..2]\n" ",") #("a,b\n\"1,2\",< 0.5\n" ".") #("a,b\n\"1,2\",x\n" "")]]
    (assert (= (. (read-table (saved tmp-path text) :text True) decimal) mark))))


(defn test-a-small-file-loads-nothing-heavy [tmp-path]
  (setv loaded (subprocess.check-output
                 [sys.executable "-c" "import hy, sys, qo; qo.read_table(sys.argv[1]); print(*sys.modules)" (saved tmp-path CLEAN)]
                 :text True))
  (assert (.isdisjoint #{"pyarrow" "pandas" "python_calamine"} (.split loaded))))


(defn test-other-formats [tmp-path]
  (import openpyxl polars)
  (.write-bytes (/ tmp-path "log.csv.GZ") (gzip.compress (.encode CLEAN)))
  (.write-parquet (polars.DataFrame ROWS) (/ tmp-path "log.parquet"))
  (saved tmp-path (.join "\n\n" (map json.dumps ROWS)) "log.jsonl")
  (saved tmp-path (json.dumps ROWS) "log.json")
  (setv book (openpyxl.Workbook))
  (for [row [["Friday's game"] [] (list (get ROWS 0)) #* (gfor row ROWS (list (.values row)))]]
    (.append book.active row))
  (.append (.create-sheet book "other") ["x"])
  (.save book (/ tmp-path "log.xlsx"))
  (for [file (.iterdir tmp-path)]
    (assert (same? (.rows (read-table file))) file))
  (assert (in "'Sheet', was read" (. (read-table (/ tmp-path "log.xlsx")) notes [0])))
  (assert (= (list (read-table (/ tmp-path "log.xlsx") :sheet "other")) ["x"])))


(defn test-json-text-is-read-as-in-a-csv-file [tmp-path]
  (setv table (read-table (saved tmp-path "{\"n\": \"7\", \"a\": \" fold \"}" "log.jsonl")))
  (assert (= (.rows table) [{"n" 7 "a" "fold"}]))
  (assert (in "'n' holds numbers as text" (get table.notes 0)))
  (with [(pytest.raises QoError :match "row 1: this is not JSON")]
    (read-table (saved tmp-path "{\"n\": 7,}" "log.jsonl"))))


(defn test-what-is-left-out-is-told [tmp-path]
  (setv notes (.join " " (. (read-table (saved tmp-path "My log\n,a,b\n0,1,fold\n,,\n1,2,Fold\n")) notes)))
  (for [told ["'My log'" "Blank rows left out: 1" "first column has no name" "'fold' and 'Fold'"]]
    (assert (in told notes))))


(defn test-column-names-match-in-any-case [tmp-path]
  (setv wanted (infer-space ROWS)
        shouted (.replace CLEAN "strength,pot,table mood" "STRENGTH,Pot,Table_Mood"))
  (assert (= (str (encode (saved tmp-path shouted) wanted)) (str (encode ROWS wanted)))))


(defn test-codes-and-truths-keep-their-meaning [tmp-path]
  (setv file (saved tmp-path "zip,id,ok,n\n007,12345678901234567,TRUE,1\n10,2,false,2\n"))
  (assert (= (get (.rows (read-table file)) 0) {"zip" "007" "id" "12345678901234567" "ok" True "n" 1}))
  (assert (= (.tolist (encode file (space {"zip" (range 11) "n" ["2" "1"] "ok" ["false" "true"]})))
             [[7 1 1] [10 0 0]])))


(defn [(pytest.mark.parametrize "text, cause"
         [#("" "is empty")
          #("a,b\n" "has no rows")
          #("1,2\n3,4\n" "should name the columns")
          #("a,a\n1,2\n" "two columns called 'a'")
          #("a,b,c\n1,2,3\n4,5\n" "row 2: the row ends before the column 'c'")
          #("a,b\n1,2\n3,4,5\n" "row 2: cell 3 has no column name")
          (pytest.param (+ "a,b\n" (* "1,2\n" 30000) "1,2,3\n") "row 30001: cell 3" :id "late")
          #("a,b\n1,\"x\n2,y\n3,z\n" "never closed")
          #("a,b\n1.5,x\n#DIV/0!,y\n2.5,z\n" "row 2: column 'a' holds numbers, but this cell is '#DIV/0!'")
          #("a,b\n\"1,234\",x\n" "could be 1234 or 1.234")
          #("a;b\n950;x\n1.200;y\n" "could be 1200 or 1.2")
          #("a;b;c\n1.234;2,5;0.5\n" "could be 1234 or 1.234")
          #("a,b;c\nx,y;z\n" "at each ',' or at each ';'")
          (pytest.param (+ "a,b\n" (* "1,x\n" 30000) "2,\"y\n3,z\n") "line 30002: the quote" :id "late quote")
          #("a,b\n1,\"x\n2,y\n3,z\"\n4,w\n" "line 2: the quote")
          #("a,b\n1,\"\n2,\"\n" "line 2: the quote")
          #("a,b\nx,\"p\nx,q\"\n" "line 2: the quote")
          #("city\nParis\nRome\nOslo\n#REF!\n" "row 4: column 'city' holds values, but this cell is '#REF!'")])]
  test-refusals [tmp-path text cause]
  (with [(pytest.raises QoError :match cause)]
    (infer-space (saved tmp-path text))))


(defn test-an-error-cell-in-a-workbook-is-named [tmp-path]
  (setv book (hy.I.openpyxl.Workbook))
  (for [row [["a" "b"] [1.5 "x"] ["#DIV/0!" "y"] [2.5 "z"]]]
    (.append book.active row))
  (.save book (/ tmp-path "log.xlsx"))
  (with [(pytest.raises QoError :match "row 2: column 'a' holds numbers, but this cell is '#DIV/0!'")]
    (infer-space (/ tmp-path "log.xlsx"))))


(defn test-options-settle-what-is-ambiguous [tmp-path]
  (assert (= (.rows (read-table (saved tmp-path "a;b\n1,5;2,500\n") :separator ";")) [{"a" 1.5 "b" 2.5}]))
  (assert (= (.rows (read-table (saved tmp-path "a,b\n\"1,234\",x\n") :decimal ".")) [{"a" 1234 "b" "x"}]))
  (assert (= (.rows (read-table (saved tmp-path "x,y\na,2020\n1,2\n") :skip 1)) [{"a" 1 "2020" 2}]))
  (for [encoding ["latin-1" "utf-16"]]
    (setv file (saved tmp-path CLEAN :encoding encoding))
    (with [(pytest.raises QoError :match "not UTF-8")]
      (read-table file))
    (assert (same? (.rows (read-table file :encoding encoding)))))
  (assert (same? (.rows (read-table (saved tmp-path (+ "\ufeff" CLEAN) :encoding "utf-16-be") :encoding "utf-16")))))


(defn test-a-path-is-only-a-path [tmp-path]
  (saved tmp-path "a,b\n9,9\n" "log1.csv")
  (.mkdir (/ tmp-path "a=1"))
  (for [name ["log[1].csv" "log?.csv" "log*.csv" "it's.csv" "a=1/log.csv" "lo\\g[1].csv"]]
    (assert (same? (.rows (read-table (saved tmp-path CLEAN name)))) name))
  (with [(pytest.raises QoError :match "No such file")]
    (read-table (/ tmp-path "*.csv"))))


(defn [(pytest.mark.parametrize "name" ["log.parquet" "log.xlsx" "log.jsonl" "log.csv.gz"])]
  test-a-damaged-file-is-refused [tmp-path name]
  (with [(pytest.raises QoError :match "Cannot read")]
    (read-table (saved tmp-path CLEAN name))))


(defn test-an-address-on-two-lines-is-one-cell [tmp-path]
  (.write-text (/ tmp-path "t.csv") "id,address,action\n1,\"Flat 2, 10 High St\n12, Park Road\",go\n")
  (assert (= (list (get (read-table (/ tmp-path "t.csv")) "address")) ["Flat 2, 10 High St\n12, Park Road"])))


(defn test-empty-lines-in-a-lone-column-are-told [tmp-path]
  (.write-text (/ tmp-path "t.csv") "x\n1\n\n2\n\n\n3\n\n")
  (assert (in "Empty lines left out: 3." (. (read-table (/ tmp-path "t.csv")) notes [0]))))


(defn [(pytest.mark.parametrize "text" ["ok,action\nTRUE,a\nNA,b\nTRUE,a\nNA,b\n" "ok,action\nTRUE,a\n,b\nok,action\nTRUE,a\n,b\n"
                                        "Report, March\nok,action\nTRUE,a\n,b\nTRUE,a\n,b\n"])]
  test-logs-from-r-joined-end-to-end-or-titled-read-as-clean-ones [tmp-path text]
  (.write-text (/ tmp-path "t.csv") text)
  (assert (= (.rows (read-table (/ tmp-path "t.csv"))) (* [{"ok" True "action" "a"} {"ok" None "action" "b"}] 2))))


(defn [(pytest.mark.parametrize "text, cause"
         [#("price,pumps,action\n3.459,\"1,2\",a\n2.999,3,b\n" "could be 3459 or 3.459")
          #("Routing, March\ncountry,queue\nUS,a\nFR,b\n" "a title or the header")
          #((+ "n,item\n1,\"big, red\n" (* "2,bolt\n" 5) "3,5\"\n") "never closed")
          #((+ "n, item\n1, \"big\n" (* "2, bolt\n" 5) "3, 5\"\n") "never closed")])]
  test-what-reads-two-ways-is-refused [tmp-path text cause]
  (.write-text (/ tmp-path "t.csv") text)
  (with [(pytest.raises QoError :match cause)]
    (list (.values (read-table (/ tmp-path "t.csv"))))))


(defn test-a-backslashed-quote-and-a-second-byte-order-mark-are-read [tmp-path]
  (.write-text (/ tmp-path "t.csv") (* "\ufeffsaid, n\n\"say \\\"hi\\\" twice, then go\", 1\n" 2) "utf-8")
  (assert (= (.rows (read-table (/ tmp-path "t.csv"))) (* [{"said" "say \"hi\" twice, then go" "n" 1}] 2))))
