"The parts of a leaf that its rows never reached, where that is more than chance.

A hole in one variable over the whole log is cut from every leaf. Related variables leave many more
holes within each leaf, and to cut them all would bury the tree, so a leaf loses only its largest."

(import numpy :as np
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Box Span interval meet]
        quasiopt.trees.variables [Variable]
        quasiopt.formulas.conditions [united]
        quasiopt.tables.conditions [complement])

;; A stretch is a hole if it would have held twice `NEIGHBOURS` rows at the density beside it.
;; A thin tail, or the step of a grid, is therefore not.
(setv NEIGHBOURS 8
      LEAST-SHARE 0.1
      LEAST-SHARE-OF-LEAF 0.3
      FEWEST-ROWS-OF-LEAF 100
      ;; A named value is a hole in a leaf where this many of its rows were to be expected.
      EXPECTED-ROWS 15
      ROWS-FOR-A-STEP 20_000)


(defclass Coverage []
  "How the rows `codes` spread over `space`. `unseen` is the share of it that has been marked."

  (defn #^ None __init__ [self #^ Space space #^ np.ndarray codes]
    (setv self.space space
          self.codes codes
          self.unseen 0.0
          self.shares (lfor [v column] (zip space codes.T) (/ (bit-counts v column) (len column)))
          self.steps (lfor column codes.T (usual-step column))
          self.holes (lfor [v column shares step] (zip space codes.T self.shares self.steps)
                           [(meet v.whole (flagged (= shares 0))) #* (gaps v v.whole column step LEAST-SHARE)])))

  (defn #^ list own-holes [self #^ np.ndarray rows #^ Box box]
    "Return the largest hole that `rows` leave in `box`, if any, as its variable and span."
    (setv found (lfor [v span column shares step]
                      (zip self.space box (. (.take self.codes rows :axis 0) T) self.shares self.steps)
                      hole [(meet span (flagged (& (= (bit-counts v column) 0) (>= (* shares (len rows)) EXPECTED-ROWS))))
                            #* (gaps v span column step LEAST-SHARE-OF-LEAF)]
                      :setv fresh (share-of v (outside v (get self.holes (get self.space.positions v)) hole) span)
                      :if (>= fresh LEAST-SHARE)
                      #(fresh v hole)))
    (lfor [_ v hole] (cut (sorted found :key (fn [one] (- (get one 0)))) 1) #(v hole)))

  (defn #^ Node marked [self #^ Leaf seen #^ np.ndarray rows #^ Box box]
    "Return the leaf `seen` of `rows`, with each unseen part of its `box` cut off as a leaf of the same action."
    (setv #^ Node node seen
          covered 1.0
          own (if (>= (len rows) FEWEST-ROWS-OF-LEAF) (.own-holes self rows box) []))
    (for [[v span common] (zip self.space box self.holes)]
      (setv holes (list (filter None (gfor hole (+ common (lfor [owner hole] own :if (is owner v) hole)) (meet hole span)))))
      (when holes
        (setv reached (outside v holes span)
              guess (leaf seen.action :unseen True)
              node (flat-split v (+ (lfor part reached #(part node)) (lfor part (apart (united holes)) #(part guess)))))
        (*= covered (share-of v reached span))))
    (when (< covered 1)
      (+= self.unseen (* (- 1 covered) (.volume self.space box))))
    node))


(defn #^ (get list Span) apart [#^ (| list tuple) spans]
  "Return `spans` with the missing value as a span of its own."
  (list (filter None (gfor span spans part [(._replace span :bits (& span.bits (bnot MISSING-BIT))) (meet span ONLY-MISSING)] part))))


(defn #^ (get list Span) outside [#^ Variable v #^ (get list Span) holes #^ Span span]
  "Return the parts of `span` that are in none of `holes`."
  (apart (lfor part (complement (united holes) v) (meet part span))))


(defn #^ float share-of [#^ Variable v #^ (get list Span) parts #^ Span span]
  "Return the share of `span` that its `parts` hold."
  (/ (sum (map v.share parts)) (or (.share v span) 1)))


(defn #^ np.ndarray bit-counts [#^ Variable v #^ np.ndarray column]
  "Return how many of `column` have each bit of a span of `v`: missing, and then each value of a one-of."
  (cond
    (not v.ordered) (np.bincount (.astype (np.fmax (+ column 1) 0) int) :minlength (+ v.code-count 1))
    (is v.missing None) (np.empty 0)
    True (np.array [(np.count-nonzero (np.isnan column))])))


(defn #^ Span flagged [#^ np.ndarray flags]
  "Return the span whose bits are `flags`."
  (Span 0 0 (int.from-bytes (np.packbits flags :bitorder "little") "little")))


(defn #^ float usual-step [#^ np.ndarray column]
  "Return the median distance between neighbouring values of `column`."
  (setv steps (np.diff (np.unique (cut column None None (+ (// (len column) ROWS-FOR-A-STEP) 1)))))
  (if (.any (> steps 0)) (float (np.nanmedian steps)) 0.0))


(defn #^ (get list Span) gaps [#^ Variable v #^ Span span #^ np.ndarray column #^ float step #^ float least-share]
  "Return the holes that `column` leaves in the interval of `span`, of at least this share of it."
  (setv rising (np.sort (get column (= column column)))
        last (len rising)
        [low high] [(max span.low (.below v v.low)) (min span.high v.high)]
        ends (np.concatenate [[low] rising [high]])
        widths (np.diff ends))
  (lfor i (.tolist (np.flatnonzero (> widths (max (* least-share (- high low)) (* 1.5 step)))))
        ;; The room beside a few strays is not a hole.
        :if (and v.ordered (>= last NEIGHBOURS) (or (in i #(0 last)) (<= NEIGHBOURS i (- last NEIGHBOURS))))
        :setv beside (max (- (get ends i) (get ends (min i (max 1 (- i NEIGHBOURS)))))
                          (- (get ends (max (+ i 1) (min last (+ i 1 NEIGHBOURS)))) (get ends (+ i 1))))
        :if (> (get widths i) (* 2 beside))
        :setv hole (interval (if (= i 0) span.low (.point v (get ends i)))
                             (if (= i last) span.high (.point v (.below v (get ends (+ i 1))))))
        :if (> (share-of v [hole] span) (/ least-share 2))
        hole))
