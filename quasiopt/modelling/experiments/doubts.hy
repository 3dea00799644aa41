"Choosing the queries that settle the most doubt about a hypothesis.

A situation is in doubt if it lies in the gap of a demarcation point, between two different actions,
or in the shell of its leaf, outside the hull of the answers there. A pool of situations, drawn as
they occur, weighs each doubt. Whatever else is wrong shows at the corners of a leaf, or in a
hollow between its answers."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.features [value-places]
        quasiopt.modelling.experiments.growing [runs]
        quasiopt.modelling.experiments.hypotheses [Hypothesis]
        quasiopt.modelling.experiments.laboratories [Laboratory])

;; The worth of trying a corner, beside that of a doubt as large as the leaf. It falls as answers gather there.
(setv CORNER 0.15
      CORNER-DECAY 1.5
      ;; Where answers keep falling inside the hulls of other answers, the boundaries are not flat, and corners gain.
      SURPRISE 2.0
      ;; The worth of trying a hollow, and how often a variable that a query leaves free is set to one.
      HOLLOW 0.03
      HOLLOW-CHANCE 0.6)


(defclass Queries [NamedTuple]
  "Situations to ask, the `worth` of each, and for each a legal one that it was made from."
  #^ np.ndarray codes
  #^ np.ndarray worth
  #^ np.ndarray sources)


(defn #^ (get tuple #(np.ndarray np.ndarray)) hollows-of [#^ Hypothesis hypothesis #^ Laboratory laboratory]
  "Return, for each leaf and variable, the middle of the widest stretch between answers, and its share of the hull.

  A thin slab of another action could lie there unseen. Where no level is left the middle is NaN."
  (setv middles (np.full hypothesis.hulls.low.shape np.nan)
        shares (np.zeros middles.shape))
  (for [[i [levels column]] (enumerate (zip laboratory.levels hypothesis.codes.T))]
    (when levels.variable.ordered
      (setv order (np.lexsort [column hypothesis.leaves])
            seen (get column order)
            [starts sizes] (runs (get hypothesis.leaves order))
            stretches (np.fmax 0 (np.diff seen :append np.nan))
            (get stretches (+ starts sizes -1)) 0
            widest (np.maximum.reduceat stretches starts)
            [hits] (.nonzero (= stretches (.repeat widest sizes)))
            below (get seen (get hits (.searchsorted hits starts)))
            (get middles.T i) (.between levels below (+ below widest))
            (get shares.T i) (* (np.isfinite (get middles.T i))
                                (/ widest (np.fmax levels.step (np.add.reduceat stretches starts)))))))
  #(middles shares))


(defclass Cells []
  "What bounds each leaf of a hypothesis, with a column for each variable.

  `floor` and `ceiling` are the splits, or -1. The leaf surely reaches from `low` to `high`, which are
  their near ends. `middle` is the level that halves the gap of each split, or NaN if it is closed."

  (defn #^ None __init__ [self #^ Hypothesis hypothesis #^ Laboratory laboratory]
    (setv sketch hypothesis.sketch
          space laboratory.space
          position (.take (np.array (lfor feature hypothesis.features feature.position)) sketch.feature)
          self.ordered (np.array (lfor v space v.ordered))
          bounding (& (get self.ordered position) (np.isfinite sketch.below))
          [floor ceiling] (np.full #(2 (len position) (len space)) -1))
    (for [level sketch.levels]
      (setv low (get sketch.low level))
      (for [side [floor ceiling]]
        (setv (get side low) (get side level)
              (get side (+ low 1)) (get side level)))
      (setv splits (get level (get bounding level))
            (get ceiling #((get sketch.low splits) (get position splits))) splits
            (get floor #((+ (get sketch.low splits) 1) (get position splits))) splits))
    (setv ends (get sketch.reached hypothesis.latest)
          self.floor (get floor ends)
          self.ceiling (get ceiling ends)
          self.low (np.where (< self.floor 0) laboratory.low (get sketch.above self.floor))
          self.high (np.where (< self.ceiling 0) laboratory.high (get sketch.below self.ceiling))
          self.middle (np.full (len position) np.nan))
    (for [[i levels] (enumerate laboratory.levels)]
      (setv [splits] (.nonzero (& bounding (= position i) (> sketch.low 0)))
            (get self.middle splits) (.between levels (get sketch.below splits) (get sketch.above splits))))
    (setv [self.hollows self.hollowness] (hollows-of hypothesis laboratory)))

  (defn #^ (get tuple #(int int)) closed [self]
    "Return how many demarcation points there are, and how many of them have no level left in their gap."
    (setv splits (np.setdiff1d (np.union1d self.floor self.ceiling) [-1]))
    #((len splits) (int (.sum (np.isnan (get self.middle splits)))))))


(defn #^ (get tuple #(np.ndarray np.ndarray)) one-of-each [#^ np.ndarray groups]
  "Return the place of one member of each of `groups`, and the size of its group."
  (setv sizes (np.bincount groups)
        places (np.zeros-like sizes)
        (get places groups) (np.arange (len groups)))
  #((get places (> sizes 0)) (get sizes (> sizes 0))))


(defclass Survey []
  "The situations of `pool`, each in its leaf of `hypothesis`."

  (defn #^ None __init__ [self #^ Hypothesis hypothesis #^ Cells cells #^ Laboratory laboratory #^ np.ndarray pool
                          #^ np.random.Generator rng]
    (setv self.rng rng
          self.hypothesis hypothesis
          self.cells cells
          self.laboratory laboratory
          self.pool pool
          self.leaves (.route hypothesis pool)
          [self.low self.high self.hull-low self.hull-high]
          (gfor bounds [cells.low cells.high hypothesis.hulls.low hypothesis.hulls.high] (.take bounds self.leaves 0))))

  (defn #^ np.ndarray moved [self #^ np.ndarray places #^ np.ndarray codes]
    "Return the situations at `places`, with each number that is present taken from `codes`."
    (setv old (get self.pool places))
    (np.where (& self.cells.ordered (np.isfinite (+ old codes))) codes old))

  (defn #^ np.ndarray hollowed [self #^ np.ndarray places #^ np.ndarray codes]
    "Return `codes`, for the situations at `places`, with some values moved to the hollows of their leaves."
    (setv hollows (get self.cells.hollows (get self.leaves places)))
    (np.where (| (np.isnan hollows) (> (.random self.rng hollows.shape) HOLLOW-CHANCE)) codes hollows))

  (defn #^ Queries gaps [self]
    "Return a query that halves each gap, made where the rest of the situation is not in doubt."
    (setv hypothesis self.hypothesis
          cells self.cells
          [rows columns] (.nonzero (| (< self.pool self.low) (> self.pool self.high)))
          faces #((get self.leaves rows) columns)
          upward (> (get self.pool #(rows columns)) (get cells.high faces))
          splits (np.where upward (get cells.ceiling faces) (get cells.floor faces))
          across (get self.pool rows)
          (get across #((np.arange (len rows)) columns))
          (np.where upward (get hypothesis.sketch.above splits) (get hypothesis.sketch.below splits))
          beyond (.route hypothesis across)
          agreed (.admits hypothesis (get faces 0) (get hypothesis.hulls.least beyond)
                          (get hypothesis.hulls.most beyond))
          [contested] (.nonzero (& (>= splits 0) (np.isfinite (get cells.middle splits)) (bnot agreed)))
          [picked sizes] (one-of-each (get splits contested))
          [rows columns splits] (gfor items [rows columns splits] (get items (get contested picked)))
          codes (.moved self rows (.hollowed self rows (.clip (get self.pool rows)
                                                              (get self.hull-low rows) (get self.hull-high rows))))
          (get codes #((np.arange (len rows)) columns)) (get cells.middle splits))
    (Queries codes sizes (get self.pool rows)))

  (defn #^ np.ndarray novel [self]
    "Return which situations have a named or missing value, or a present one, that their leaf has not seen."
    (setv found (np.zeros (len self.pool) bool))
    (for [[levels seen column] (zip self.laboratory.levels self.hypothesis.codes.T self.pool.T)]
      (when (or (not levels.variable.ordered) (is-not levels.variable.missing None))
        (setv key (if levels.variable.ordered
                      (fn [leaves codes] (+ (* 2 leaves) (np.isnan codes)))
                      (fn [leaves codes] (+ (* (+ levels.count 1) leaves) (value-places levels codes)))))  ; noqa: B023
        (|= found (np.isin (key self.leaves column) (key self.hypothesis.leaves seen) :invert True))))
    found)

  (defn #^ Queries shells [self]
    "Return a query for each leaf with a shell. It goes to the edge on every side where a situation sticks out."
    (setv inside (np.minimum (np.maximum self.pool self.low) self.high)
          under (& (< inside self.hull-low) self.cells.ordered)
          over (& (> inside self.hull-high) self.cells.ordered)
          [doubted] (.nonzero (| (.any (| under over) 1) (.novel self)))
          [picked sizes] (one-of-each (get self.leaves doubted))
          rows (get doubted picked))
    (Queries (.moved self rows (np.where (get over rows) (get self.high rows)
                                         (np.where (get under rows) (get self.low rows)
                                                   (.hollowed self rows (get inside rows)))))
             sizes (get self.pool rows)))

  (defn #^ Queries corners [self #^ float surprise]
    "Return a random corner of each leaf that has a situation. Lately a share `surprise` of such were wrong."
    (setv [rows sizes] (one-of-each self.leaves)
          upward (< (.random self.rng #((len rows) (len self.laboratory.space))) 0.5))
    (Queries (.moved self rows (np.where upward (get self.high rows) (get self.low rows)))
             (* sizes (+ (/ CORNER (** (get self.hypothesis.hulls.size (get self.leaves rows)) CORNER-DECAY))
                         (* SURPRISE (** surprise 2))))
             (get self.pool rows)))

  (defn #^ Queries hollows [self]
    "Return a query in the hollows of each leaf that has a situation."
    (setv [rows sizes] (one-of-each self.leaves)
          leaves (get self.leaves rows))
    (Queries (.moved self rows (get self.cells.hollows leaves))
             (* sizes HOLLOW (.sum (** (get self.cells.hollowness leaves) 2) 1))
             (get self.pool rows))))


(defn #^ np.ndarray outposts [#^ Hypothesis hypothesis #^ Cells cells #^ Laboratory laboratory
                              #^ np.random.Generator rng]
  "Return legal situations that show the doubts too small for a pool: each leaf at each open gap and far edge."
  (setv hulls hypothesis.hulls
        sources (get hypothesis.codes hypothesis.latest)
        others (.draw laboratory hypothesis.size rng)
        #^ list found [])
  (for [[targets wanted] [#((get cells.middle cells.floor) (>= cells.floor 0))
                          #((get cells.middle cells.ceiling) (>= cells.ceiling 0))
                          #(cells.low (> hulls.low cells.low))
                          #(cells.high (< hulls.high cells.high))]]
    (setv [leaves columns] (.nonzero (& wanted cells.ordered (np.isfinite targets)))
          codes (get sources leaves)
          (get codes #((np.arange (len leaves)) columns)) (get targets #(leaves columns)))
    (.append found codes))
  (for [[i v] (enumerate laboratory.space)]
    (when (or (not v.ordered) (is-not v.missing None))
      (setv codes (.copy sources)
            (get codes.T i) (if v.ordered
                                (np.where (np.isnan (get sources.T i)) (get others.T i) np.nan)
                                (.choice rng (.every (get laboratory.levels i)) (len codes))))
      (.append found codes)))
  (.lawful laboratory (.permutation rng (np.concatenate found))))
