"The draw poker engine and its players."

(import collections [Counter]
        random [Random]
        pytest
        qo [QoError draw-poker play-log poker-players tournament]
        quasiopt.games.cards [deck strength-of]
        quasiopt.games.poker [POKER-SPACE Deal payoffs]
        tests.games.referee [card-texts own-payoffs random-hand referee-payoffs])


(defn hand [text]
  (setv by-text (dfor card (. (deck) cards) (.text (deck) card) card))
  (.hand (deck) (lfor name (.split text) (get by-text name))))


(defn test-turns-legal-actions-and-payoffs-are-pokerkits []
  (setv rng (Random 0))
  (for [_ (range 150)]
    (setv [number seats turns] (random-hand rng))
    (assert (= (own-payoffs number seats turns) (referee-payoffs (card-texts number seats) turns :strict True)))))


(defn test-a-split-pot-is-shared-as-pokerkit-shares-it []
  (defn tied? [deal]
    (setv ranks (sorted (gfor seat (range 3) (.rank (deck) (.after-draw deal seat)))))
    (= (get ranks 0) (get ranks 1)))
  (setv number (next (gfor number (range 50_000) :if (tied? (Deal number 3)) number))
        turns (lfor _ (range 2) seat (range 3) #(seat None "call")))
  (assert (= (sorted (own-payoffs number 3 turns)) [-1 0 1]))
  (assert (= (own-payoffs number 3 turns) (referee-payoffs (card-texts number 3) turns))))


(defn test-strength-falls-with-rank-through-every-value []
  (setv strengths (lfor rank (range 1 7463) (strength-of rank)))
  (assert (= strengths (sorted strengths :reverse True)))
  (assert (= (set strengths) (set (range 101)))))


(defn [(pytest.mark.parametrize "cards, prospect, kept"
                                [#("2s 2h 9d Jc As" "none" "2s 2h") #("2s 2h 9d 9c As" "none" "2s 2h 9d 9c")
                                 #("2s 5s 9s Jc As" "flush" "2s 5s 9s As") #("5s 6h 7d 8c As" "straight" "5s 6h 7d 8c")
                                 #("2s Jh Qd Kc As" "none" "Kc As") #("As 2h 3d 4c 5s" "none" "2h 3d 4c 5s As")])]
  test-the-draw [cards prospect kept]
  (assert (= (. (hand cards) prospect) prospect))
  (assert (= (lfor card (. (hand cards) kept) (.text (deck) card)) (.split kept))))


(defn test-every-four-flush-is-seen []
  (for [number (range 300)
        :setv deal (Deal number 6)
        [cards held] (zip deal.cards deal.hands)
        :if (< held.strength 25)]
    (setv suits (Counter (gfor card (cut cards 5) (get (.text (deck) card) 1))))
    (assert (= (= held.prospect "flush") (= (max (.values suits)) 4)))))


(defn test-situations-lie-in-the-space-and-chips-are-conserved []
  (setv rng (Random 1))
  (defn choose [situation legal]
    (assert (= (POKER-SPACE.decode (POKER-SPACE.encode situation)) situation))
    (assert (= (tuple situation) POKER-SPACE.names))
    (.choice rng legal))
  (for [number (range 100)]
    (setv seats (+ 2 (% number 5)))
    (assert (= (sum (payoffs (Deal number seats) (* [choose] seats))) 0))))


(defn test-no-player-is-a-straw-man []
  (setv players (poker-players)
        standings (tournament {#** players "calls" (fn [_] "call") "folds" (fn [_] "fold") "raises" (fn [_] "raise")}
                              (draw-poker (cut (list (.values players)) 3)) :deals 200))
  (assert (= (set (cut (list standings.winnings) 6)) (set players)))
  (assert (not (any (gfor name players (get standings.slips name))))))


(defn test-the-learner-improves-and-leaves-its-old-self-alone []
  (setv players (poker-players)
        novice (.pop players "learner")
        table (draw-poker (cut (list (.values players)) 2))
        before (list (.rows (play-log novice table :episodes 50)))
        standings (tournament {"novice" novice "adept" (.practice novice table 1500)} table :deals 400))
  (assert (> (. standings (margin "adept" "novice") low) 0))
  (assert (= before (list (.rows (play-log novice table :episodes 50))))))


(defn test-the-table-seats-two-to-six []
  (with [(pytest.raises QoError :match "2 to 6 players, not 7")]
    (draw-poker (poker-players))))
