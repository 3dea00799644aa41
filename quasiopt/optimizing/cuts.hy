"Finding the one cut that best tells apart where different strategies win."

(import collections.abc [Callable Mapping]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.trees.sampling [in-span]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span interval])

(setv BINS 64)


(defclass Cut [NamedTuple]
  "A test on the variable at `position`: the values in `low` go one way, and all others the other.

  Grouping many named values explains much by chance. `toll` is about how much, in variances of noise."
  #^ int position
  #^ Span low
  (setv #^ int toll 0))


(defclass Scoresheet []
  "Coded rows, with what each strategy gained in each over the row's mean.

  `landmarks` gives a variable's demarcation points in the inputs, where a cut is likelier to belong."

  (defn #^ None __init__ [self #^ Space space #^ np.ndarray codes #^ np.ndarray scores #^ Mapping landmarks]
    (setv self.space space
          self.columns (np.ascontiguousarray codes.T)
          self.gains (np.ascontiguousarray (. (- scores (.mean scores 1 :keepdims True)) T))
          self.landmarks landmarks
          ;; An ordering is a variable, and whether its missing value stands first.
          self.orderings (lfor [position [variable column]] (enumerate (zip space self.columns))
                               first (if (and variable.ordered (.any (np.isnan column))) [False True] [False])
                               #(position first))
          self.ranks (np.array (lfor [position first] self.orderings (ranked (get self.columns position) first))
                               np.int32)))

  (defn #^ np.ndarray goes-low [self #^ Cut test #^ np.ndarray rows]
    "Tell which of `rows` pass `test`."
    (in-span test.low (.take (get self.columns test.position) rows)))

  (defn #^ np.ndarray keys [self #^ int ordering #^ np.ndarray rows #^ np.ndarray leaning]
    "Return the rank of each of `rows` in `ordering`. A one-of's values are ranked by their mean `leaning`."
    (setv ranks (.take (get self.ranks ordering) rows))
    (if (. self space [(get self.orderings ordering 0)] ordered)
        ranks
        (get (np.argsort (np.argsort (/ (np.bincount ranks leaning) (np.maximum 1 (np.bincount ranks))))) ranks))))


(defn #^ np.ndarray ranked [#^ np.ndarray values #^ bool missing-first]
  "Return the place of each of `values` among the distinct ones."
  (get (np.unique (np.where (np.isnan values) (if missing-first -Inf Inf) values) :return-inverse True) 1))


(defn #^ np.ndarray explained [#^ np.ndarray sums #^ Any counts #^ int total]
  "Return the squared error that a cut removes, given the `sums` of centred gains in the `counts` rows below it."
  (/ (* total (np.einsum "a...,a...->..." sums sums)) (np.maximum 1 (* counts (- total counts)))))


(defn #^ (| Cut None) best-cut [#^ Scoresheet sheet #^ np.ndarray rows]
  "Return the cut of `rows` that explains most of the gains, or None if the rows are all one situation.

  The variable is chosen on `BINS` bins, and then the point exactly."
  (when (not sheet.orderings)
    (return None))
  (setv gains (.take sheet.gains rows 1))
  (-= gains (.mean gains 1 :keepdims True))
  (setv leaning (@ (get (np.linalg.eigh (@ gains gains.T)) 1 #(... -1)) gains)
        keys (np.array (lfor ordering (range (len sheet.orderings)) (.keys sheet ordering rows leaning)) np.intp))
  (-= keys (.min keys 1 :keepdims True))
  (setv widths (+ (.max keys 1 :keepdims True) 1)
        bins (.astype (* keys (/ BINS widths)) np.intp)
        sums (np.array (lfor gain gains (lfor line bins (np.bincount line gain BINS))))
        counts (np.array (lfor line bins (np.bincount line None BINS)))
        tolls (lfor [[position _] line] (zip sheet.orderings keys)
                    (if (. sheet space [position] ordered) 0 (- (np.count-nonzero (np.bincount line)) 2)))
        merits (- (.max (explained (.cumsum sums 2) (.cumsum counts 1) (len rows)) 1)
                  (* (np.array tolls) (/ (@ leaning leaning) (len rows))))
        best (int (np.argmax (np.where (> (.ravel widths) 1) merits -Inf))))
  (placed sheet rows best (get keys best)
          (fn [order _] (explained (.cumsum (.take gains order 1) 1) (np.arange 1 (+ (len rows) 1)) (len rows)))))


(defn #^ Cut moved-cut [#^ Scoresheet sheet #^ np.ndarray rows #^ Cut test #^ np.ndarray leaning]
  "Return the best cut on the variable of `test`, where `leaning` is what each row gains by going low."
  (setv goes-low (.goes-low sheet test rows)
        missing-first #(test.position (bool (& test.low.bits MISSING-BIT)))
        ordering (.index sheet.orderings (if (in missing-first sheet.orderings) missing-first #(test.position False)))
        stakes (get (np.where goes-low leaning (- leaning)) (!= leaning 0)))
  (when (<= (.sum stakes) 0)
    (return test))
  ;; A landmark is taken if the rows make it no less than a fifth as likely as the best point.
  (setv spread (sum (gfor taken [goes-low (bnot goes-low)]
                          :setv side (get leaning (& taken (!= leaning 0)))
                          :if (len side)
                          (* (len side) (.var side))))
        slack (+ (* 0.8 (/ spread (.sum stakes))) (* 1e-9 (.mean stakes)))
        moved (placed sheet rows ordering (.keys sheet ordering rows (- leaning))
                      (fn [order marked] (+ (.cumsum (.take leaning order)) (* slack (marked))))))
  (if (and moved (!= (@ leaning (.goes-low sheet moved rows)) (@ leaning goes-low))) moved test))


(defn #^ (| Cut None) placed [#^ Scoresheet sheet #^ np.ndarray rows #^ int ordering #^ np.ndarray keys
                              #^ Callable merits]
  "Return the best cut of `rows` in the order of their `keys`.

  `(merits order marked)` scores a cut after each row, and `(marked)` tells which of those fall on a landmark."
  (setv order (np.argsort keys)
        gaps (np.flatnonzero (np.diff (.take keys order)))
        position (get sheet.orderings ordering 0)
        variable (get sheet.space position)
        values (.take (get sheet.columns position) (.take rows order))
        marks (np.array (.get sheet.landmarks variable []) float))
  (when (not (len gaps))
    (return None))
  (setv scored (merits order (fn [] (> (np.diff (np.searchsorted marks values) :append 0) 0)))
        below (+ 1 (get gaps (np.argmax (get scored gaps)))))
  (if variable.ordered
      (Cut position (span-below variable (get values 0) (get values (- below 1)) (get values below) marks))
      (Cut position (.group variable (map variable.value (np.unique (cut values below)))) (- (len gaps) 1))))


(defn #^ Span span-below [#^ Any variable #^ float first #^ float last #^ float beyond #^ np.ndarray marks]
  "Return a span that holds the codes `first` to `last` but not `beyond`. It ends on a mark or a plain number."
  (setv bit (if (np.isnan first) MISSING-BIT 0)
        inside (get marks (& (>= marks last) (< marks beyond))))
  (cond
    (np.isnan last) ONLY-MISSING
    (np.isnan beyond) (._replace variable.whole :bits 0)
    True (interval variable.whole.low
                   (.point variable (if (len inside)
                                        (get inside (// (len inside) 2))
                                        (.example variable (Span (.below variable last) (.below variable beyond) 0))))
                   bit)))
