"Three flawed Blackjack players become one who beats them all. Run: hy examples/games/blackjack.hy [EPISODES]"

(import sys
        gymnasium
        qo [arena quasi-optimize])


(defn hitting-below [limit]
  "Return the player who hits while the sum is under `(limit situation)`."
  (fn [situation] (if (< (get situation "sum") (limit situation)) "hit" "stick")))


(setv table (arena (gymnasium.make "Blackjack-v1") :names ["sum" "dealer" "ace"] :actions ["stick" "hit"])
      players {"never busts" (hitting-below (fn [_] 12))
               "copies the dealer" (hitting-below (fn [_] 17))
               "trusts an ace" (hitting-below (fn [situation] (if (get situation "ace") 19 15)))}
      best (quasi-optimize players :arena table :budget (int (get (or (cut sys.argv 1 None) [200_000]) 0))))

(print best.report)
(print best)
