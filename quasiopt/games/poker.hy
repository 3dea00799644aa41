"Limit five-card draw for two to six players."

(import collections.abc [Callable Sequence]
        functools [lru-cache]
        random [Random]
        typing [Any]
        quasiopt.games.cards [CARDS-A-SEAT MOST-DRAWN PROSPECTS deck]
        quasiopt.optimizing.episodes [Arena Chooser named-players]
        quasiopt.support.errors [QoError]
        quasiopt.trees.spaces [rank space])

(setv ANTE 1
      BETS {"before" 2 "after" 4}
      MOST-RAISES 4
      MOST-PLAYERS 6
      TEMPERS ["calm" "tense" "wild"]
      POSITIONS ["early" "middle" "late"]
      ACTIONS #("fold" "call" "raise")
      ;; With nothing to pay, "call" checks and "raise" opens.
      LEGAL (+ [#("call" "raise")] (* [ACTIONS] (- MOST-RAISES 1)) [#("fold" "call")])
      POKER-SPACE (space {"round" (rank #* BETS)
                          "strength" (range 101)
                          "raises" (range (+ MOST-RAISES 1))
                          "odds" #(0.0 0.5)
                          "alive" (range 2 (+ MOST-PLAYERS 1))
                          "position" (rank #* POSITIONS)
                          "drawn" (range (+ MOST-DRAWN 1))
                          "prospect" PROSPECTS
                          "temper" TEMPERS}))


(defclass Deal []
  "The cards of one hand and the table's temper.

  Each seat has its own three cards to draw from, so that what one player does changes nobody's cards."

  (defn #^ None __init__ [self #^ int number #^ int seats]
    (setv chance (. (Random number) random)
          cards (.copy (. (deck) cards))
          self.temper (get TEMPERS (int (* (chance) (len TEMPERS)))))
    (.sort cards :key (fn [_] (chance)))
    (setv self.cards (lfor at (range 0 (* seats CARDS-A-SEAT) CARDS-A-SEAT) (cut cards at (+ at CARDS-A-SEAT)))
          self.hands (lfor own self.cards (.hand (deck) (cut own 5)))))

  (defn #^ (get list int) after-draw [self #^ int seat]
    "Return the cards that `seat` holds after the draw."
    (setv kept (. self hands [seat] kept))
    (+ kept (cut (get self.cards seat) 5 (- 10 (len kept))))))


(defn [(lru-cache 1)] #^ Deal dealt [#^ int number #^ int seats]
  "Return the deal with this `number`. The last is kept, as each seat plays it in turn."
  (Deal number seats))


(defn #^ None bet [#^ str round #^ (get list int) alive #^ (get list int) paid #^ (get Sequence Callable) choosers
                   #^ Any holdings #^ str temper]
  "Play one round of betting, which changes `alive` and `paid`.

  `holdings` gives each seat's strength, its prospect and the number of cards that it drew."
  (setv level (get paid (get alive 0))
        pot (sum paid)
        raises 0
        turn 0
        count (len alive)
        waiting count)
  (while (and waiting (> count 1))
    (%= turn count)
    (setv seat (get alive turn)
          owed (- level (get paid seat))
          [strength prospect _] (get holdings seat)
          action ((get choosers seat)
                  {"round" round
                   "strength" strength
                   "raises" raises
                   "odds" (/ (// (* 100 owed) (+ pot owed)) 100)
                   "alive" count
                   "position" (cond (= turn (- count 1)) "late" (< (* 3 turn) count) "early" True "middle")
                   "drawn" (if (= round "before")
                               0
                               (min (lfor other alive :if (!= other seat) (get holdings other 2))))
                   "prospect" prospect
                   "temper" temper}
                  (get LEGAL raises)))
    (-= waiting 1)
    (when (= action "fold")
      (del (get alive turn))
      (-= count 1)
      (continue))
    (when (= action "raise")
      (+= level (get BETS round))
      (+= raises 1)
      (setv waiting (- count 1)))
    (+= pot (- level (get paid seat)))
    (setv (get paid seat) level)
    (+= turn 1)))


(defn #^ (get list int) payoffs [#^ Deal deal #^ (get Sequence Callable) choosers]
  "Return what each seat wins when `(chooser situation legal-actions)` acts for it."
  (setv alive (list (range (len choosers)))
        paid (* [ANTE] (len choosers)))
  (bet "before" alive paid choosers (lfor hand deal.hands #(hand.strength hand.prospect 0)) deal.temper)
  (when (> (len alive) 1)
    (setv cards (deck)
          ranks (dfor seat alive seat (.rank cards (.after-draw deal seat))))
    (bet "after" alive paid choosers
         (dfor [seat place] (.items ranks)
               seat #((get cards.strengths place) "none" (- 5 (len (. deal hands [seat] kept)))))
         deal.temper)
    (setv best (min (map ranks.__getitem__ alive))
          alive (lfor seat alive :if (= (get ranks seat) best) seat)))
  (setv [share odd] (divmod (sum paid) (len alive))
        results (lfor chips paid (- chips)))
  (for [seat alive]
    (+= (get results seat) share))
  (+= (get results (get alive 0)) odd)
  results)


(defn #^ (get list int) rotated-payoffs [#^ (get list Callable) choosers #^ int deal #^ int seat]
  "Return what each of `choosers` wins on `deal` when the first sits in `seat`, and the rest follow."
  (setv results (payoffs (dealt deal (len choosers)) (+ (cut choosers (- seat) None) (cut choosers (- seat)))))
  (+ (cut results seat None) (cut results seat)))


(defclass DrawPoker [Arena]
  "One seat at a table of fixed opponents, who keep their order as the seats rotate."

  (setv space POKER-SPACE
        actions ACTIONS)

  (defn #^ None __init__ [self #^ (get dict #(str Callable)) opponents]
    (when (not (< 0 (len opponents) MOST-PLAYERS))
      (raise (QoError f"Draw poker seats 2 to {MOST-PLAYERS} players, not {(+ (len opponents) 1)}.")))
    (setv self.name f"draw poker against {(.join ", " opponents)}"
          self.opponents opponents
          self.others (lfor [name player] (.items opponents) (. (Chooser self player name) choose))
          self.seats (tuple (range (+ (len opponents) 1)))))

  (defn #^ tuple __reduce__ [self]
    #(DrawPoker #(self.opponents)))

  (defn #^ float play [self #^ Callable choose #^ int deal #^ int seat]
    (get (rotated-payoffs [choose #* self.others] deal seat) 0)))


(defn #^ DrawPoker draw-poker [#^ Any opponents]
  "Return the arena of limit five-card draw against one to five `opponents`, a list or dict of players.

  A player is a strategy, or a function from a situation of `POKER-SPACE` to \"fold\", \"call\" or \"raise\".
  Each deal is played once from each seat. The result of an episode is the chips won."
  (DrawPoker (named-players opponents)))
