"The crude join as the yardstick of a merge: built if it is small enough, and otherwise sampled."

(import collections.abc [Callable]
        fractions [Fraction]
        functools [cached-property]
        math [fsum log2 prod]
        random [Random]
        statistics [fmean]
        typing [Any NamedTuple]
        quasiopt.merging.evidence [Evidence]
        quasiopt.merging.losses [lost-in-cases lost-volume]
        quasiopt.merging.merges [Merge levelled-complexity]
        quasiopt.productions.loading [as-rules]
        quasiopt.support.errors [LimitError]
        quasiopt.support.limits [IN-FORCE limits]
        quasiopt.trees.strategies [Strategy leaf-count])

;; A measure may spend this share of the budget of nodes on being exact.
(setv EXACT-SHARE 0.2
      NODES-A-LEVEL 2_000)


(defclass Figure [NamedTuple]
  "A measure, and whether it is `exact` or sampled."
  #^ Any value
  #^ bool exact)


(defn #^ Any if-affordable [#^ Callable work]
  "Return `(work)`, or None if it would pass its share of the limit on nodes."
  (try
    (with [(limits :nodes (* EXACT-SHARE (. IN-FORCE (get) nodes)))]
      (work))
    (except [LimitError] None)))


(defn #^ (get list (get list int)) sampled-outdegrees [#^ Merge merge #^ Random rng]
  "Return the outdegrees of nodes drawn evenly from each level of `merge`, without building it."
  (setv problems [(._replace (.top merge False) :rows b"")]
        found [])
  (for [_ merge.space]
    (.restart merge)
    (setv parts (lfor problem problems (. merge (junction problem False) parts))
          below (lfor children parts part children part)
          problems (.sample rng below (min (len below) NODES-A-LEVEL)))
    (.append found (list (map len parts))))
  found)


(defclass Baseline []
  "What the merges of the inputs of `evidence` are measured against."

  (defn #^ None __init__ [self #^ Evidence evidence]
    (setv self.evidence evidence))

  (defn [cached-property] #^ Merge merge [self]
    (Merge self.evidence (as-rules None)))

  (defn [cached-property] #^ (| Strategy None) crude [self]
    (if-affordable (fn [] self.merge.crude)))

  (defn [cached-property] #^ (get tuple #(int float)) size [self]
    "The number of leaves of the crude join, and its level-complexity."
    (when self.crude
      (return #((leaf-count self.crude) (levelled-complexity self.crude.root))))
    (setv levels (sampled-outdegrees self.merge (Random (str self.evidence.seed))))
    #((round (prod (gfor degrees levels (Fraction (sum degrees) (len degrees)))))
      (fsum (gfor degrees levels (fmean (map log2 degrees))))))

  (defn #^ Figure lost [self #^ Strategy merged]
    "Return the share of situations in which some input's action is not the likeliest that `merged` holds for it."
    (setv inputs self.evidence.inputs
          real self.evidence.population.real
          share (cond
                  (is-not real None) (lost-in-cases inputs merged real)
                  (setx crude self.crude) (if-affordable (fn [] (lost-volume crude merged (len inputs))))))
    (if (is share None)
        (Figure (lost-in-cases inputs merged self.evidence.fresh.cases) False)
        (Figure share True)))

  (defn #^ str sentence [self]
    "Return the size of the crude join in words."
    (setv [leaves complexity] self.size)
    (if self.crude
        f"The crude join has {leaves :,} leaves and level-complexity {complexity :.3f}."
        (+ f"The crude join is too large to build. By a sample of {NODES-A-LEVEL :,} nodes a level it has about "
           f"{(round leaves (- 2 (len (str leaves)))) :,} leaves and level-complexity {complexity :.1f}.")))

  (defn #^ str caveat [self]
    "Return the sentence that goes with a sampled loss."
    (setv count (len self.evidence.fresh.cases))
    f"Loss is estimated from {count :,} sampled situations, to within {(/ 100 (** count 0.5)) :.2g} points."))
