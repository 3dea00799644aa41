"A grid of text as people save it: finding its header, and what each column spells."

(import typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError listing glimpse]
        quasiopt.tables.cells [NO-VALUE TRUTHS number numbers plain-pattern rule-marks tidy twins]
        quasiopt.tables.columns [Column Labels Table relabelled])

(setv MOST-TITLE-ROWS 50
      ;; Among more values than this, two that look alike are no sign of a slip.
      MOST-COMPARED-VALUES 1000
      OTHER-SEPARATOR "If the separator was mistaken, name it, as in (read-table path :separator \";\").")


(defclass Sheet []
  "The text in the table `cells` of the database `db`. Its columns are c0, c1..., with NULL past a row's end."

  (defn #^ None __init__ [self #^ Any db #^ int width #^ str source #^ str separator #^ Any layout]
    (setv self.db db
          self.cells (lfor i (range width) f"c{i}")
          self.source source
          self.separator separator
          self.layout layout
          self.blank (.join " and " (gfor c self.cells f"({c} is null or {c} = '' or ({c} < '!' and trim({c}) = ''))"))
          #^ (get list str) self.notes []))

  (defn #^ Any ask [self #^ str query #^ Any #* arguments]
    "Return the first value of the answer to `query`."
    (get (.fetchone (.execute self.db query arguments)) 0))

  (defn #^ Table table [self #^ (| list tuple) [notes #()]]
    "Return the table under the header."
    (.extend self.notes notes)
    (setv header (.take-header self))
    (.drop-blank-rows self header)
    (setv named (.named-cells self header)
          points (.decimal-marks self)
          columns (dfor [name c] (.items named) name (.column self c points)))
    (setv shown (rule-marks (lfor column (.values columns) :if self.layout.text text column.labels.values :if text text)
                            self.separator))
    (Table columns self.source (+ self.notes (if self.layout.text [] (twin-notes columns))) self.separator
           (or self.layout.decimal (if (= (len shown) 1) (.pop shown) ""))))

  (defn #^ (get list str) take-header [self]
    "Remove the header and any title above it, and return the header's cells."
    (setv found (.execute self.db f"select rowid, * from cells where not ({self.blank}) order by rowid limit ?"
                          [(+ (or self.layout.skip 0) MOST-TITLE-ROWS)])
          top (dfor [place #* cells] (.fetchall found)
                    place (lfor cell cells ((if self.layout.text str.strip tidy) (or cell ""))))
          rows (list (.values top))
          skip (if (is self.layout.skip None) (title-rows rows) self.layout.skip))
    (when (>= skip (len rows))
      (raise (QoError f"{self.source} has no header and no rows.")))
    (when (is self.layout.skip None)
      (.check-header self (get rows skip)))
    (when skip
      (.append self.notes (+ "Above the header, and left out: "
                             (listing (gfor row (cut rows skip) (.join " " (filter None row)))) ".")))
    (.execute self.db "delete from cells where rowid <= ?" [(get (list top) skip)])
    (get rows skip))

  (defn #^ None check-header [self #^ (get list str) header]
    "Refuse a `header` that is a row of data, or was not divided as its writer meant."
    (when (and (= self.separator ",") (not self.layout.separator) (any (gfor name header (and (in ";" name) (not (.startswith name "("))))))
      (raise (QoError (+ f"{self.source} could be divided at its commas or at its semicolons. "
                         "Name the separator, as in (read-table path :separator \";\")."))))
    (setv numerals (lfor name header :if (is-not (number name) None) name))
    (when (!= numerals (lfor i (range (len numerals)) (str i)))
      (raise (QoError (+ f"{self.source}: the first row should name the columns, but is {(listing header)}. "
                         f"Add a header, or say how many rows stand above it with :skip. {OTHER-SEPARATOR}"))))
    (when (and self.separator (not self.layout.separator) (not (any (cut header 1 None))) (in "," (get header 0)))
      (raise (QoError (+ f"{self.source} reads as the one column {(glimpse (get header 0))}. "
                         f"Look for a quote that is never closed. {OTHER-SEPARATOR}")))))

  (defn #^ None drop-blank-rows [self #^ (get list str) header]
    "Remove the rows with nothing in them. Under a lone name, those above the last value are empty cells."
    (setv last (if (any (cut header 1 None)) None (.ask self f"select max(rowid) from cells where not ({self.blank})"))
          count (.ask self f"delete from cells where {self.blank} and rowid > ?" (or last -1)))
    (when count
      (.append self.notes f"Blank rows left out: {count :,}.")))

  (defn #^ (get dict #(str str)) named-cells [self #^ (get list str) header]
    "Return the database's column for each name in `header`, and refuse rows that do not fit it."
    (setv names (list (filter None header)))
    (for [name names]
      (when (> (.count names name) 1)
        (raise (QoError f"{self.source} has two columns called {name !r}. Rename one."))))
    (for [[name c] (zip header self.cells)]
      (cond
        (and (not name) (= c "c0")) (.append self.notes "The first column has no name, and was left out.")
        (not name) (.refuse-rows self f"trim({c}) <> ''"
                                 f"cell {(+ (int (cut c 1 None)) 1)} has no column name above it.")
        (and (= name (get names -1)) (!= c "c0"))
          (.refuse-rows self f"{c} is null" f"the row ends before the column {name !r}.")))
    (dfor [name c] (zip header self.cells) :if name name c))

  (defn #^ None refuse-rows [self #^ str condition #^ str cause]
    "Raise an error for the first row that meets `condition`, if any does."
    (setv place (.ask self f"select min(rowid) from cells where {condition}"))
    (when (is-not place None)
      (setv index (.ask self "select count(*) from cells where rowid < ?" place))
      (raise (QoError f"{(.where (Table {} self.source) index)}: {cause} {OTHER-SEPARATOR}"))))

  (defn #^ str decimal-marks [self]
    "Return the decimal marks that the file may use, its usual one first."
    (setv commas (.join " or " (gfor c self.cells f"regexp_full_match({c}, $1)")))
    (cond
      self.layout.decimal self.layout.decimal
      (and (= self.separator ";") (.ask self f"select exists(from cells where {commas})" r" *-?[0-9.]*,[0-9]+ *")) ",."
      True ".,"))

  (defn #^ Column column [self #^ str c #^ str points]
    "Return what the column `c` spells. Plain numbers are read in bulk, and other cells once for each spelling."
    (setv plain f"regexp_full_match({c}, '{(plain-pattern (get points 0))}')"
          repeats (.ask self f"select count(distinct {c}) * 4 < count(*) from (from cells limit 10000)")
          spellings (if repeats "spellings" "cells")
          odd (+ f"select exists(from (select trim({c}) {c} from {spellings} where not {plain}) "
                 f"where not {plain} and not list_contains(?, lower({c})))"))
    (when repeats
      (.execute self.db f"create or replace table spellings as select distinct {c} from cells"))
    (when (or self.layout.text (.ask self odd (list NO-VALUE)))
      (return (spelt-column (.labels self c) points self.layout.text)))
    (setv spelling (if (= (get points 0) ".") c f"replace({c}, ',', '.')")
          cells (np.ma.filled (get (.fetchnumpy (.execute self.db f"select try_cast({spelling} as double) x from cells")) "x") np.nan))
    (cond
      (.all (np.isnan cells)) (spelt-column (.labels self c) points False)
      (.any (> cells (np.floor cells))) (number-column cells False)
      True (number-column cells (not (.ask self f"select exists(from {spellings} where regexp_matches({c}, '[0-9][.,eE]'))")))))

  (defn #^ Labels labels [self #^ str c]
    "Return the distinct texts of the column `c`, and the place of each row among them."
    (.execute self.db (+ "create or replace table texts as "
                         f"select coalesce({c}, '') t from cells group by t order by min(rowid)"))
    (setv query f"select texts.rowid x from cells join texts on coalesce({c}, '') = t order by cells.rowid")
    (Labels (lfor [text] (.fetchall (.execute self.db "from texts")) text)
            (get (.fetchnumpy (.execute self.db query)) "x"))))


(defn #^ int title-rows [#^ (get list (get list str)) rows]
  "Return how many of the first `rows` are a title: those with at most half the cells of a full row."
  (setv filled (lfor row rows (len (list (filter None row)))))
  (next (gfor [i count] (enumerate filled)
              :if (or (> (* 2 count) (max filled)) (and (= (max filled) 2) (not (get rows i 0)) (get rows i 1)))
              i)
        0))


(defn #^ (get list str) twin-notes [#^ (get dict #(str Column)) columns]
  "Return a sentence for each of `columns` that has two texts which may be one."
  (lfor [name column] (.items columns)
        :if (and (isinstance column.cells Labels) (<= (len column.labels.values) MOST-COMPARED-VALUES))
        :setv pair (twins column.labels.values)
        :if pair
        f"In column {name !r}, {(get pair 0) !r} and {(get pair 1) !r} count as different values."))


(defn #^ Column number-column [#^ np.ndarray cells #^ bool whole]
  "Return the column of the floats `cells`, which were written as `whole` numbers or not."
  (Column (if (and whole (not (.any (np.isnan cells)))) (.astype cells np.int64) cells) (if whole "int" "real")))


(defn #^ Column spelt-column [#^ Labels labels #^ str points #^ bool keep-text]
  "Return the column that the texts in `labels` spell: all numbers, all true and false, or else text."
  (setv texts (lfor text labels.values (or ((if keep-text str.strip tidy) text) None)))
  (try
    (setv found (if keep-text None (numbers texts points)))
    (except [error QoError]
      (return (Column (relabelled labels texts) :doubt (str error)))))
  (cond
    found (number-column (.take (np.array found float) labels.places) (not-in float (map type found)))
    (and (not keep-text) (all (gfor text texts :if text (in (.lower text) TRUTHS))))
      (Column (relabelled labels (gfor text texts (and text (get TRUTHS (.lower text))))))
    True (Column (relabelled labels texts))))
