"Flawed players for Blackjack and Leduc poker, and their exact values."

(import functools [cache]
        random [Random]
        pyspiel)

(setv CARDS (dfor card (range 1 11) card (/ (if (= card 10) 4 1) 13))
      BLACKJACK-NAMES ["sum" "dealer" "ace"])


(defn holding [total ace]
  "Return the sum of a hand whose cards come to `total` with aces low, and whether it has a usable `ace`."
  (if (and ace (<= total 11)) #((+ total 10) 1) #(total 0)))


(defn [cache] sticking [own total ace count]
  "Return the value of sticking on `own`, which is 22 for a natural, against a dealer with `count` cards so far."
  (setv [best _] (holding total ace))
  (cond
    (< best 17) (sum (gfor [card p] (.items CARDS) (* p (sticking own (+ total card) (or ace (= card 1)) (+ count 1)))))
    (= own 22) (if (and (= best 21) (= count 2)) 0 1)
    (> best 21) 1
    True (- (> own best) (< own best))))


(defn blackjack-solution [players]
  "Return the value in Blackjack-v1 of the best use of the actions of `players`, and the value of each action."
  (defn [cache] action-value [total ace dealer natural action]
    (if action
        (sum (gfor [card p] (.items CARDS) (* p (value (+ total card) (or ace (= card 1)) dealer False))))
        (sticking (if natural 22 (get (holding total ace) 0)) dealer (= dealer 1) 1)))
  (defn [cache] value [total ace dealer natural]
    (setv [best usable] (holding total ace))
    (if (> best 21)
        -1
        (max (gfor player players
                   (action-value total ace dealer natural (int (player {"sum" best "dealer" dealer "ace" usable})))))))
  #((sum (gfor [a p] (.items CARDS) [b q] (.items CARDS) [dealer r] (.items CARDS)
               (* p q r (value (+ a b) (in 1 [a b]) dealer (= #{a b} #{1 10})))))
    action-value))


(defn blackjack-value [#* players]
  "Return the value of one player, or of the best policy made of the actions of several."
  (get (blackjack-solution players) 0))


(defn [cache] perfect-values []
  (get (blackjack-solution [(fn [_] 0) (fn [_] 1)]) 1))


(defn perfect [situation]
  "Play Blackjack as well as can be."
  (setv ace (bool (get situation "ace"))
        total (- (get situation "sum") (* 10 ace)))
  (max [0 1] :key (fn [action] ((perfect-values) total ace (max 1 (get situation "dealer")) False action))))


(defn flawed-blackjack [style seed]
  "Return three Blackjack players with flaws of one `style`, drawn by `seed`."
  (setv rng (Random seed))
  (defn by-thresholds [_]
    (setv weak (.randint rng 3 7)
          limits (lfor [low high] [#(12 17) #(14 18) #(15 20)] (.randint rng low high)))
    (fn [s] (int (< (get s "sum") (get limits (cond (get s "ace") 2 (<= 2 (get s "dealer") weak) 0 True 1))))))
  (defn by-region [i]
    (setv shift (.randrange rng 10)
          limit (.choice rng [12 13 19 20])
          wrong (sfor k (range 4) (+ 1 (% (+ shift k) 10))))
    (fn [s] (if (if i (in (get s "dealer") wrong) (or (get s "ace") (= (get s "dealer") 10)))
                (int (< (get s "sum") limit))
                (perfect s))))
  (defn by-scatter [_]
    (setv wrong (sfor total (range 12 21) dealer (range 1 11) ace [0 1] :if (< (.random rng) 0.2) #(total dealer ace)))
    (fn [s] (^ (perfect s) (in (tuple (.values s)) wrong))))
  (list (map (get {"thresholds" by-thresholds "regions" by-region "scattered" by-scatter} style) (range 3))))


(defn leduc-situation [state]
  "Return all that the player to move knows in Leduc poker, but for the suits."
  (setv seat (.current-player state)
        moves (fn [actions] (.join "" (gfor action actions (get "fcr" action)))))
  {"card" (// (.private-card state seat) 2)
   "board" (if (= (.round state) 1) -1 (// (.public-card state) 2))
   "seat" seat
   "first" (or (moves (.round1 state)) "-")
   "second" (or (moves (.round2 state)) "-")})


(defn leduc-player [seed]
  "Return a Leduc player who calls and raises by thresholds on the strength of the hand, drawn by `seed`."
  (setv rng (Random seed)
        limits (dfor late [False True] raises (range 3)
                     #(late raises) (sorted (lfor _ (range 2) (.randint rng 0 (+ 3 late))))))
  (fn [s]
    (setv late (>= (get s "board") 0)
          raises (.count (get s (if late "second" "first")) "r")
          strength (if (= (get s "card") (get s "board")) 3 (get s "card"))
          [to-call to-raise] (get limits #(late raises)))
    (cond
      (and (< raises 2) (>= strength to-raise)) 2
      (or (= raises 0) (>= strength (min to-call 3))) 1
      True 0)))


(defclass Tempted []
  "An OpenSpiel policy that does as `player` does, but moves at random in a `share` of turns."
  (defn __init__ [self player share]
    (setv self.player player self.share share))
  (defn action-probabilities [self state]
    (setv legal (.legal-actions state)
          usual (self.player (leduc-situation state)))
    (dfor action legal action (+ (/ self.share (len legal)) (* (- 1 self.share) (= action usual))))))


(defn leduc-value [opponent #* players]
  "Return the value, over both seats, of the best policy made of the actions of `players`.

  This is a best response in OpenSpiel's own game tree, restricted to those actions."
  (defn value [seat reach]
    "Return the total over `reach`, pairs of a state and its probability, which look alike to `seat`."
    (setv #^ dict groups {}
          total 0.0)
    (while reach
      (setv [state p] (.pop reach))
      (cond
        (.is-terminal state) (+= total (* p (.player-return state seat)))
        (= (.current-player state) seat) (.append (.setdefault groups (.information-state-string state) []) #(state p))
        True (.extend reach (gfor [action q] (if (.is-chance-node state)
                                                 (.chance-outcomes state)
                                                 (.items (.action-probabilities opponent state)))
                                  #((.child state action) (* p q))))))
    (+ total (sum (gfor group (.values groups)
                        (max (gfor action (sfor player players (player (leduc-situation (get group 0 0))))
                                   :do (assert (in action (.legal-actions (get group 0 0))))
                                   (value seat (lfor [state p] group #((.child state action) p)))))))))
  (setv game (pyspiel.load-game "leduc_poker"))
  (/ (sum (gfor seat [0 1] (value seat [#((.new-initial-state game) 1.0)]))) 2))


(defn gap-closed [value players result]
  "Return the gap from the best of `players` to the best made of them, and the share of it that `result` closes."
  (setv best (max (map value players))
        gap (- (value #* players) best))
  #(gap (if gap (/ (- (value result) best) gap) 1.0)))
