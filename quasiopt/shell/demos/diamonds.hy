"The main job on real data: three dealers' price lists for diamonds become one that beats them all."

(import collections.abc [Callable]
        math [exp]
        numpy :as np
        quasiopt.credit.assigning [assign-credit]
        quasiopt.merging.super-trees [crude-join super-tree]
        quasiopt.modelling.probing [probe]
        quasiopt.optimizing.combining [quasi-optimize]
        quasiopt.support.files [shipped]
        quasiopt.support.reports [Grid grid-text]
        quasiopt.tables.coding [encode]
        quasiopt.tables.columns [Table]
        quasiopt.tables.deciding [decide-many]
        quasiopt.tables.reading [read-table]
        quasiopt.trees.spaces [rank space]
        quasiopt.trees.strategies [leaf-count])

(setv STONES (space {"carat" #(0.2 5.01)
                     "cut" (rank "Fair" "Good" "Very Good" "Premium" "Ideal")
                     "colour" (rank "J" "I" "H" "G" "F" "E" "D")
                     "clarity" (rank "I1" "SI2" "SI1" "VS2" "VS1" "VVS2" "VVS1" "IF")})
      ;; Each dealer has seen only its own part of the market.
      MARKETS {"small" (fn [sales] (< (get sales "carat") 1))
               "included" (fn [sales] (np.isin (get sales "clarity") ["I1" "SI2" "SI1"]))
               "fine" (fn [sales] (np.isin (get sales "clarity") ["VS1" "VVS2" "VVS1" "IF"]))}
      ;; Into how many bands a rate card divides each variable.
      BANDS [8 2 2 2])


(defn #^ float critic [#^ dict sale #^ float quote]
  "Score a `quote` by its error, in percent of the real price, so that 0 is perfect."
  (/ (* -100 (abs (- quote (get sale "price")))) (get sale "price")))


(defn #^ Table some [#^ Table sales #^ np.ndarray rows]
  "Return these `rows` of `sales`."
  (read-table (dfor name sales name (get sales name rows))))


(defn #^ Callable dealer [#^ Table sales]
  "Return an opaque function that prices a stone by a rate card: a base, times a factor for each step."
  (setv codes (encode sales STONES)
        steps (lfor [column bands] (enumerate BANDS)
                    edge (np.unique (np.quantile (get codes.T column) (/ (np.arange 1 bands) bands) :method "lower"))
                    #(column edge))
        passed (fn [stone] [True #* (gfor [column edge] steps (>= (get stone column) edge))])
        design (np.column-stack (np.broadcast-arrays #* (passed codes.T)))
        factors (get (np.linalg.lstsq design (np.log (get sales "price"))) 0))
  (fn [stone] (round (exp (@ factors (passed (.encode STONES stone)))))))


(defn #^ float mean-error [#^ np.ndarray quotes #^ Table sales]
  "Return the mean error of `quotes`, in percent."
  (- (float (np.mean (critic sales quotes)))))  ; type: ignore[arg-type]


(defn #^ None run [* #^ int [seed 0]]
  "Model, merge, credit and combine the three dealers, and score all four on sales that no step saw."
  (setv sales (read-table (/ (shipped "examples") "data" "diamonds.csv.gz"))
        order (.permutation (np.random.default-rng seed) sales.size)
        [past judged unseen] (gfor rows (np.split order [30_000 44_000]) (some sales rows))
        dealers (dfor [name market] (.items MARKETS) name (dealer (some past (market past)))))
  (print f"The prices of {sales.size :,} diamonds (ggplot2's data set, as plotnine distributes it).")
  (print "Three dealers price a stone by carat, cut, colour and clarity. Each learned from one part of the market:")
  (print "small stones, stones with inclusions, and stones of fine clarity. qo sees only their answers.")

  (print "\n1. Model each dealer by asking it for prices.")
  (setv models (lfor [name price] (.items dealers)
                     (probe price STONES :design "chop" :resolution 0.01 :name name :seed seed)))
  (for [model models]
    (print f"   {model.name}: {(leaf-count model)} leaves from {model.report.queries :,} queries"))

  (setv [merged crude] (gfor join [super-tree crude-join] (leaf-count (join models))))
  (print "\n2. Merge the models by the rules of 1979.")
  (print f"   The Super Tree has {merged :,} leaves, against {crude :,} in the crude join.")

  (print f"\n3. Find where each is good and bad, on {judged.size :,} real sales.")
  (for [model models]
    (setv credit (assign-credit model :critic critic :situations judged :max-terms 1 :seed seed))
    (for [[word part] [#("good" credit.good) #("bad" credit.bad)] :if part.quality]
      (print f"   {model.name} is {word} ({(- part.quality) :.0f}% off) where {part.text}")))

  (print "\n4. Combine the best parts. Quality is minus the error in percent.")
  ;; The full effort would save some leaves, but on a first run it waits for numba to compile.
  (setv best (quasi-optimize models :critic critic :situations judged :rules ["findler-1979" "cautious"]
                             :effort 0.02 :name "combined" :seed seed))
  (print best.report)

  (print f"\n5. Score all four on {unseen.size :,} sales that no step saw.")
  (setv stones (.rows unseen))
  (print (grid-text (Grid "" ["strategy" "mean error, %"]
                          [#* (gfor [name price] (.items dealers)
                                    [name (mean-error (np.array (list (map price stones))) unseen)])
                           [best.name (mean-error (decide-many best unseen) unseen)]]))))
