"How far each arm leads the best input in each cell, where a cell is a leaf of the Super Tree within one zone.

A cell with few rows borrows from its zone, and a zone from the whole space, by as much as they are seen to be
alike (empirical Bayes)."

(import math [log sqrt]
        typing [NamedTuple]
        numpy :as np
        quasiopt.optimizing.contests [NO-MOVE Sample as-column first-alike])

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


(defn #^ np.ndarray trust [#^ np.ndarray gaps #^ np.ndarray doubts #^ np.ndarray seen]
  "Return how far to believe each of the `gaps` that were `seen`, to which noise alone gives the variance `doubts`."
  (setv noisy (& seen (> doubts 0))
        count (max 1 (int (.sum noisy)))
        ;; The true spread, by DerSimonian and Laird, less three standard errors.
        spread (/ (- (.sum (ratio (* noisy (** gaps 2)) doubts)) count (* 3 (sqrt (* 2 count))))
                  (or (.sum (ratio noisy doubts)) 1))
        ;; A gap that stands out from all the others answers for itself.
        own (np.maximum (max 0 spread) (- (** gaps 2) (* (+ 4 (* 2 (log count))) doubts))))
  (np.where noisy (ratio own (+ own doubts)) seen))


(defn #^ (get tuple #(np.ndarray np.ndarray)) shrunk [#^ (get list np.ndarray) levels #^ np.ndarray bid-of
                                                      #^ np.ndarray leads #^ np.ndarray weights #^ bool exact]
  "Return each bid's lead and its standard error, from `leads` that were seen for the bids `bid-of`.

  Each of `levels` numbers ever smaller groups of bids. A group's mean is drawn toward that of the one above it."
  (setv tallies (lfor groups levels (tally (get groups bid-of) (+ 1 (.max groups)) leads weights))
        own (get tallies -1)
        freedom (.freedom own)
        noise (np.full (len freedom) (if (.any freedom)
                                         (/ (.sum own.squares) (.sum freedom))
                                         (/ (@ leads leads) (max 1 (len leads)))))
        ;; To trail the best input needs no proof, but to lead it does.
        lead (get (np.minimum 0 (. tallies [0] mean)) (get levels 0))
        variance (* (not exact) (get (.doubt (get tallies 0) (get noise 0)) (get levels 0))))
  (for [[groups found] (zip levels tallies)]
    (setv member (get (np.unique groups :return-index True) 1)
          doubts (* (.doubt found (get noise member)) (not exact))
          gaps (- found.mean (get lead member))
          belief (trust gaps doubts (> found.rows 0))
          lead (get (+ (get lead member) (* belief gaps)) groups)
          variance (get (+ (* (** belief 2) doubts) (* (** (- 1 belief) 2) (get variance member))) groups)
          noise (get (leaning (np.bincount groups own.squares) (np.bincount groups freedom) (get noise member))
                     groups)))
  #(lead (np.sqrt variance)))


(defn #^ np.ndarray numbered [#^ np.ndarray #* keys]
  "Return a number from 0 up for each distinct combination of `keys`, which are arrays of small integers."
  (setv spread (np.broadcast-arrays #* (gfor key keys (- key (.min key)))))
  (get (np.unique (np.ravel-multi-index spread (lfor key spread (+ 1 (.max key)))) :return-inverse True) 1))


(defclass Standings [NamedTuple]
  "A row for each cell and a column for each arm. `error` is that of the arm's lead over the best input."
  #^ np.ndarray quality
  #^ np.ndarray error
  #^ np.ndarray support)


(defn #^ Standings standings [#^ Sample sample #^ np.ndarray cell-of #^ np.ndarray zone-of #^ np.ndarray labels
                              #^ int best #^ bool exact]
  "Return how the arms stand, given each row's cell and each cell's zone.

  `labels` has a row for each cell and a column for each arm. Within a zone, like labels pool their leads."
  (setv [count width] labels.shape
        base (get sample.scores.T best)
        whole (tally cell-of count base sample.weights)
        zoned (tally (get zone-of cell-of) (+ 1 (.max zone-of)) base sample.weights)
        ;; A bid is an arm in a cell, where arms with one label are one bid.
        spokesmen (first-alike labels)
        bids (+ spokesmen (* width (as-column (np.arange count))))
        pairs (numbered labels (get labels #(... [best])))
        [rows arms] (np.nonzero (& (!= sample.moves (get sample.moves #(... [best])))
                                   (!= sample.moves NO-MOVE)
                                   (= (get spokesmen cell-of) (np.arange width))))
        bid-of (get bids #((get cell-of rows) arms))
        weights (get sample.weights rows)
        [lead error] (shrunk [(.ravel pairs) (.ravel (numbered (as-column zone-of) pairs)) (np.arange bids.size)]
                             bid-of (- (get sample.scores #(rows arms)) (get base rows)) weights exact)
        departing (np.where (as-column whole.rows)
                            (ratio (get (np.bincount bid-of weights bids.size) bids) (as-column whole.weight)) 1))
  (Standings (+ (as-column (np.where whole.rows whole.mean (get zoned.mean zone-of))) (* departing (get lead bids)))
             (* departing (get error bids))
             whole.rows))
