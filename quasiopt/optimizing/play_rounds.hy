"Credit and selection, repeated under the current combination, with a trial of each change."

(import collections.abc [Callable]
        numpy :as np
        quasiopt.optimizing.play-budgets [Budget]
        quasiopt.optimizing.play-critics [Verdict extended judge]
        quasiopt.optimizing.play-forks [explore]
        quasiopt.optimizing.play-margins [Winnings results-of winnings]
        quasiopt.optimizing.play-models [Model]
        quasiopt.optimizing.play-reports [Round]
        quasiopt.optimizing.play-sources [Sources]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.strategies [Strategy])

;; The shares of the budget spent by the end of each round, and of each part of the last trial.
(setv ROUNDS [0.07 0.14 0.25 0.40 0.60 0.84]
      LAST-TRIAL [0.855 0.87 0.89 0.92]
      ;; Candidates before this share are too rough to count as evidence against an input.
      EARLY 0.2
      ;; In standard errors.
      FAR-BEHIND 4
      CAUTION 0.75)


(defclass Climb []
  "The rounds of credit and selection. `holder` is the last combination that won its trial.

  `leads` has, for each input, the margins of recent candidates over it on deals that were fresh to them."

  (defn #^ None __init__ [self #^ Budget budget #^ Sources sources #^ (get dict #(str Callable)) players]
    (setv self.budget budget
          self.sources sources
          self.players players
          self.holder (.combination self (. sources trees [0] root))
          self.verdict (Verdict #* (np.zeros #(2 0 (len budget.arena.actions))))
          self.caution 0.0
          #^ (get list Round) self.rounds []
          #^ (get dict #(str list)) self.leads (dfor name players name [])
          candidate self.holder)
    (for [share ROUNDS]
      (.try-out self candidate [share] True)
      (setv candidate (.propose self)))
    (when (is-not candidate self.holder)
      (.try-out self candidate LAST-TRIAL False)))

  (defn #^ Strategy combination [self #^ Node tree]
    "Return `tree` as a player."
    (Strategy "The combination" self.budget.arena.space tree))

  (defn #^ Strategy propose [self]
    "Return the combination that the critic now favours, or the holder if they act alike."
    (setv sources self.sources)
    (.refresh sources)
    (setv self.verdict (judge sources.ledger (.offered sources) self.verdict sources.rng)
          candidate (.combination self (.select sources self.verdict self.holder self.caution)))
    (if (np.array-equal (.taken sources candidate) (.taken sources self.holder)) self.holder candidate))

  (defn #^ (get list Model) ranking [self]
    "Return the inputs in order of what the critic finds them to lose, least first."
    (setv ledger self.sources.ledger
          losses (.losses self.sources (. (extended self.verdict (len ledger.views)) regrets)))
    (lfor i (np.argsort (cut (@ (np.array ledger.visits) losses) (len self.players)) :kind "stable")
          (get self.sources.models i)))

  (defn #^ bool far-ahead? [self #^ str name]
    "Tell whether the candidates have shown beyond doubt that the input `name` can be beaten."
    (and (bool (get self.leads name)) (clear? (winnings (get self.leads name) (len self.budget.arena.seats)))))

  (defn #^ list duel [self #^ Strategy candidate #^ float share #^ bool learning]
    "Play `candidate` until `share` of the budget is spent, and return its margins over the holder."
    (setv budget self.budget
          strongest (. self (ranking) [0] name)
          #^ list margins [])
    (for [starts (.batches budget share (if learning 5 3))]
      (setv episodes (.play budget candidate.name candidate starts)
            results (results-of episodes))
      (when (is-not candidate self.holder)
        (.extend margins (- results (.rival budget self.holder.name self.holder episodes))))
      ;; A slight gain needs more deals to show than the final has.
      (when (and (> share EARLY) (not (.far-ahead? self strongest)))
        (.extend (get self.leads strongest) (- results (.rival budget strongest (get self.players strongest) episodes))))
      (when learning
        (explore budget self.sources self.verdict candidate episodes (max (len starts) (.left budget share)))))
    margins)

  (defn #^ None try-out [self #^ Strategy candidate #^ (get list float) shares #^ bool learning]
    "Make `candidate` the holder if it wins more.

    While it is behind, but not clearly, it plays on to the next of `shares`."
    (setv #^ list margins [])
    (for [share shares]
      (.extend margins (.duel self candidate share learning))
      (when (is candidate self.holder)
        (return))
      (setv margin (winnings margins (len self.budget.arena.seats)))
      (when (or (> margin.mean 0) (<= margin.high 0))
        (break)))
    (.append self.rounds (Round self.budget.spent margin (> margin.mean 0)))
    (cond
      (> margin.mean 0) (do (setv self.holder candidate)
                            (.age self.sources.ledger))
      ;; A clear failure shows that the step was longer than the evidence could bear.
      (<= margin.high 0) (+= self.caution CAUTION))))


(defn #^ bool clear? [#^ Winnings margin]
  "Tell whether `margin` is so far above zero that more deals would add nothing."
  (> margin.mean (* FAR-BEHIND margin.error)))
