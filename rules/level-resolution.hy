"The 1979 heuristic as its prose has it: one MIR for each level, and far members of a group stay."

(import functools [lru-cache])

(extend-rules "findler-1979")

(defn [(lru-cache 256)] shortest-subrange [nodes]
  "Return the shortest distance between neighbouring points in any one of `nodes`."
  (min (gfor node nodes [a b] (pairwise node) (- b a))))

(deffact mir :on merge
  "Maximum Input Resolution: the shortest subrange at this level of any input, on any pathway."
  (shortest-subrange level-nodes))

(defrule average-group :on merge
  "A group's mean takes the place of the members within MOR of it."
  (points ??before (group ??run) ??after)
  :setv ?mean (fmean ??run (list (map repeats ??run)))
  :setv ?point (if (= kind "real") ?mean (floor (+ ?mean 0.5)))
  => (points ??before ~@(sorted [?point #* (gfor p ??run :if (> (abs (- p ?point)) mor) p)]) ??after)
  :example (with {kind "int" mor 15 repeats (. {30 1 40 2 50 3 60 1} get)}
             (points (group 30 40 50 60)) => (points 30 46)))
