"Does the combination win real games? Draw poker, Blackjack and Leduc, and the poker engine beside pokerkit."

(import collections.abc [Callable]
        functools [partial]
        random [Random]
        typing [Any]
        gymnasium
        pyspiel
        benchmarks.harness [options print-table timed verdict]
        qo [arena draw-poker leaf-count poker-players quasi-optimize tournament]
        tests.games.exact [BLACKJACK-NAMES Tempted blackjack-value flawed-blackjack gap-closed leduc-player
                           leduc-situation leduc-value perfect]
        tests.games.referee [card-texts own-payoffs random-hand referee-payoffs])

(setv TABLES [["rock" "caller" "bully" "calculator" "bluffer"] ["bully" "learner"]]
      FLAWS ["thresholds" "regions" "scattered"])


(defn #^ None engine [#^ int seed #^ int count]
  "Play the same random hands in qo and in pokerkit."
  (setv rng (Random seed)
        hands (lfor _ (range count) (random-hand rng))
        scripts (lfor [number seats turns] hands #((card-texts number seats) turns))
        own (timed (fn [] (lfor hand hands (own-payoffs #* hand))))
        peer (timed (fn [] (lfor script scripts (referee-payoffs #* script))))
        agreed (sum (gfor [a b] (zip own.value peer.value) (= a b)))
        ratio (/ peer.seconds own.seconds))
  (print-table "The poker engine" ["Hands" "Same payoffs" "qo, hands/s" "pokerkit, hands/s" "Ratio" "Target"]
               [[count agreed (round (/ count own.seconds)) (round (/ count peer.seconds)) (round ratio 1)
                 (verdict (and (= agreed count) (>= ratio 10)))]]))


(defn #^ list poker-row [#^ (get list str) opponents #^ int budget #^ int deals #^ int seed]
  "Combine the six players at one table, and hold the result against each on other deals."
  (setv players (poker-players)
        (get players "learner") (.practice (get players "learner") (draw-poker (map players.get (get TABLES 0))) 3000
                                           :seed seed)
        table (draw-poker (dfor name opponents name (get players name)))
        run (timed (fn [] (quasi-optimize players :arena table :budget budget :seed seed)))
        standings (tournament {"combination" run.value #** players} table :deals deals :seed seed)
        margins (dfor name players name (.margin standings "combination" name))
        best (min margins :key (fn [name] (. margins [name] mean)))
        least (min (gfor margin (.values margins) (/ margin.mean (or margin.error Inf)))))
  [(+ (len opponents) 1) (str seed) best (round (. margins [best] mean) 3) (round least 1) (leaf-count run.value)
   (round run.seconds 1) (verdict (>= least 3))])


(defn #^ list gap-row [#^ str label #^ list players #^ Any game #^ Callable value #^ int budget #^ int seed]
  "Combine `players`, and find by the exact `value` how much of the gap the result closes."
  (setv run (timed (fn [] (quasi-optimize players :arena game :budget budget :seed seed)))
        [gap closed] (gap-closed value players run.value))
  [label (str seed) (round gap 4) f"{closed :.1%}" (leaf-count run.value) (round run.seconds 1) (verdict (>= closed 0.9))])


(defn #^ Any blackjack []
  (arena (gymnasium.make "Blackjack-v1") :names BLACKJACK-NAMES))


(defn #^ list leduc-row [#^ int budget #^ int seed]
  "Combine three random threshold players against a fourth, who moves at random in 30% of turns."
  (setv [usual #* players] (lfor i (range 4) (leduc-player (+ (* 4 seed) i)))
        opponent (Tempted usual 0.3))
  (gap-row "thresholds" players (arena (pyspiel.load-game "leduc_poker") leduc-situation :opponent opponent)
           (partial leduc-value opponent) budget seed))


(defn #^ list idle-row [#^ str flaws #^ int budget #^ int seed]
  "Combine perfect Blackjack with two flawed players."
  (setv result (quasi-optimize [#* (cut (flawed-blackjack flaws seed) 2) perfect] :arena (blackjack) :budget budget
                               :seed seed)
        lost (- (blackjack-value perfect) (blackjack-value result)))
  [flaws (str seed) lost result.report.gained (verdict (and (<= lost 1e-12) (not result.report.gained)))])


(when (= __name__ "__main__")
  (setv given (options __doc__ :parts ["engine" "poker" "leduc" "idle" "blackjack"] :seeds 5 :hands 10_000
                       :budget 100_000 :deals 2500 :blackjack-budget 500_000 :blackjack-seeds 1
                       :flaws FLAWS)
        seeds (range given.seed (+ given.seed given.seeds))
        gap-headers ["Flaws" "Seed" "Gap" "Closed" "Leaves" "Seconds" "Target"])
  (for [part given.parts]
    (match part
      "engine" (engine given.seed given.hands)
      "poker" (print-table "Draw poker"
                           ["Seats" "Seed" "Best input" "Margin, chips" "Least margin, errors" "Leaves" "Seconds" "Target"]
                           (gfor table TABLES seed seeds (poker-row table given.budget given.deals seed)))
      "leduc" (print-table "Leduc poker" gap-headers (gfor seed seeds (leduc-row given.budget seed)))
      "idle" (print-table "One input is best everywhere" ["Flaws" "Seed" "Value lost" "Claims a gain" "Target"]
                          (gfor flaws given.flaws (idle-row flaws given.budget given.seed)))
      "blackjack" (print-table "Blackjack" gap-headers
                               (gfor seed (cut seeds given.blackjack-seeds) flaws given.flaws
                                     (gap-row flaws (flawed-blackjack flaws seed) (blackjack) blackjack-value
                                              given.blackjack-budget seed)))
      _ (raise (SystemExit f"There is no part {part !r}.")))))
