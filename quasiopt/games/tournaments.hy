"Players compared on duplicate deals."

(import collections.abc [Callable Sequence]
        dataclasses [dataclass]
        typing [Any]
        numpy :as np
        quasiopt.games.poker [DrawPoker rotated-payoffs]
        quasiopt.optimizing.episodes [DEALS Arena Chooser Dealer Start borrowed-globals checked-arena named-players
                                      play-out seed-globals]
        quasiopt.optimizing.play-margins [Winnings results-of winnings]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.limits [check-time]
        quasiopt.support.options [whole-number]
        quasiopt.support.parallel [parallel-map]
        quasiopt.support.progress [task]
        quasiopt.support.reports [Grid Report])

(setv STEPS-OF-PROGRESS 20
      LARGEST-BATCH 2000)


(defclass [(dataclass :frozen True :repr False)] Standings [Report]
  "The `winnings` of each player for one episode, best first. `slips` counts each one's illegal choices."
  #^ str game
  #^ int deals
  #^ int seats
  #^ (get dict #(str Winnings)) winnings
  #^ (get dict #(str int)) slips
  #^ (get dict #(str np.ndarray)) _results

  (defn #^ Winnings margin [self #^ str player #^ str rival]
    "Return how much more `player` wins than `rival` on the same deals."
    (for [name [player rival]]
      (when (not-in name self.winnings)
        (raise (QoError f"There is no player {name !r}. {(suggestion name self.winnings)}"))))
    (winnings (- (get self._results player) (get self._results rival)) self.seats))

  (defn #^ list describe [self]
    (setv leader (next (iter self.winnings)))
    [(+ f"{self.deals :,} deals of {self.game}"
        (if (> self.seats 1) f", each played from {self.seats} seats." "."))
     (Grid "" ["player" "wins" "95% interval" f"behind {leader} by" "95% interval"]
           (lfor [name won] (.items self.winnings)
                 :setv lead (.margin self leader name)
                 [name won.mean (.interval won) #* (if (= name leader) [None ""] [lead.mean (.interval lead)])]))
     #* (gfor [name count] (.items self.slips)
              :if count
              f"{name} had no legal action {count :,} times, and the nearest legal one was played.")]))


(defn #^ Standings tournament [#^ Any players #^ (| Arena None) [arena None]
                               * #^ int [deals 2000] #^ int [seed 0] #^ (| int None) [workers None]]
  "Return the standings of `players`, a list or dict of strategies and functions, over duplicate `deals`.

  In an `arena` each plays the same deals from each seat. With none, two to six players sit at one table
  of draw poker, and play each deal once in each rotation. `workers` processes share the work."
  (setv named (named-players players)
        count (whole-number "deals" deals 2)
        game (if (is arena None) (DrawPoker (dict (cut (list (.items named)) 1 None))) (checked-arena arena))
        dealer (Dealer game.seats seed "tournament")
        size (min LARGEST-BATCH (+ 1 (// count STEPS-OF-PROGRESS)))
        batches [])
  (with [advance (task "Playing" count)]
    (for [done (range 0 count size)]
      (setv starts (.deal dealer (min size (- count done))))
      (.append batches ((if (is arena None) at-one-table in-turn) game named starts workers))
      (advance (/ (len starts) (len game.seats)))))
  (setv [scores slips] (np.concatenate batches 2)
        results (dict (zip named scores)))
  (Standings (if (is arena None) "draw poker" game.name) count (len game.seats)
             (dfor name (sorted named :key (fn [name] (- (.mean (get results name)))))
                   name (winnings (get results name) (len game.seats)))
             (dict (zip named (map int (.sum slips 1))))
             results))


(defn #^ np.ndarray in-turn [#^ Arena arena #^ (get dict #(str Callable)) players #^ (get Sequence Start) starts
                             #^ (| int None) workers]
  "Return the results and the slips, by player and start, when each of `players` has `arena` to itself."
  (np.stack (lfor [name player] (.items players)
                  :setv episodes (play-out arena name player starts workers)
                  [(results-of episodes) (lfor episode episodes episode.slips)])
            1))


(defn #^ np.ndarray at-one-table [#^ Any table #^ (get dict #(str Callable)) players #^ (get Sequence Start) starts
                                  #^ (| int None) workers]
  "Return the results and the slips, by player and start, when `players` share one `table`."
  (defn #^ list play-part [#^ (get Sequence Start) part]
    (with [(borrowed-globals)]
      (setv choosers (lfor [name player] (.items players) (Chooser table player name))
            chooses (lfor chooser choosers chooser.choose)
            rows [])
      (for [[deal seat _] part]
        (check-time)
        (seed-globals (+ deal (* seat DEALS)))
        (.append rows [(rotated-payoffs chooses deal seat) (lfor chooser choosers chooser.slips)])
        (for [chooser choosers]
          (setv chooser.slips 0))))
    rows)
  (np.transpose (np.array (parallel-map play-part starts workers) float) #(1 2 0)))
