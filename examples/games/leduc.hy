"Three Leduc poker players become one who exploits a fixed opponent. Run: hy examples/games/leduc.hy [EPISODES]"

(import sys
        pyspiel
        qo [arena mix quasi-optimize])

(setv FACES ["jack" "queen" "king"])


(defn situation [state]
  "Return what the player to move knows."
  (setv card (// (.private-card state (.current-player state)) 2)
        second (= (.round state) 2))
  {"card" (get FACES card)
   "board" (cond (not second) "unseen" (= card (// (.public-card state) 2)) "pairs" True "misses")
   "raises" (.count (if second (.round2 state) (.round1 state)) 2)
   "pot" (.pot state)})


(defn strength [seen]
  "Return 0 to 2 for a jack to a king, and 3 for a pair."
  (if (= (get seen "board") "pairs") 3 (.index FACES (get seen "card"))))


(defn needing [to-call to-raise]
  "Return the player who needs this much strength `to-call` and `to-raise`."
  (fn [seen]
    (cond
      (and (>= (strength seen) to-raise) (< (get seen "raises") 2)) "raise"
      (or (>= (strength seen) to-call) (= (get seen "raises") 0)) "call"
      True "fold")))


(defn opponent [seen]
  "Bet strong hands, and mostly give up weak ones."
  (if (>= (strength seen) 2) (mix {"raise" 3 "call" 1}) (mix {"fold" 2 "call" 1})))


(setv table (arena (pyspiel.load-game "leduc_poker") situation :actions ["fold" "call" "raise"] :opponent opponent)
      players {"tight" (needing 2 3) "loose" (needing 0 2) "wild" (needing 0 0)}
      best (quasi-optimize players :arena table :budget (int (get (or (cut sys.argv 1 None) [50_000]) 0))))

(print best.report)
(print best)
