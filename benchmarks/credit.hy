"Finding planted boxes of bad quality, beside FIGS and CART, and false findings on pure noise."

(import numpy :as np
        benchmarks.harness [options peak-megabytes peer print-table timed verdict]
        quasiopt.credit.assigning [assign-credit])

(setv VARIABLES 6
      FRESH-ROWS 200_000
      CART-SIZES [6 8 12 16 24 32 48])


(defn planted-box [rng]
  "Return the low and high corners of a box that takes four comparisons and holds 6% to 9% of the space."
  (while True
    (setv corners (np.array [(np.zeros VARIABLES) (np.ones VARIABLES)])
          (get corners.flat (.choice rng (* 2 VARIABLES) 4 :replace False)) (.uniform rng 0.15 0.85 4)
          sides (np.diff corners :axis 0))
    (when (and (.all (> sides 0)) (< 0.06 (.prod sides) 0.09))
      (return corners))))


(defn planted-boxes [count rng]
  (lfor _ (range count) (planted-box rng)))


(defn inside [boxes rows]
  (np.any (lfor [low high] boxes (.all (& (> rows low) (<= rows high)) 1)) 0))


(defn planted-rows [boxes count rng [depth 25]]
  "Return rows and their quality: 50 with noise of deviation 15, less `depth` in `boxes`."
  (setv rows (.random rng #(count VARIABLES)))
  #(rows (- (.normal rng 50 15 count) (* depth (inside boxes rows)))))


(defn columns [rows quality]
  {#** (dfor [i column] (enumerate rows.T) f"x{i}" column) "quality" quality})


(defn overlap [called-bad boxes rng]
  "Return the intersection over union of `boxes` and what `called-bad` picks out of fresh rows."
  (setv rows (.random rng #(FRESH-ROWS VARIABLES))
        [found truth] [(called-bad rows) (inside boxes rows)])
  (float (/ (.sum (& found truth)) (.sum (| found truth)))))


(defn run-qo [rows quality]
  "Return the bad region, with its formula made."
  (setv area (. (assign-credit (columns rows quality)) bad area))
  (assert area.text)
  area)


(defn run-peer [model rows quality boxes rng]
  "Return the overlap and seconds of `model`, which is told that bad is under 37.5."
  (setv fitted (timed (fn [] (.fit model rows quality))))
  #((overlap (fn [fresh] (< (.predict model fresh) 37.5)) boxes rng) fitted.seconds))


(defn planted-table [count target seeds rivals rng]
  "Yield a row for qo and for each of `rivals`, a dict of functions that make models, on `count` rows."
  (setv ours []
        theirs (dfor name rivals name []))
  (for [_ (range seeds)]
    (setv boxes (planted-boxes 2 rng)
          [rows quality] (planted-rows boxes count rng)
          [area seconds] (timed (fn [] (run-qo rows quality))))  ; noqa: B023
    (.append ours #((overlap area.contains boxes rng) seconds (= #((len area.terms) area.comparisons) #(2 8))))
    (for [[name models] (.items rivals)]
      (.append (get theirs name) (max (gfor model (models) (run-peer model rows quality boxes rng))))))
  (setv [mean seconds exact] (.tolist (np.mean ours 0)))
  (yield ["qo" mean (get (min ours) 0) seconds f"{(round (* exact seeds))} of {seeds}" f"{target}: {(verdict (>= mean target))}"])
  (for [[name runs] (.items theirs)]
    (setv [peer-mean peer-seconds] (.tolist (np.mean runs 0))
          ratio (/ peer-seconds seconds))
    (yield [name peer-mean (get (min runs) 0) peer-seconds ""
            (if (= name "FIGS") f"5 times qo's time; it is {ratio :.1f}: {(verdict (>= ratio 5))}" "")])))


(defn noise-table [runs rng]
  "Yield how many of `runs` report a region, for each kind of noise."
  (for [[name count noise] [#("normal" 5000 (fn [rows] (.normal rng 50 15 (len rows))))
                            #("normal" 300 (fn [rows] (.normal rng 50 15 (len rows))))
                            #("log-normal" 5000 (fn [rows] (.lognormal rng 0 1.5 (len rows))))
                            #("2% failures" 5000 (fn [rows] (> (.random rng (len rows)) 0.02)))
                            #("8 times wider in a tenth of the space" 5000
                              (fn [rows] (.normal rng 0 (np.where (> (get rows.T 0) 0.9) 8 1))))]]
    (setv alarms (sum (gfor _ (range runs)
                            :setv rows (.random rng #(count VARIABLES))
                            (bool (. (assign-credit (columns rows (noise rows))) findings)))))
    (yield [name count f"{alarms} of {runs}" (verdict (<= alarms (* 0.05 runs)))])))


(defn growth-table [sizes rng]
  (setv boxes (planted-boxes 2 rng))
  (for [count sizes]
    (setv [rows quality] (planted-rows boxes count rng)
          work (fn [] (run-qo rows quality)))  ; noqa: B023
    (yield [count (. (timed work) seconds) (peak-megabytes work)])))


(when (= __name__ "__main__")
  (setv given (options __doc__ :seeds 10 :small-seeds 40 :noise-runs 200 :sizes [10_000 100_000 1_000_000])
        rng (np.random.default-rng given.seed)
        imodels (peer "imodels")
        trees (peer "sklearn.tree")
        cart (fn [sizes] (fn [] (lfor size sizes (trees.DecisionTreeRegressor :max-leaf-nodes size))))
        headers ["tool" "mean overlap" "least" "seconds" "2 terms, 8 comparisons" "target"])
  (run-qo #* (planted-rows (planted-boxes 1 rng) 500 rng))
  (print-table "100,000 rows" headers
               (planted-table 100_000 0.995 given.seeds
                              {#** (if imodels {"FIGS" (fn [] [(imodels.FIGSRegressor :max-rules 20)])} {})
                               #** (if trees {"CART, 24 leaves" (cart [24])} {})}
                              rng))
  (print-table "5,000 rows" headers
               (planted-table 5000 0.955 given.small-seeds (if trees {"CART, best size in hindsight" (cart CART-SIZES)} {}) rng))
  (print-table "Pure noise" ["noise" "rows" "runs with any finding" "at most 5%"] (noise-table given.noise-runs rng))
  (print-table "Growth" ["rows" "seconds" "peak MB"] (growth-table given.sizes rng)))
