"What meets at one node of the Super Tree, as the term and the facts of the merge stage."

(import bisect [bisect-left bisect-right]
        collections.abc [Sequence]
        functools [cached-property reduce]
        math [inf]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.merging.demarcations [inner-points]
        quasiopt.merging.losses [scaled]
        quasiopt.trees.joins [refine]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.sampling [in-span]
        quasiopt.trees.spans [MISSING-BIT NOTHING Span interval meet])


(defclass Arrival [NamedTuple]
  "A node of input number `source`, at the end of `count` pathways that overlap the Super Tree's.

  `weight` is the share of the Super Tree's pathway, by volume, that those hold."
  #^ int source
  #^ Node node
  #^ int pathways
  #^ float weight)


(defclass Problem [NamedTuple]
  "All that a subtree of the Super Tree depends on. `rows` numbers the sample situations that reach it."
  #^ int level
  #^ (get tuple #(Arrival ...)) arrivals
  #^ bytes rows)


(defclass Meeting []
  "One node of the Super Tree in `merge`. Its public attributes are the facts that rules read."

  (defn #^ None __init__ [self #^ Any merge #^ Problem problem]
    (setv self.merge merge
          self.problem problem
          self.level problem.level
          self.axis (get merge.space problem.level)
          self.variable self.axis.name
          self.kind self.axis.kind
          self.inputs merge.names
          [self.low self.high] (get merge.ranges problem.level)
          self.cuts (lfor arrival problem.arrivals (.cut-of merge arrival.node self.axis))
          #^ (get dict #(float list)) self.holders {})
    (for [[arrival cut] (zip problem.arrivals self.cuts)
          point cut.points]
      (.append (.setdefault self.holders point []) #(arrival cut))))

  (defn [cached-property] #^ list cells [self]
    "The spans of the crude join."
    (lfor [span _] (refine self.axis (lfor cut self.cuts cut.branches)) span))

  (defn [property] #^ Span missing [self]
    "The values that every input node keeps with the missing one, if the variable has one."
    (if (is self.axis.missing None)
        NOTHING
        (reduce meet (gfor cut self.cuts [span _] cut.branches :if (& span.bits MISSING-BIT) span))))

  (defn [property] #^ list nodes [self]
    "The points of each input node that branches here, with the ends of the range."
    (lfor cut self.cuts :if cut.points #(self.low #* cut.points self.high)))

  (defn [property] #^ frozenset level-nodes [self]
    "The same for every input node at this level, on any pathway."
    (get self.merge.level-nodes self.level))

  (defn #^ int repeats [self #^ float point]
    "Return how many of the input nodes have `point`. A point that a rule made counts once."
    (or (sum (gfor [arrival _] (.get self.holders point #()) arrival.pathways)) 1))

  (defn #^ tuple sources [self #^ float point]
    "Return the names of the inputs that have `point`."
    (tuple (dict.fromkeys (gfor [arrival _] (.get self.holders point #()) (get self.inputs arrival.source)))))

  (defn #^ float weight [self #^ float point]
    "Return the share of the volume here in which an input has `point`, as a mean over the inputs."
    (/ (sum (gfor [arrival _] (.get self.holders point #()) arrival.weight)) (len self.inputs)))

  (defn #^ float probability [self #^ float [above (- inf)] #^ float [upto inf]]
    "Return the probability, for a situation at this node, that the variable is over `above` and at most `upto`."
    (setv span (interval above upto)
          share (.share self.axis span))
    (if (and self.problem.rows self.merge.evidence.real)
        ;; Volume counts as one more row, so that few rows rule nothing out.
        (/ (+ share (int (.sum (in-span span self.column)))) (+ (len self.column) 1))
        share))

  (defn #^ float change [self #^ float point]
    "Return the share of the volume here in which an input's action changes at `point`, summed over the inputs."
    (sum (gfor [arrival cut] (.get self.holders point #())
               :setv i (bisect-left cut.points point)
               (scaled (.difference self.merge (get cut.branches i 1) (get cut.branches (+ i 1) 1)) arrival.weight))))

  (defn #^ float quality-change [self #^ float point]
    "Return by how much an input's quality changes at `point`, as a mean over the situations and inputs here."
    (/ (sum (gfor source (dict.fromkeys (gfor [arrival _] (.get self.holders point #()) arrival.source))
                  (float (.sum (get (.stakes self.merge.evidence source self.level point) self.rows)))))
       (max 1 (len self.rows))
       (len self.inputs)))

  (defn [cached-property] #^ np.ndarray rows [self]
    (np.frombuffer self.problem.rows np.intp))

  (defn [cached-property] #^ np.ndarray column [self]
    (get self.merge.evidence.cases.codes #(self.rows self.level)))

  (defn #^ (get list Problem) parts [self #^ (get Sequence Span) spans]
    "Return the problem under each of `spans`: the input nodes whose pathways overlap it."
    (setv #^ (get list dict) pools (lfor _ spans {})
          tops (inner-points spans))
    (for [[arrival cut] (zip self.problem.arrivals self.cuts)]
      (if (= (len cut.branches) 1)
          (let [passed (._replace arrival :node (get cut.branches 0 1))]
            (for [pool pools]
              (pour pool passed)))
          (for [[i overlaps] (enumerate (overlapping self.axis spans tops cut.branches))
                [share child] overlaps]
            (pour (get pools i) (Arrival arrival.source child arrival.pathways (* share arrival.weight))))))
    (lfor [span pool] (zip spans pools)
          (Problem (+ self.level 1) (tuple (.values pool))
                   (and self.problem.rows (.tobytes (get self.rows (in-span span self.column))))))))


(defn #^ None pour [#^ dict pool #^ Arrival arrival]
  "Add `arrival` to `pool`, where pathways that end at one node of one input are one arrival."
  (setv key #(arrival.source arrival.node)
        known (.get pool key)
        (get pool key) (if (is known None)
                           arrival
                           (Arrival arrival.source arrival.node
                                    (+ known.pathways arrival.pathways) (+ known.weight arrival.weight)))))


(defn #^ (get list list) overlapping [#^ Any variable #^ (get Sequence Span) spans #^ (get Sequence float) tops
                                      #^ list branches]
  "Return, for each of `spans`, the children of the `branches` that overlap it, each with its share of the span."
  (setv #^ (get list list) found (lfor _ spans []))
  (for [[span child] branches]
    (setv #^ Any places (if (< span.low span.high)
                            (range (bisect-right tops span.low) (+ (bisect-left tops span.high) 1))
                            #()))
    (when span.bits
      (setv places #{#* places #* (gfor [i other] (enumerate spans) :if (& span.bits other.bits) i)}))
    (for [i places]
      (.append (get found i) #(span child))))
  (lfor [span overlaps] (zip spans found)
        (if (= (len overlaps) 1)
            [#(1.0 (get overlaps 0 1))]
            (let [whole (.share variable span)]
              (lfor [part child] overlaps
                    #((if whole (/ (.share variable (meet part span)) whole) (/ 1 (len overlaps))) child))))))
