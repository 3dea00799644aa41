"Making an arena of a game."

(import collections.abc [Callable Sequence]
        sys
        typing [Any]
        quasiopt.games.naming [Situating seen-space]
        quasiopt.optimizing.episodes [Arena Dealer play-out]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.trees.actions [any-of]
        quasiopt.trees.spaces :as spaces)

(setv TOUR-STEPS 10_000)


(defn #^ Arena arena [#^ Any env #^ (| Callable None) [situation None]
                      * #^ (| Sequence None) [names None] #^ (| Sequence None) [actions None] #^ Any [space None]
                      #^ Any [opponent None] #^ (| int None) [seat None]]
  "Return an arena in which to play `env`, a Gymnasium environment or an OpenSpiel game.

  `situation` makes a dict of variables from an observation or a state. An OpenSpiel game needs one.
  `names` names the numbers of an observation, and `actions` the actions, which are otherwise numbers.
  `space` declares the variables, which are otherwise inferred.
  `opponent` plays the other seats of an OpenSpiel game: a player, an OpenSpiel policy, or a list with one
  for each seat. By default it moves at random. The player takes each seat in turn, or only `seat`."
  (setv declared (if (is space None) None (spaces.space space))
        #^ Any order (if (is declared None) names declared.names)
        situating (if (is situation None) None (Situating situation order)))
  (when (not (or (is names None) (= (list names) (list order))))
    (raise (QoError f":names and :space must list the same variables in one order, not {names !r} and {order !r}.")))
  (cond
    (instance-of? env "pyspiel" "Game")
      (do (import quasiopt.games.spiels [Spiel])
          (when (is situating None)
            (raise (QoError "An OpenSpiel game needs :situation, a function from a state to a dict of variables.")))
          (setv #^ Any made (Spiel env situating actions opponent seat)))
    (instance-of? env "gymnasium" "Env")
      (do (import quasiopt.games.environments [Environment])
          (when (not (and (is opponent None) (is seat None)))
            (raise (QoError "A Gymnasium environment has one player, so it takes no :opponent or :seat.")))
          (setv made (Environment env situating order actions)))
    True (raise (QoError (+ "An arena is made of (gymnasium.make name) or (pyspiel.load-game name), "
                            f"not of {(glimpse env)}."))))
  (cond
    (is-not declared None) (setv made.space declared)
    situating (setv made.space (let [views (or made.views (tour made))] (seen-space situating.names views))))
  made)


(defn #^ bool instance-of? [#^ Any thing #^ str module #^ str kind]
  "Tell whether `thing` is of the class `kind` in `module`, without loading the module."
  (and (in module sys.modules) (isinstance thing (getattr (get sys.modules module) kind))))


(defn #^ (get list tuple) tour [#^ Arena arena]
  "Return the views that random play meets in `arena`."
  (setv dealer (Dealer arena.seats 0 "tour")
        anything (any-of arena.actions)
        #^ list views [])
  (for [_ (range TOUR-STEPS)
        :if (< (len views) TOUR-STEPS)
        episode (play-out arena "Random play" (fn [_situation] anything) (.deal dealer 1) 1)]
    (.extend views episode.views))
  (or views (raise (QoError f"The player never had a move in random play of {arena.name}."))))
