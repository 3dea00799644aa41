"Optimizing by play, against exact values."

(import functools [partial]
        itertools [count]
        gymnasium
        pyspiel
        pytest
        qo [QoError arena draw-poker poker-players quasi-optimize read-strategy tournament]
        tests.games.exact [BLACKJACK-NAMES Tempted blackjack-value flawed-blackjack gap-closed leduc-player
                           leduc-situation leduc-value])


(defclass Corridor [gymnasium.Env]
  "Stop for a small prize, or go on three times running for a large one. The prizes are noisy."
  (setv action-space (gymnasium.spaces.Discrete 2)
        observation-space (gymnasium.spaces.Discrete 3)
        resets 0)
  (defn reset [self * [seed None] [options None]]
    (.reset (super) :seed seed)
    (+= self.resets 1)
    (setv self.at 0)
    #(0 {}))
  (defn step [self action]
    (+= self.at action)
    (setv over (or (= action 0) (= self.at 3)))
    #((min self.at 2) (* over (+ (get [1 0 0 3] self.at) (.normal self.np-random))) over False {})))


(defn corridor []
  (arena (Corridor) :names ["at"] :actions ["stop" "go"]))


(defn goes-at [#* places]
  (fn [situation] (if (in (get situation "at") places) "go" "stop")))


(defn actions [strategy]
  (lfor at (range 3) (strategy {"at" at})))


(defn test-changes-that-pay-only-together-are-found-within-the-budget []
  (setv game (corridor)
        best (quasi-optimize (map goes-at (range 3)) :arena game :budget 2000))
  (assert (= (actions best) ["go" "go" "go"]))
  (assert (<= game.env.resets 2000))
  (assert (= best.report.episodes game.env.resets))
  (assert (< (. best report margins ["player-2"] low) 2 (. best report margins ["player-2"] high))))


(defn test-a-goal-is-reached-past-a-long-wait []
  (setv lake (arena (gymnasium.make "FrozenLake-v1" :is-slippery False :max-episode-steps 20)
                    :actions ["left" "down" "right" "up"])
        best (quasi-optimize [(fn [seen] (if (= (get seen "state") 8) "right" "down")) (fn [_] "right")]
                             :arena lake :budget 600))
  (assert (= (lfor state [0 4 8 13 14] (best {"state" state})) ["down" "down" "right" "right" "right"])))


(defn test-only-the-inputs-actions-are-used []
  (setv best (quasi-optimize [(goes-at 0) (goes-at 1)] :arena (corridor) :budget 1000))
  (assert (= (actions best) ["stop" "go" "stop"])))


(defn test-a-strategy-offers-nothing-outside-its-range []
  (setv opener (read-strategy "(strategy opener (space (at int 0 1)) (act go))")
        best (quasi-optimize [opener (goes-at 2)] :arena (corridor) :budget 1000))
  (assert (= (actions best) ["go" "go" "go"])))


(defn test-an-input-that-is-best-everywhere-is-the-result []
  (setv best (quasi-optimize {"timid" (goes-at) "bold" (goes-at 0 1 2)} :arena (corridor) :budget 1000))
  (assert (= (actions best) ["go" "go" "go"]))
  (assert (= #(best.report.gained best.report.best) #(False "bold")))
  (assert (in "Nothing was gained" (str best.report))))


(defn test-scattered-flaws-are-not-smoothed-away []
  (setv [player #* _rest] (flawed-blackjack "scattered" 0)
        best (quasi-optimize [player] :arena (arena (gymnasium.make "Blackjack-v1") :names BLACKJACK-NAMES) :budget 200))
  (assert (= (blackjack-value best) (blackjack-value player))))


(defn test-a-seed-repeats-exactly []
  (setv [one two] (lfor _ (range 2) (quasi-optimize (map goes-at (range 3)) :arena (corridor) :budget 600 :seed 5)))
  (assert (= one two))
  (assert (= one.report two.report)))


(defn test-leduc-closes-the-gap []
  (setv opponent (Tempted (leduc-player 7) 0.3)
        players (list (map leduc-player [3 4 5]))
        best (quasi-optimize players :budget 15_000
                             :arena (arena (pyspiel.load-game "leduc_poker") leduc-situation :opponent opponent))
        [gap closed] (gap-closed (partial leduc-value opponent) players best))
  (assert (> gap 0.1))
  (assert (> closed 0.9)))


(defn test-the-poker-combination-wins-on-other-deals []
  (setv players (dfor name ["caller" "bully" "bluffer"] name (get (poker-players) name))
        table (draw-poker [(get (poker-players) "rock") (get players "bluffer")])
        best (quasi-optimize players :arena table :budget 10_000)
        standings (tournament {"best" best #** players} table :deals 700))
  (for [name players]
    (assert (> (. standings (margin "best" name) low) 0))))


(defn test-a-game-that-does-not-repeat-is-refused []
  (setv clock (count)
        game (arena (Corridor) (fn [at] {"at" at "time" (next clock)}) :space {"at" (range 3) "time" (range 9999)}))
  (with [(pytest.raises QoError :match "did not repeat")]
    (quasi-optimize [(fn [_] 0) (fn [_] 1)] :arena game :budget 1000)))


(defn test-too-small-a-budget-is-refused []
  (with [(pytest.raises QoError :match ":budget must be a whole number, 200 or more")]
    (quasi-optimize [(goes-at)] :arena (corridor) :budget 10)))
