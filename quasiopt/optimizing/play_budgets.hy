"Spending a budget of episodes on fresh deals."

(import collections.abc [Callable Iterator Sequence]
        numpy :as np
        quasiopt.optimizing.episodes [Arena Dealer Episode Start play-out]
        quasiopt.optimizing.play-margins [forks rival-results])

(setv STEPS-A-BATCH 40_000)


(defclass Budget []
  "The episodes that one optimization may play. Every episode is played through it, and counted."

  (defn #^ None __init__ [self #^ Arena arena #^ int total #^ int seed #^ (| int None) workers #^ Callable advance]
    (setv self.arena arena
          self.total total
          self.workers workers
          self.advance advance
          self.dealer (Dealer arena.seats seed "optimizing")
          self.spent 0
          self.steps 0))

  (defn #^ int left [self #^ float share]
    "Return how many more episodes may be played before `share` of the total is spent."
    (- (int (* share self.total)) self.spent))

  (defn #^ (get Iterator (get list Start)) batches [self #^ float share #^ int cost]
    "Yield fresh deals, two at least, until `share` of the total is spent. One start may `cost` so many episodes."
    (setv seats (len self.arena.seats)
          least 2)
    (while (setx deals (max least (min (// (.left self share) (* cost seats))
                                       (+ 1 (// (* STEPS-A-BATCH self.spent) (* seats (max self.steps 1)))))))
      (yield (.deal self.dealer deals))
      (setv least 0)))

  (defn #^ (get list Episode) paid [self #^ (get list Episode) episodes]
    "Count `episodes`, and return them."
    (+= self.spent (len episodes))
    (+= self.steps (sum (gfor episode episodes (len episode.views))))
    (self.advance (len episodes))
    episodes)

  (defn #^ (get list Episode) play [self #^ str name #^ Callable player #^ (get Sequence Start) starts]
    "Return the episodes of `player` from `starts`."
    (.paid self (play-out self.arena name player starts self.workers)))

  (defn #^ (get list Episode) fork [self #^ str name #^ Callable player #^ Sequence departures]
    "Return the episodes of `player` after each of `departures`, as `forks` does."
    (.paid self (forks self.arena name player departures self.workers)))

  (defn #^ np.ndarray rival [self #^ str name #^ Callable player #^ (get list Episode) episodes]
    "Return what `player` wins on the deals of `episodes`."
    (setv [results played] (rival-results self.arena name player episodes self.workers))
    (.paid self played)
    results))
