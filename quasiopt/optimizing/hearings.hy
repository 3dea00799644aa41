"Spending a critic's calls: a survey, then rounds aimed at the close choices, then a fresh check."

(import typing [Any]
        numpy :as np
        quasiopt.merging.critics [Cases Critic Population]
        quasiopt.optimizing.contests [Contest Sample contested]
        quasiopt.optimizing.cuts [Scoresheet]
        quasiopt.optimizing.dockets [MOST-REPEATS Docket]
        quasiopt.optimizing.pools [divided-rows even-pool listed-pool sampled-pool]
        quasiopt.optimizing.zones [reached sketch-zones]
        quasiopt.support.errors [QoError]
        quasiopt.support.progress [Advance task]
        quasiopt.trees.sampling [in-span]
        quasiopt.trees.strategies [Strategy])

(setv USUAL-BUDGET 20_000
      FEWEST-CALLS-AN-ARM 10
      ;; Shares of the budget.
      SURVEY 0.35
      FRESH 0.1
      ROUNDS 3
      ;; The share of each round that goes evenly, to find what the earlier ones missed.
      EVEN 0.3
      ;; The share of the survey that goes to all leaves alike, however small.
      BY-LEAF 0.2
      JURORS 6
      MOST-JUROR-ROWS 4_000
      JUROR-RIGOUR 0.55)


(defn #^ np.ndarray doubts [#^ Contest contest #^ Sample sample #^ np.ndarray codes #^ np.random.Generator rng]
  "Return how close the choice is in each coded row: what jurors, who each saw half of `sample`, think it costs."
  (setv width (len contest.inputs)
        sheet (Scoresheet contest.space sample.codes (get sample.scores #(... (slice width))) contest.landmarks)
        columns (np.ascontiguousarray codes.T)
        count (len sample.codes)
        pooled (np.zeros #((len codes) width))
        bests (np.zeros (len codes)))
  (for [_ (range JURORS)
        [zone rows] (reached (sketch-zones sheet (cut (.permutation rng count) (min MOST-JUROR-ROWS (+ 1 (// count 2))))
                                           JUROR-RIGOUR)
                             (np.arange (len codes))
                             (fn [test rows] (in-span test.low (.take (get columns test.position) rows))))]
    (+= (get pooled rows) zone.means)
    (+= (get bests rows) (.max zone.means)))
  (np.maximum 0 (- bests (.max pooled 1))))


(defn #^ np.ndarray blend [#^ np.ndarray first #^ np.ndarray second #^ float share]
  "Return the interest that gives `share` of the draws by `first`, and the rest by `second`."
  (+ (* share (/ first (or (.sum first) 1))) (* (- 1 share) (/ second (or (.sum second) 1)))))


(defclass Hearing []
  "A contest before a critic.

  Once it has gathered, `steady` tells that the critic repeats itself, and `exact` that it also saw every situation."

  (defn #^ None __init__ [self #^ Contest contest #^ Critic critic #^ Any situations #^ np.random.Generator rng]
    (setv self.contest contest
          self.critic critic
          self.rng rng
          self.population (Population contest.space situations)
          self.allowance (if (np.isfinite critic.budget) critic.budget USUAL-BUDGET)
          self.steady False
          self.exact False
          #^ (| Cases None) self.held None
          real self.population.real
          listed (if real None (listed-pool contest.space))
          self.listed? (bool (or real listed))
          self.notes (if real real.table.notes #()))
    (when real
      (setv [own held] (divided-rows (len real) rng)
            self.held (get real held)
            listed (even-pool (get real own))))
    (setv self.pool (or listed (sampled-pool contest.space contest.super-tree (.pool-size self) rng))
          self.basis (cond self.held "held-out rows" real "the rows given" True "fresh calls")))

  (defn #^ int pool-size [self]
    "Return how many situations to draw, so that the rounds have plenty to choose among."
    (int (np.clip (* 3 self.allowance) 10_000 (max 300_000 self.allowance))))

  (defn [property] #^ int calls [self]
    self.critic.calls)

  (defn #^ Sample gather [self]
    "Spend all but the calls kept for the check, and return what they show."
    (setv docket (Docket self.contest self.critic self.pool (.arms self.contest self.pool.cases.codes))
          open (contested docket.moves)
          mass (* self.pool.mass open)
          fewest (* FEWEST-CALLS-AN-ARM (len self.contest.inputs)))
    (when (< self.allowance fewest)
      (raise (QoError f"A budget of {self.allowance} calls is too small for these strategies. Give at least {fewest}.")))
    (with [advance (task "Judging" self.allowance)]
      (.hear docket (blend (/ open (get (np.maximum 1 (np.bincount docket.leaves open)) docket.leaves)) mass BY-LEAF)
             (* SURVEY self.allowance) True self.rng advance)
      (setv self.steady (or (not (len docket.rows)) (.repeats? docket (min (* 2 MOST-REPEATS) (* FRESH self.allowance))))
            kept (if self.population.real (* FRESH self.allowance) 0)
            rest (@ docket.costs (.unheard docket)))
      (cond
        (and self.steady self.listed? (<= rest (- self.critic.left kept))) (.hear-all self docket advance)
        (len docket.rows) (for [turn (range ROUNDS 0 -1)]
                            (.hear docket
                                   (blend mass (* mass (doubts self.contest (.sample docket) self.pool.cases.codes self.rng)) EVEN)
                                   (/ (- (* (- 1 FRESH) self.allowance) self.calls) turn) self.steady self.rng advance))))
    (.sample docket))

  (defn #^ None hear-all [self #^ Docket docket #^ Advance advance]
    "Hear every row that is left."
    (.take docket (np.flatnonzero (.unheard docket)) advance)
    (setv (cut docket.expected) 1
          self.exact (not self.population.real))
    (when self.exact
      (setv self.basis "every situation")))

  (defn #^ Sample check [self #^ Strategy result #^ int best]
    "Return fresh scores of the inputs and then of `result`, mostly from where it departs from the input `best`."
    (setv pool (even-pool (or self.held (.draw self.population (.pool-size self) self.rng)))
          docket (Docket self.contest self.critic pool (.moves-of self.contest [#* self.contest.inputs result] pool.cases.codes))
          once (bool (or self.steady self.held (not self.population.real)))
          calls (cond
                  (np.isfinite self.critic.budget) (min self.critic.left (* 2 FRESH self.allowance))
                  (and self.steady self.population.real) (.sum docket.costs)
                  True (* FRESH self.allowance)))
    (with [advance (task "Checking" calls)]
      (.hear docket (blend pool.mass (!= (get docket.moves.T -1) (get docket.moves.T best)) 0.5) calls once self.rng advance))
    (.sample docket)))
