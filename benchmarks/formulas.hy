"Time the shortening of large regions on eight variables."

(import random [Random]
        benchmarks.harness [options print-table timed verdict]
        qo [space]
        quasiopt.formulas.regions [region-of-boxes]
        quasiopt.trees.spans [Span narrowed])

(setv GRID (space (dfor i (range 8) f"x{i}" (range 1000))))


(defn scattered [rng count]
  "Return boxes that bound every variable, overlap now and then, and can hardly be merged."
  (lfor _ (range count)
        (tuple (gfor _ GRID :setv low (.randrange rng -1 700) (Span low (+ low (.randint rng 50 300)) 0)))))


(defn crowded [rng count]
  "Return wide boxes that bound four variables each, and overlap heavily."
  (lfor box (scattered rng count)
        :setv bound (.sample rng (range 8) 4)
        (tuple (gfor i (range 8) (get (if (in i bound) box GRID.whole) i)))))


(defn shredded [rng boxes count]
  "Return `boxes` cut at random into `count` pieces."
  (setv pieces (list boxes))
  (while (< (len pieces) count)
    (setv i (.randrange rng (len pieces))
          axis (.randrange rng 8)
          [low high _] (get pieces i axis))
    (when (> (- high low) 1)
      (setv point (.randrange rng (+ low 1) high)
            (cut pieces i (+ i 1)) (lfor span [(Span low point 0) (Span point high 0)]
                                         (narrowed (get pieces i) axis span)))))
  pieces)


(setv KINDS {"scattered" scattered
             "crowded" crowded
             "half the leaves of a tree" (fn [rng count] (.sample rng (shredded rng [GRID.whole] (* 2 count)) count))
             "five boxes, shredded" (fn [rng count] (shredded rng (crowded rng 5) count))})


(defn main []
  (setv given (options __doc__ :sizes [100 1000 10000]))
  (print-table "Shortening a region" ["boxes" "kind" "terms" "comparisons" "seconds" "under 1 s"]
               (gfor size given.sizes
                     [kind make] (.items KINDS)
                     :setv region (region-of-boxes GRID (make (Random given.seed) size))
                     :setv run (timed (fn [] region.text))
                     [size kind (len region.terms) region.comparisons run.seconds
                      (if (= size 1000) (verdict (< run.seconds 1)) "")])))


(when (= __name__ "__main__")
  (main))
