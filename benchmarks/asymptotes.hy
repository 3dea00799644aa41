"asymptote on sequences with known limits, on sequences with none, and on a Q-learner."

(import numpy :as np
        qo
        benchmarks.harness [options print-table verdict])

(setv SETTLING {"geometric" (fn [rng t] (** (.uniform rng 0.75 0.93) t))
                "power" (fn [rng t] (** (+ 1 (/ t (.uniform rng 1 4))) (- (.uniform rng 0.5 1.5))))
                "damped wave" (fn [rng t] (* (** (.uniform rng 0.7 0.9) t) (np.cos (* (.uniform rng 1 3) t))))}
      MOVING {"line" (fn [rng t] (/ t (len t)))
              "square root" (fn [rng t] (np.sqrt (/ t (len t))))
              "logarithm" (fn [rng t] (/ (np.log1p t) 3))
              "wave" (fn [rng t] (/ (np.sin (+ (* (.uniform rng 0.4 3) t) (.uniform rng 0 6))) 2))
              "random walk" (fn [rng t] (/ (np.cumsum (.normal rng :size (len t))) 4))}
      ;; The learner keeps or replaces a machine of some age. Running it costs its age; a new one costs PRICE.
      AGES 6 PRICE 7.0 DISCOUNT 0.9)


(defn point-estimate [rng curve noise]
  "Return a true limit, and the estimate from 10 to 20 snapshots whose point follows `curve`."
  (setv limit (.uniform rng 30 70)
        times (np.arange (.integers rng 10 21) :dtype float)
        points (.normal rng (+ limit (* (.choice rng [-1 1]) (.uniform rng 15 30) (curve rng times))) noise))
  #(limit (. (qo.asymptote (gfor point points
                                 (qo.read-strategy f"(strategy s (space (x real -999 999)) (split x ({point} (act a)) (999 (act b))))")))
             report estimates [0])))


(defn accuracy [pairs]
  "Return the figures for pairs of a true limit and an estimate."
  (setv settled (lfor pair pairs :if (. pair [1] interval) pair)
        [ours last] (np.mean (lfor [limit one] settled [(abs (- one.limit limit)) (abs (- one.last limit))]) :axis 0))
  [f"{(/ (len settled) (len pairs)) :.0%}" last ours (/ ours last)
   f"{(np.mean (lfor [limit one] settled (<= (get one.interval 0) limit (get one.interval 1)))) :.0%}"
   (verdict (<= ours (/ last 2)))])


(defn backed-up [costs wears]
  "Return the cost of keeping and of replacing at each age, after one step in which each machine `wears` or not."
  (setv best (.min costs :axis 1)
        older (get best (np.minimum (+ (np.arange AGES) 1) (- AGES 1))))
  (np.column-stack [(+ (np.arange AGES) (* DISCOUNT (+ (* wears older) (* (- 1 wears) best))))
                    (np.full AGES (+ PRICE (* DISCOUNT (get best 0))))]))


(defn bids [costs]
  "Return the strategy that quotes, for each age, the learner's cost of running such a machine."
  (qo.read-strategy (+ f"(strategy learner (space (age int 0 {(- AGES 1)})) (split age "
                       (.join " " (gfor [age cost] (enumerate (.min costs :axis 1)) f"({age} (act {cost}))")) "))")))


(defn q-learner-pairs [rng]
  "Return the true cost at each age with its estimate from 15 snapshots of synchronous Q-learning, stopped early."
  (setv truth (np.zeros #(AGES 2))
        costs (np.zeros #(AGES 2))
        snapshots [])
  (for [_ (range 500)]
    (setv truth (backed-up truth 0.6)))
  (for [step (range 1 1501)]
    (+= costs (* 0.01 (- (backed-up costs (< (.random rng AGES) 0.6)) costs)))
    (when (= (% step 100) 0)
      (.append snapshots (bids costs))))
  (list (zip (.min truth :axis 1)
             (gfor one (. (qo.asymptote snapshots) report estimates) :if (= one.what "response") one) :strict True)))


(when (= __name__ "__main__")
  (setv given (options __doc__ :runs 60 :noise [0.0 0.1 0.5])
        rng (np.random.default-rng given.seed)
        headers ["given a limit" "last snapshot's error" "limit's error" "ratio" "interval holds" "at most half"])
  (print-table "Sequences that converge" ["curve" "noise" #* headers]
               (gfor [name curve] (.items SETTLING) noise given.noise
                     [name noise #* (accuracy (lfor _ (range given.runs) (point-estimate rng curve noise)))]))
  (print-table "Share refused of sequences that do not" ["curve" #* (gfor noise given.noise f"noise {noise}") "at least 90%"]
               (gfor [name curve] (.items MOVING)
                     :setv refused (lfor noise given.noise
                                         (np.mean (lfor _ (range given.runs) (is (. (point-estimate rng curve noise) [1] limit) None))))
                     [name #* (gfor share refused f"{share :.0%}") (verdict (>= (np.mean refused) 0.9))]))
  (print-table "A Q-learner" headers [(accuracy (lfor _ (range 20) pair (q-learner-pairs rng) pair))]))
