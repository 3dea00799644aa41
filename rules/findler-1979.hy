"The heuristic of Findler and van Leeuwen (1979), section 4, as its Table I works it."

(import itertools [pairwise]
        math [floor]
        statistics [fmean])

(defparam fuzz 0.25
  "How far a point is fuzzy on either side, as a share of MIR (Figure 5).")

(deffact mir :on merge
  "Maximum Input Resolution: the shortest subrange of any input node that meets here."
  (min (gfor node nodes [a b] (pairwise node) (- b a))))

(deffact mor :on merge
  "Maximum Output Resolution: the distance at which the fuzz of two points overlaps."
  (* 2 fuzz mir))

(defrule chain-close-points :on merge
  "Neighbours closer than MOR are one fuzzy boundary."
  (points ??before (??run :if number? :chain (fn [a b] (< (- b a) mor))) ??after)
  => (points ??before (group ??run) ??after)
  :example (with {mor 15} (points 30 50 60 70) => (points 30 (group 50 60 70))))

(defrule average-group :on merge
  "A group becomes its mean, counting repeats. A whole number rounds halves up."
  (points ??before (group ??run) ??after)
  :setv ?mean (fmean ??run (list (map repeats ??run)))
  => (points ??before ~(if (= kind "real") ?mean (floor (+ ?mean 0.5))) ??after)
  :example (with {kind "int" repeats (. {40 1 50 2} get)} (points (group 40 50) 70) => (points 47 70)))
