"Recover a flaw in one decision of a five-round game from its final results alone.

Each round a player rolls a twenty-sided die, and keeps the roll or takes a second one instead.
The opponent scores 13 a round, and either side may start up to 25 ahead. The result is the last lead.
This player rerolls low numbers, as is right, but in round 3 it often throws away 15 or more too.
Run it with: hy examples/delayed_credit.hy"

(import random [Random]
        qo [assign-credit])


(defn choose [round-number roll rng]
  "Return the flawed player's action."
  (cond
    (and (= round-number 3) (>= roll 15) (< (.random rng) 0.6)) "reroll"
    (<= roll (.randint rng 9 11)) "reroll"
    True "keep"))


(defn play [game rng]
  "Return the rows of one game. Only its last row has a result."
  (setv lead (.randint rng -25 25)
        rows [])
  (for [round-number (range 1 6)]
    (setv roll (.randint rng 1 20)
          action (choose round-number roll rng))
    (.append rows {"game" game "round" round-number "lead" lead "roll" roll "action" action})
    (+= lead (- (if (= action "keep") roll (.randint rng 1 20)) 13)))
  (setv (get rows -1 "result") lead)
  rows)


(defn log-of [games [seed 0]]
  "Return the rows of so many `games`."
  (setv rng (Random seed))
  (lfor game (range games) row (play game rng) row))


(when (= __name__ "__main__")
  (setv log (log-of 6000))
  (print "Shared among the decisions, the results point at the flaw:\n")
  (print (assign-credit log :quality "result" :episode "game" :action "action"))
  (setv results (dfor row log :if (in "result" row) (get row "game") (get row "result")))
  (print "\nCopied onto each decision, they only say that it is bad to be behind:\n")
  (print (assign-credit (lfor row log (| row {"result" (get results (get row "game"))}))
                        :quality "result" :variables ["round" "lead" "roll" "action"])))
