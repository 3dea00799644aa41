"A contest that has already been judged: a table with each strategy's outcome in each row."

(import collections.abc [Iterable Mapping Sequence]
        typing [Any]
        numpy :as np
        quasiopt.credit.outcomes [outcome-cells]
        quasiopt.merging.critics [Population]
        quasiopt.optimizing.contests [NO-MOVE Contest Sample as-column first-alike]
        quasiopt.optimizing.pools [divided-rows even-pool]
        quasiopt.support.errors [QoError listing]
        quasiopt.tables.columns [Table]
        quasiopt.trees.strategies [Strategy])


(defn #^ bool column-names? [#^ Any outcomes]
  "Tell whether `outcomes` names columns, as a list or a dict by strategy, and is not itself a table."
  (and (isinstance outcomes Iterable)
       (not (or (isinstance outcomes str) (hasattr outcomes "columns")))
       (all (gfor item (if (isinstance outcomes Mapping) (.values outcomes) outcomes)
                  (isinstance item str)))))


(defn #^ (get list str) outcome-columns [#^ (get Sequence str) names #^ Any columns]
  "Return the column of each strategy in `names`. `columns` is a list in their order, or a dict by name."
  (when (if (isinstance columns Mapping) (!= (set columns) (set names)) (!= (len columns) (len names)))
    (raise (QoError f":outcomes needs one column for each of {(listing names)}, not {(listing columns)}.")))
  (if (isinstance columns Mapping) (lfor name names (get columns name)) (list columns)))


(defn #^ np.ndarray outcomes-in [#^ Table table #^ str column]
  "Return the numbers in `column`, which may have no gap."
  (setv cells (outcome-cells table column))
  (when (.any (np.isnan cells))
    (raise (QoError (+ f"{(.where table (int (np.argmax (np.isnan cells))))}: {column !r} is missing. "
                       "Each row needs every strategy's outcome, so leave out the rows that lack one."))))
  cells)


(defclass Record []
  "A contest and its outcomes. It answers as a `Hearing` does, from rows in the place of calls."

  (setv steady False
        exact False
        calls 0)

  (defn #^ None __init__ [self #^ Contest contest #^ Table table #^ (get Sequence str) columns
                          #^ np.random.Generator rng]
    (setv #^ Any cases (. (Population contest.space table) real)
          self.contest contest
          self.rng rng
          self.notes table.notes
          self.codes cases.codes
          self.outcomes (np.column-stack (lfor column columns (outcomes-in table column)))
          [self.own held] (divided-rows table.size rng)
          self.pool (even-pool (get cases self.own))
          self.held (if (len held) held self.own)
          self.basis (if (len held) "held-out rows" "the rows given")))

  (defn #^ Sample sample [self #^ np.ndarray rows #^ (get Sequence Strategy) strategies]
    "Return the score of `strategies` in `rows`: the mean outcome of the inputs that make the same move."
    (setv moves (.moves-of self.contest strategies (get self.codes rows))
          rows (get rows (!= (get moves.T 0) NO-MOVE))
          moves (get moves (!= (get moves.T 0) NO-MOVE))
          alike (first-alike moves)
          places (+ alike (* (get alike.shape 1) (as-column (np.arange (len rows)))))
          own (.ravel (get places #(... (slice (get self.outcomes.shape 1)))))
          totals (np.bincount own (.ravel (get self.outcomes rows))))
    (Sample (get self.codes rows) moves (/ (get totals places) (get (np.bincount own) places))
            (/ (np.ones (len rows)) (len rows))))

  (defn #^ Sample gather [self]
    (.sample self self.own self.contest.inputs))

  (defn #^ Sample check [self #^ Strategy result #^ int best]
    (.sample self self.held [#* self.contest.inputs result])))
