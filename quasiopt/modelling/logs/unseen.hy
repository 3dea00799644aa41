"The parts of a leaf that its rows never reached, where that is more than chance."

(import numpy :as np
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span interval]
        quasiopt.trees.variables [Variable])

;; A stretch is unseen if it is this share of its leaf, and would have held twice `NEIGHBOURS`
;; rows at the density beside it. A thin tail, or the step of a grid, is therefore not.
(setv LEAST-SHARE 0.15
      NEIGHBOURS 12
      ;; A named value is unseen if no row has it, or none here where this many were to be expected.
      EXPECTED-ROWS 15
      ROWS-FOR-A-STEP 20_000)


(defclass Coverage []
  "How the rows `codes` spread over `space`. `unseen` is the share of it that has been marked."

  (defn #^ None __init__ [self #^ Space space #^ np.ndarray codes]
    (setv self.space space
          self.codes codes
          self.unseen 0.0
          self.shares (lfor [v column] (zip space codes.T) (/ (bit-counts v column) (len column)))
          self.steps (lfor column codes.T (usual-step column))))

  (defn #^ Node marked [self #^ Leaf seen #^ np.ndarray rows #^ Box box]
    "Return the leaf `seen` of `rows`, with each unseen part of its `box` cut off as a leaf of the same action."
    (setv #^ Node node seen
          covered 1.0
          columns (. (.take self.codes rows :axis 0) T))
    (for [[v span column shares step] (zip self.space box columns self.shares self.steps)]
      (setv absent (& span.bits (unseen-bits v column shares))
            pieces (if v.ordered
                       (stretches v span column step)
                       [#((Span 0 0 (& span.bits (bnot (| absent MISSING-BIT)))) True)
                        #((Span 0 0 (& absent (bnot MISSING-BIT))) False)])
            branches (lfor [part reached] [#* pieces #((Span 0 0 (& span.bits MISSING-BIT)) (not (& absent MISSING-BIT)))]
                           :if part
                           #(part reached)))
      (when (not (all (gfor [_ reached] branches reached)))
        (*= covered (/ (sum (gfor [part reached] branches :if reached (.share v part))) (or (.share v span) 1)))
        (setv node (flat-split v (lfor [part reached] branches
                                       #(part (if reached node (leaf seen.action :probability 0.0 :support 0 :unseen True))))))))
    (when (< covered 1)
      (+= self.unseen (* (- 1 covered) (.volume self.space box))))
    node))


(defn #^ np.ndarray bit-counts [#^ Variable v #^ np.ndarray column]
  "Return how many of `column` have each bit of a span of `v`: missing, and then each value of a one-of."
  (cond
    (not v.ordered) (np.bincount (.astype (np.fmax (+ column 1) 0) int) :minlength (+ (len v.values) 1))
    (is v.missing None) (np.empty 0)
    True (np.array [(np.count-nonzero (np.isnan column))])))


(defn #^ int unseen-bits [#^ Variable v #^ np.ndarray column #^ np.ndarray shares]
  "Return the bits of the values that `column` lacks, given their `shares` in the whole log."
  (if (len shares)
      (int.from-bytes (np.packbits (& (= (bit-counts v column) 0) (| (= shares 0) (>= (* shares (len column)) EXPECTED-ROWS)))
                                   :bitorder "little")
                      "little")
      0))


(defn #^ float usual-step [#^ np.ndarray column]
  "Return the median distance between neighbouring values of `column`."
  (setv steps (np.diff (np.unique (cut column None None (+ (// (len column) ROWS-FOR-A-STEP) 1)))))
  (if (.any (> steps 0)) (float (np.nanmedian steps)) 0.0))


(defn #^ (get list (get tuple #(Span bool))) stretches [#^ Variable v #^ Span span #^ np.ndarray column #^ float step]
  "Return the interval of `span` in rising pieces, each with whether `column` reached it."
  (setv rising (if (> (len column) NEIGHBOURS) (np.sort (get column (= column column))) [])
        [low high] [(max span.low (.below v v.low)) (min span.high v.high)]
        pieces []
        start span.low)
  (when (> (len rising) NEIGHBOURS)
    (setv ends (np.concatenate [[low] rising [high]])
          gaps (np.diff ends)
          last (len rising)
          least (max (* LEAST-SHARE (- high low)) (* 1.5 step) 0.0))
    (for [i (.tolist (np.flatnonzero (> gaps least)))]
      (setv beside (max (- (get ends i) (get ends (min i (max 1 (- i NEIGHBOURS)))))
                        (- (get ends (max (+ i 1) (min last (+ i 1 NEIGHBOURS)))) (get ends (+ i 1))))
            gap (interval (if (= i 0) span.low (.point v (get ends i)))
                          (if (= i last) span.high (.point v (.below v (get ends (+ i 1)))))))
      (when (and gap (> (get gaps i) (* 2 beside)))
        (.extend pieces [#((interval start gap.low) True) #(gap False)])
        (setv start gap.high))))
  [#* pieces #((interval start span.high) True)])
