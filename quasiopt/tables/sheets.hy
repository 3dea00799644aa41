"A grid of text as people save it: its header, its rows, and what each column spells."

(import collections.abc [Iterable]
        functools [reduce]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.errors [QoError listing]
        quasiopt.tables.cells [ERROR ERRORS IN-DOUBT TRUTHS column-marks no-value? numeral? read-numbers rule-marks tidy
                               twins]
        quasiopt.tables.columns [Column Labels Table distinct-labels objects relabelled whole?]
        quasiopt.tables.headers [TOP-ROWS header-row names? reach title-in-doubt?])

;; Among more values than this, two that look alike are no sign of a slip.
(setv MOST-COMPARED-VALUES 1000
      OTHER-SEPARATOR "If the separator was mistaken, name it, as in (read-table path :separator \";\").")


(defclass Layout [NamedTuple]
  "What a user may say of a file. `read-table` explains each."
  #^ (| str None) separator
  #^ (| str None) decimal
  #^ str encoding
  #^ (| int None) skip
  #^ (| str None) sheet
  #^ bool text)


(defclass Numbers [NamedTuple]
  "A column that was read in bulk: its `cells`, which of them are `blank`, and the decimal `mark` that they show."
  #^ np.ndarray cells
  #^ np.ndarray blank
  #^ str mark)


(defclass Sheet []
  "Makes a table of the cells of a file. A cell is text, a workbook's float, or None past the end of its row.

  `faults` has the texts that stand for no usable value, each with its remedy."

  (defn #^ None __init__ [self #^ str source #^ str separator #^ Layout layout]
    (setv self.source source
          self.separator separator
          self.layout layout
          self.blank-rows 0
          self.advice (if separator f" {OTHER-SEPARATOR}" "")
          #^ (get dict #(str str)) self.faults (if layout.text {} (dict.fromkeys ERRORS ERROR))
          #^ (get list str) self.notes []))

  (defn #^ (get tuple #(int (get list str))) header [self #^ (get Iterable list) rows]
    "Return how many of `rows` stand above the data, and the names in the last of those."
    (setv skip self.layout.skip
          #^ list top []
          #^ list filled [])
    (for [row rows]
      (.append top (lfor cell row (cell-text cell ".")))
      (when (reach (get top -1))
        (.append filled (- (len top) 1)))
      (when (> (len filled) (or skip TOP-ROWS))
        (break)))
    (when (>= (or skip 0) (len filled))
      (raise (QoError f"{self.source} has no header and no rows.")))
    (setv place (if (is skip None) (header-row top) (get filled skip))
          names (list (map (if self.layout.text str.strip tidy) (get top place))))
    (.check-header self names)
    (when (and (is skip None) (title-in-doubt? (cut top place None)))
      (raise (QoError (+ f"{self.source}: {(.join self.separator (get top place)) !r} could be a title or the header. "
                         "Say how many rows stand above the header with :skip, even 0."))))
    (when (> place (get filled 0))
      (.append self.notes (+ "Above the header, and left out: "
                             (listing (gfor i filled :if (< i place) (.join " " (filter None (map tidy (get top i))))))
                             ".")))
    #((+ place 1) names))

  (defn #^ None check-header [self #^ (get list str) names]
    "Refuse a header that is a row of data, or whose `names` cannot be used."
    (when (any (gfor name names (in "\x00" name)))
      (raise (UnicodeError)))
    (when (and (is self.layout.skip None) (not (names? names)))
      (raise (QoError (+ f"{self.source}: the first row should name the columns, but is {(listing names)}. "
                         f"Add a header, or say how many rows stand above it with :skip, even 0.{self.advice}"))))
    (setv #^ set seen (set))
    (for [name (filter None names)]
      (when (in name self.faults)
        (raise (QoError f"{self.source}: a column's name is {name !r}, {(get self.faults name)}")))
      (when (in name seen)
        (raise (QoError (+ f"{self.source} has two columns called {name !r}. Rename one, "
                           "or if the names are in a lower row, say how many rows stand above it with :skip."))))
      (.add seen name)))

  (defn #^ dict named [self #^ (get list str) header #^ list columns]
    "Return `columns` by the names in `header`, without blank rows, and refuse rows that do not fit it."
    (setv last (- (reach header) 1)
          size (len (blank-cells (get columns 0)))
          columns (+ columns (* [(Labels [None] (np.zeros size np.intp))] (- (len header) (len columns))))
          ;; Under a lone name, a blank row is an empty cell.
          columns (if last (.without-headers self header (.without-blank-rows self columns)) columns))
    (for [[i [name column]] (enumerate (zip (+ header (* [""] (len columns))) columns))]
      (cond
        (and (not name) (= i 0)) (.append self.notes "The first column has no name, and was left out.")
        (not name) (.refuse-rows self (bnot (blank-cells column)) f"cell {(+ i 1)} has no column name above it.")
        (and (= i last) (isinstance column Labels))
          (.refuse-rows self (.where column (fn [cell] (is cell None))) f"the row ends before the column {name !r}.")))
    (dfor [name column] (zip header columns) :if name name column))

  (defn #^ list without-blank-rows [self #^ list columns]
    "Return `columns` without the rows that have nothing in them."
    (setv blank (blank-cells (get columns -1)))
    (when (.any blank)
      (setv blank (reduce np.logical-and (map blank-cells columns))))
    (+= self.blank-rows (.sum blank))
    (when self.blank-rows
      (.append self.notes f"Blank rows left out: {self.blank-rows :,}."))
    (if (.any blank) (lfor column columns (taken column (bnot blank))) columns))

  (defn #^ list without-headers [self #^ (get list str) header #^ list columns]
    "Return `columns` without the rows that repeat `header`, as where files were joined end to end."
    (setv #^ Any again True)
    (for [[name column] (reversed (list (zip header columns)))]
      (setv again (and (isinstance column Labels)
                       (& again (.where column (fn [cell] (= (.strip (tidy (cell-text cell ".")) "\"") (tidy name)))))))
      (when (not (np.any again))
        (return columns)))
    (.append self.notes f"Rows that repeat the header left out: {(.sum again) :,}.")
    (lfor column columns (taken column (bnot again))))

  (defn #^ None refuse-rows [self #^ np.ndarray wrong #^ str cause]
    "Raise an error for the first row that is `wrong`, if any is."
    (when (.any wrong)
      (raise (QoError f"{(.where self wrong)}: {cause}{self.advice}"))))

  (defn #^ str where [self #^ np.ndarray wrong]
    "Return the words for the first row that is `wrong`."
    (.where (Table {} self.source) (np.argmax wrong)))

  (defn #^ Table table [self #^ dict cells]
    "Return the table that the columns of `cells` spell."
    (setv decimal (or self.layout.decimal (.shown-decimal self (.values cells)))
          columns (dfor [name column] (.items cells)
                        name (if (isinstance column Numbers) (number-column column.cells) (.column self name column decimal))))
    (Table columns self.source (+ self.notes (if self.layout.text [] (twin-notes columns))) self.separator decimal
           (bool self.layout.decimal)))

  (defn #^ str shown-decimal [self #^ Iterable columns]
    "Return the decimal mark that the text in `columns` shows, if it shows just one.

    Without semicolons, commas in a minority of a column's values may be lists, and leave the mark IN-DOUBT."
    (setv marks (sfor column columns
                      :setv texts (when (isinstance column Labels) (lfor cell column.values :if (isinstance cell str) cell))
                      mark (cond
                             (is texts None) column.mark
                             self.layout.text (rule-marks texts self.separator)
                             (and (not-in self.separator #("" ";"))
                                  (< 0 (* 2 (sum (gfor text texts (in "," text)))) (+ (len texts) 1)))
                               (.replace (.join "" (column-marks texts)) "," IN-DOUBT)
                             True (column-marks texts))
                      mark))
    (when (> (len marks) 1)
      (.discard marks IN-DOUBT))
    (if (= (len marks) 1) (.pop marks) ""))

  (defn #^ Column column [self #^ str name #^ Labels cells #^ str decimal]
    "Return the column that `cells` spell: all numbers, all true and false, or else text."
    (setv clean (if self.layout.text str.strip tidy)
          texts (lfor cell cells.values (or (if (isinstance cell str) (clean cell) (cell-text cell decimal)) None))
          doubt (.fault self name (Labels texts cells.places)))
    (when (or doubt self.layout.text)
      (return (Column (relabelled cells texts) :doubt doubt)))
    (try
      (setv found (read-numbers texts (or self.layout.decimal ".,") decimal self.separator))
      (except [error QoError]
        (return (Column (relabelled cells texts) :doubt f"{self.source}, column {name !r}: {error}"))))
    (setv texts (lfor text texts (if (= text "#N/A") None text)))
    (cond
      found (number-column (.take (np.array found float) cells.places))
      (and (setx words (lfor text texts :if (and text (not (no-value? text))) (.lower text)))
           (all (map TRUTHS.__contains__ words)))
        (Column (relabelled cells (gfor text texts (and text (.get TRUTHS (.lower text))))))
      True (Column (relabelled cells texts))))

  (defn #^ str fault [self #^ str name #^ Labels texts]
    "Return a message on the first of `texts` that stands for no usable value, if any does."
    (when (.isdisjoint (.keys self.faults) texts.values)
      (return ""))
    (setv wrong (.where texts (fn [text] (in text self.faults)))
          text (get texts.values (get texts.places (np.argmax wrong)))
          kind (if (any (map numeral? (filter None texts.values))) "numbers" "values"))
    f"{(.where self wrong)}: column {name !r} holds {kind}, but this cell is {text !r}, {(get self.faults text)}"))


(defn #^ str cell-text [#^ (| str float None) cell #^ str decimal]
  "Return `cell` as a CSV file with this `decimal` mark would hold it."
  (if (isinstance cell float) (.replace (str cell) "." (or decimal ".")) (or cell "")))


(defn #^ (get list Labels) text-columns [#^ (get Iterable list) rows #^ int least]
  "Return the columns of `rows`, and at `least` so many."
  (setv #^ list cells []
        #^ list widths [])
  ;; One flat list spares the garbage collector a million rows.
  (for [row rows]
    (.extend cells row)
    (.append widths (len row)))
  (setv flat (objects [#* cells None])
        lengths (np.array widths np.intp)
        starts (- (np.cumsum lengths) lengths))
  (lfor i (range (max least (.max lengths :initial 0)))
        (distinct-labels (.tolist (.take flat (np.where (< i lengths) (+ starts i) -1))))))


(defn #^ np.ndarray blank-cells [#^ (| Labels Numbers) column]
  "Return which cells of `column` have nothing in them."
  (if (isinstance column Numbers)
      column.blank
      (.where column (fn [cell] (not (tidy (cell-text cell ".")))))))


(defn #^ (| Labels Numbers) taken [#^ (| Labels Numbers) column #^ np.ndarray kept]
  "Return the rows of `column` that are `kept`."
  (if (isinstance column Numbers)
      (Numbers (get column.cells kept) (get column.blank kept) column.mark)
      (.used (Labels column.values (get column.places kept)))))


(defn #^ Column number-column [#^ np.ndarray cells]
  "Return the column of the floats `cells`, as integers if they all are."
  (Column (if (and (whole? cells) (not (.any (np.isnan cells)))) (.astype cells np.int64) cells)))


(defn #^ (get list str) twin-notes [#^ (get dict #(str Column)) columns]
  "Return a sentence for each of `columns` that has two texts which may be one."
  (lfor [name column] (.items columns)
        :if (and (isinstance column.cells Labels) (<= (len column.labels.values) MOST-COMPARED-VALUES))
        :setv pair (twins column.labels.values)
        :if pair
        f"In column {name !r}, {(get pair 0) !r} and {(get pair 1) !r} count as different values."))
