"CSV, and text with another separator. The csv module reads it, and Arrow the rows of a long file."

(import collections.abc [Iterator]
        csv
        io
        itertools [islice]
        re
        statistics [fmean mode]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError glimpse]
        quasiopt.tables.cells [no-value? numeral? plain-pattern shown-marks]
        quasiopt.tables.columns [Table]
        quasiopt.tables.headers [TOP-ROWS header-row names? reach]
        quasiopt.tables.reading [arrow-labels arrow-numbers]
        quasiopt.tables.sheets [OTHER-SEPARATOR Layout Numbers Sheet text-columns])

(setv SEPARATORS ",;\t|"
      ;; In bytes. A shorter file is read in less time than Arrow takes to load.
      LONG-FILE 100_000
      LONGEST-CELL (- (** 2 31) 1))


(defn #^ Table read-delimited [#^ str text #^ str source #^ Layout layout]
  "Return the table in `text`, which has a row a line."
  (setv limit (csv.field-size-limit LONGEST-CELL))
  (try
    (setv separator (or layout.separator (likeliest-separator text source))
          data (.encode (requoted text separator source))
          sheet (Sheet source separator layout)
          [start header] (.header sheet (csv.reader (lines data) :delimiter separator))
          rows (csv.reader (lines data) :delimiter separator))
    (list (islice rows start))
    ;; In a lone column, an empty line may have been meant for a missing value.
    (when (and (= (reach header) 1) (setx empty (.count (list (islice (csv.reader (lines (.rstrip data))) start None)) [])))
      (.append sheet.notes f"Empty lines left out: {empty :,}. Write a missing value as \"\"."))
    (.table sheet (.named sheet header (or (and (> (len data) LONG-FILE) (.isascii separator)
                                                (arrow-columns data rows.line-num sheet))
                                           (text-columns (filter None rows) (len header)))))
    (finally
      (csv.field-size-limit limit))))


(defn #^ (get Iterator str) lines [#^ bytes data]
  "Return the lines of `data`, each with whatever line end it has."
  (io.TextIOWrapper (io.BytesIO data) "utf-8" :newline ""))


(defn #^ str likeliest-separator [#^ str text #^ str source]
  "Return the separator under which the start of `text` looks most like a table."
  (setv start (.encode (cut text 1_000_000))
        fits (dfor separator SEPARATORS
                   separator (fit (list (islice (csv.reader (lines start) :delimiter separator :skipinitialspace True)
                                                TOP-ROWS))))
        best (lfor separator SEPARATORS :if (= (get fits separator) (max (.values fits))) separator))
  (cond
    (or (= (len best) 1) (not (get fits (get best 0) 0))) (get best 0)
    (in "\t" best) "\t"
    True (raise (QoError f"{source} could be divided at each {(.join " or at each " (map repr best))}. {OTHER-SEPARATOR}"))))


(defn #^ tuple fit [#^ (get list (get list str)) rows]
  "Return how well `rows` make a table, as a key.

  In order: whether most are divided, whether a header names them, how many have the usual width, the share of numbers."
  (setv filled (lfor row rows :if (any (map str.strip row)) row))
  (when (not filled)
    (return #(False)))
  (setv width (mode (map len (reversed filled)))
        start (header-row rows)
        numeric (fmean (or (lfor row (cut rows (+ start 1) None) cell (cut row 20) :if cell (numeral? cell)) [0])))
  ;; A lone column with decimal commas counts as divided, so that its commas do not divide it.
  #((or (> width 1) (and (= numeric 1) (not-in "," (get rows start 0)) (in "," (.join "" (gfor row filled (get row 0))))))
    (names? (get rows start))
    (sum (gfor row filled (= (len row) width)))
    numeric))


(defn #^ str requoted [#^ str text #^ str separator #^ str source]
  "Return `text` with its quotes as RFC 4180 has them, as CSV readers drop characters or rows at any others.

  A cell is quoted only if quotes enclose all of it but stray spaces. In `\"Big\" deal` they are part of the text."
  (setv within f"[^{(re.escape separator)}\r\n]"
        spaces (if (= separator " ") "" " *+")
        regular-lines f"(?<![^\r\n])(?:(?:[^\"\r\n]++|(?<!{within})\"(?:[^\"\r\n]++|\"\")*+\"(?!{within}))*+[\r\n]++)++"
        backslashed r"(?P<escaped>\"(?:[^\"\\\r\n]++|\\.)*+\")"
        cell f"(?<!{within}){spaces}(?:(?:(?P<quoted>\"(?:[^\"]++|\"\")*+\")|{backslashed}){spaces}(?!{within})|(?P<bare>\"{within}*+))")
  (defn #^ str mended [#^ re.Match found]
    (setv [quoted escaped bare] (.groups found))
    (when (or (and bare (% (.count bare "\"") 2)) (and quoted (joins-rows? found separator)))
      (setv line (len (re.split r"\r\n?|\n" (cut text (.start found)))))
      (raise (QoError (+ f"{source}, line {line}: the quote that starts {(glimpse (or quoted bare))} is never closed. "
                         f"Close it or remove it. {OTHER-SEPARATOR}"))))
    (when escaped
      (setv bare (re.sub r"\\([\"\\])" r"\1" (cut escaped 1 -1))))
    (if bare
        (+ "\"" (.replace bare "\"" "\"\"") "\"")
        (or quoted (get found 0))))
  (if (in "\"" text) (re.sub f"{regular-lines}|{cell}" mended text) text))


(defn #^ bool joins-rows? [#^ re.Match quoted #^ str separator]
  "Tell whether a `quoted` cell is rows between two stray quotes.

  It is if its inner lines divide as the row before it does, or if all its lines divide alike, into numbers or repeats."
  (when (not (and (re.search "[\r\n]" (get quoted 0)) (in separator (get quoted 0))))
    (return False))
  (setv [start end] (.span quoted)
        before (re.split "[\r\n]+" (cut quoted.string (max 0 (- start 2000)) start))
        after (re.split "[\r\n]" (cut quoted.string end (+ end 2000)))
        rows (lfor line (re.split "[\r\n]+" (+ (get before -1) (get quoted 0) (get after 0))) (.split line separator))
        previous (.join "" (cut before -2 -1))
        ;; A space after each separator marks prose, such as an address, unless the file is written so.
        prose (not (or (re.search f"{(re.escape separator)}(?![ \r\n])" (get quoted 0))
                       (and (in f"{separator} " previous) (not-in "\"" previous)))))
  (and (not prose)
       (or (and (> (len rows) 3) (= (set (map len (cut rows 1 -1))) #{(len (.split previous separator))}) (in separator previous))
           (and (= (len (set (map len rows))) 1)
                (any (gfor column (zip #* rows)
                           (or (all (map numeral? column))
                               (< (len (set (filter None column))) (len (list (filter None column)))))))))))


(defn #^ (| list None) arrow-columns [#^ bytes data #^ int skipped #^ Sheet sheet]
  "Return the columns of `data` after its `skipped` lines, or None if filled rows differ in length."
  (import pyarrow pyarrow.csv :as arrow)
  (setv rest (lines data)
        start (sum (gfor line (islice rest skipped) (len (.encode line))))
        names (lfor i (range (len (next (filter reach (csv.reader rest :delimiter sheet.separator)) [""]))) (str i)))
  (setv #^ list blanks [])
  (defn #^ str misfit [#^ Any row]
    (.append blanks row.text)
    (if (.strip row.text f" \t{sheet.separator}") "error" "skip"))
  (try
    (setv table (arrow.read-csv (pyarrow.BufferReader (cut (memoryview data) start None))
                                (arrow.ReadOptions :column-names names :use-threads False)
                                (arrow.ParseOptions :delimiter sheet.separator :newlines-in-values (in b"\"" data)
                                                    :invalid-row-handler misfit)
                                (arrow.ConvertOptions :column-types (dict.fromkeys names (pyarrow.large-string))
                                                      :check-utf8 False)))
    (except [pyarrow.ArrowInvalid]
      (return None)))
  (+= sheet.blank-rows (len blanks))
  (lfor texts table.columns (or (numbers-in-texts texts sheet.layout) (arrow-labels texts))))


(defn #^ (| Numbers None) numbers-in-texts [#^ Any texts #^ Layout layout]
  "Return the numbers in an Arrow column of `texts`, if they are plain, seldom repeat, and soon show their decimal mark."
  (import pyarrow.compute :as arrow)
  (setv sample (set (.to-pylist (cut texts 1000)))
        mark (min (shown-marks sample) :default ""))
  (when (or layout.text (< (len sample) 200) (not (any (map numeral? sample))) (and mark (not-in layout.decimal #(None mark))))
    (return None))
  (setv plain (arrow.match-substring-regex texts f"^{(plain-pattern mark)}$")
        others (arrow-labels (.filter texts (arrow.invert plain))))
  (when (and (all (map no-value? others.values)) (< (len others.places) (len texts)))
    (setv digits (if others.values (.filter texts plain) texts)
          digits (if (= mark ",") (arrow.replace-substring digits "," ".") digits)
          filled (.astype (arrow-numbers (.cast plain "int8")) bool)
          cells (np.full (len texts) np.nan)
          (get cells filled) (arrow-numbers (.cast (arrow.ascii-trim digits " ") "float64"))
          blank (np.zeros (len texts) bool)
          (get blank (bnot filled)) (.where others (fn [text] (not (.strip text)))))
    (Numbers cells blank mark)))
