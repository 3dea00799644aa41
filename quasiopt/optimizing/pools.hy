"The situations that a critic may be asked about, and drawing among them with known chances."

(import math [prod]
        typing [NamedTuple]
        numpy :as np
        quasiopt.merging.critics [Cases]
        quasiopt.optimizing.contests [Partition]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spaces [Space])

(setv MOST-LISTED 70_000
      MOST-KEPT 4_000
      FEWEST-IN-A-LEAF 4
      HELD-OUT 0.2
      MOST-HELD-OUT 5_000
      ;; A smaller table has no rows to spare.
      FEWEST-TO-HOLD-OUT 100)


(defclass Pool [NamedTuple]
  "Some situations, with the share of the population that each stands for."
  #^ Cases cases
  #^ np.ndarray mass)


(defn #^ Pool thinned [#^ Pool pool #^ np.random.Generator rng]
  "Return a pool like `pool`, of coded rows alone, that is small enough to keep in a report."
  (setv rows (cut (.permutation rng (len pool.mass)) MOST-KEPT))
  (Pool (Cases pool.cases.space (get pool.cases.codes rows)) (get pool.mass rows)))


(defn #^ Pool even-pool [#^ Cases cases]
  "Return the pool in which all `cases` count alike."
  (Pool cases (np.full (len cases) (/ 1 (len cases)))))


(defn #^ (get tuple #(np.ndarray np.ndarray)) divided-rows [#^ int count #^ np.random.Generator rng]
  "Return the rows of a table to choose on, and those held out to check on, which may be none."
  (setv held (if (< count FEWEST-TO-HOLD-OUT) 0 (min MOST-HELD-OUT (int (* HELD-OUT count))))
        order (.permutation rng count))
  #((cut order held None) (cut order held)))


(defn #^ int listed-size [#^ Space space]
  "Return the number of situations in `space`, or 0 if they are too many to list."
  (setv size (prod (gfor v space (if (= v.kind "real") Inf (+ (- v.high v.low) 1 (bool v.missing))))))
  (if (<= size MOST-LISTED) (int size) 0))


(defn #^ (| Pool None) listed-pool [#^ Space space]
  "Return every situation of `space`, or None if there are too many."
  (when (listed-size space)
    (setv axes (lfor v space (np.append (np.arange v.low (+ v.high 1)) (if v.missing [np.nan] [])))
          codes (np.reshape (np.meshgrid #* axes :indexing "ij") #((len space) (prod (map len axes))))
          mass (np.ones (get codes.shape 1)))
    (for [[v column] (zip space codes)]
      (*= mass (np.where (np.isnan column) (or v.missing 0) (/ (- 1 (or v.missing 0)) (+ (- v.high v.low) 1)))))
    (Pool (Cases space (np.ascontiguousarray codes.T)) mass)))


(defn #^ Pool sampled-pool [#^ Space space #^ Partition tree #^ int count #^ np.random.Generator rng]
  "Return about `count` situations drawn by volume, with a few in even the smallest leaf of `tree`."
  (setv drawn (sample space count rng)
        volumes (np.array (lfor box tree.boxes (.volume space box)))
        few (& (< (np.bincount (.places tree drawn) :minlength (len volumes)) FEWEST-IN-A-LEAF) (> volumes 0))
        codes (np.vstack [drawn #* (gfor place (np.flatnonzero few)
                                         (sample space FEWEST-IN-A-LEAF rng (get tree.boxes place)))])
        places (.places tree codes))
  (Pool (Cases space codes) (/ (get volumes places) (get (np.bincount places) places))))


(defn #^ np.ndarray chances [#^ np.ndarray interest #^ np.ndarray costs #^ float calls #^ bool once]
  "Return how often to draw each row, in proportion to its `interest`, so as to spend `calls`.

  With `once`, no row has a chance above 1, and what that saves goes to the others."
  (setv full (np.zeros (len interest) bool))
  (while True
    (setv rest (* interest (bnot full))
          found (+ full (* rest (/ (- calls (@ costs full)) (or (@ costs rest) 1)))))
    (when (not (and once (.any (> found 1))))
      (return found))
    (|= full (> found 1))))


(defn #^ np.ndarray drawn-rows [#^ np.ndarray often #^ np.ndarray order #^ np.random.Generator rng]
  "Return rows, each drawn as `often` as stated on average, at even steps along `order`, and then shuffled."
  (setv totals (np.cumsum (get often order)))
  (.permutation rng (get order (np.searchsorted totals (np.arange (.random rng) (get totals -1)) "right"))))
