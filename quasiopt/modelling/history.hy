"Variables that describe what came before each row of a log (1983, section 2)."

(import collections.abc [Iterator Sequence]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.spaces [Space]
        quasiopt.tables.coding [empty-cells infer-space]
        quasiopt.tables.columns [Column Labels Table combinations]
        quasiopt.tables.reading [as-names read-table]
        quasiopt.tables.roles [action-names])

(setv MOST-SHARES 20)


(defn #^ Table with-history [#^ Any table #^ (| str (get Sequence str) None) [columns None] *
                             #^ (| str (get Sequence str) None) [episode None] #^ int [last 1]
                             #^ bool [running True] #^ (| int None) [window None]]
  "Return `table`, whose rows are in order of time, with variables for the past of `columns`.

  They default to the action. A column x gives \"last x\", then \"x 2 back\" and so on up to `last`.
  With `running` it gives \"share of x v\" for each value v, or \"mean x\" for more than 20
  numbers, over all earlier rows or the latest `window`. The past starts afresh for each value of
  the `episode` columns, whose rows may be interleaved. Where there is no past, a cell is empty."
  (when (not (and (isinstance last int) (<= 0 last 1000)))
    (raise (QoError f":last must be a whole number from 0 to 1000, not {last !r}.")))
  (when (not (or (is window None) (and (isinstance window int) (> window 0))))
    (raise (QoError f":window must be a whole number above 0, not {window !r}.")))
  (setv log (read-table table)
        past (Past (combinations (gfor name (as-names (or episode [])) (. log (column name) labels places)) log.size))
        added (dfor name (action-names log columns (as-names (or episode [])))
                    :setv column (.column log name)
                    [title new] [#* (gfor back (range 1 (+ last 1))
                                          #((if (= back 1) f"last {name}" f"{name} {back} back") (.earlier past column back)))
                                 #* (if running (running-columns past name column (or window log.size)) [])]
                    title new))
  (for [title added]
    (when (in title log)
      (raise (QoError f"The table already has a column {title !r}. Rename it."))))
  ;; The new columns go first, so that the last column is still the action.
  (setv longer (Table (| added log.columns) log.source log.notes))
  (when log.space
    (setv longer.space (Space [#* log.space #* (infer-space longer (lfor [title column] (.items added)
                                                                         :if (not (.all (empty-cells column)))
                                                                         title))])))
  longer)


(defclass Past []
  "The rows gathered by episode: their `order`, each row's `place` in it, and how many of its episode come before."

  (defn #^ None __init__ [self #^ np.ndarray episodes]
    (setv self.order (np.argsort episodes :kind "stable")
          self.place (np.argsort self.order)
          self.age (- self.place (np.searchsorted (get episodes self.order) episodes))))

  (defn #^ Column earlier [self #^ Column column #^ int back]
    "Return the cells of `column` from `back` rows before."
    (setv rows (get self.order (np.maximum (- self.place back) 0))
          known (>= self.age back))
    (when column.numeric
      (return (Column (np.where known (get column.array rows) np.nan) column.kind)))
    (setv [values places] column.labels
          padded (if (in None values) values [#* values None]))
    (Column (Labels padded (np.where known (get places rows) (.index padded None))) column.kind))

  (defn #^ Column mean [self #^ np.ndarray numbers #^ int window]
    "Return the mean of the filled `numbers` in the `window` rows before each."
    (defn #^ np.ndarray total [#^ np.ndarray amounts]
      (setv sums (np.append 0 (np.cumsum (get amounts self.order))))
      (- (get sums self.place) (get sums (- self.place (np.minimum self.age window)))))
    (setv filled (np.isfinite numbers))
    (with [(np.errstate :invalid "ignore")]
      (Column (/ (total (np.where filled numbers 0)) (total filled)) "real"))))


(defn #^ (get Iterator (get tuple #(str Column))) running-columns [#^ Past past #^ str name #^ Column column #^ int window]
  "Yield the name and cells of each running frequency of `column`, or of its running mean."
  (setv [values places] column.labels
        empty (np.take (np.array (lfor value values (if (is value None) np.nan 0.0))) places))
  (cond
    (<= (len values) MOST-SHARES)
      (for [[i value] (enumerate values) :if (is-not value None)]
        (yield #(f"share of {name} {value}" (.mean past (+ empty (= places i)) window))))
    column.numeric (yield #(f"mean {name}" (.mean past column.array window)))
    True (raise (QoError (+ f"Column {name !r} has {(len values) :,} values, and shares are kept for at most "
                            f"{MOST-SHARES}. Pass :running False.")))))
