"Three controllers that each drop the pole become one that holds it. Run: hy examples/games/cart_pole.hy [EPISODES]"

(import sys
        gymnasium
        qo [arena quasi-optimize])


(defn following [#* names]
  "Return the controller that pushes the way in which the sum of some variables points."
  (fn [situation] (if (> (sum (gfor name names (get situation name))) 0) "right" "left")))


(setv rail (arena (gymnasium.make "CartPole-v1") :names ["place" "speed" "angle" "spin"] :actions ["left" "right"])
      controllers {"by angle" (following "angle") "by spin" (following "spin") "by cart" (following "place" "speed")}
      best (quasi-optimize controllers :arena rail :budget (int (get (or (cut sys.argv 1 None) [3000]) 0))))

(print best.report)
