"A fixed resolution: cut each range into equal cells, and keep at most one point in a cell."

(defparam cells 4
  "How many cells a variable's range is cut into.")

(deffact cell :on merge
  "The function from a point to the number of its cell."
  (fn [point] (int (/ (* cells (- point low)) (or (- high low) 1)))))

(defrule one-point-a-cell :on merge
  "Of the points in one cell, keep the one that the most input nodes have."
  (points ??before (??run :chain (fn [a b] (= (cell a) (cell b)))) ??after)
  => (points ??before ~(max ??run :key repeats) ??after)
  :example (with {cells 2 low 0 high 100 repeats (. {10 1 40 3 60 1} get)} (points 10 40 60) => (points 40 60)))
