"The Quasi-Optimizer with no critic but the game itself.

Splicing strategies changes which situations arise, so credit and selection are repeated under the
current combination. Each change must then win on deals that had no part in making it."

(import collections.abc [Callable]
        itertools [islice]
        typing [Any]
        numpy :as np
        quasiopt.merging.simplifying [simplify]
        quasiopt.optimizing.episodes [Arena checked-arena named-players]
        quasiopt.optimizing.play-budgets [Budget]
        quasiopt.optimizing.play-ledgers [WINDOW Ledger]
        quasiopt.optimizing.play-margins [results-of winnings]
        quasiopt.optimizing.play-models [MOST-SITUATIONS Model Survey]
        quasiopt.optimizing.play-reports [PlayReport]
        quasiopt.optimizing.play-rounds [Climb clear?]
        quasiopt.optimizing.play-sources [Sources]
        quasiopt.support.errors [QoError]
        quasiopt.support.options [whole-number]
        quasiopt.support.progress [task]
        quasiopt.trees.routing [route]
        quasiopt.trees.strategies [Strategy])

(setv USUAL-BUDGET 100_000
      LEAST-DEALS 100
      ;; The share of the budget spent by the end of the opening.
      OPENING 0.03
      FINAL-PARTS 3
      ;; The standard errors by which the last rounds and the final together must show a gain.
      SURE 2.5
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


(defn #^ (get tuple #(list dict list)) final [#^ Budget budget #^ Strategy combination
                                              #^ (get dict #(str Callable)) players]
  "Return what `combination` wins on the rest of the budget, its margins over each of `players`, and some views.

  An input that is far behind drops out, which leaves more deals for the close ones."
  (setv #^ list own []
        #^ list views []
        #^ dict margins (dfor name players name [])
        close (list players))
  (for [share (cut (np.linspace (/ budget.spent budget.total) 1 (+ FINAL-PARTS 1)) 1 None)]
    (for [starts (.batches budget share (+ (len close) 1))]
      (setv episodes (.play budget combination.name combination starts))
      (.extend own (results-of episodes))
      (.extend views (islice (gfor episode episodes view episode.views view) (- VIEWS-CHECKED (len views))))
      (for [name close]
        (.extend (get margins name) (- (results-of episodes) (.rival budget name (get players name) episodes)))))
    (setv leads (dfor name close name (winnings (get margins name) (len budget.arena.seats)))
          least (min (gfor lead (.values leads) lead.mean))
          close (lfor [name lead] (.items leads)
                      :if (or (= lead.mean least) (not (clear? lead)))
                      name)))
  #(own margins views))


(defn #^ Model best-input [#^ (get list Model) ranking #^ (get dict #(str list)) margins #^ int seats]
  "Return the first of the critic's `ranking` that the `margins` over each do not show to be behind another."
  (setv best (min (.values margins) :key np.mean))
  (next (gfor model ranking
              :setv behind (lfor [own least] (zip (get margins model.name) best) (- own least))
              :if (<= (. (winnings behind seats) low) 0)
              model)))


(defn #^ (get dict #(str float)) shares-taken [#^ Strategy combination #^ Ledger ledger]
  "Return the share of the visits on record at which `combination` follows each input that it uses."
  (setv [ends places] (route combination (.codes ledger))
        visits (np.bincount places ledger.visits (len ends))
        names (lfor end ends (.note end "from")))
  (dfor name names name (float (/ (@ visits (lfor other names (= other name))) (.sum visits)))))


(defn #^ Strategy optimize-by-play [#^ Any players #^ Arena arena
                                    * #^ (| int None) [budget None] #^ int [seed 0] #^ (| int None) [workers None]
                                    #^ str [name "best"]]
  "Return the combination of `players` that wins most in `arena`, found in at most `budget` episodes.

  Unless fresh deals show that it beats the best input, the result is that input. `workers` processes
  share the episodes, and do not change the result."
  (setv named (named-players players)
        seats (len (. (checked-arena arena) seats))
        total (whole-number "budget" (if (is budget None) USUAL-BUDGET budget) (* LEAST-DEALS seats (+ (len named) 1)))
        ledger (Ledger arena))
  (with [advance (task "Optimizing by play" total)]
    (setv purse (Budget arena total seed workers advance)
          [first slips] (opening purse named ledger)
          sources (Sources arena (lfor one (sorted named :key (fn [one] (- (sum (get first one)))))
                                       (Model arena one (get named one)))
                           ledger (np.random.default-rng (int seed)))
          climb (Climb purse sources named)
          combination climb.holder
          [own leads views] (final purse combination named)
          margins (dfor [one lead] (.items leads) one (winnings lead seats))
          best (best-input (.ranking climb) leads seats)
          lead (winnings (+ (get climb.leads best.name) (get leads best.name)) seats)
          gained (and (> (max (. margins [best.name] low) (- lead.mean (* SURE lead.error))) 0)
                      (all (gfor [one margin] (.items margins) (> (if (= one best.name) margin.high margin.mean) 0)))))
    (when (not gained)
      (.study best (Survey arena ledger sources.rng) 0)))
  (Strategy name arena.space (if gained (. (simplify combination :notes ["from"]) root) best.tree)
            (PlayReport arena.name gained best.name (winnings own seats) margins lead
                        (| (dict.fromkeys named 0.0) (if gained (shares-taken combination ledger) {best.name 1.0}))
                        (dfor model sources.models model.name (.fidelity model views))
                        slips climb.rounds (// (len own) seats) purse.spent)))
