"The input nodes whose pathways overlap one of the Super Tree's, and how they pass down a level."

(import collections.abc [Sequence]
        typing [NamedTuple]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.partitions [SpanIndex]
        quasiopt.trees.spans [Span meet inner-points]
        quasiopt.trees.variables [Variable])

;; An arrival is (source node pathways weight): a node of input number `source`, at the end of so
;; many `pathways` that overlap the Super Tree's, which hold the share `weight` of its volume.
(setv Arrival (get tuple #(int Node int float)))


(defclass Problem [NamedTuple]
  "All that a subtree of the Super Tree depends on.

  `reach` is its probability, if rules read that, and `rows` numbers the sample situations that come to it."
  #^ int level
  #^ (| float None) reach
  #^ (get tuple #(Arrival ...)) arrivals
  #^ bytes rows)


(defclass Cut []
  "An input node in the papers' form: its `branches` on `variable`, and their inner `points`."

  (setv __slots__ #("variable" "branches" "points"))

  (defn #^ None __init__ [self #^ Variable variable #^ list branches]
    (setv self.variable variable
          self.branches branches
          self.points (inner-points (gfor [span _] branches span))))

  (defn #^ (get list tuple) spread [self #^ SpanIndex index]
    "Return (i child share) for each branch that overlaps span i of `index`."
    (setv #^ (get list list) found (lfor _ index.spans []))
    (for [branch self.branches
          i (.overlapping index (get branch 0))]
      (.append (get found i) branch))
    (lfor [i [span overlaps]] (enumerate (zip index.spans found))
          :setv whole (and (> (len overlaps) 1) (.share self.variable span))
          [part child] overlaps
          #(i child (if whole (/ (.share self.variable (meet part span)) whole) (/ 1 (len overlaps)))))))


(defn #^ (get list tuple) passed-down [#^ (get Sequence Arrival) arrivals #^ (get Sequence Cut) cuts
                                      #^ (get Sequence Span) spans #^ dict known]
  "Return the arrivals under each of `spans`. `known` remembers how each of `cuts` spreads over them."
  (setv #^ (get list dict) pools (lfor _ spans {})
        index (SpanIndex spans))
  (for [[[source _ pathways weight] one] (zip arrivals cuts)
        [i child share] (or (.get known one) (.setdefault known one (.spread one index)))]
    ;; Pathways that end at one node of one input are one arrival. Only those to a split need counting.
    (setv pool (get pools i)
          key #(source child)
          count (if child.children pathways 0)
          before (.get pool key)
          (get pool key) (if before
                             #(source child (+ (get before 2) count) (+ (get before 3) (* share weight)))
                             #(source child count (* share weight)))))
  (lfor pool pools (tuple (.values pool))))
