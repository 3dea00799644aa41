"Every kind of variable as numeric features, so that each test is `feature <= point`.

The least box that holds some situations is then the range of each feature over them."

(import collections [Counter]
        itertools [combinations]
        typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.laboratories [Laboratory Levels]
        quasiopt.trees.spans [MISSING-BIT Span interval])

(setv MOST-VALUES-TO-PAIR 5
      MOST-VALUES-TO-SINGLE-OUT 32
      LEARNT-GROUPS 8)


(defclass Feature [NamedTuple]
  "A view of the variable at `position`. An ordered one gives its code, and `missing` for NaN.

  A one-of gives the item of `scale` at the place of its value."
  #^ int position
  #^ Levels levels
  (setv #^ float missing (- Inf)
        #^ (| np.ndarray None) scale None))


(defn #^ np.ndarray value-places [#^ Levels levels #^ np.ndarray codes]
  "Return the place of each of a one-of's `codes` among its values, with the missing one last."
  (.astype (np.fmin codes levels.count) np.intp))


(defn #^ (get list np.ndarray) scales [#^ Levels levels #^ np.ndarray codes #^ np.ndarray labels
                                       #^ (| np.ndarray None) clusters]
  "Return the scales of a one-of: single values, pairs of a few, and the groups that `clusters` of answers share.

  Too many values to single out are put in order of the answers that they got."
  (setv count (len (.every levels))
        places (value-places levels codes)
        groups (lfor size (cond (> count MOST-VALUES-TO-SINGLE-OUT) []
                                (<= 4 count MOST-VALUES-TO-PAIR) [1 2]
                                True [1])
                     group (combinations (range count) size)
                     group))
  (when (and (> count MOST-VALUES-TO-PAIR) (is-not clusters None))
    (setv [owners held] (np.divmod (np.unique (+ (* count clusters) places)) count)
          #^ Counter support (Counter))
    (for [[group size] (zip (np.split held (+ 1 (np.flatnonzero (np.diff owners))))
                            (get (np.unique clusters :return-counts True) 1))]
      (when (< 1 (len group) (- count 1))
        (+= (get support (tuple (.tolist group))) size)))
    (.extend groups (gfor [group _] (.most-common support LEARNT-GROUPS) group)))
  (setv table (np.zeros #((len groups) count)))
  (for [[row group] (zip table groups)]
    (setv (get row (list group)) 1))
  (if (> count MOST-VALUES-TO-SINGLE-OUT)
      (do (setv usual (/ (np.bincount places labels count) (np.maximum 1 (np.bincount places :minlength count))))
          [#* table (/ (np.argsort (np.argsort usual :kind "stable")) count)])
      (list (cut table (if (= count 2) 1 None)))))


(defn #^ (get list Feature) features-of [#^ Laboratory laboratory #^ np.ndarray codes #^ np.ndarray labels
                                         #^ (| np.ndarray None) [clusters None]]
  "Return the features by which to tell apart the situations `codes`.

  An ordered variable that can be missing has two, with that value at either end."
  (lfor [i levels] (enumerate laboratory.levels)
        feature (cond
                  (not levels.variable.ordered) (lfor scale (scales levels (get codes.T i) labels clusters)
                                                      (Feature i levels :scale scale))
                  (is levels.variable.missing None) [(Feature i levels)]
                  True [(Feature i levels) (Feature i levels Inf)])
        feature))


(defn #^ np.ndarray measured [#^ (get list Feature) features #^ np.ndarray codes]
  "Return a matrix with a row for each of `features` and a column for each row of `codes`."
  (setv values (np.empty #((len features) (len codes))))
  (for [[row feature] (zip values features)]
    (setv column (get codes.T feature.position)
          (cut row) (cond
                      (is-not feature.scale None) (.take feature.scale (value-places feature.levels column))
                      (is feature.levels.variable.missing None) column
                      True (np.where (np.isnan column) feature.missing column))))
  values)


(defn #^ np.ndarray widths [#^ (get list Feature) features]
  "Return the range of each of `features`."
  (np.array (lfor feature features
                  :setv v feature.levels.variable
                  (or (and v.ordered (- v.high v.low)) 1))
            float))


(defn #^ int figures [#^ float number]
  "Return how many significant figures `number` has."
  (next (gfor digits (range 1 18) :if (= (float (format number f".{digits}g")) number) (if number digits 0))))


(defn #^ float demarcation [#^ Levels levels #^ float below #^ float above]
  "Return the demarcation point between the nearest codes seen on its two sides.

  People write round thresholds, so between adjacent levels x < 0.3 is likelier than x <= 0.29."
  (setv variable levels.variable
        margin (* 0.3 (- above below)))
  (cond
    (= below (- Inf)) variable.whole.low
    (!= variable.kind "real") (// (+ (int below) (int above) -1) 2)
    (> (- above below) (* 1.5 levels.step))
      (min (.below variable above) (.example variable (Span (+ below margin) (- above margin) 0)))
    (< (figures above) (figures below)) (.below variable above)
    True below))


(defn #^ Span value-group [#^ Levels levels #^ np.ndarray places]
  "Return the span of the values of a one-of at `places`."
  (Span 0 0 (sum (gfor place (.tolist places) (if (= place levels.count) MISSING-BIT (<< 2 place))))))


(defn #^ (get tuple #(Span Span)) sides [#^ Feature feature #^ float below #^ float above]
  "Return the spans on the low and the high side of a cut of `feature` between two of its values."
  (setv levels feature.levels
        whole levels.variable.whole)
  (if (is feature.scale None)
      (do (setv point (demarcation levels below above)
                missing-low (if (< feature.missing 0) whole.bits 0))
          #((interval whole.low point missing-low) (interval point whole.high (- whole.bits missing-low))))
      (do (setv high (> feature.scale (/ (+ below above) 2)))
          #((value-group levels (np.flatnonzero (bnot high))) (value-group levels (np.flatnonzero high))))))
