"One merge of some strategies: the Super Tree grown from the top down, with rules to place its points."

(import collections [Counter]
        collections.abc [Callable Generator Iterable Sequence]
        functools [cache cached-property]
        math [fsum]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.merging.arrivals [Cut Problem]
        quasiopt.merging.demarcations [group-spans groups-term point-spans term-points]
        quasiopt.merging.evidence [Evidence]
        quasiopt.merging.losses [acts-otherwise? differ]
        quasiopt.merging.meetings [Meeting]
        quasiopt.productions.rewriting [Rewriting rewrite]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.collector [uncollected]
        quasiopt.support.limits [Meter]
        quasiopt.support.progress [task]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.actions [Mix Offers mix]
        quasiopt.trees.complexity [comparisons levels]
        quasiopt.trees.joins [level-join lifter]
        quasiopt.trees.nodes [Leaf Node Split leaf split-over]
        quasiopt.trees.spans [Span inner-points]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [bare postorder trim])

(setv WAY-OUT "Use rules that keep fewer points, such as \"by-probability\", or simplify the inputs first."
      ;; So many of each take about the memory of one node.
      ARRIVALS-A-NODE 7
      SHARES-A-NODE 1.5)


(defn #^ float levelled-complexity [#^ Node root]
  "Return the level-complexity of a tree that is already in the papers' form."
  (fsum (map comparisons (cut (levels root) -1))))


(defclass Junction [NamedTuple]
  "A node of the Super Tree: what met there, what the rules did if there was a choice, and its branches."
  #^ Meeting meeting
  #^ (| Rewriting None) rewriting
  #^ (get list Span) spans
  #^ (get list Problem) parts)


(defclass Merge []
  "The merge by `rules` of the inputs of `evidence`, which share a space."

  (defn #^ None __init__ [self #^ Evidence evidence #^ RuleSet rules]
    (setv self.evidence evidence
          self.rules rules
          self.space (. evidence inputs [0] space)
          self.names (tuple (gfor one evidence.inputs one.name))
          self.roots (lfor one evidence.inputs (trim (bare one.tree) self.space :reduce False))
          ;; Rules that all need groups could do nothing with bare points.
          self.grouped (= #{True} (sfor rule (.on rules "merge") :if (!= rule.head "groups") (in "group" rule.parts)))
          self.regroups (any (gfor rule (.on rules "merge") (.heads? rule #("groups"))))
          #^ dict self.mixes {})
    (.restart self))

  (defn #^ None restart [self]
    "Begin a step with a fresh budget, and let go of what the last one remembered."
    (setv self.meter (Meter "The Super Tree" WAY-OUT)
          self.lift (lifter self.meter)
          self.difference (differ self.space acts-otherwise? self.meter)
          #^ (get list dict) self.cuts (lfor _ self.space {})
          #^ dict self.spreads {}
          #^ set self.paid-for (set)))

  (defn [cached-property] #^ list ranges [self]
    "The ends of each variable's range. That of an unbounded one is widened to hold the inputs' points."
    (setv #^ dict ends (dfor v self.space v [v.low v.high]))
    (for [root self.roots node (postorder root) :if (and (isinstance node Split) node.variable.unbounded)]
      (.extend (get ends node.variable) (inner-points node.spans)))
    (lfor points (.values ends) #((min points) (max points))))

  (defn [cached-property] #^ (get list frozenset) level-nodes [self]
    "The points of every input node that branches, with the ends of the range, level by level."
    (setv nodes (set self.roots)
          found [])
    (for [[level [low high]] (enumerate self.ranges)]
      (setv cuts (.cuts-of self nodes level)
            nodes (sfor cut cuts [_ child] cut.branches child))
      (.append found (frozenset (gfor cut cuts :if cut.points #(low #* cut.points high)))))
    found)

  (defn #^ (get list Cut) cuts-of [self #^ (get Iterable Node) nodes #^ int level]
    "Return each of `nodes` with the variable of `level` at the top."
    (setv variable (get self.space.variables level)
          known (get self.cuts level))
    (lfor node nodes (or (.get known node) (.setdefault known node (Cut variable (self.lift node variable))))))

  (defn #^ Problem top [self #^ bool [counted True]]
    "Return the problem at the root. More subproblems are alike if pathways are not `counted`."
    (setv sampled (or self.evidence.real (.uses? self.rules "merge" "quality-change")))
    (Problem 0
             (when (.uses? self.rules "merge" "reach") 1.0)
             (tuple (gfor [source root] (enumerate self.roots) #(source root (int counted) 1.0)))
             (if sampled (.tobytes (np.arange (len self.evidence.cases) :dtype np.intp)) b"")))

  (defn #^ Junction junction [self #^ Problem problem #^ bool [traced True]]
    "Return the node of the Super Tree that answers `problem`. Unless `traced`, rules that cannot apply are not tried."
    (setv meeting (Meeting self problem)
          [rewriting spans] (cond
                              meeting.axis.ordered (.demarcate self meeting)
                              (or traced self.regroups) (.group self meeting)
                              True #(None meeting.cells)))
    (setv parts (.parts meeting spans))
    (.spend self.meter (/ (sum (gfor part parts (+ (len part.arrivals) (/ (len part.rows) 128)))) ARRIVALS-A-NODE))
    (Junction meeting rewriting spans parts))

  (defn #^ tuple demarcate [self #^ Meeting meeting]
    "Return the rewriting of the points at `meeting`, if there are any, and the spans that come of it."
    (defn #^ Any check [#^ Any term]
      (term-points term meeting.low meeting.high)
      term)
    (when (not meeting.holders)
      (return #(None (point-spans meeting.axis [] meeting.missing))))
    (setv offered (sorted meeting.holders)
          term #("points" #* (if self.grouped (gfor point offered #("group" point)) offered))
          done (rewrite self.rules "merge" term meeting :check check)
          points (if done.firings (term-points done.term meeting.low meeting.high) offered))
    #(done (point-spans meeting.axis points meeting.missing)))

  (defn #^ tuple group [self #^ Meeting meeting]
    "Do the same for the groups of a one-of."
    (defn #^ Any check [#^ Any term]
      (group-spans meeting.axis term)
      term)
    (when (= (len meeting.cells) 1)
      (return #(None meeting.cells)))
    (setv done (rewrite self.rules "merge" (groups-term meeting.axis meeting.cells) meeting :check check))
    #(done (if done.firings (group-spans meeting.axis done.term) meeting.cells)))

  (defn #^ Mix offer [self #^ (get Sequence tuple) weighted]
    "Return the mix of the actions of `weighted`, pairs of a leaf and its weight."
    (setv total (sum (gfor [_ weight] weighted weight))
          ;; Without the noise of rounding, equal shares tie and equal leaves are one.
          key (tuple (gfor [one weight] weighted
                           #(one (if (= weight total) 1.0 (float f"{(/ weight total) :.12g}"))))))
    (or (.get self.mixes key) (.setdefault self.mixes key (mix (gfor [one share] key #(one.action share))))))

  (defn #^ Leaf offers [self #^ Problem problem]
    "Return the leaf that holds each input's actions with their shares. Real rows outweigh volume."
    (setv #^ list pools (lfor _ self.names (Counter)))
    (for [[source node _ weight] problem.arrivals]
      (setv (get pools source node) weight))
    (when (and problem.rows self.evidence.real)
      (for [[pool reached] (zip pools self.evidence.reached)]
        (.update pool (get reached (np.frombuffer problem.rows np.intp)))))
    (setv made (leaf (Offers (tuple (zip self.names (gfor pool pools (.offer self (list (.items pool)))))))))
    (when (not-in made self.paid-for)
      (.add self.paid-for made)
      (.spend self.meter (/ (sum (map len pools)) SHARES-A-NODE)))
    made)

  (defn #^ Node grown [self]
    "Return the root of the Super Tree."
    (with [_ (uncollected) advance (task "Merging" None)]
      (setv root (unwind (fn [problem] (.step self problem advance))
                         (.top self (.uses? self.rules "merge" "repeats"))
                         self.meter)))
    (.clear self.mixes)
    (.restart self)
    root)

  (defn #^ Generator step [self #^ Problem problem #^ Callable advance]
    (when (= problem.level (len self.space))
      (return (.offers self problem)))
    (advance 1)
    (setv [meeting _ spans parts] (.junction self problem False))
    (return (split-over meeting.axis (tuple spans) (tuple (yield :from (each parts))))))

  (defn [cached-property] #^ Strategy crude [self]
    "The crude join of the inputs."
    (setv alone (cache (fn [one] (mix [#(one.action 1.0)]))))
    (defn #^ Leaf at-leaves [#^ (get Sequence Leaf) leaves]
      (leaf (Offers (tuple (zip self.names (gfor one leaves (alone one)))))))
    (with [(uncollected)]
      (Strategy "crude-join" self.space
                (level-join self.space self.roots at-leaves
                            (Meter "The crude join" "Join fewer strategies, or simplify them first."))))))
