"One merge of some strategies: the Super Tree grown from the top down, with rules to place its points."

(import collections [Counter]
        collections.abc [Callable Generator Sequence]
        functools [cached-property]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.merging.demarcations [group-spans groups-term inner-points point-spans term-points]
        quasiopt.merging.evidence [Evidence]
        quasiopt.merging.losses [acts-otherwise? differ]
        quasiopt.merging.meetings [Arrival Meeting Problem]
        quasiopt.productions.rewriting [Rewriting rewrite]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.collector [uncollected]
        quasiopt.support.limits [Meter]
        quasiopt.support.progress [task]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.actions [Mix Offers mix]
        quasiopt.trees.complexity [level-complexity]
        quasiopt.trees.joins [level-join lifter]
        quasiopt.trees.nodes [Leaf Node Split leaf split-over]
        quasiopt.trees.spans [Span]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [postorder trim])

(setv WAY-OUT "Use rules that keep fewer points, such as \"fixed-resolution\", or simplify the inputs first.")


(defclass Cut [NamedTuple]
  "An input node in the papers' form: its branches on one level's variable, and their inner points."
  #^ list branches
  #^ tuple points)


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
          self.roots (lfor one evidence.inputs (trim one.tree self.space :reduce False))
          #^ dict self.mixes {})
    (.restart self))

  (defn #^ None restart [self]
    "Begin a step with a fresh budget, and let go of what the last one remembered."
    (setv self.meter (Meter "The Super Tree" WAY-OUT)
          self.lift (lifter self.meter)
          self.difference (differ self.space acts-otherwise? self.meter)
          #^ dict self.cuts {}))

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
    (for [[variable [low high]] (zip self.space self.ranges)]
      (setv cuts (lfor node nodes (.cut-of self node variable))
            nodes (sfor cut cuts [_ child] cut.branches child))
      (.append found (frozenset (gfor cut cuts :if cut.points #(low #* cut.points high)))))
    found)

  (defn #^ Cut cut-of [self #^ Node node #^ Variable variable]
    "Return `node` with `variable` at the top."
    (or (.get self.cuts #(node variable))
        (let [branches (self.lift node variable)]
          (.setdefault self.cuts #(node variable) (Cut branches (inner-points (gfor [span _] branches span)))))))

  (defn #^ Problem top [self]
    "Return the problem at the root."
    (setv sampled (or self.evidence.real (.uses? self.rules "merge" "quality-change")))
    (Problem 0
             (tuple (gfor [source root] (enumerate self.roots) (Arrival source root 1 1.0)))
             (if sampled (.tobytes (np.arange (len self.evidence.cases) :dtype np.intp)) b"")))

  (defn #^ Junction junction [self #^ Problem problem]
    "Return the node of the Super Tree that answers `problem`."
    (setv meeting (Meeting self problem)
          [rewriting spans] (if meeting.axis.ordered (.demarcate self meeting) (.group self meeting)))
    (.spend self.meter (/ (* (len spans) (len problem.arrivals)) 16))
    (Junction meeting rewriting spans (.parts meeting spans)))

  (defn #^ tuple demarcate [self #^ Meeting meeting]
    "Return the rewriting of the points at `meeting`, if there are any, and the spans that come of it."
    (defn #^ Any check [#^ Any term]
      (term-points term meeting.low meeting.high)
      term)
    (when (not meeting.holders)
      (return #(None (point-spans meeting.axis [] meeting.missing))))
    (setv done (rewrite self.rules "merge" #("points" #* (sorted meeting.holders)) meeting :check check)
          points (if done.firings (term-points done.term meeting.low meeting.high) (cut done.term 1 None)))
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

  (defn #^ Mix offer [self #^ (get tuple #((get tuple #(Any float)) ...)) weighted]
    "Return the mix of the actions of `weighted`, pairs of a leaf and its weight."
    (or (.get self.mixes weighted)
        (let [exact (mix (gfor [one weight] weighted #(one.action weight)))]
          ;; Without the noise of rounding, equal shares tie and equal leaves are one.
          (.setdefault self.mixes weighted (mix (gfor [action share] exact.shares #(action (float f"{share :.12g}"))))))))

  (defn #^ Leaf offers [self #^ Problem problem]
    "Return the leaf that holds each input's actions with their shares. Real rows outweigh volume."
    (setv #^ (get list list) pools (lfor _ self.names []))
    (for [arrival problem.arrivals]
      (.append (get pools arrival.source) #(arrival.node arrival.weight)))
    (for [[source pool] (enumerate pools)]
      (cond
        (= (len pool) 1) (setv (get pool 0) #((get pool 0 0) 1.0))
        (and problem.rows self.evidence.real)
          (.extend pool (.items (Counter (get self.evidence.reached source (np.frombuffer problem.rows np.intp)))))))
    (leaf (Offers (tuple (zip self.names (map self.offer (map tuple pools)))))))

  (defn #^ Node grown [self]
    "Return the root of the Super Tree."
    (with [_ (uncollected) advance (task "Merging" None)]
      (setv root (unwind (fn [problem] (.step self problem advance)) (.top self) self.meter)))
    (.clear self.mixes)
    (.restart self)
    root)

  (defn #^ Generator step [self #^ Problem problem #^ Callable advance]
    (when (= problem.level (len self.space))
      (return (.offers self problem)))
    (advance 1)
    (setv [meeting _ spans parts] (.junction self problem))
    (return (split-over meeting.axis (tuple spans) (tuple (yield :from (each parts))))))

  (defn [cached-property] #^ Strategy crude [self]
    "The crude join of the inputs."
    (defn #^ Leaf at-leaves [#^ (get Sequence Leaf) leaves]
      (leaf (Offers (tuple (zip self.names (gfor one leaves (.offer self #(#(one 1.0)))))))))
    (with [(uncollected)]
      (Strategy "crude-join" self.space
                (level-join self.space self.roots at-leaves
                            (Meter "The crude join" "Join fewer strategies, or simplify them first.")))))

  (defn [cached-property] #^ float crude-complexity [self]
    (level-complexity self.crude)))
