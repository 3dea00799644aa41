"What meets at one node of the Super Tree, as the term and the facts of the merge stage."

(import bisect [bisect-left]
        collections.abc [Sequence]
        functools [cached-property reduce]
        math [inf]
        typing [Any]
        numpy :as np
        quasiopt.merging.arrivals [Problem passed-down]
        quasiopt.merging.losses [scaled]
        quasiopt.trees.joins [refine]
        quasiopt.trees.partitions [shape-key]
        quasiopt.trees.sampling [in-span]
        quasiopt.trees.spans [MISSING-BIT NOTHING Span holds? interval meet])


(defclass Meeting []
  "One node of the Super Tree in `merge`. Its public attributes are the facts that rules read."

  (defn #^ None __init__ [self #^ Any merge #^ Problem problem]
    (setv self.merge merge
          self.problem problem
          self.level problem.level
          self.reach problem.reach
          self.axis (get merge.space problem.level)
          self.variable self.axis.name
          self.kind self.axis.kind
          self.inputs merge.names
          [self.low self.high] (get merge.ranges problem.level)
          self.cuts (.cuts-of merge (gfor arrival problem.arrivals (get arrival 1)) problem.level)
          #^ (get dict #(float list)) self.holders {})
    (for [pair (zip problem.arrivals self.cuts)
          point (. pair [1] points)]
      (.append (.setdefault self.holders point []) pair)))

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
    (or (sum (gfor [[_ _ pathways _] _] (.get self.holders point #()) pathways)) 1))

  (defn #^ tuple sources [self #^ float point]
    "Return the names of the inputs that have `point`."
    (tuple (gfor source (.holding self point) (get self.inputs source))))

  (defn #^ dict holding [self #^ float point]
    "Return the numbers of the inputs that have `point`, as keys."
    (dict.fromkeys (gfor [[source _ _ _] _] (.get self.holders point #()) source)))

  (defn #^ float weight [self #^ float point]
    "Return the share of the volume here in which an input has `point`, as a mean over the inputs."
    (/ (sum (gfor [[_ _ _ weight] _] (.get self.holders point #()) weight)) (len self.inputs)))

  (defn #^ float probability [self #^ float [above (- inf)] #^ float [upto inf] #^ Any [among None]]
    "Return the chance here that the variable is over `above` and at most `upto`, or that a one-of is `among` some."
    (.chance self (if (is among None) (interval above upto) (.group self.axis among))))

  (defn #^ float chance [self #^ Span span]
    "Return the probability of `span` for a situation at this node."
    (setv share (.share self.axis span))
    (if (and self.problem.rows self.merge.evidence.real)
        ;; Volume counts as one more row, so that few rows rule nothing out.
        (/ (+ share (int (.sum (in-span span self.column)))) (+ (len self.column) 1))
        share))

  (defn #^ float change [self #^ float point]
    "Return the share of the volume here in which an input's action changes at `point`, summed over the inputs."
    (sum (gfor [[_ _ _ weight] cut] (.get self.holders point #())
               :setv i (bisect-left cut.points point)
               (scaled (.difference self.merge (get cut.branches i 1) (get cut.branches (+ i 1) 1)) weight))))

  (defn #^ float difference [self #^ Any a #^ Any b]
    "Return the same as `change`, but between the values `a` and `b` of a one-of."
    (setv codes (list (map self.axis.code [a b])))
    (sum (gfor [[_ _ _ weight] cut] (zip self.problem.arrivals self.cuts)
               :setv pair (lfor code codes [span child] cut.branches :if (holds? span code) child)
               (scaled (.difference self.merge #* pair) weight))))

  (defn #^ float quality-change [self #^ float point]
    "Return by how much an input's quality changes at `point`, as a mean over the situations and inputs here."
    (/ (sum (gfor source (.holding self point)
                  (float (.sum (get (.stakes self.merge.evidence source self.level point) self.rows)))))
       (max 1 (len self.rows))
       (len self.inputs)))

  (defn [cached-property] #^ np.ndarray rows [self]
    (np.frombuffer self.problem.rows np.intp))

  (defn [cached-property] #^ np.ndarray column [self]
    (get self.merge.evidence.cases.codes #(self.rows self.level)))

  (defn #^ (get list Problem) parts [self #^ (get Sequence Span) spans]
    "Return the problem under each of `spans`: the input nodes whose pathways overlap it."
    (setv known (.setdefault self.merge.spreads (shape-key spans) {}))
    (lfor [span arrivals] (zip spans (passed-down self.problem.arrivals self.cuts spans known))
          (Problem (+ self.level 1) (and self.reach (* self.reach (.chance self span))) arrivals
                   (and self.problem.rows (.tobytes (get self.rows (in-span span self.column))))))))
