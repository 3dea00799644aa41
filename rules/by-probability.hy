"Weights by probability: a subrange that few situations reach is not worth a branch."

(defparam rare 0.1
  "The least probability of a branch, among the situations at its node.")

(defparam most-leaves 10_000
  "No pathway may be less likely than one in so many, but for those of missing or named values.")

(deffact least :on merge
  "The least probability of a branch here."
  (max rare (/ 1 (max 1 (* most-leaves reach)))))

(defrule drop-rare-end :on merge
  "Drop a point that has almost all situations on one side."
  (points ??before ?point ??after)
  :when (< (min (probability :upto ?point) (probability :above ?point)) least)
  => (points ??before ??after)
  :example (with {least 0.1 probability (fn [[above 0] [upto 100]] (/ (- upto above) 100))}
             (points 5 50 97) => (points 50)))

(defrule close-rare-subrange :on merge
  "Of two points with few situations between them, keep the one that more situations meet."
  (points ??before ?a ?b ??after)
  :when (< (probability ?a ?b) least)
  => (points ??before ~(max ?a ?b :key weight) ??after)
  :example (with {least 0.1 probability (fn [a b] (/ (- b a) 100)) weight (. {40 0.2 45 0.7} get)}
             (points 40 45) => (points 45)))

(defrule pool-rare-groups :on merge
  "Two rare groups of named values are one."
  (groups ??before (group ??these) ??between (group ??those) ??after)
  :when (< (max (probability :among ??these) (probability :among ??those)) least)
  => (groups ??before (group ??these ??those) ??between ??after)
  :example (with {least 0.1 probability (fn [among] (if (in "calm" among) 0.9 0.05))}
             (groups (group wild) (group calm) (group drunk)) => (groups (group wild drunk) (group calm))))
