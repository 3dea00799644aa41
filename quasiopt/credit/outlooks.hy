"The quality to expect in a situation, by boosted regression trees. It is a yardstick, and is never shown."

(import collections.abc [Sequence]
        numpy :as np
        quasiopt.credit.scales [Scale]
        quasiopt.trees.spaces [Space])

(setv FOLDS 3
      DEPTH 5
      RATE 0.4
      MOST-TREES 80
      PATIENCE 3
      ;; A leaf's mean is shrunk as if it also held this many rows of 0.
      RIDGE 10
      ;; A split must save this many times the variance, which chance seldom does.
      LEAST-SAVING 8)


(defn #^ np.ndarray outlook [#^ Space space #^ np.ndarray codes #^ np.ndarray target #^ np.ndarray folds]
  "Return what `target` is expected to be in each row, learnt without the rows of its own fold.

  `folds` gives each row a whole number. Rows after the end of `target` are predicted and not learnt from."
  (setv scales (lfor [variable column] (zip space codes.T) (Scale variable column))
        result (np.zeros (len codes)))
  (for [fold (range FOLDS)]
    (setv own (= (% folds FOLDS) fold)
          known (cut own (len target)))
    (when (.any own)
      (setv (get result own)
            (get (boosted scales (len codes) target (np.flatnonzero (bnot known)) (np.flatnonzero known))
                 own))))
  result)


(defn #^ np.ndarray boosted [#^ (get Sequence Scale) scales #^ int count #^ np.ndarray target
                             #^ np.ndarray train #^ np.ndarray test]
  "Return `count` predictions from trees fitted to the rows `train`, for as long as the rows `test` gain."
  (setv predicted (np.full count (.mean (get target (if (len train) train test))))
        loss (fn [] (.sum (np.square (- (get target test) (get predicted test)))))
        [least best waited] #((loss) predicted 0))
  (for [_ (range (if (len train) MOST-TREES 0))]
    (setv predicted (+ predicted (* RATE (tree-values scales count train
                                                      (- (get target train) (get predicted train)))))
          now (loss)
          waited (if (< now (* least 0.9999)) 0 (+ waited 1)))
    (when (< now least)
      (setv least now
            best predicted))
    (when (>= waited PATIENCE)
      (break)))
  best)


(defn #^ np.ndarray tree-values [#^ (get Sequence Scale) scales #^ int count #^ np.ndarray train
                                 #^ np.ndarray errors]
  "Return the value in each of `count` rows of one tree, grown level by level on the `errors` of the rows `train`."
  (setv cells (np.zeros count np.intp)
        least (* LEAST-SAVING (.var errors)))
  (for [level (range (if scales DEPTH 0))]
    (setv own (.take cells train)
          [savings sides] (zip #* (gfor scale scales (best-splits scale own (<< 1 level) train errors)))
          chosen (np.where (> (np.max savings :axis 0) least) (np.argmax savings :axis 0) -1)
          below (* 2 cells))
    (when (.all (< chosen 0))
      (break))
    (for [i (np.unique (get chosen (>= chosen 0)))]
      (setv scale (get scales i)
            goes-right (& (get sides i) (get (= chosen i) #((slice None) None))))
      (+= below (.take goes-right (+ (* cells (+ scale.size 1)) scale.bins))))
    (setv cells below))
  (setv own (.take cells train))
  (.take (/ (np.bincount own errors (<< 1 DEPTH)) (+ (np.bincount own None (<< 1 DEPTH)) RIDGE)) cells))


(defn #^ tuple best-splits [#^ Scale scale #^ np.ndarray cells #^ int count #^ np.ndarray train #^ np.ndarray errors]
  "Return, for each of `count` cells, the most that a split on `scale` saves, and which bins then go right."
  (setv width (+ scale.size 1)
        slots (+ (* cells width) (.take scale.bins train))
        [sums sizes] (gfor values [errors None] (.reshape (np.bincount slots values (* count width)) count width))
        order (if scale.variable.ordered
                  (np.tile (np.arange width) #(count 1))
                  (np.argsort (/ sums (+ sizes RIDGE))))
        [left left-size] (gfor table [sums sizes] (np.cumsum (np.take-along-axis table order 1) 1))
        [total size] (gfor table [left left-size] (get table #((slice None) [-1])))
        saved (- (+ (/ (* left left) (+ left-size RIDGE)) (/ (** (- total left) 2) (+ (- size left-size) RIDGE)))
                 (/ (* total total) (+ size RIDGE))))
  #((.max saved 1) (> (if scale.variable.ordered order (np.argsort order)) (.argmax saved 1 :keepdims True))))
