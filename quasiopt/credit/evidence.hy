"Rows of noisy quality, some of them held out, and what they say about a set of situations."

(import dataclasses [dataclass]
        functools [cached-property]
        math [inf pi sqrt tan]
        statistics [NormalDist]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.trees.spaces [Space])

(setv HELD-OUT 0.3
      MOST-SEARCHED 250_000
      ;; The chance that an interval misses, and at most the chance of any false finding.
      RISK 0.05)


(defclass Measure [NamedTuple]
  "What is known of a set of situations. `support` counts rows, and is None where nothing was sampled."
  #^ float probability
  #^ (| float None) quality
  #^ (| int None) support
  #^ (| (get tuple #(float float)) None) interval)


(defclass Estimate [NamedTuple]
  "A mean, its standard error, and the number of independent observations behind it."
  #^ float mean
  #^ float error
  #^ int size

  (defn #^ float margin [self #^ float risk]
    "Return how far the mean may be out in one direction, but for a chance of `risk`."
    (if (> self.size 1) (* self.error (student (- 1 risk) (- self.size 1))) inf)))


(defn #^ float student [#^ float level #^ int freedom]
  "Return the quantile of Student's t at `level`: exactly up to 2 degrees of `freedom`, then by Fisher's series."
  (setv z (.inv-cdf (NormalDist) level)
        series [(/ (np.polyval [1 0 1 0] z) 4)
                (/ (np.polyval [5 0 16 0 3 0] z) 96)
                (/ (np.polyval [3 0 19 0 17 0 -15 0] z) 384)
                (/ (np.polyval [79 0 776 0 1482 0 -1920 0 -945 0] z) 92160)])
  (match freedom
    1 (tan (* pi (- level 0.5)))
    2 (/ (- (* 2 level) 1) (sqrt (* 2 level (- 1 level))))
    _ (float (+ z (sum (gfor [power term] (enumerate series 1) (/ term (** freedom power))))))))


(defn #^ Estimate estimate [#^ np.ndarray values #^ (| np.ndarray None) [episodes None]]
  "Return the mean of `values`, of which those in one of the `episodes` may err together."
  (when (not (len values))
    (return (Estimate 0.0 inf 0)))
  (setv mean (float (.mean values))
        errors (if (is episodes None) (- values mean) (np.bincount episodes (- values mean)))
        size (if (is episodes None) (len values) (int (np.count-nonzero (np.bincount episodes)))))
  (Estimate mean (/ (sqrt (* (@ errors errors) (/ size (max 1 (- size 1))))) (len values)) size))


(defn #^ (get tuple #(float float)) wilson [#^ float share #^ int size]
  "Return the interval of a `share` of successes, which is not empty even if all `size` trials agree."
  (setv pull (/ (** (.inv-cdf (NormalDist) (- 1 (/ RISK 2))) 2) size)
        spread (sqrt (+ (* pull share (- 1 share)) (/ (* pull pull) 4))))
  #((/ (- (+ share (/ pull 2)) spread) (+ 1 pull)) (/ (+ share (/ pull 2) spread) (+ 1 pull))))


(defn #^ np.ndarray held-out [#^ int count #^ np.random.Generator rng]
  "Return which of `count` things are kept from the search, to test what it suggests."
  (< (.permutation rng count) (max (* HELD-OUT count) (- count MOST-SEARCHED))))


(defclass [(dataclass :frozen True :eq False)] Evidence []
  "The coded rows `codes`, the `quality` in each, which are `held` out, and the episode of each, if any."
  #^ Space space
  #^ np.ndarray codes
  #^ np.ndarray quality
  #^ np.ndarray held
  (setv #^ Any episodes None)

  (defn [cached-property] #^ np.ndarray everywhere [self]
    "The mask of all the rows."
    (np.ones (len self.quality) bool))

  (defn [cached-property] #^ bool pass-or-fail [self]
    "Whether each row is an independent 0 or 1."
    (and (is self.episodes None) (bool (.all (| (= self.quality 0) (= self.quality 1))))))

  (defn #^ Estimate estimate [self #^ np.ndarray rows #^ (| np.ndarray None) [values None]]
    "Return the mean of quality, or of other `values`, over the mask `rows`."
    (estimate (get (if (is values None) self.quality values) rows)
              (if (is self.episodes None) None (get self.episodes rows))))

  (defn #^ Measure measure-rows [self #^ np.ndarray rows #^ bool [suggested True]]
    "Return the measure of the mask `rows`.

    If the data `suggested` them, the interval rests on held-out rows alone. It is stretched to hold the mean of all."
    (setv support (int (np.count-nonzero rows)))
    (when (not support)
      (return (Measure 0.0 None 0 None)))
    (setv quality (float (.mean (get self.quality rows)))
          fresh (.estimate self (if suggested (& rows self.held) rows))
          margin (.margin fresh (/ RISK 2))
          [low high] (if (and self.pass-or-fail fresh.size)
                         (wilson fresh.mean fresh.size)
                         #((- fresh.mean margin) (+ fresh.mean margin))))
    (Measure (/ support (len rows)) quality support #((min low quality) (max high quality))))

  (defn #^ Measure measure [self #^ Any area]
    "Return the measure of the region `area`."
    (.measure-rows self (.contains area self.codes))))
