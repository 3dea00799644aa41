"pokerkit as the referee of qo's poker engine."

(import pokerkit [Automation BettingStructure Deck Opening StandardHighHand State Street]
        quasiopt.games.cards [deck]
        quasiopt.games.poker [ANTE BETS MOST-RAISES Deal payoffs])

(setv STREETS #((Street False (* #(False) 5) 0 False Opening.POSITION (get BETS "before") MOST-RAISES)
                (Street False #() 0 True Opening.POSITION (get BETS "after") MOST-RAISES))
      AUTOMATIONS #(Automation.ANTE-POSTING Automation.BET-COLLECTION Automation.BLIND-OR-STRADDLE-POSTING
                    Automation.HOLE-CARDS-SHOWING-OR-MUCKING Automation.HAND-KILLING Automation.CHIPS-PUSHING
                    Automation.CHIPS-PULLING Automation.RUNOUT-COUNT-SELECTION))


(defn random-hand [rng]
  "Return the deal, the number of seats and the (seat, legal actions, action) of a hand played at random."
  (setv number (.getrandbits rng 30)
        seats (.randint rng 2 6)
        turns [])
  (defn chooser [seat]
    (fn [_ legal]
      (.append turns #(seat legal (.choice rng legal)))
      (get turns -1 2)))
  (payoffs (Deal number seats) (list (map chooser (range seats))))
  #(number seats turns))


(defn own-payoffs [number seats turns]
  "Return the payoffs by qo's engine, which shuffles, deals and draws afresh."
  (setv script (iter turns))
  (payoffs (Deal number seats) (* [(fn [_situation _legal] (get (next script) 2))] seats)))


(defn card-texts [number seats]
  "Return each seat's cards as text: those dealt, those discarded and those drawn."
  (setv deal (Deal number seats)
        text (fn [cards] (.join "" (map (. (deck) text) cards))))
  (lfor [seat cards] (enumerate deal.cards)
        :setv [first final] [(set (cut cards 5)) (set (.after-draw deal seat))]
        #((text first) (text (- first final)) (text (- final first)))))


(defn referee-payoffs [texts turns [strict False]]
  "Return pokerkit's payoffs. With `strict`, it must also agree on whose turn it is and what is legal."
  (setv state (State AUTOMATIONS Deck.STANDARD #(StandardHighHand) STREETS BettingStructure.FIXED-LIMIT
                     True ANTE 0 0 1000 (len texts))
        script (iter turns))
  (for [[seat [dealt _ _]] (enumerate texts)]
    (.deal-hole state dealt seat))
  (while state.status
    (cond
      (is-not state.stand-patter-or-discarder-index None)
        (.stand-pat-or-discard state (get texts state.stand-patter-or-discarder-index 1))
      (is-not state.actor-index None)
        (do (setv [seat legal action] (next script))
            (when strict
              (assert (= #(seat (in "fold" legal) (in "raise" legal))
                         #(state.actor-index (.can-fold state) (.can-complete-bet-or-raise-to state)))))
            (match action
              "fold" (.fold state)
              "call" (.check-or-call state)
              "raise" (.complete-bet-or-raise-to state)))
      True (.deal-hole state (get texts state.hole-dealee-index 2) state.hole-dealee-index)))
  (assert (is (next script None) None))
  (list state.payoffs))
