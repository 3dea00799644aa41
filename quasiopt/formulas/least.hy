"The least cover of a small region, by listing its largest boxes and searching among them."

(import collections.abc [Sequence]
        quasiopt.formulas.conditions [box-comparisons]
        quasiopt.formulas.cubes [Cells Cube Shelf cube-within? with-mask]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box bit-positions])

;; A case is small while it stays within all of these.
(setv MOST-TERMS 24
      MOST-CUBES 300
      MOST-ROWS 5_000
      MOST-STEPS 5_000)


(defn #^ (get list Box) least-cover [#^ Space space #^ (get list Box) boxes]
  "Return the cover of `boxes` with the fewest terms and then comparisons, or `boxes` if that is not small."
  (when (not (< 1 (len boxes) (+ MOST-TERMS 1)))
    (return boxes))
  (setv cells (Cells space boxes)
        outside (largest-clear-of cells (lfor box boxes (.cube cells box)))
        primes (and outside (largest-clear-of cells outside))
        rows (and primes (demands (Shelf cells primes))))
  (when (not (and primes rows))
    (return (if (= outside []) [space.whole] boxes)))
  (setv candidates (lfor cube primes (.box cells cube))
        ;; One more term outweighs any number of comparisons.
        price (fn [box] (+ 10_000 (box-comparisons space box)))
        chosen (cheapest rows (list (map price candidates)) (sum (map price boxes))))
  (if chosen (lfor i (bit-positions chosen) (get candidates i)) boxes))


(defn #^ (| (get list Cube) None) largest-clear-of [#^ Cells cells #^ (get Sequence Cube) holes]
  "Return every largest cube that meets none of `holes`, or None if there are too many."
  (setv found [cells.whole])
  (for [hole holes]
    (setv kept []
          #^ dict parts {})
    (for [cube found]
      (if (all (map int.__and__ cube hole))
          (.update parts (gfor [axis mask] (enumerate cube)
                               piece (largest-pieces cells axis mask (get hole axis))
                               #((with-mask cube axis piece) None)))
          (.append kept cube)))
    (for [part (sorted parts :key cells.size :reverse True)]
      (when (not (any (gfor cube kept (cube-within? part cube))))
        (.append kept part))
      (when (> (len kept) MOST-CUBES)
        (return None)))
    (setv found kept))
  found)


(defn #^ (get list int) largest-pieces [#^ Cells cells #^ int axis #^ int mask #^ int hole]
  "Return the largest masks in `mask` less `hole`. The missing value can join either side."
  (lfor piece (.pieces cells axis mask hole) (| piece (& mask (bnot hole) MISSING-BIT))))


(defn #^ (| (get list int) None) demands [#^ Shelf shelf]
  "Return sets of cubes such that a cover is one that has a cube from each, or None if too many."
  (setv rows #{shelf.all})
  (for [axis shelf.axes]
    (setv rows (- (sfor holders (set axis.at) row rows (& row holders)) #{0}))
    (when (> (len rows) MOST-ROWS)
      (return None)))
  (setv #^ (get list int) least [])
  (for [row (sorted rows :key int.bit-count)]
    (when (not (any (gfor other least (= (& other row) other))))
      (.append least row)))
  least)


(defn #^ int cheapest [#^ (get list int) rows #^ (get list int) prices #^ int to-beat]
  "Return the cheapest set that meets each of `rows`, if branch and bound finds one under `to-beat`."
  (setv best 0
        #^ list stack [#(rows 0 0)])
  (for [_ (range MOST-STEPS)]
    (when (not stack)
      (break))
    (setv [left chosen paid] (.pop stack))
    (cond
      (>= (+ paid (still-to-pay left prices)) to-beat) None
      (not left) (setv best chosen
                       to-beat paid)
      True (do (setv tried 0
                     branches [])
               (for [i (sorted (bit-positions (get left 0))
                               :key (fn [i] (- (sum (gfor row left (& (>> row i) 1))))))]
                 (setv rest (sorted (gfor row left :if (not (& (>> row i) 1)) (& row (bnot tried)))
                                    :key int.bit-count))
                 (when (all rest)
                   (.append branches #(rest (| chosen (<< 1 i)) (+ paid (get prices i)))))
                 (|= tried (<< 1 i)))
               (.extend stack (reversed branches)))))
  best)


(defn #^ int still-to-pay [#^ (get list int) rows #^ (get list int) prices]
  "Return a lower bound: rows that share no cube each need their own."
  (setv used 0
        total 0)
  (for [row rows]
    (when (not (& row used))
      (|= used row)
      (+= total (min (gfor i (bit-positions row) (get prices i))))))
  total)
