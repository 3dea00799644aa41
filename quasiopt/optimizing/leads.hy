"How far each arm leads the best input in each cell, where a cell is a leaf of the Super Tree within one zone.

A cell with few rows borrows from its zone, by as much as the cells are seen to be alike (empirical Bayes)."

(import math [log sqrt]
        typing [NamedTuple]
        numpy :as np
        quasiopt.optimizing.contests [NO-MOVE Sample])

;; A group's variance leans on that of the wider group, as if on this many more rows.
(setv BORROWED-ROWS 3)


(defclass Tally [NamedTuple]
  "For each group of rows: their number, weight, mean and squared deviations, and the worth of the mean in rows."
  #^ np.ndarray rows
  #^ np.ndarray weight
  #^ np.ndarray mean
  #^ np.ndarray squares
  #^ np.ndarray worth

  (defn #^ np.ndarray freedom [self]
    (np.maximum 0 (- self.rows 1)))

  (defn #^ np.ndarray doubt [self #^ np.ndarray wider]
    "Return the variance of each mean, given the variance of one row in the `wider` group."
    (ratio (leaning self.squares (.freedom self) wider) self.worth)))


(defn #^ np.ndarray ratio [#^ np.ndarray above #^ np.ndarray below]
  "Return `above` over `below`, and 0 where that is 0."
  (/ above (np.where (> below 0) below np.inf)))


(defn #^ np.ndarray leaning [#^ np.ndarray squares #^ np.ndarray freedom #^ np.ndarray wider]
  "Return the variance that `squares` show, leaning on the `wider` one."
  (/ (+ squares (* BORROWED-ROWS wider)) (+ freedom BORROWED-ROWS)))


(defn #^ Tally tally [#^ np.ndarray groups #^ int count #^ np.ndarray values #^ np.ndarray weights]
  "Return the tally of `values` in each of `count` groups."
  (setv rows (np.bincount groups None count)
        weight (np.bincount groups weights count)
        mean (ratio (np.bincount groups (* weights values) count) weight))
  (Tally rows weight mean
         (* rows (ratio (np.bincount groups (* weights (** (- values (get mean groups)) 2)) count) weight))
         (ratio (** weight 2) (np.bincount groups (** weights 2) count))))


(defn #^ np.ndarray trust [#^ np.ndarray gaps #^ np.ndarray doubts]
  "Return how far to believe each cell's gap from its zone, where noise alone gives it the variance in `doubts`."
  (setv noisy (> doubts 0)
        count (max 1 (int (.sum noisy)))
        ;; The cells' own spread, by DerSimonian and Laird, less two standard errors.
        spread (/ (- (.sum (ratio (** gaps 2) doubts)) count (* 2 (sqrt (* 2 count))))
                  (or (.sum (ratio noisy doubts)) 1))
        ;; A cell that stands out from all the others answers for itself.
        own (np.maximum (max 0 spread) (- (** gaps 2) (* (+ 4 (* 2 (log count))) doubts))))
  (np.where noisy (ratio own (+ own doubts)) 1))


(defn #^ (get tuple #(np.ndarray np.ndarray)) shrunk [#^ Tally cells #^ Tally zones #^ np.ndarray zone-of]
  "Return the lead in each of `cells`, drawn toward that of its zone, and its standard error."
  (setv freedom (.freedom cells)
        overall (if (.any freedom)
                    (/ (.sum cells.squares) (.sum freedom))
                    (/ (@ cells.rows (** cells.mean 2)) (max 1 (.sum cells.rows))))
        noise (leaning (np.bincount zone-of cells.squares (len zones.rows)) (np.bincount zone-of freedom (len zones.rows))
                       overall)
        prior (get zones.mean zone-of)
        doubts (.doubt cells (get noise zone-of))
        seen (> cells.rows 0)
        belief (np.zeros (len seen))
        (get belief seen) (trust (get (- cells.mean prior) seen) (get doubts seen)))
  #((+ prior (* belief (- cells.mean prior)))
    (np.sqrt (+ (* belief belief doubts) (* (- 1 belief) (- 1 belief) (get (.doubt zones noise) zone-of))))))


(defclass Standings [NamedTuple]
  "A row for each cell and a column for each arm. `error` is that of the arm's lead over the best input."
  #^ np.ndarray quality
  #^ np.ndarray error
  #^ np.ndarray support)


(defn #^ Standings standings [#^ Sample sample #^ np.ndarray cell-of #^ np.ndarray zone-of #^ int best #^ int inputs
                              #^ bool exact]
  "Return how the arms stand, given each row's cell and each cell's zone. The first arms are the `inputs`."
  (setv count (len zone-of)
        zone-count (+ 1 (int (.max zone-of)))
        base (get sample.scores.T best)
        whole (tally cell-of count base sample.weights)
        level (np.where whole.rows whole.mean (get (. (tally (get zone-of cell-of) zone-count base sample.weights) mean) zone-of))
        found (Standings (np.empty #(count (get sample.moves.shape 1))) (np.zeros #(count (get sample.moves.shape 1))) whole.rows))
  (for [[arm [moves scores]] (enumerate (zip sample.moves.T sample.scores.T))]
    (setv rows (np.flatnonzero (& (!= moves (get sample.moves.T best)) (!= moves NO-MOVE)))
          ;; A further action is another action in each leaf, so its zone says nothing of it.
          pooled (if (< arm inputs) rows (cut rows 0))
          leads (- scores base)
          cells (tally (get cell-of rows) count (get leads rows) (get sample.weights rows))
          zones (tally (get zone-of (get cell-of pooled)) zone-count (get leads pooled) (get sample.weights pooled))
          [lead error] (if exact
                           #((np.where cells.rows cells.mean (get zones.mean zone-of)) 0)
                           (shrunk cells zones zone-of))
          departing (np.where whole.rows (ratio cells.weight whole.weight) 1)
          (get found.quality.T arm) (+ level (* departing lead))
          (get found.error.T arm) (* departing error)))
  found)
