"Spending a critic's calls: a survey, then rounds aimed at the close choices, then a fresh check."

(import typing [Any]
        numpy :as np
        quasiopt.merging.critics [Cases Critic Population actions-at]
        quasiopt.optimizing.contests [NO-MOVE Contest Sample contested]
        quasiopt.optimizing.dockets [MOST-REPEATS Docket]
        quasiopt.optimizing.pools [divided-rows even-pool listed-pool sampled-pool]
        quasiopt.optimizing.views [best-view doubts]
        quasiopt.support.errors [QoError]
        quasiopt.support.progress [Advance task]
        quasiopt.trees.actions [as-action]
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
      BY-LEAF 0.2)


(defn #^ np.ndarray blend [#^ np.ndarray first #^ np.ndarray second #^ float share]
  "Return the interest that gives `share` of the draws by `first`, and the rest by `second`."
  (+ (* share (/ first (or (.sum first) 1))) (* (- 1 share) (/ second (or (.sum second) 1)))))


(defclass Hearing []
  "A contest before a critic.

  Once it has gathered, `steady` tells that the critic repeats itself, and `exact` that it also saw every situation."

  (defn #^ None __init__ [self #^ Contest contest #^ Critic critic #^ Any situations #^ dict functions
                          #^ np.random.Generator rng]
    (setv self.contest contest
          self.critic critic
          self.functions functions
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
      (raise (QoError f"A budget of {self.allowance} calls is too small. Give at least {fewest}.")))
    (with [advance (task "Judging" self.allowance)]
      (.hear docket (blend (/ open (get (np.maximum 1 (np.bincount docket.leaves open)) docket.leaves)) mass BY-LEAF)
             (* SURVEY self.allowance) True self.rng advance)
      (setv self.steady (or (not (len docket.rows))
                            (.repeats? docket (min (* 2 MOST-REPEATS) (* FRESH self.allowance))))
            kept (if self.population.real (* FRESH self.allowance) 0)
            rest (@ docket.costs (.unheard docket)))
      (cond
        (and self.steady self.listed? (<= rest (- self.critic.left kept))) (.hear-all self docket advance)
        (len docket.rows) (.hear-close-choices self docket mass advance)))
    (.sample docket))

  (defn #^ None hear-close-choices [self #^ Docket docket #^ np.ndarray mass #^ Advance advance]
    "Hear rounds of rows, most of them where what was heard before leaves the choice in doubt."
    (setv view-of (best-view self.contest (.sample docket) self.rng))
    (for [rounds-left (range ROUNDS 0 -1)]
      (setv close (doubts (view-of self.contest (.sample docket)) self.pool.cases.codes docket.moves self.rng))
      (.hear docket (blend mass (* mass close) EVEN) (/ (- (* (- 1 FRESH) self.allowance) self.calls) rounds-left)
             self.steady self.rng advance)))

  (defn #^ None hear-all [self #^ Docket docket #^ Advance advance]
    "Hear every row that is left."
    (.take docket (np.flatnonzero (.unheard docket)) advance)
    (setv (cut docket.expected) 1
          self.exact (not self.population.real))
    (when self.exact
      (setv self.basis "every situation")))

  (defn #^ np.ndarray own-moves [self #^ Cases cases #^ np.ndarray modelled]
    "Return the inputs' `modelled` moves in `cases`, with each plain function's own in the place of its model's."
    (setv moves (.copy modelled))
    (for [[name column] (zip self.contest.names moves.T) :if (in name self.functions)]
      (setv own (np.array (lfor action (actions-at (get self.functions name) cases self.rng)
                                (.number self.contest (as-action action)))))
      (np.copyto column own :where (& (!= own NO-MOVE) (!= column NO-MOVE))))
    moves)

  (defn #^ Sample check [self #^ Strategy result #^ int best]
    "Return fresh scores of the inputs' models, of the inputs as they were given, and of `result`.

    Most are from where the result departs from the input `best`."
    (setv size (if self.functions (// (.pool-size self) 6) (.pool-size self))
          pool (even-pool (or self.held (.draw self.population size self.rng)))
          modelled (.moves-of self.contest self.contest.inputs pool.cases.codes)
          own (.own-moves self pool.cases modelled)
          docket (Docket self.contest self.critic pool
                         (np.hstack [modelled own (.moves-of self.contest [result] pool.cases.codes)]))
          once (bool (or self.steady self.held (not self.population.real)))
          calls (cond
                  (and self.steady self.population.real) (min self.critic.left (.sum docket.costs))
                  (np.isfinite self.critic.budget) (min self.critic.left (* 2 FRESH self.allowance))
                  True (* FRESH self.allowance)))
    (with [advance (task "Checking" calls)]
      (.hear docket (blend pool.mass (!= (get docket.moves.T -1) (get own.T best)) 0.5)
             calls once self.rng advance))
    (.sample docket)))
