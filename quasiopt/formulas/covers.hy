"A short cover of boxes: each as large as it can be, and none that the others make needless.

The loop is Espresso's (Brayton and others, 1984): expand, drop, reduce, and again."

(import collections.abc [Callable Iterator Sequence]
        functools [partial]
        itertools [product]
        quasiopt.formulas.conditions [box-comparisons factored]
        quasiopt.formulas.cubes [PRESENT Cells Cube Shelf lowest with-mask]
        quasiopt.formulas.least [least-cover]
        quasiopt.support.limits [Meter check-time]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box bit-positions])

(setv Test (get Callable #([Cube] bool))
      FEWER-TERMS "Ask for a formula of at most n terms, with :max-terms n."
      ;; Rounds of improvement go on while they gain, and have visited fewer cubes than this.
      PATIENCE 600
      FEW-VALUES 50)


(defn #^ (get list Box) short-cover [#^ Space space #^ (get Sequence Box) inside
                                     #^ (| (get Sequence Box) None) [outside None]]
  "Return few boxes with the same union as `inside`, largest first.

  `outside`, if known, are boxes that make up the rest of the space."
  (setv meter (Meter "Shortening the formula" FEWER-TERMS)
        cells (Cells space [#* inside #* (or outside [])])
        cubes (largest-first cells (gfor term (factored space inside) box (product #* term) (.cube cells box)))
        grown (if (is outside None)
                  (partial prime-covered-by (Shelf cells cubes) meter)
                  (partial prime-clear-of (Shelf cells (map cells.cube outside))))
        best (lfor cube (improved cells cubes grown meter) (.box cells cube)))
  (sorted (without-needless-missing space (least-cover space best) meter)
          :key (fn [box] #((- (.volume space box)) box))))


(defn #^ Cube prime-covered-by [#^ Shelf shelf #^ Meter meter #^ Cube cube #^ (get Sequence int) order]
  "Return the `prime` around `cube` that the cubes of `shelf` hold."
  (defn #^ bool inside? [#^ Cube other]
    (.covers? shelf other shelf.all meter))
  (defn #^ int widest [#^ Cube cube #^ int axis]
    (setv own (get cube axis)
          near (& (get shelf.cells.whole axis) (bnot (| own (.clear-values shelf cube axis)))))
    (+ own (sum (gfor i (bit-positions near) :if (inside? (with-mask cube axis (<< 1 i))) (<< 1 i)))))
  (prime shelf.cells cube inside? order widest))


(defn #^ Cube prime-clear-of [#^ Shelf shelf #^ Cube cube #^ (get Sequence int) order]
  "Return the `prime` around `cube` that meets none on `shelf`."
  (prime shelf.cells cube (fn [other] (not (.meeting shelf other))) order shelf.clear-values))


(defn #^ (get list Cube) largest-first [#^ Cells cells #^ (| Iterator Sequence) cubes]
  "Return the distinct `cubes` by falling size."
  (sorted (dict.fromkeys cubes) :key cells.size :reverse True))


(defn #^ (get list Cube) improved [#^ Cells cells #^ (get list Cube) cubes #^ Callable grown #^ Meter meter]
  "Return the shortest cover that some rounds of the loop find."
  (defn #^ tuple length [#^ list cover]
    #((len cover) (sum (gfor cube cover (box-comparisons cells.space (.box cells cube))))))
  (setv best (irredundant cells (expanded cells cubes grown 0) meter)
        turn 0
        failures 0)
  (while (and (> (len best) 2) (< failures 3) (< (* (+ turn 1) (len best)) PATIENCE))
    (+= turn 1)
    (setv other (irredundant cells (expanded cells (reduced cells best meter) grown turn) meter)
          failures (if (< (length other) (length best)) 0 (+ failures 1))
          best (min other best :key length)))
  best)


(defn #^ (get list Cube) expanded [#^ Cells cells #^ (get list Cube) cubes #^ Callable grown #^ int turn]
  "Return the cube `grown` around each of `cubes` that no earlier one swallowed. `turn` varies the way."
  (setv axes (list (range (len cells.whole)))
        start (% (// turn 2) (max 1 (len axes)))
        order (cut (+ (cut axes start None) (cut axes start)) None None (if (% turn 2) -1 1))
        shelf (Shelf cells cubes)
        left shelf.all
        primes [])
  (while left
    (.append primes (grown (get cubes (lowest left)) order))
    (&= left (bnot (.held-by shelf (get primes -1)))))
  primes)


(defn #^ (get list int) sides [#^ Cells cells #^ int axis #^ int mask]
  "Return the runs of cells by which `mask` could grow, each from its nearest cell on."
  (setv rest (& (get cells.whole axis) (bnot mask)))
  (if (get cells.ordered axis)
      [#* (.pieces cells axis (& rest PRESENT) mask) #* (filter None [(& rest MISSING-BIT)])]
      (lfor i (bit-positions rest) (<< 1 i))))


(defn #^ int longest-run [#^ int side #^ bool from-top #^ (get Callable #([int] bool)) allowed?]
  "Return the longest `allowed?` run of the cells `side` from one end. All of them is known to fail."
  (defn #^ int run [#^ int count]
    (if from-top
        (& side (- (<< 1 (- (.bit-length side) count))))
        (& side (- (<< 1 (+ (lowest side) count)) 1))))
  (setv good 0
        bad (.bit-count side))
  (while (> (- bad good) 1)
    (setv trial (min (+ (* 2 good) 1) (// (+ good bad) 2)))
    (if (allowed? (- (run trial) (run good)))
        (setv good trial)
        (setv bad trial)))
  (and good (run good)))


(defn #^ Cube prime [#^ Cells cells #^ Cube cube #^ Test inside? #^ (get Sequence int) order
                     #^ (| Callable None) [widest None]]
  "Return `cube` grown until it cannot: first by dropping whole comparisons, then by moving them.

  `(widest cube axis)` may give at once all the values that a one-of can take, to save trying each."
  (check-time)
  (setv stuck [])
  (for [axis order]
    (if (and widest (not (get cells.ordered axis)) (> (.bit-count (get cells.whole axis)) FEW-VALUES))
        (setv cube (with-mask cube axis (widest cube axis)))
        (for [side (sides cells axis (get cube axis))]
          (if (inside? (with-mask cube axis side))
              (setv cube (with-mask cube axis (| (get cube axis) side)))
              (.append stuck #(axis side))))))
  (for [[axis side] stuck]
    (setv mask (get cube axis))
    (when (> mask MISSING-BIT)
      (setv cube (with-mask cube axis (| mask (longest-run side (< side mask)
                                                           (fn [run] (inside? (with-mask cube axis run)))))))))
  cube)


(defn #^ (get list Cube) irredundant [#^ Cells cells #^ (get list Cube) cubes #^ Meter meter]
  "Return `cubes` without those that the rest cover, the smallest going first."
  (setv shelf (Shelf cells (largest-first cells cubes))
        kept shelf.all)
  (for [[i cube] (reversed (list (enumerate shelf.cubes)))]
    (when (.covers? shelf cube (- kept (<< 1 i)) meter)
      (-= kept (<< 1 i))))
  (lfor i (bit-positions kept) (get shelf.cubes i)))


(defn #^ (get list Cube) reduced [#^ Cells cells #^ (get list Cube) cubes #^ Meter meter]
  "Return `cubes`, each shrunk in turn to what it alone must cover, so that it can grow another way."
  (setv shelf (Shelf cells cubes))
  (for [i (range (len cubes))]
    (setv cube (get shelf.cubes i)
          others (- shelf.all (<< 1 i)))
    (for [axis (range (len cube))]
      (defn #^ bool spare? [#^ int run]
        (.covers? shelf (with-mask cube axis run) others meter))
      (for [from-top [False True]]
        (setv mask (get cube axis)
              spare (cond
                      (get cells.ordered axis) (longest-run (& mask PRESENT) from-top spare?)
                      from-top 0
                      True (sum (filter spare? (gfor j (bit-positions mask) (<< 1 j)))))
              cube (with-mask cube axis (or (- mask spare) mask)))))
    (.shrink shelf i cube))
  (largest-first cells shelf.cubes))


(defn #^ (get list Box) without-needless-missing [#^ Space space #^ (get list Box) boxes #^ Meter meter]
  "Return `boxes` without each \"or missing\" that other boxes make needless."
  (when (all (gfor v space (is v.missing None)))
    (return boxes))
  (setv cells (Cells space boxes)
        shelf (Shelf cells (map cells.cube boxes)))
  (for [i (range (len boxes))
        [axis whole] (enumerate cells.whole)]
    (setv cube (get shelf.cubes i)
          mask (get cube axis))
    (when (and (& mask MISSING-BIT) (< MISSING-BIT mask whole)
               (.covers? shelf (with-mask cube axis MISSING-BIT) (- shelf.all (<< 1 i)) meter))
      (.shrink shelf i (with-mask cube axis (& mask PRESENT)))))
  (lfor cube shelf.cubes (.box cells cube)))
