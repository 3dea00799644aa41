"Keep a point only where it changes quality. It needs a :critic, or leaves that have a :quality."

(defparam negligible 0
  "The greatest change of quality, in the critic's units, that is not worth a point.")

(defrule drop-point-without-stake :on merge
  "Drop a point if the actions on either side of it are about as good as each other."
  (points ??before ?point ??after)
  :when (<= (quality-change ?point) negligible)
  => (points ??before ??after)
  :example (with {negligible 0.5 quality-change (. {30 0.2 60 4} get)} (points 30 60) => (points 60)))
