"The heuristics of QO-4, from Findler and McCall (1983), sections 3 and 4."

(import math [inf]
        numbers [Real])


;; Response types. A response within `tolerance` of a type's centre belongs to it.

(defn width [responses]
  "Return the distance between the farthest of the rising `responses`. Only numbers and vectors have one."
  (setv [lowest highest] [(get responses 0) (get responses -1)])
  (cond
    (all (gfor end [lowest highest] (and (isinstance end Real) (not (isinstance end bool))))) (- highest lowest)
    (all (gfor one responses (and (isinstance one tuple) (= (len one) (len lowest)))))
      (max (gfor parts (zip #* responses) :if (> (len (set parts)) 1) (width (sorted parts :key sort-key)))
           :default 0)
    True inf))

(defn sort-key [part]
  "Return a key that puts numbers in order, before anything else."
  (if (isinstance part Real) part inf))

(defrule widen-type :on credit
  "From the lowest up, a type takes in the next response while one centre is within tolerance of them all."
  (responses ??before (type ??members) (type ?next) ??after)
  :when (<= (width [#* ??members ?next]) (* 2 tolerance (+ 1 1e-9)))
  => (responses ??before (type ??members ?next) ??after)
  :example (with {tolerance 2} (responses (type 13) (type 16) (type 18) (type 22))
                               => (responses (type 13 16) (type 18 22))))


;; Features. A feature is the AND, over the variables, of the subranges that these rules keep.
;; Each subrange comes with the number of members, out of `members`, that overlap it.

(defn overlapped [subranges least]
  "Return the `subranges` that at `least` so many members overlap."
  (lfor subrange subranges :if (>= (get subrange -1) least) subrange))

(defrule generalise :on credit
  "The generalised view keeps the subranges of every member (Table 3)."
  (subranges ??all)
  :when (= view "generalised")
  => (feature ??all)
  :example (with {view "generalised"} (subranges (subrange a 1) (subrange b 2))
                                      => (feature (subrange a 1) (subrange b 2))))

(defrule compromise :on credit
  "The compromise keeps the subranges most frequently overlapped."
  (subranges ??all)
  :when (= view "compromise")
  => (feature ~@(overlapped ??all (max (gfor subrange ??all (get subrange -1)))))
  :example (with {view "compromise"} (subranges (subrange a 1) (subrange b 2)) => (feature (subrange b 2))))

(defrule specialise :on credit
  "The specialised view keeps only what is true of all the members."
  (subranges ??all)
  :when (= view "specialised")
  => (feature ~@(overlapped ??all members))
  :example (with {view "specialised" members 3} (subranges (subrange a 1) (subrange b 2)) => (feature)))


;; Learning B and G, which both start at Q*. The report gives the aim, and these steps are our own.

(defn misfit [bad neutral good]
  "Return the objective: the mean squared error of taking each pathway's quality to be that of its class."
  (+ bad.scatter neutral.scatter good.scatter))

(defn dubious? [leaving staying overall]
  "Tell whether the pathways `leaving` a class are nearer to Q* than to those `staying` in it."
  (< (abs (- leaving.quality overall)) (abs (- leaving.quality staying.quality))))

(defrule move-b :on credit
  "B moves to where the misfit is least, so long as only dubious pathways turn from bad to neutral."
  (boundaries ?b ?g)
  :setv ?best (min (gfor point cuts
                         :if (<= point overall)
                         :setv [bad neutral _] (classes point overall)
                         :if (or (= point overall) (dubious? neutral bad overall))
                         point)
                   :key (fn [point] (misfit #* (classes point ?g))))
  :when (< (misfit #* (classes ?best ?g)) (misfit #* (classes ?b ?g)))
  => (boundaries ?best ?g))

(defrule move-g :on credit
  "G moves to where the misfit is least, so long as only dubious pathways turn from good to neutral."
  (boundaries ?b ?g)
  :setv ?best (min (gfor point cuts
                         :if (>= point overall)
                         :setv [_ neutral good] (classes overall point)
                         :if (or (= point overall) (dubious? neutral good overall))
                         point)
                   :key (fn [point] (misfit #* (classes ?b point))))
  :when (< (misfit #* (classes ?b ?best)) (misfit #* (classes ?b ?g)))
  => (boundaries ?b ?best))
