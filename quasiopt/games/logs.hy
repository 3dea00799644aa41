"Play as a table, and a critic that judges a logged decision by playing its deal again."

(import collections.abc [Callable Mapping Sequence]
        statistics [fmean]
        typing [Any]
        quasiopt.optimizing.episodes [Arena Chooser Dealer Episode borrowed-globals checked-arena named-players
                                      play-out]
        quasiopt.optimizing.play-margins [forks]
        quasiopt.support.errors [QoError]
        quasiopt.support.options [whole-number]
        quasiopt.tables.reading [read-table]
        quasiopt.trees.strategies [distinct-names])


(defn #^ (get list Episode) logged [#^ Arena arena #^ str name #^ Callable player #^ int count #^ int seed
                                    #^ (| int None) workers]
  "Return `count` episodes of `player`. Each has its own deal, so that they are independent, and the seats rotate."
  (setv dealer (Dealer arena.seats seed f"log {name}"))
  (play-out arena name player (lfor i (range count) (get (.deal dealer 1) (% i (len arena.seats)))) workers))


(defn #^ Any as-table [#^ Arena arena #^ (get Sequence Episode) episodes]
  "Return a row for each decision in `episodes`."
  (setv rows (lfor [number episode] (enumerate episodes)
                   [step view] (enumerate episode.views)
                   #(#* (cut view -1) (get episode.actions step) number step episode.result)))
  (when (not rows)
    (raise (QoError f"The player never had a move in {(len episodes) :,} episodes of {arena.name}.")))
  (setv #^ Any table (read-table (dict (zip (columns arena) (map list (zip #* rows)))))
        table.space arena.space)
  table)


(defn #^ (get list str) columns [#^ Arena arena]
  "Return the columns of a log. Where a variable has taken a name, the later column gets a number."
  (distinct-names [#* arena.space.names "action" "episode" "step" "result"]))


(defn #^ Any play-log [#^ Callable player #^ Arena arena
                       * #^ int [episodes 1000] #^ int [seed 0] #^ (| int None) [workers None]]
  "Return a table of what `player` does in `episodes` of `arena`, with one row for each decision.

  The columns are the variables, \"action\", \"episode\", \"step\", and the episode's \"result\"."
  (setv [[name _]] (.items (named-players [player])))
  (as-table (checked-arena arena) (logged arena name player (whole-number "episodes" episodes 1) seed workers)))


(defclass PlayCritic []
  "A critic for the rows of `situations`, the log of some players' episodes."

  (defn #^ None __init__ [self #^ Arena arena #^ (get dict #(str Callable)) players #^ int count #^ int seed]
    (setv self.arena arena
          self.players players
          self.choosers (lfor [name player] (.items players) (Chooser arena player name))
          self.played (lfor [name player] (.items players)
                            episode (logged arena name player (+ 1 (// (- count 1) (len players))) seed None)
                            #(name episode))
          self.situations (as-table arena (lfor [_ episode] self.played episode))
          self.keys (cut (columns arena) -3 -1)
          #^ dict self.results {}
          #^ dict self.usual {}))

  (defn #^ str __repr__ [self]
    f"<critic of {self.situations.size :,} decisions in {self.arena.name}>")

  (defn #^ float result [self #^ int number #^ int step #^ Any action]
    "Return the result of the episode with this `number`, had its player taken `action` at `step`."
    (setv [name episode] (get self.played number)
          key #(number step action))
    (when (= action (get episode.actions step))
      (return episode.result))
    (when (not-in key self.results)
      ;; The player chooses its earlier actions again, so that it draws the same random numbers as before.
      (setv unforced (._replace episode :actions (* [None] step))
            [again] (forks self.arena name (get self.players name) [#(unforced step action)] 1)
            (get self.results key) again.result))
    (get self.results key))

  (defn #^ float __call__ [self #^ Mapping row #^ Any action]
    (when (not (all (gfor key self.keys (in key row))))
      (raise (QoError "This critic judges only the decisions that it logged. Give :situations critic.situations.")))
    (setv [number step] (gfor key self.keys (int (get row key)))
          view (. self played [number] [1] views [step])
          legal (get view -1))
    (when (not-in #(number step) self.usual)
      (with [(borrowed-globals (+ number (<< step 32)))]
        (setv actions (lfor chooser self.choosers (.choose chooser (dict (zip self.arena.space.names view)) legal))))
      (setv (get self.usual #(number step)) (fmean (gfor one actions (.result self number step one)))))
    (setv [chosen #* _rest] (.options (get self.choosers 0) action legal))
    (- (.result self number step chosen) (get self.usual #(number step)))))


(defn #^ PlayCritic play-critic [#^ Any players #^ Arena arena * #^ int [episodes 10_000] #^ int [seed 0]]
  "Return a critic made from `episodes` of play in `arena`, shared among `players`.

  Its `situations` are the log of that play. It scores an action in one of those rows by playing the
  same deal again with that action: the score is how much more this wins than the players' own actions
  do on average. Use it as (assign-credit s :critic critic :situations critic.situations)."
  (PlayCritic (checked-arena arena) (named-players players) (whole-number "episodes" episodes 1) seed))
