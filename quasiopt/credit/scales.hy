"One variable's column cut into bins, and the best condition on it.

A condition is an array that tells for each bin whether it is allowed. The last bin is the missing value."

(import numpy :as np
        quasiopt.trees.spans [MISSING-BIT Span]
        quasiopt.trees.variables [Variable])

(setv MOST-BINS 256
      ;; Naming one more value of a one-of costs this part of a comparison.
      VALUE-COST (/ 1 3))


(defclass Scale []
  "The bins of `column`, the codes of `variable`. `tops` holds the greatest code in each."

  (defn #^ None __init__ [self #^ Variable variable #^ np.ndarray column]
    (setv missing (np.isnan column)
          self.variable variable
          self.tops (if variable.ordered
                        (bin-tops (get column (bnot missing)))
                        (np.arange variable.code-count))
          self.size (len self.tops)
          self.has-missing (bool (.any missing))
          ;; NaN sorts after every number, and so falls in the last bin.
          self.bins (np.searchsorted self.tops column)))

  (defn #^ np.ndarray totals [self #^ np.ndarray rows #^ (| np.ndarray None) [values None]]
    "Return the sum of `values`, or else the count, over those of `rows` in each bin."
    (np.bincount (.take self.bins rows) values (+ self.size 1)))

  (defn #^ (| np.ndarray None) best-condition [self #^ np.ndarray scores #^ float cost]
    "Return the condition with the most of `scores` less `cost` a comparison, or None if that allows all."
    (setv allowed (if self.variable.ordered (.best-range self scores cost) (best-group scores cost)))
    (if (.all (cut allowed (+ self.size self.has-missing))) None allowed))

  (defn #^ np.ndarray best-range [self #^ np.ndarray scores #^ float cost]
    "Return the best run of bins, with or without the missing one."
    (setv allowed (np.zeros (+ self.size 1) bool)
          missing (get scores -1))
    (when (not self.size)
      (return (bnot allowed)))
    (setv sums (np.cumsum (cut scores -1))
          starts (np.concatenate [[0.0] (+ (cut sums -1) cost)])
          runs (- sums cost (np.minimum.accumulate starts)))
    (when (not self.has-missing)
      (+= (get runs -1) cost))
    (setv end (+ 1 (.argmax runs))
          best (+ (get runs (- end 1)) (max 0 (- missing cost))))
    (cond
      (>= (.sum scores) (max best (if self.has-missing (- missing cost) best))) (setv (cut allowed) True)
      (and self.has-missing (> (- missing cost) best)) (setv (get allowed -1) True)
      True (setv (cut allowed (.argmin (cut starts end)) end) True
                 (get allowed -1) (> missing cost)))
    allowed)

  (defn #^ float comparisons [self #^ np.ndarray allowed]
    "Return what the condition `allowed` costs, in comparisons."
    (setv present (cut allowed -1))
    (cond
      (not self.variable.ordered)
        (+ 1 (* VALUE-COST (max 0 (- (min (.sum allowed) (- (len allowed) (.sum allowed))) 1))))
      (or (.all present) (not (.any present))) 1
      True (+ (int (not (get present 0))) (int (not (get present -1))) (int (get allowed -1)))))

  (defn #^ Span span [self #^ np.ndarray allowed]
    "Return the values that the condition `allowed` admits. Its outer bins reach the ends of the range."
    (setv whole self.variable.whole
          places (.tolist (np.flatnonzero (cut allowed -1)))
          missing (if (get allowed -1) (& whole.bits MISSING-BIT) 0)
          top (fn [place] (.point self.variable (.item self.tops place))))
    (if (and self.variable.ordered places)
        (Span (if (get allowed 0) whole.low (top (- (get places 0) 1)))
              (if (get allowed -2) whole.high (top (get places -1)))
              missing)
        (Span 0 0 (| missing (sum (gfor place places (<< 2 place))))))))


(defn #^ np.ndarray bin-tops [#^ np.ndarray values]
  "Return each of `values` if they are few, and otherwise their quantiles."
  (setv rising (np.sort values)
        distinct (np.unique rising))
  (if (<= (len distinct) MOST-BINS)
      distinct
      (np.unique (get rising (- (// (* (np.arange 1 (+ MOST-BINS 1)) (len rising)) MOST-BINS) 1)))))


(defn #^ np.ndarray best-group [#^ np.ndarray scores #^ float cost]
  "Return the best set of a one-of's values. Those with no score join the larger side."
  (setv seen (np.flatnonzero scores)
        order (get seen (np.argsort (- (get scores seen)) :kind "stable"))
        taken (np.arange 1 (+ (len order) 1))
        named (np.minimum taken (- (len order) taken))
        worth (- (np.cumsum (get scores order)) (* cost (> named 0) (+ 1 (* VALUE-COST (- named 1)))))
        count (if (len order) (+ 1 (.argmax worth)) 0)
        allowed (np.full (len scores) (or (> (* 2 count) (len order)) (not count))))
  (setv (get allowed order) (<= taken count))
  allowed)
