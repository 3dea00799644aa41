"Arenas, logs and tournaments."

(import random
        gymnasium
        gymnasium [spaces]
        numpy :as np
        open-spiel.python.algorithms.expected-game-score [policy-value]
        pyspiel
        pytest
        qo [QoError arena draw-poker mix observe play-critic play-log poker-players read-strategy tournament]
        tests.games.exact [BLACKJACK-NAMES Tempted blackjack-value leduc-player leduc-situation leduc-value perfect])


(defclass Fixed [gymnasium.Env]
  "One decision, with a given observation and mask. The result is the action."
  (setv action-space (spaces.Discrete 3 :start 1))
  (defn __init__ [self observed observation [mask None]]
    (setv self.observation-space observed self.observation observation self.mask mask))
  (defn reset [self * [seed None] [options None]]
    #(self.observation {"action_mask" self.mask}))
  (defn step [self action]
    (assert (or (is self.mask None) (get self.mask (- action 1))))
    #(self.observation action True False {})))


(defn blackjack [#** options]
  (arena (gymnasium.make "Blackjack-v1") :names BLACKJACK-NAMES #** options))


(defn test-nested-observations-become-variables []
  (setv observed (spaces.Dict {"a" (spaces.Discrete 3 :start -1)
                               "b" (spaces.Tuple [(spaces.MultiBinary 2) (spaces.Box 0 Inf #(1))])})
        game (arena (Fixed observed {"b" #((np.array [1 0]) (np.array [2.5])) "a" (np.int64 -1)}))
        [row] (.rows (play-log (fn [_] 2) game :episodes 1)))
  (assert (= (lfor v game.space #(v.kind v.low v.unbounded))
             [#("int" -1 False) #("int" 0 False) #("int" 0 False) #("real" 0 True)]))
  (assert (= (list (.values row)) [-1 1 0 2.5 2 0 0 2])))


(defn test-only-legal-actions-are-played-and-slips-are-reported []
  (setv game (arena (Fixed (spaces.Discrete 1) 0 (np.array [1 1 0])) :actions ["low" "mid" "high"])
        standings (tournament {"greedy" (fn [_] "high") "mixed" (fn [_] (mix {"high" 9 "low" 1}))} game :deals 5))
  (assert (= (dfor [name won] (.items standings.winnings) name won.mean) {"greedy" 2 "mixed" 1}))
  (assert (= standings.slips {"greedy" 5 "mixed" 0}))
  (assert (in "greedy had no legal action 5 times" (str standings))))


(defn test-blackjack-winnings-agree-with-the-exact-value []
  (setv timid (read-strategy "(strategy timid (space (sum int 4 21)) (split sum (11 (act 1)) (21 (act 0))))")
        standings (tournament [timid perfect] (blackjack) :deals 1000))
  (for [player [timid perfect]]
    (setv won (get standings.winnings (if (is player timid) "timid" "perfect")))
    (assert (< (abs (- won.mean (blackjack-value player))) (* 3 won.error)))))


(defn test-leduc-winnings-agree-with-openspiel []
  (setv game (pyspiel.load-game "leduc_poker")
        player (leduc-player 1)
        opponent (Tempted (leduc-player 2) 0.3)
        pure (Tempted player 0)
        exact (/ (+ (get (policy-value (.new-initial-state game) [pure opponent]) 0)
                    (get (policy-value (.new-initial-state game) [opponent pure]) 1))
                 2)
        [won] (.values (. (tournament [player] (arena game leduc-situation :opponent opponent) :deals 1000) winnings)))
  (assert (= (leduc-value opponent player) (pytest.approx exact)))
  (assert (< (abs (- won.mean exact)) (* 3 won.error))))


(defn test-duplicate-deals-cancel-the-cards []
  (setv standings (tournament (* [(get (poker-players) "rock")] 3) :deals 50))
  (assert (= (lfor won (.values standings.winnings) #(won.mean won.error)) (* [#(0 0)] 3))))


(defn test-play-repeats-in-any-number-of-processes-and-spares-the-global-generators []
  (setv state (random.getstate)
        [one two other] (lfor [seed workers] [#(0 1) #(0 2) #(1 1)]
                              (. (tournament (poker-players) :deals 40 :seed seed :workers workers) winnings)))
  (assert (= one two))
  (assert (!= one other))
  (assert (= (random.getstate) state)))


(defn test-a-log-is-modelled-on-the-games-variables-alone []
  (setv game (blackjack)
        log (play-log (fn [seen] (int (< (get seen "sum") 17))) game :episodes 200)
        model (observe log :space log.space))
  (assert (= model.space game.space))
  (assert (= (lfor total [16 17] (model {"sum" total "dealer" 5 "ace" 0})) [1 0])))


(defn test-the-critic-scores-an-action-against-the-players-own []
  (setv critic (play-critic [(fn [_] 1) (fn [_] 2)] (arena (Fixed (spaces.Discrete 1) 0)) :episodes 2))
  (for [row (.rows critic.situations)]
    (assert (= (lfor action [1 2 3] (critic row action)) [-0.5 0.5 1.5])))
  (with [(pytest.raises QoError :match "critic.situations")]
    (critic {"state" 0} 1)))


(defn test-the-critic-replays-a-random-player-among-random-opponents []
  (setv bluffer (get (poker-players) "bluffer")
        critic (play-critic [bluffer] (draw-poker [bluffer bluffer]) :episodes 300)
        rows (lfor row (.rows critic.situations) :if (and (> (get row "strength") 92) (= (get row "raises") 1)) row))
  (for [row (.rows critic.situations)]
    (critic row "call"))
  (assert (< (sum (gfor row rows (critic row "fold"))) 0)))


(defn [(pytest.mark.parametrize "attempt, message"
         [#((fn [] (arena "Blackjack-v1")) "gymnasium.make")
          #((fn [] (arena (gymnasium.make "Pendulum-v1"))) "needs Discrete actions")
          #((fn [] (arena (gymnasium.make "Blackjack-v1") :names ["sum"])) ":names needs 3")
          #((fn [] (arena (pyspiel.load-game "kuhn_poker"))) "needs :situation")
          #((fn [] (arena (pyspiel.load-game "matrix_rps") str)) "move at once")
          #((fn [] (arena (pyspiel.load-game "kuhn_poker") (fn [s] {"past" (.history s)}))) "a variable holds")
          #((fn [] (tournament [(fn [_] "hit")] (blackjack))) "chose 'hit'")
          #((fn [] (tournament [perfect] (blackjack) :deals 0)) ":deals must be")
          #((fn [] (tournament [3] (blackjack))) "A player is")
          #((fn [] (tournament [(read-strategy "(strategy s (space (dealr int 1 10)) (act 0))")] (blackjack)))
            "Did you mean 'dealer'")])]
  test-bad-input-is-named [attempt message]
  (with [(pytest.raises QoError :match message)]
    (attempt)))
