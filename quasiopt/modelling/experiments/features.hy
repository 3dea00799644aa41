"Every kind of variable as numeric features, so that each test is `feature <= point`.

The least box that holds some situations is then the range of each feature over them."

(import collections.abc [Iterable]
        itertools [combinations]
        typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.laboratories [Laboratory Levels]
        quasiopt.trees.sampling [in-span]
        quasiopt.trees.spans [MISSING-BIT Span interval members]
        quasiopt.trees.variables [Variable])

(setv MOST-VALUES-TO-PAIR 5)


(defclass Feature [NamedTuple]
  "A view of the variable at `position`: its code, with `missing` for NaN, or 1 inside `group` and 0 outside."
  #^ int position
  #^ Levels levels
  (setv #^ float missing (- Inf)
        #^ int group 0))


(defn #^ (get list int) single-values [#^ Variable variable]
  "Return the bit of each value of a one-of, and of the missing value if it has one."
  (+ (lfor code (members variable.whole) (<< 2 code)) (if (is variable.missing None) [] [MISSING-BIT])))


(defn #^ (get list int) first-groups [#^ Variable variable]
  "Return the groups of a one-of's values to test at first: each value alone and, of a few, each pair."
  (setv singles (single-values variable))
  (cond
    (<= (len singles) 2) (cut singles 1)
    (< 3 (len singles) (+ MOST-VALUES-TO-PAIR 1)) (+ singles (lfor pair (combinations singles 2) (sum pair)))
    True singles))


(defn #^ (get list Feature) features-of [#^ Laboratory laboratory #^ Iterable [groups #()]]
  "Return the features of a space. `groups` adds pairs of a one-of's position and the bits of some values.

  An ordered variable that can be missing has two features, with that value at either end."
  (+ (lfor [i levels] (enumerate laboratory.levels)
           :setv v levels.variable
           feature (cond
                     (not v.ordered) (lfor group (first-groups v) (Feature i levels :group group))
                     (is v.missing None) [(Feature i levels)]
                     True [(Feature i levels) (Feature i levels Inf)])
           feature)
     (lfor [i group] groups (Feature i (get laboratory.levels i) :group group))))


(defn #^ np.ndarray measured [#^ (get list Feature) features #^ np.ndarray codes]
  "Return a matrix with a row for each of `features` and a column for each row of `codes`."
  (setv values (np.empty #((len features) (len codes))))
  (for [[row feature] (zip values features)]
    (setv column (get codes.T feature.position)
          (cut row) (cond
                      (= feature.group MISSING-BIT) (np.isnan column)
                      feature.group (in-span (Span 0 0 feature.group) column)
                      (is feature.levels.variable.missing None) column
                      True (np.where (np.isnan column) feature.missing column))))
  values)


(defn #^ float roundest [#^ float low #^ float high]
  "Return the number with the fewest figures from `low` to `high`, nearest to their middle."
  (next (gfor digits (range 1 18)
              :setv number (float (format (+ (/ low 2) (/ high 2)) f".{digits}g"))
              :if (<= low number high)
              number)))


(defn #^ float demarcation [#^ Levels levels #^ float below #^ float above]
  "Return the demarcation point between the nearest codes seen on its two sides.

  People write round thresholds. So between adjacent levels, x < 0.3 is likelier than x <= 0.29."
  (setv variable levels.variable
        quarter (/ (- above below) 4))
  (cond
    (= below (- Inf)) variable.whole.low
    (!= variable.kind "real") (// (+ (int below) (int above) -1) 2)
    (> (- above below) (* 1.5 levels.step))
      (min (if (<= (+ below quarter) 0 (- above quarter)) 0.0 (roundest (+ below quarter) (- above quarter)))
           (.below variable above))
    (and below (or (not above) (< (figures above) (figures below)))) (.below variable above)
    True below))


(defn #^ int figures [#^ float number]
  "Return how many significant figures `number` has."
  (next (gfor digits (range 1 18) :if (= (float (format number f".{digits}g")) number) digits)))


(defn #^ (get tuple #(Span Span)) sides [#^ Feature feature #^ float below #^ float above]
  "Return the spans on the low and the high side of a cut of `feature` between two of its values."
  (setv whole feature.levels.variable.whole)
  (when feature.group
    (return #((Span 0 0 (- whole.bits feature.group)) (Span 0 0 feature.group))))
  (setv point (demarcation feature.levels below above)
        missing-low (if (< feature.missing 0) whole.bits 0))
  #((interval whole.low point missing-low) (interval point whole.high (- whole.bits missing-low))))
