"Six draw poker players of different styles. qo sees only what they do."

(import bisect [bisect-left]
        collections.abc [Callable Mapping]
        random
        numpy :as np
        quasiopt.games.poker [ACTIONS]
        quasiopt.optimizing.episodes [Arena Dealer play-out]
        quasiopt.support.options [whole-number])

;; How many points of strength better a hand looks in each temper, to one who is swayed by it.
(setv SWAY {"calm" 0 "tense" -6 "wild" 12})


(defn #^ float pair [#^ int face]
  "Return the strength of the worst pair of `face`, from 2 to 14."
  (+ 25 (* 4 (- face 2))))

(setv TWO-PAIR 77
      TRIPS 90)


(defn #^ str by-strength [#^ float strength #^ float to-call #^ float to-raise]
  "Return the action of one who needs this much strength `to-call` and `to-raise`."
  (cond
    (>= strength to-raise) "raise"
    (>= strength to-call) "call"
    True "fold"))


(defn #^ str passing [#^ Mapping situation #^ str action]
  "Return `action`, but check where it would fold for nothing and call where no raise is left."
  (if (in #(action (get situation "raises")) [#("fold" 0) #("raise" 4)]) "call" action))


(defn #^ str rock [#^ Mapping situation]
  "Play few hands, and give them up under pressure."
  (setv raises (min (get situation "raises") 2))
  (passing situation
           (by-strength (+ (get situation "strength") (/ (get SWAY (get situation "temper")) 3))
                        #* (get (if (= (get situation "round") "before")
                                    [#(0 (pair 12)) #((pair 12) 84) #(TWO-PAIR TRIPS)]
                                    [#(0 82) #(TWO-PAIR 94) #(TRIPS 98)])
                                raises))))


(defn #^ str caller [#^ Mapping situation]
  "See the draw with any fair hand, keep the bettor honest, and seldom raise."
  (setv raises (get situation "raises")
        before (= (get situation "round") "before")
        hope (+ (get situation "strength") (get SWAY (get situation "temper"))))
  (passing situation
           (cond
             (>= (get situation "strength") (min 98 (+ (if before TWO-PAIR 84) (* 7 raises)))) "raise"
             (!= (get situation "prospect") "none") "call"
             (>= hope (+ (if before (pair 3) (pair 5)) (* 9 raises))) "call"
             True "fold")))


(defn #^ str bully [#^ Mapping situation]
  "Bet and raise with thin values, the more so in late position and at a wild table."
  (setv raises (get situation "raises")
        nerve (+ (get situation "strength")
                 (/ (get SWAY (get situation "temper")) 2)
                 (if (= (get situation "position") "late") 6 0)
                 (if (= (get situation "prospect") "none") 0 45)))
  (passing situation
           (if (= (get situation "round") "before")
               (by-strength nerve (+ (pair 5) (* 12 raises)) (min 94 (+ (pair 7) (* 22 raises))))
               (by-strength nerve (min 92 (+ (pair 6) (* 14 raises))) (min 98 (+ (pair 12) (* 17 raises)))))))


(defn #^ str calculator [#^ Mapping situation]
  "Reckon the chance of winning from the field, the betting and the draws, and hold it against the pot odds."
  (setv before (= (get situation "round") "before")
        rivals (- (get situation "alive") 1)
        ;; Those who bet, or drew few cards, hold at least about this much.
        floor (min 88 (+ (* (if before 25 32) (get situation "raises"))
                         (if before 0 (* 8 (- 3 (get situation "drawn"))))))
        ahead (max 0 (/ (- (get situation "strength") floor) (- 100 floor)))
        chance (if before
                   (max (+ 0.08 (* 0.92 (** ahead (** rivals 0.5)))) (if (= (get situation "prospect") "none") 0 0.2))
                   (** ahead (** rivals 0.7))))
  (passing situation (by-strength chance (get situation "odds") (if before 0.5 0.66))))


(defn #^ str bluffer [#^ Mapping situation]
  "Play sound values, and at random bet a hand that could not win a showdown."
  (setv raises (get situation "raises")
        strength (get situation "strength")
        before (= (get situation "round") "before"))
  (passing situation
           (cond
             (and (= raises 0) (< strength (pair 6)) (<= (get situation "alive") (if before 6 3))
                  (< (random.random) (if before 0.1 0.3)))
               "raise"
             (and (!= (get situation "prospect") "none") (= raises 1)) "call"
             before (by-strength strength (+ (pair 6) (* 14 raises)) (min 96 (+ (pair 10) (* 20 raises))))
             True (by-strength strength (min 94 (+ (pair 7) (* 15 raises))) (min 98 (+ 73 (* 14 raises)))))))


(defclass Learner []
  "A player who learns by practice what each action earns with each sort of hand.

  It changes only in `practice`, which gives a new player, so it holds still to be watched or probed."

  (setv name "learner"
        BANDS [24 44 60 68 76 83 89 95]
        ;; An untried action counts as this many episodes that earned a little less than the habit's.
        HABIT 30
        CURIOSITY 0.25)

  (defn #^ None __init__ [self #^ (| np.ndarray None) [tries None] #^ (| np.ndarray None) [earnings None]]
    (setv shape #(2 3 (+ (len self.BANDS) 1) (len ACTIONS))
          self.tries (if (is tries None) (np.zeros shape) tries)
          self.earnings (if (is earnings None) (np.zeros shape) earnings)
          self.choices (dfor case (np.ndindex (cut shape -1)) case (.best self case))))

  (defn #^ str best [self #^ tuple case]
    "Return the action that has earned most in `case`. Until others prove better, it is a plain habit."
    (setv [late raises band] case
          habit (by-strength band (if raises (+ raises late) 0) (+ 4 raises late))
          tries (get self.tries case)
          earnings (get self.earnings case)
          usual (/ (get earnings (.index ACTIONS habit)) (max 1 (get tries (.index ACTIONS habit))))
          belief (lfor action ACTIONS (- usual (if (= action habit) 0 4)))
          values (/ (+ earnings (* self.HABIT (np.array belief))) (+ tries self.HABIT)))
    (max (cut ACTIONS (if raises 0 1) None) :key (fn [action] (get values (.index ACTIONS action)))))

  (defn #^ tuple case [self #^ Mapping situation]
    "Return all that the learner notices: the round, the raises and the band of strength."
    #((int (= (get situation "round") "after"))
      (min (get situation "raises") 2)
      (bisect-left self.BANDS (get situation "strength"))))

  (defn #^ str __call__ [self #^ Mapping situation]
    (passing situation (get self.choices (.case self situation))))

  (defn #^ str __repr__ [self]
    f"<learner after {(int (.sum self.tries)) :,} decisions>")

  (defn #^ "Learner" practice [self #^ Arena arena #^ int deals * #^ int [seed 0]]
    "Return the player that this one becomes by playing `deals` in `arena`, now and then trying something new."
    (defn #^ str explore [#^ Mapping situation]
      (if (< (random.random) self.CURIOSITY) (passing situation (random.choice ACTIONS)) (self situation)))
    (setv tries (.copy self.tries)
          earnings (.copy self.earnings)
          dealer (Dealer arena.seats seed f"practice {(.sum tries)}"))
    (for [episode (play-out arena self.name explore (.deal dealer (whole-number "deals" deals 1)))]
      ;; What follows an experiment says nothing of the choices before it.
      (for [[view action] (zip (reversed episode.views) (reversed episode.actions))]
        (setv situation (dict (zip arena.space.names view))
              cell #(#* (.case self situation) (.index ACTIONS action)))
        (+= (get tries cell) 1)
        (+= (get earnings cell) episode.result)
        (when (!= action (self situation))
          (break))))
    (Learner tries earnings)))


(defn #^ (get dict #(str Callable)) poker-players []
  "Return six draw poker players by name: rock, caller, bully, calculator, bluffer and learner.

  The bluffer draws on `random`. `(.practice learner arena deals)` gives the learner's next self."
  {"rock" rock "caller" caller "bully" bully "calculator" calculator "bluffer" bluffer "learner" (Learner)})
