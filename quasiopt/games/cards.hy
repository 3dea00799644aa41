"The cards of five-card draw: ranks from treys, strengths from 0 to 100, and the draw."

(import bisect [bisect-left]
        functools [cache]
        typing [Any NamedTuple]
        quasiopt.support.errors [import-extra])

;; treys ranks hands from 1, the best, to 7462. Each row is the worst rank of a kind of hand, and its
;; lowest and highest strength. The bands are about as wide as each kind is common after a draw.
(setv KINDS [#(10 100 100) #(166 99 99) #(322 98 98) #(1599 97 97) #(1609 96 96)
             #(2467 90 95) #(3325 77 89) #(6185 25 76) #(7462 0 24)]
      PROSPECTS ["none" "straight" "flush"]
      MOST-DRAWN 3
      CARDS-A-SEAT (+ 5 MOST-DRAWN)
      SUIT-BITS 0xF000)


(defclass Hand [NamedTuple]
  "Five cards: their rank (less is better), their strength, what they draw to, and which are kept."
  #^ int rank
  #^ int strength
  #^ str prospect
  #^ (get list int) kept)


(defn #^ int strength-of [#^ int rank]
  "Return the strength of a hand of this `rank`."
  (setv kind (bisect-left KINDS #(rank))
        [worst low high] (get KINDS kind)
        ranks (- worst (if kind (get KINDS (- kind 1) 0) 0)))
  (+ low (// (* (- worst rank) (- high low -1)) ranks)))


(defn #^ (get tuple #(str (get list int))) keeping [#^ (get list int) faces]
  "Return the prospect of a hand with these rising `faces` and mixed suits, and the places of the cards to keep."
  (setv matched (lfor [i face] (enumerate faces) :if (> (.count faces face) 1) i))
  (cond
    matched #("none" matched)
    (and (= (- (get faces 4) (get faces 1)) 3) (< (get faces 4) 12)) #("straight" [1 2 3 4])
    (= (- (get faces 3) (get faces 0)) 3) #("straight" [0 1 2 3])
    True #("none" [3 4])))


(defclass Deck []
  "The 52 cards as treys codes them: a prime in the low byte, then the face, a suit bit and a face bit."

  (defn #^ None __init__ [self]
    (setv treys (import-extra "treys" "games")
          ranks (. treys (Evaluator) table)
          self.cards (sorted (treys.Deck.GetFullDeck))
          self.text treys.Card.int-to-str
          self.mixed ranks.unsuited-lookup
          self.suited ranks.flush-lookup
          self.strengths (lfor rank (range 7463) (strength-of (max rank 1)))
          #^ (get dict #(int Any)) self.plans {}))

  (defn #^ int rank [self #^ (get list int) cards]
    "Return the rank of five `cards`."
    (setv [a b c d e] cards)
    (get (if (& a b c d e SUIT-BITS) self.suited self.mixed)
         (* (& a 255) (& b 255) (& c 255) (& d 255) (& e 255))))

  (defn #^ Hand hand [self #^ (get list int) dealt]
    "Return the five cards `dealt`, with the usual draw.

    A straight or better stands pat. Other hands keep their matched cards, or else four to a flush,
    four to an open straight, or their two highest."
    (setv cards (sorted dealt)
          rank (.rank self cards)
          [a b c d e] cards)
    (when (not-in rank self.plans)
      (setv (get self.plans rank) (if (>= (get self.strengths rank) 96)
                                      #("none" (range 5))
                                      (keeping (lfor card cards (& (>> card 8) 15))))))
    (setv [prospect places] (get self.plans rank)
          strength (get self.strengths rank)
          suit (and (< strength 25)
                    (& SUIT-BITS (| (& a b c (| d e)) (& d e (| (& a b) (& c (| a b))))))))
    (if suit
        (Hand rank strength "flush" (lfor card cards :if (& card suit) card))
        (Hand rank strength prospect (lfor i places (get cards i))))))


(defn [cache] #^ Deck deck []
  "Return the one deck, whose tables are made on first use."
  (Deck))
