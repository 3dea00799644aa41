"The Quasi-Optimizer with no critic but the game itself.

Splicing strategies changes which situations arise, so credit and selection are repeated under the
current combination. Each change must then win on deals that had no part in making it."

(import collections.abc [Callable]
        copy [copy]
        functools [partial]
        itertools [islice]
        typing [Any]
        numpy :as np
        quasiopt.merging.simplifying [simplify]
        quasiopt.optimizing.episodes [Arena checked-arena named-players whole]
        quasiopt.optimizing.play-budgets [Budget]
        quasiopt.optimizing.play-critics [Verdict extended judge]
        quasiopt.optimizing.play-forks [explore]
        quasiopt.optimizing.play-ledgers [WINDOW Ledger]
        quasiopt.optimizing.play-margins [Winnings results-of winnings]
        quasiopt.optimizing.play-models [MOST-SITUATIONS Model Survey]
        quasiopt.optimizing.play-reports [PlayReport Round]
        quasiopt.optimizing.play-sources [Sources]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.progress [task]
        quasiopt.trees.routing [route]
        quasiopt.trees.spaces :as spaces
        quasiopt.trees.strategies [Strategy])

(setv USUAL-BUDGET 100_000
      LEAST-DEALS 100
      ;; The shares of the budget spent by the end of the opening, of each round, of the last trial and of each final.
      OPENING 0.03
      ROUNDS [0.07 0.14 0.25 0.40 0.60 0.83]
      LAST-TRIAL 0.87
      FINALS [0.91 0.95 1.0]
      ;; In standard errors.
      FAR-BEHIND 4
      VIEWS-CHECKED 3000)


(defn #^ (get tuple #(dict dict)) opening [#^ Budget budget #^ (get dict #(str Callable)) players #^ Ledger ledger]
  "Return the results of each of `players` on the same deals, and their slips. Note in `ledger` where they go."
  (setv #^ dict results (dfor name players name [])
        slips (dict.fromkeys players 0))
  (for [view budget.arena.views]
    (.number ledger view 0))
  (for [starts (.batches budget OPENING (len players))
        [name player] (.items players)
        episode (.play budget name player starts)]
    (.append (get results name) episode.result)
    (+= (get slips name) episode.slips)
    (for [view (if (< (len ledger.views) (* 2 MOST-SITUATIONS)) episode.views [])]
      (.number ledger view (min 1 (/ WINDOW (len episode.views))))))
  (when (not (any ledger.visits))
    (raise (QoError f"The player never had a move in {budget.spent :,} episodes of {budget.arena.name}.")))
  #(results slips))


(defn #^ Winnings trial [#^ Budget budget #^ Strategy candidate #^ Strategy holder #^ float share
                         #^ (| Callable None) learn]
  "Return the margin of `candidate` over `holder` on fresh deals, whose episodes also go to `learn`."
  (setv margins [])
  (for [starts (.batches budget share (if learn 4 2))]
    (setv episodes (.play budget candidate.name candidate starts))
    (.append margins (if (is candidate.root holder.root)
                         (np.zeros (len starts))
                         (- (results-of episodes) (.rival budget holder.name holder episodes))))
    (when learn
      (learn episodes (max (len starts) (.left budget share)))))
  (winnings (np.concatenate margins) (len budget.arena.seats)))


(defn #^ (get tuple #(Strategy Verdict (get list Round))) improve [#^ Budget budget #^ Sources sources]
  "Return the last combination that won its trial, the critic's last verdict, and the account of each trial."
  (setv combination (partial Strategy "The combination" budget.arena.space)
        holder (combination (. sources trees [0] root))
        candidate holder
        verdict (Verdict #* (np.zeros #(2 0 (len budget.arena.actions))))
        caution 0.0
        rounds [])
  (for [share [#* ROUNDS LAST-TRIAL]]
    (setv learning (!= share LAST-TRIAL)
          changed (is-not candidate.root holder.root))
    (when (or learning changed)
      (setv margin (trial budget candidate holder share
                          (if learning (partial explore budget sources verdict candidate) None))))
    (when changed
      (.append rounds (Round budget.spent margin (> margin.mean 0)))
      (cond
        (> margin.mean 0) (do (setv holder candidate)
                              (.age sources.ledger))
        ;; A clear failure shows that the step was longer than the evidence could bear.
        (<= margin.high 0) (+= caution 0.75)))
    (when learning
      (.refresh sources)
      (setv verdict (judge sources.ledger (.offered sources) verdict sources.rng)
            candidate (combination (.select sources verdict holder caution)))
      (when (np.array-equal (.taken sources candidate) (.taken sources holder))
        (setv candidate holder))))
  #(holder verdict rounds))


(defn #^ (get tuple #(list dict list)) final [#^ Budget budget #^ Strategy combination
                                              #^ (get dict #(str Callable)) players]
  "Return what `combination` wins on the rest of the budget, its margins over each of `players`, and some views.

  An input that is far behind drops out, which leaves more deals for the close ones."
  (setv #^ list own []
        #^ list views []
        #^ dict margins (dfor name players name [])
        close (list players))
  (for [share FINALS]
    (for [starts (.batches budget share (+ (len close) 1))]
      (setv episodes (.play budget combination.name combination starts))
      (.extend own (results-of episodes))
      (.extend views (islice (gfor episode episodes view episode.views view) (- VIEWS-CHECKED (len views))))
      (for [name close]
        (.extend (get margins name) (- (results-of episodes) (.rival budget name (get players name) episodes)))))
    (setv leads (dfor name close name (winnings (get margins name) (len budget.arena.seats)))
          least (min (gfor lead (.values leads) lead.mean))
          close (lfor [name lead] (.items leads)
                      :if (or (= lead.mean least) (<= lead.mean (* FAR-BEHIND lead.error)))
                      name)))
  #(own margins views))


(defn #^ Model best-input [#^ Sources sources #^ Verdict verdict #^ (get dict #(str list)) margins]
  "Return the input over which the `margins` are least. Among those that they cannot tell apart, the critic decides."
  (setv best (min (.values margins) :key np.mean)
        regrets (. (extended verdict (len sources.ledger.views)) regrets)
        lost (dict (zip sources.models (@ (np.array sources.ledger.visits) (.losses sources regrets)))))
  (min (gfor model sources.models
             :setv behind (lfor [own least] (zip (get margins model.name) best :strict False) (- own least))
             :if (<= (. (winnings behind (len sources.arena.seats)) low) 0)
             model)
       :key lost.__getitem__))


(defn #^ (get dict #(str float)) shares-taken [#^ Strategy combination #^ Ledger ledger]
  "Return the share of the visits on record at which `combination` follows each input that it uses."
  (setv [ends places] (route combination (.codes ledger))
        visits (np.bincount places ledger.visits (len ends))
        names (lfor end ends (.note end "from")))
  (dfor name names name (float (/ (@ visits (lfor other names (= other name))) (.sum visits)))))


(defn #^ Arena declared [#^ Arena arena #^ Any space]
  "Return `arena` with the same variables as `space` declares them."
  (setv given (spaces.space space)
        other (copy arena))
  (when (!= (set given.names) (set arena.space.names))
    (raise (QoError f":space names {(listing given.names)}, but {arena.name} has {(listing arena.space.names)}.")))
  (setv other.space (spaces.Space (gfor name arena.space.names (get given name))))
  other)


(defn #^ Strategy optimize-by-play [#^ Any players #^ Arena arena
                                    * #^ (| int None) [budget None] #^ int [seed 0] #^ (| int None) [jobs None]
                                    #^ Any [space None] #^ Any [rules None] #^ str [name "best"]]
  "Return the combination of `players` that wins most in `arena`, found in at most `budget` episodes.

  Unless fresh deals show that it beats the best input, the result is that input. `jobs` processes
  share the episodes, and do not change the result."
  (when (is-not rules None)
    (raise (QoError "In an arena, fresh episodes decide each change, so there is no use for :rules.")))
  (setv named (named-players players)
        game (if (is space None) (checked-arena arena) (declared (checked-arena arena) space))
        seats (len game.seats)
        total (whole "budget" (if (is budget None) USUAL-BUDGET budget) (* LEAST-DEALS seats (+ (len named) 1)))
        ledger (Ledger game))
  (with [advance (task "Optimizing by play" total)
         _ (uncollected)]
    (setv purse (Budget game total seed jobs advance)
          [first slips] (opening purse named ledger)
          sources (Sources game (lfor one (sorted named :key (fn [one] (- (sum (get first one)))))
                                      (Model game one (get named one)))
                           ledger (np.random.default-rng (int seed)))
          [combination verdict rounds] (improve purse sources)
          [own leads views] (final purse combination named)
          margins (dfor [one lead] (.items leads) one (winnings lead seats))
          best (best-input sources verdict leads)
          gained (and (> (. margins [best.name] low) 0) (all (gfor margin (.values margins) (> margin.mean 0)))))
    (when (not gained)
      (.study best (Survey game ledger sources.rng) 0)))
  (Strategy name game.space (if gained (. (simplify combination :notes ["from"]) root) best.tree)
            (PlayReport game.name gained best.name (winnings own seats) margins
                        (| (dict.fromkeys named 0.0) (if gained (shares-taken combination ledger) {best.name 1.0}))
                        (dfor model sources.models model.name (.fidelity model views))
                        slips rounds (// (len own) seats) purse.spent)))
