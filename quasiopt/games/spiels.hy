"An OpenSpiel game as an arena."

(import collections.abc [Callable Iterable Mapping Sequence]
        functools [cached-property]
        random
        typing [Any]
        quasiopt.games.naming [checked-names]
        quasiopt.optimizing.episodes [Arena Chooser]
        quasiopt.support.errors [QoError glimpse])

(setv MOST-STATES 50_000)


(defn #^ int drawn [#^ Iterable outcomes #^ float chance]
  "Return the action among `outcomes`, pairs of an action and its probability, on which `chance` falls."
  (for [[action probability] outcomes]
    (when probability
      (setv last action))
    (-= chance probability)
    (when (< chance 0)
      (break)))
  last)


(defclass Spiel [Arena]
  "An OpenSpiel game of turns against fixed opponents, who keep their order as the seats rotate."

  (defn #^ None __init__ [self #^ Any game #^ Callable situation #^ (| Sequence None) actions #^ Any opponent
                          #^ (| int None) seat]
    (setv count (.num-players game)
          self.game game
          self.name (. game (get-type) short-name)
          self.situation situation
          self.actions (checked-names "actions" actions (range (.num-distinct-actions game)))
          self.numbers (dfor [number action] (enumerate self.actions) action number)
          self.seats (if (is seat None) (tuple (range count)) #(seat))
          self.opponents (cond
                           (isinstance opponent Mapping) (list (.values opponent))
                           (isinstance opponent #(list tuple)) (list opponent)
                           True (* [opponent] (- count 1))))
    (cond
      (!= (. game (get-type) dynamics name) "SEQUENTIAL")
        (raise (QoError f"Players of {self.name} move at once. Load it with pyspiel.load_game_as_turn_based."))
      (not (or (is seat None) (and (isinstance seat int) (<= 0 seat (- count 1)))))
        (raise (QoError f":seat must be from 0 to {(- count 1)}, or None for each in turn, not {seat !r}."))
      (!= (len self.opponents) (- count 1))
        (raise (QoError f"{self.name} needs {(- count 1)} opponents, not {(len self.opponents)}.")))
    (setv self.views (.all-views self)))

  (defn #^ tuple legal [self #^ Any state]
    "Return the legal actions in `state`."
    (tuple (lfor number (.legal-actions state) (get self.actions number))))

  (defn #^ Callable mover [self #^ Any opponent]
    "Return the function from a state to the number of the action that `opponent` takes."
    (cond
      (is opponent None) (fn [state] (random.choice (.legal-actions state)))
      (hasattr opponent "action_probabilities")
        (fn [state] (drawn (.items (.action-probabilities opponent state)) (random.random)))
      (callable opponent) (.seated self (. (Chooser self opponent) choose))
      True (raise (QoError (+ f"{(glimpse opponent)} cannot be an opponent. Give a strategy, a function of "
                              "a situation, or an OpenSpiel policy.")))))

  (defn #^ Callable seated [self #^ Callable choose]
    "Return `choose` as a function from a state to the number of an action."
    (fn [state] (get self.numbers (choose (self.situation state) (.legal self state)))))

  (defn [cached-property] #^ (get list Callable) movers [self]
    "The opponents' moves, in order from the player's left."
    (list (map self.mover self.opponents)))

  (defn #^ dict __getstate__ [self]
    (dfor [name value] (.items (vars self)) :if (!= name "movers") name value))

  (defn #^ float play [self #^ Callable choose #^ int deal #^ int seat]
    (setv state (.new-initial-state self.game)
          chance (. (random.Random deal) random)
          table [(.seated self choose) #* self.movers])
    (while (not (.is-terminal state))
      (.apply-action state (if (.is-chance-node state)
                               (drawn (.chance-outcomes state) (chance))
                               ((get table (- (.current-player state) seat)) state))))
    (.player-return state seat))

  (defn #^ (get list tuple) all-views [self]
    "Return each view that any seat has in the game, or none if it has too many states to list."
    (setv states [(.new-initial-state self.game)])
    (for [state states]
      (.extend states (map state.child (.legal-actions state)))
      (when (> (len states) MOST-STATES)
        (return [])))
    (list (dict.fromkeys (gfor state states
                               :if (.is-player-node state)
                               #(#* (.values (self.situation state)) (.legal self state)))))))
