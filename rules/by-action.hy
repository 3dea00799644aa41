"Keep a point only where it changes an input's action. With no tolerance, nothing is lost."

(defparam tolerance 0
  "The share of the situations at a node that one step may misplace.")

(defrule drop-idle-point :on merge
  "Drop a point across which the inputs act alike, or nearly so."
  (points ??before ?point ??after)
  :when (if tolerance
            (<= (* (change ?point) (min (probability :upto ?point) (probability :above ?point))) tolerance)
            (= (change ?point) 0))
  => (points ??before ??after)
  :example (with {tolerance 0 change (. {30 0 60 0.5} get) probability None} (points 30 60) => (points 60)))

(defrule yield-to-neighbour :on merge
  "Let a point stand for its neighbour, where few situations between them would act otherwise."
  (points ??before ?a ?b ??after)
  :when (< (* (min (change ?a) (change ?b)) (probability ?a ?b)) tolerance)
  => (points ??before ~(max ?a ?b :key change) ??after)
  :example (with {tolerance 0.01 change (. {30 0.1 35 0.5} get) probability (fn [a b] (/ (- b a) 100))}
             (points 30 35) => (points 35)))

(defrule join-alike-groups :on merge
  "Named values in which the inputs act alike are one group."
  (groups ??before (group ?a ??these) ??between (group ?b ??those) ??after)
  :when (= (difference ?a ?b) 0)
  => (groups ??before (group ?a ??these ?b ??those) ??between ??after)
  :example (with {difference (fn [a b] (int (in "wild" [a b])))}
             (groups (group calm) (group wild) (group drunk)) => (groups (group calm drunk) (group wild))))
