"What an arena is, and how episodes are played in one so that each can be played again."

(import collections.abc [Callable Iterable Iterator Mapping Sequence]
        contextlib [contextmanager]
        functools [cache]
        math [isfinite]
        random
        threading [RLock]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.errors [QoError listing suggestion glimpse]
        quasiopt.support.limits [check-time]
        quasiopt.support.options [whole-number]
        quasiopt.support.parallel [parallel-map]
        quasiopt.trees.actions [UNDEFINED AnyOf Mix Offers mix shares]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy distinct-names])

(setv DEALS (** 2 30)
      LONGEST-EPISODE 100_000
      ;; Episodes share the global random generators, so only one thread may play at a time.
      PLAYING (RLock))


(defclass Arena []
  "A game for one player. `seats` are the places that the player takes in turn on each deal.

  A view is a situation's values and then its legal actions. `views` lists them all, if the game can."
  #^ str name
  #^ Space space
  #^ tuple actions
  (setv #^ (get tuple #(int ...)) seats #(0)
        #^ (get Sequence tuple) views #())

  (defn #^ float play [self #^ Callable choose #^ int deal #^ int seat]
    "Return the result of one episode, in which `(choose situation legal-actions)` gives each action.

    A situation is a new dict in the space's order. Chance depends on `deal` alone."
    (raise NotImplementedError))

  (defn #^ str __repr__ [self]
    f"<arena {self.name}: actions {(listing self.actions)}>\n{self.space !r}"))


(defclass Start [NamedTuple]
  "How an episode begins: its deal, the player's seat, and any actions that are forced at first."
  #^ int deal
  #^ int seat
  (setv #^ tuple script #()))


(defclass Episode [NamedTuple]
  "One episode. `slips` counts illegal choices."
  #^ Start start
  #^ (get list tuple) views
  #^ list actions
  #^ float result
  #^ int slips)


(defclass Chooser []
  "A player as an arena calls it: `choose` always gives a legal action."

  (defn #^ None __init__ [self #^ Arena arena #^ Callable player #^ str [name "An opponent"]]
    (setv self.name name
          self.ask (if (isinstance player Strategy) (asker player arena) player)
          self.order (dfor [i action] (enumerate arena.actions) action i)
          self.actions arena.actions
          self.slips 0))

  (defn #^ Any choose [self #^ dict situation #^ tuple legal]
    "Return the player's action, drawn by its shares if it is a mix."
    (.settle self (self.ask situation) legal))

  (defn #^ Any settle [self #^ Any answer #^ tuple legal]
    "Return the legal action that `answer` comes to."
    (when (and (in (type answer) #(str int)) (in answer legal))
      (return answer))
    (setv options (.options self answer legal))
    (if (= (len options) 1)
        (next (iter options))
        (get (random.choices (list options) (list (.values options))) 0)))

  (defn #^ dict options [self #^ Any answer #^ tuple legal]
    "Return the share of each legal action in `answer`. If it has none, the nearest legal action stands in."
    (setv pairs (lfor [action share] (cond
                                       (isinstance answer Mapping) (. (mix answer) shares)
                                       (isinstance answer #(Mix AnyOf Offers)) (shares answer)
                                       True [#(answer 1.0)])
                      #((.place self action) share))
          allowed (dfor [place share] pairs
                        :if (and (>= place 0) (in (get self.actions place) legal))
                        (get self.actions place) share))
    (when allowed
      (return allowed))
    (+= self.slips 1)
    {(min legal :key (fn [action] (abs (- (get self.order action) (get pairs 0 0))))) 1.0})

  (defn #^ int place [self #^ Any action]
    "Return the position of `action` among the game's, or -1 for no action."
    (try
      (if (is action UNDEFINED) -1 (get self.order (if (isinstance action #(np.generic np.ndarray))
                                                       (.item action)
                                                       action)))
      (except [[KeyError TypeError ValueError]]
        (raise (QoError (+ f"{self.name} chose {(glimpse action)}, but the game's actions are "
                           f"{(listing self.actions)}. An arena takes other names for them as :actions."))
               :from None)))))


(defn #^ Callable coder [#^ Space space]
  "Return `space.encode`, made quicker for situations whose values recur."
  (setv coders (lfor v space #(v.name (if (= v.kind "real") v.code (cache v.code)))))
  (fn [situation] (lfor [name code] coders (code (get situation name)))))


(defn #^ Callable asker [#^ Strategy strategy #^ Arena arena]
  "Return the function from a situation to what the leaf of `strategy` holds there, or UNDEFINED outside its space."
  (for [name strategy.space.names]
    (when (not-in name arena.space)
      (raise (QoError (+ f"{strategy.name} uses {name !r}, which {arena.name} lacks. "
                         (suggestion name arena.space.names))))))
  (setv encode (coder strategy.space)
        walk strategy.decider.walk)
  (fn [situation]
    (try
      (. (walk strategy.root (encode situation)) action)
      (except [QoError] UNDEFINED))))


(defn #^ None seed-globals [#^ int seed]
  "Seed `random` and `numpy.random`, so that players who draw on them repeat."
  ;; Arenas seed their own chance with the deal itself, which this must not echo.
  (random.seed (+ seed (* 64 DEALS)))
  (np.random.seed (% (+ seed DEALS) (* 4 DEALS))))  ; noqa: NPY002


(defn [contextmanager] #^ (get Iterator None) borrowed-globals [#^ int [seed 0]]
  "Run the body with the global random generators seeded, and then put them back as they were."
  (with [PLAYING]
    (setv states #((random.getstate) (np.random.get-state)))  ; noqa: NPY002
    (try
      (seed-globals seed)
      (yield)
      (finally
        (random.setstate (get states 0))
        (np.random.set-state (get states 1))))))  ; noqa: NPY002


(defn #^ Episode episode [#^ Arena arena #^ Chooser chooser #^ Start start]
  "Return the episode that `chooser` plays from `start`."
  (setv #^ list views []
        #^ list actions []
        [deal seat script] start
        chooser.slips 0)
  (defn #^ Any choose [#^ dict situation #^ tuple legal]
    (check-time)
    (setv step (len views))
    (when (= step LONGEST-EPISODE)
      (raise (QoError f"An episode of {arena.name} passed {step :,} steps. Give the game a time limit.")))
    (.append views #(#* (.values situation) legal))
    (.append actions (if (and (< step (len script)) (in (get script step) legal))
                         (get script step)
                         (.choose chooser situation legal)))
    (get actions -1))
  (seed-globals (+ deal (* seat DEALS)))
  (setv result (float (.play arena choose deal seat)))
  (when (not (isfinite result))
    (raise (QoError f"An episode of {arena.name} ended with the result {result}, which cannot be compared.")))
  (Episode start views actions result chooser.slips))


(defn #^ (get list Episode) play-out [#^ Arena arena #^ str name #^ Callable player
                                      #^ (get Sequence Start) starts #^ (| int None) [workers None]]
  "Return the episode that `player` plays from each of `starts`. They do not depend on `workers`."
  (defn #^ (get list Episode) play-part [#^ (get Sequence Start) part]
    (setv chooser (Chooser arena player name))
    (with [(borrowed-globals)]
      (lfor start part (episode arena chooser start))))
  (parallel-map play-part starts workers))


(defclass Dealer []
  "A supply of deals that are never dealt twice. Dealers with another `purpose` have other deals."

  (defn #^ None __init__ [self #^ Sequence seats #^ int seed #^ str purpose]
    (setv self.seats seats
          self.next (.randrange (random.Random f"{purpose} {(whole-number "seed" seed 0)}") DEALS)))

  (defn #^ (get list Start) deal [self #^ int count]
    "Return the starts of `count` fresh deals, each from every seat."
    (+= self.next count)
    (lfor deal (range (- self.next count) self.next) seat self.seats (Start (% deal DEALS) seat))))


(defn #^ Arena checked-arena [#^ Any thing]
  "Return `thing` if it is an arena, or say how to make one."
  (when (not (isinstance thing Arena))
    (raise (QoError f"Expected an arena, not {(glimpse thing)}. Make one with (arena env) or (draw-poker opponents).")))
  thing)


(defn #^ (get dict #(str Callable)) named-players [#^ Any players]
  "Return `players`, a list or a dict of strategies and functions, by distinct names."
  (when (or (isinstance players str) (not (isinstance players Iterable)))
    (raise (QoError f"Expected a list or dict of players, not {(glimpse players)}.")))
  (setv pairs (if (isinstance players Mapping)
                  (list (.items players))
                  (lfor [i player] (enumerate players 1) #((or (own-name player) f"player-{i}") player))))
  (when (not pairs)
    (raise (QoError "The list of players is empty.")))
  (for [[name player] pairs]
    (when (not (callable player))
      (raise (QoError f"{name} is {(glimpse player)}. A player is a strategy, or a function of a situation."))))
  (dict (zip (distinct-names (gfor pair pairs (str (get pair 0)))) (gfor pair pairs (get pair 1)))))


(defn #^ (| str None) own-name [#^ Any player]
  "Return the name of a strategy or of a function, unless it is anonymous."
  (setv name (getattr player "__name__" "<none>"))
  (cond
    (hasattr player "name") (str player.name)
    (.startswith name #("<" "_hy_")) None
    True (hy.unmangle name)))
