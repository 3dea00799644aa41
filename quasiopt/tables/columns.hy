"A table is named columns. A column is an array, or distinct values and the place of each cell among them."

(import collections.abc [Callable Iterable Iterator Mapping]
        functools [cached-property]
        pathlib [Path]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.errors [QoError listing suggestion]
        quasiopt.trees.actions [action-key]
        quasiopt.trees.values [plain-cell]
        quasiopt.trees.variables [LARGEST-INT]
        quasiopt.tables.cells [folded])


(defclass Labels [NamedTuple]
  "Distinct plain values, with None for an empty cell, and the place of each row's value among them."
  #^ list values
  #^ np.ndarray places

  (defn #^ np.ndarray where [self #^ Callable test]
    "Return which rows have a value that passes `test`."
    (.take (np.fromiter (map test self.values) bool (len self.values)) self.places))

  (defn #^ "Labels" used [self]
    "Return these labels without the values that no row has."
    (setv [kept places] (factorised self.places))
    (Labels (lfor i (.tolist kept) (get self.values i)) places)))


(defclass Column []
  "The cells of one column. Give the `kind` of its variable only where the cells do not tell it.

  A `doubt` says why the cells cannot be trusted. It is an error only if the column is used."

  (defn #^ None __init__ [self #^ (| np.ndarray Labels) cells #^ (| str None) [kind None] #^ str [doubt ""]]
    (setv self.cells cells
          self.doubt doubt
          self.given-kind kind
          self.title "A column"
          self.numeric (and (isinstance cells np.ndarray) (in cells.dtype.kind "iuf"))))

  (defn [cached-property] #^ str kind [self]
    "The kind of the column's variable. Whole numbers give an int, however they are stored."
    (cond
      self.given-kind self.given-kind
      (not self.numeric) "one-of"
      (whole? self.array) "int"
      True "real"))

  (defn #^ int __len__ [self]
    (len (if (isinstance self.cells Labels) self.cells.places self.cells)))

  (defn [cached-property] #^ np.ndarray array [self]
    "The cells as numbers with NaN where empty, or as objects with None."
    (if (or (isinstance self.cells Labels) (in self.cells.dtype.kind "Mm"))
        (.take (objects self.labels.values) self.labels.places)
        self.cells))

  (defn [cached-property] #^ Labels labels [self]
    "The distinct values of the cells."
    (cond
      (isinstance self.cells Labels) self.cells
      (in self.cells.dtype.kind "iufb") (number-labels self.cells self.kind)
      (in self.cells.dtype.kind "Mm") (time-labels self.cells)
      True (try
             (object-labels (.tolist self.cells))
             (except [error QoError]
               (raise (QoError f"{self.title}: {(.replace (str error) "an action" "a cell")}") :from None)))))

  (defn #^ list plain [self]
    "Return the cells as Python's own values, with None where empty."
    (cond
      (not self.numeric) (lfor cell (.tolist self.array) (plain-cell cell (fn [other] other)))
      (= self.array.dtype.kind "f") (plain-numbers self.array self.kind)
      True (.tolist self.array))))


(defn #^ np.ndarray objects [#^ list values]
  "Return `values` as a flat array, even if they are themselves sequences."
  (np.fromiter values object (len values)))


(defn #^ bool whole? [#^ np.ndarray numbers]
  "Tell whether all `numbers` but NaN are whole, and small enough for an int variable."
  (not (.any (| (> numbers (np.floor numbers)) (> (np.abs numbers) (np.float64 LARGEST-INT))))))


(defn #^ list plain-numbers [#^ np.ndarray numbers #^ str kind]
  "Return `numbers` as a list, with None for NaN."
  (lfor x (.tolist numbers) (cond (!= x x) None (= kind "int") (int x) True x)))


(defn #^ Labels number-labels [#^ np.ndarray cells #^ str kind]
  "Return the labels of an array of numbers, in rising order."
  (setv values (np.unique cells))
  (Labels (plain-numbers values kind) (np.searchsorted values cells)))


(defn #^ Labels time-labels [#^ np.ndarray cells]
  "Return the labels of an array of times or durations, which are text."
  (setv [values places] (np.unique cells :return-inverse True))
  (Labels (list (map plain-cell values)) places))


(defn #^ (get tuple #(np.ndarray np.ndarray)) factorised [#^ np.ndarray keys]
  "Return the distinct `keys`, which are whole numbers from 0, and the place of each key among them."
  (if (< (.max keys :initial 0) (* 4 (len keys)))
      (do (setv used (> (np.bincount keys) 0))
          #((np.flatnonzero used) (.take (- (np.cumsum used) 1) keys)))
      (np.unique keys :return-inverse True)))


(defn #^ np.ndarray combinations [#^ (get Iterable np.ndarray) columns #^ int size]
  "Return for each of `size` rows a number from 0, equal where all the `columns` of places are equal."
  (setv keys (np.zeros size np.int64))
  (for [places columns]
    (when (>= (.max keys :initial 0) (** 2 31))
      (setv keys (get (factorised keys) 1)))
    (setv keys (+ (* keys (+ (int (.max places :initial 0)) 1)) places)))
  (get (factorised keys) 1))


(defn #^ np.ndarray first-rows [#^ np.ndarray places #^ int count]
  "Return the first row that has each of `count` places, or -1."
  (setv rows (np.full count -1)
        (get rows (cut places None None -1)) (cut (np.arange (len places)) None None -1))
  rows)


(defn #^ Labels distinct-labels [#^ list cells]
  "Return the labels of `cells` that are the same just when they are equal, in order of first appearance."
  (setv place (dict (zip (dict.fromkeys cells) (range (len cells)))))
  (Labels (list place) (np.fromiter (map place.__getitem__ cells) np.intp (len cells))))


(defn #^ Labels object-labels [#^ list cells]
  "Return the labels of any `cells`, in order of first appearance."
  (when (<= (set (map type cells)) #{str (type None)})
    (return (distinct-labels cells)))
  (setv cells (list (map plain-cell cells))
        keys (list (map action-key cells)))
  (Labels (list (.values (dict (zip keys cells)))) (. (distinct-labels keys) places)))


(defn #^ Labels relabelled [#^ Labels labels #^ Iterable values]
  "Return `labels` with new `values` in the place of the old, of which some may now be equal."
  (setv merged (object-labels (list values)))
  (Labels merged.values (.take merged.places labels.places)))


(defclass Table [Mapping]
  "A mapping from column name to array. A name matches in any case and spacing. Make one with `read-table`.

  `size` is the number of rows. `notes` tell what reading set aside. `separator` is that of its file,
  and `decimal` the decimal mark that was named or that its cells show; either may be empty.
  `space` is that of its variables, where whatever made the table knows it."

  (defn #^ None __init__ [self #^ (get dict #(str Column)) columns #^ str [source ""] #^ Iterable [notes #()]
                          #^ str [separator ""] #^ str [decimal ""] #^ bool [decimal-named False]]
    (setv self.columns columns
          self.source source
          self.separator separator
          self.decimal decimal
          self.decimal-named decimal-named
          #^ Any self.space None
          self.notes (tuple notes)
          self.size (max (map len (.values columns)) :default 0))
    (for [[name column] (.items columns)]
      (setv column.title f"Column {name !r}")
      (when (!= (len column) self.size)
        (raise (QoError f"Column {name !r} has {(len column)} cells, but another has {self.size}.")))))

  (defn #^ (get Iterator str) __iter__ [self] (iter self.columns))
  (defn #^ int __len__ [self] (len self.columns))
  (defn #^ bool __contains__ [self #^ object name] (bool (.matches self name)))
  (defn #^ np.ndarray __getitem__ [self #^ str name] (. self (column name) array))
  (defn #^ Any get [self #^ str name #^ Any [default None]] (if (in name self) (get self name) default))
  (defn #^ str __repr__ [self] f"<table of {self.size :,} rows: {(listing self 20)}>")

  (defn [property] #^ str stem [self]
    "The name of the table's file without its suffixes, if it has one."
    (get (.split (. (Path self.source) name) ".") 0))

  (defn #^ (get list str) matches [self #^ Any name]
    "Return the columns that `name` could mean."
    (if (in name self.columns)
        [name]
        (lfor own self.columns :if (= (folded own) (folded name)) own)))

  (defn #^ str name-of [self #^ Any name]
    "Return the table's own spelling of the column `name`."
    (match (.matches self name)
      [own] own
      [] (raise (QoError f"{(or self.source "The table")} has no column {name !r}. {(suggestion name self)}"))
      several (raise (QoError f"The column {name !r} could be any of {(listing several)}."))))

  (defn #^ Column column [self #^ Any name]
    "Return the column `name`."
    (setv found (get self.columns (.name-of self name)))
    (when found.doubt
      (raise (QoError found.doubt)))
    found)

  (defn #^ (get list dict) rows [self]
    "Return each row as a dict of plain values, with None where a cell is empty."
    (lfor cells (zip #* (gfor column (.values self.columns) (.plain column))) (dict (zip self.columns cells))))

  (defn #^ str where [self #^ Any index]
    "Return the words for the row at `index`, to start a message."
    (if self.source
        f"{self.source}, data row {(+ index 1)}"
        f"Row {(+ index 1)} (index {index})")))
