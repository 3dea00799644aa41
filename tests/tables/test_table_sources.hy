"One table reads alike from every kind of frame and file, and a workbook reads as it looks."

(import datetime [datetime timedelta]
        zipfile [ZipFile]
        openpyxl
        pandas
        polars
        pyarrow
        pytest
        quasiopt.support.errors [QoError]
        quasiopt.tables.coding [infer-space]
        quasiopt.tables.reading [read-table])

(setv COLUMNS {"years" [1 None 8] "rate" [0.5 1.234 -2.0] "city" ["Oslo" None "Paris, TX"] "owner" [True False True]
               "day" ["2024-01-02" None "2024-01-03"] "time" ["2024-01-02 10:30:00" "2024-01-02 11:00:00" None]}
      FRAME (.astype (pandas.DataFrame COLUMNS) {"city" "category" "day" "datetime64[ns]" "time" "datetime64[ns]"})
      WRITERS {"a.csv" (fn [file] (.to-csv FRAME file :index False))
               "semicolons.csv" (fn [file] (.to-csv FRAME file :index False :sep ";" :decimal ","))
               "a.tsv" (fn [file] (.to-csv FRAME file :index False :sep "\t"))
               "a.xlsx" (fn [file] (.to-excel FRAME file :index False :startrow 2 :startcol 1 :engine "openpyxl"))
               "a.parquet" FRAME.to-parquet
               "index.parquet" (. (.set-index FRAME "years") to-parquet)
               "a.json" (fn [file] (.to-json (pandas.DataFrame COLUMNS) file :orient "records" :indent 2))})


(defn cells [source]
  (dfor [name column] (.items (. (read-table source) columns)) name (.plain column)))


(defn test-every-source-gives-one-table [tmp-path]
  (for [[name write] (.items WRITERS)]
    (write (/ tmp-path name)))
  (for [source [FRAME (polars.from-pandas FRAME) (pyarrow.table FRAME) (.convert-dtypes FRAME) #* (.iterdir tmp-path)]]
    (assert (= (repr (cells source)) (repr COLUMNS)) source)
    (assert (= (infer-space source) (infer-space COLUMNS)) source))
  (assert (= (lfor v (infer-space COLUMNS ["years" "rate"]) v.kind) ["int" "real"])))


(defn test-ordered-categories-are-ranks []
  (setv sizes ["small" "medium" "large"]
        given ["large" None "small"]
        frame (pandas.DataFrame {"c" (pandas.Categorical given sizes :ordered True)}))
  (for [source [frame (pyarrow.table frame) (polars.DataFrame {"c" given} {"c" (polars.Enum sizes)})]]
    (setv [v] (infer-space source))
    (assert (= [v.kind (list v.values) (cells source)] ["rank" sizes {"c" given}]))))


(defn test-intervals-and-periods-are-their-text []
  (setv frame (pandas.DataFrame {"band" (pandas.cut [70 5] [0 9 100]) "month" (pandas.period-range "2024-01" :periods 2 :freq "M")}))
  (assert (= (cells frame) {"band" ["(9, 100]" "(0, 9]"] "month" ["2024-01" "2024-02"]}))
  (assert (= (. (infer-space frame) ["band"] values) #("(0, 9]" "(9, 100]"))))


(defn [(pytest.mark.parametrize "last" [1 None])] test-large-integers-are-exact [last]
  (setv given {"id" [(- -1 (** 2 53)) (- (** 2 53)) last]})
  (for [source [given (pandas.DataFrame given :dtype "Int64") (polars.DataFrame given) (pyarrow.table given)]]
    (assert (= (cells source) given))
    (assert (= (set (. (infer-space source) ["id"] values)) (- (set (get given "id")) #{None})))))


(defn test-times-keep-their-fractions []
  (setv times [(datetime 2024 1 2 0 0 0 500000) (datetime 2024 1 2 0 0 10) (datetime 2024 1 2 0 0 0 100)])
  (for [column [times (pandas.Series times :dtype "datetime64[ns]")]]
    (assert (= (cells {"t" column}) {"t" ["2024-01-02 00:00:00.500" "2024-01-02 00:00:10" "2024-01-02 00:00:00.000100"]}))))


(defn test-a-duration-does-not-depend-on-its-unit []
  (for [column [[(timedelta 1) None] (pandas.Series [(timedelta 1) None] :dtype "timedelta64[ns]")]]
    (assert (= (cells {"t" column}) {"t" ["1 day, 0:00:00" None]}))))


(defn test-a-cell-that-is-no-value-names-its-column []
  (with [(pytest.raises QoError :match "Column 'c': .* cannot be a cell")]
    (infer-space {"c" [{"a" 1}]})))


(defn workbook [folder rows [merged #()] [hidden #()]]
  (setv book (openpyxl.Workbook))
  (for [row rows]
    (.append book.active row))
  (for [span merged]
    (.merge-cells book.active span))
  (for [row hidden]
    (setv sheet (if (in "old" book) (get book "old") (.create-sheet book "old"))
          sheet.sheet-state "hidden")
    (.append sheet row))
  (.save book (/ folder "a.xlsx"))
  (/ folder "a.xlsx"))


(defn test-a-merged-cell-fills-its-range [tmp-path]
  (setv file (workbook tmp-path [["Fees"] ["tier" "Values"] [None "a" "b"] ["gold" 1 2] [None 3] ["tin" 4 5]]
                       ["A1:C1" "A4:A5" "B5:C5" "B2:C2" "A2:A3"]))
  (assert (= (cells file) (cells (read-table file :skip 2)) {"tier" ["gold" "gold" "tin"] "a" [1 3 4] "b" [2 3 5]}))
  (with [(pytest.raises QoError :match "two columns called 'Values'.*:skip")]
    (read-table (workbook tmp-path [["Values" None "c"] [1 2 3]] ["A1:B1"])))
  (assert (= (cells (workbook tmp-path [["Fees"] ["a" "b"] [1 2] [None 3]] ["A1:B1" "A3:A4"])) {"a" [1 1] "b" [2 3]})))


(defn test-a-hidden-sheet-is-read-only-by-name [tmp-path]
  (setv file (workbook tmp-path [["a"] [1]] :hidden [["a"] [2] [3]]))
  (assert (= [(cells file) (cells (read-table file :sheet "old"))] [{"a" [1]} {"a" [2 3]}]))
  (assert (in "Hidden, and not read: 'old'" (. (read-table file) notes [0]))))


(defn [(pytest.mark.parametrize "text" [False True])
       (pytest.mark.parametrize "cell, cause" [#("=1+1" "'the formula in B3', which has no saved") #("#REF!" "'#REF!'")])]
  test-a-cell-with-no-value-spoils-only-its-column [tmp-path text cell cause]
  (setv table (read-table (workbook tmp-path [["a" "b"] ["x" "y"] ["z" cell]]) :text text))
  (assert (= (list (get table "a")) ["x" "z"]))
  (with [(pytest.raises QoError :match f"row 2: column 'b' .*{cause}")]
    (get table "b")))


(defn test-a-formula-gives-its-saved-value [tmp-path]
  (defn saved [value]
    (with [old (ZipFile (workbook tmp-path [["a"] ["=1+1"]])) new (ZipFile (/ tmp-path "b.xlsx") "w")]
      (for [name (.namelist old)]
        (.writestr new name (hy.I.re.sub rb"</f><v.*?</c>" (+ b"</f><v>" value b"</v></c>") (.read old name)))))
    (get (read-table (/ tmp-path "b.xlsx")) "a"))
  (assert (= (list (saved b"2")) [2]))
  (with [(pytest.raises QoError :match "no saved value")]
    (saved b"0")))


(defn test-a-workbook-number-does-not-depend-on-the-decimal-mark [tmp-path]
  (assert (= (cells (workbook tmp-path [["a" "b" "c"] [1.234 "2,5" "1.234"]])) {"a" [1.234] "b" [2.5] "c" [1234]})))


(defn test-merged-cells-and-formulas-in-ods [tmp-path]
  (defn cell [text [more ""]]
    f"<table:table-cell office:value-type='string' {more}><text:p>{text}</text:p></table:table-cell>")
  (setv rows [(+ (cell "a") (cell "b"))
              (+ (cell "x" "table:number-rows-spanned='2' table:number-columns-spanned='0'") (cell "y"))
              "<table:covered-table-cell/><table:table-cell table:formula='of:=1+1'/>"]
        spaces (.join " " (gfor name ["office" "table" "text"] f"xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'")))
  (with [file (ZipFile (/ tmp-path "a.ods") "w")]
    (.writestr file "mimetype" "application/vnd.oasis.opendocument.spreadsheet")
    (.writestr file "META-INF/manifest.xml" "<manifest/>")
    (.writestr file "content.xml" (+ f"<office:document-content {spaces}><table:table table:name='s'>"
                                     #* (gfor row rows f"<table:table-row>{row}</table:table-row>")
                                     "</table:table></office:document-content>")))
  (setv table (read-table (/ tmp-path "a.ods")))
  (assert (= (list (get table "a")) ["x" "x"]))
  (with [(pytest.raises QoError :match "the formula in B3")]
    (get table "b")))
