"A region is a set of situations. It knows its share of the space and its short formula."

(import collections.abc [Callable Iterable Sequence]
        functools [cached-property]
        math [fsum]
        operator
        typing [Any]
        quasiopt.formulas.conditions [Term comparison-count factored terms-sexp]
        quasiopt.formulas.covers [FEWER-TERMS short-cover]
        quasiopt.formulas.indicators [INSIDE OUTSIDE indicator largest-boxes]
        quasiopt.formulas.notation [lines-text term-text]
        quasiopt.support.errors [LimitError QoError]
        quasiopt.support.limits [Meter timed]
        quasiopt.support.reports [Report percent]
        quasiopt.trees.ensembles [pointwise]
        quasiopt.trees.nodes [Leaf Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box meet]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [over]
        quasiopt.trees.walks [leaf-volumes map-leaves pathway-count pathways row-shares trim uses])

;; A region of more pieces than this is shown by its largest boxes, as no one could read it whole.
(setv MOST-PIECES-SHOWN 2_000
      MOST-BOXES 40_000
      MOST-BOX-PAIRS 10_000
      MISSING-LEFT-OUT "Not shown: where missing values go in variables whose missing share is 0.")


(defclass Region [Report]
  "A set of situations in `space`, given as a tree or as the union of some `pieces`.

  `row-share` is its share of the rows that its tree was made from, if that is known.
  Combine regions with &, |, - and ~. An empty region is false."

  (defn #^ None __init__ [self #^ Space space * #^ (| Node None) [tree None] #^ (| (get list Box) None) [pieces None]
                          #^ (| float None) [row-share None]]
    (setv self.space space
          self.row-share row-share
          self.pieces pieces)
    (when (is-not tree None)
      (setv self.tree tree)))

  (defn [cached-property] #^ Node tree [self]
    "The reduced tree that is True inside."
    (indicator self.space (or self.pieces [])))

  (defn [cached-property] #^ float volume [self]
    "The share of the space's volume that is inside."
    (.get (leaf-volumes self.tree self.space) INSIDE 0.0))

  (defn [property] #^ float share [self]
    "The share that is inside, of what `basis` names."
    (if (is self.row-share None) self.volume self.row-share))

  (defn [property] #^ str basis [self]
    "What `share` is a share of: \"rows\" or \"volume\"."
    (if (is self.row-share None) "volume" "rows"))

  (defn [cached-property] #^ "Region" present [self]
    "The region without the missing values that have no volume, unless it has nothing else."
    (setv space (.present self.space))
    (when (= space self.space)
      (return self))
    (or (if (is self.pieces None)
            (region-where space (. (over self.membership space) root) (fn [end] (is end INSIDE)))
            (region-of-boxes space self.pieces))
        self))

  (defn [cached-property] #^ int piece-count [self]
    "The number of boxes from which the formula would be made."
    (if (is self.pieces None) (pathway-count self.tree) (len self.pieces)))

  (defn [cached-property] #^ (get list Box) boxes [self]
    "A short cover by boxes, which may overlap, largest first."
    (when (> self.piece-count MOST-BOXES)
      (raise (LimitError (+ f"The region is in {self.piece-count :,} pieces, and an exact formula can be made of "
                            f"at most {MOST-BOXES :,}. {FEWER-TERMS}"))))
    (if (is self.pieces None)
        (do (setv ends (list (pathways self.tree self.space)))
            (short-cover self.space #* (gfor side [INSIDE OUTSIDE] (lfor [box end] ends :if (is end side) box))))
        (short-cover self.space self.pieces)))

  (defn [cached-property] #^ (get list Term) terms [self]
    "The terms of the formula: `boxes`, with those that differ in one variable alone joined."
    (factored self.space self.boxes))

  (defn [property] #^ Any sexp [self]
    "The formula as nested tuples."
    (terms-sexp self.space self.terms))

  (defn [property] #^ int comparisons [self]
    "The number of comparisons in the formula."
    (comparison-count self.sexp))

  (defn [property] #^ (get list str) lines [self]
    "Each term in range notation."
    (lfor term self.terms (term-text self.space term)))

  (defn [property] #^ str text [self]
    "The formula in range notation."
    (lines-text self.lines))

  (defn [cached-property (timed "Making the formula")] #^ Any formula [self]
    "The formula as a sympy Boolean."
    (import quasiopt.formulas.booleans [shortest-boolean])
    (shortest-boolean self))

  (defn #^ (get list Box) largest [self #^ int most]
    "Return up to `most` large boxes inside. This is quick however many pieces there are."
    (if (> self.piece-count MOST-PIECES-SHOWN)
        (largest-boxes self.tree self.space most)
        (cut self.boxes most)))

  (defn #^ (get list str) outline [self #^ int [most 6] * #^ bool [abridged False]]
    "Return at most `most` terms in range notation, then how much they leave out, if any.

    If `abridged`, they are those of the `present` part."
    (when abridged
      (return (.outline self.present most)))
    (when (and (<= self.piece-count MOST-PIECES-SHOWN) (<= (len self.terms) most))
      (return (or self.lines ["never"])))
    (setv shown (region-of-boxes self.space (.largest self most)))
    [#* shown.lines
     (if (> self.volume (* shown.volume (+ 1 1e-9)))
         f"smaller parts that hold the other {(percent (- 1 (/ shown.volume self.volume)))} of the region's volume"
         "other parts, which have no volume")])

  (defn #^ Any contains [self #^ Any codes]
    "Return which of the coded rows `codes` are inside."
    (import quasiopt.trees.routing [decide-codes])
    (decide-codes self.membership codes))

  (defn [cached-property] #^ Strategy membership [self]
    "The strategy that answers whether a situation is inside."
    (Strategy "region" self.space self.tree))

  (defn #^ (| dict None) example [self]
    "Return a situation well inside, or None if the region is empty."
    (next (gfor box (or self.pieces (largest-boxes self.tree self.space 1)) (.example self.space box)) None))

  (defn #^ bool __contains__ [self #^ dict situation]
    (self.membership situation))

  (defn #^ bool __bool__ [self]
    (if (is self.pieces None) (is-not self.tree OUTSIDE) (bool self.pieces)))

  (defn #^ "Region" combined [self #^ Callable connective #^ "Region" other]
    "Return the region where `connective` holds of being inside this one and inside `other`."
    (Region self.space :tree (pointwise self.space [self.tree (. (same-space self other) tree)]
                                        (fn [insides] (bool (connective #* insides)))
                                        (Meter "Combining the regions"))))

  (defn #^ "Region" __and__ [self #^ "Region" other]
    (setv mine self.pieces
          theirs (. (same-space self other) pieces))
    (if (or (is mine None) (is theirs None) (> (* (len mine) (len theirs)) MOST-BOX-PAIRS))
        (.combined self operator.and_ other)
        (region-of-boxes self.space (gfor a mine b theirs (tuple (map meet a b))))))

  (defn #^ "Region" __or__ [self #^ "Region" other]
    (if (or (is self.pieces None) (is (. (same-space self other) pieces) None))
        (.combined self operator.or_ other)
        (Region self.space :pieces (+ self.pieces (or other.pieces [])))))

  (defn #^ "Region" __sub__ [self #^ "Region" other] (.combined self operator.gt other))
  (defn #^ "Region" __xor__ [self #^ "Region" other] (.combined self operator.ne other))

  (defn #^ "Region" __invert__ [self]
    (Region self.space :tree (map-leaves (fn [end] (if (is end INSIDE) OUTSIDE INSIDE)) self.tree)
            :row-share (when (is-not self.row-share None) (- 1 self.row-share))))

  (defn #^ list describe [self]
    (setv [first #* rest] (.outline self 20 :abridged True))
    [(if rest f"   {first}" first) #* (gfor line rest f"or {line}") (when (.abridged? self) MISSING-LEFT-OUT)])

  (defn #^ bool abridged? [self]
    "Tell whether an abridged outline leaves out missing values on which the region turns."
    (and (is-not self.present self) (any (gfor v (uses self.tree) (= v.missing 0)))))

  (defn #^ (| str None) _repr-latex_ [self]
    (import quasiopt.formulas.printing [formula-latex])
    (when (<= self.piece-count MOST-PIECES-SHOWN)
      f"${(formula-latex self)}$"))

  (defn #^ Any as-data [self]
    {"share" self.share "basis" self.basis
     "formula" (if (> self.piece-count MOST-PIECES-SHOWN) (lines-text (.outline self 20)) self.text)}))


(defn #^ Region same-space [#^ Region region #^ Region other]
  "Return `other`, which must be over the same space as `region`."
  (when (not (and (isinstance other Region) (= other.space region.space)))
    (raise (QoError "Regions can be combined only with regions over the same space.")))
  other)


(defn #^ Region region-of-boxes [#^ Space space #^ (get Iterable (get Sequence Any)) boxes]
  "Return the union of `boxes`, which may overlap, be empty, or reach beyond `space`."
  (Region space :pieces (lfor box boxes
                              :setv part (tuple (gfor [v span] (zip space box)
                                                      (meet v.whole (._replace span :low (.point v span.low) :high (.point v span.high)))))
                              :if (all part)
                              part)))


(defn #^ Region region-where [#^ Space space #^ Node root #^ (get Callable #([Leaf] Any)) wanted?
                              * #^ bool [by-rows False]]
  "Return the region in which the tree `root` reaches a leaf that is `wanted?`.

  With `by-rows`, its share is of the rows that the tree was made from, if it was."
  (setv shares (if by-rows (row-shares root) {}))
  (Region space :tree (trim (map-leaves (fn [end] (if (wanted? end) INSIDE OUTSIDE)) root :reduce True) space)
          :row-share (when shares (min 1.0 (fsum (gfor [end share] (.items shares) :if (wanted? end) share))))))


(defn #^ Region as-region [#^ Any condition #^ Space space]
  "Return the region of `space` where `condition` holds.

  It is a region, a sympy Boolean, an s-expression, or text such as \"x < 10 and mood in {calm, wild}\"."
  (import quasiopt.formulas.evaluating [region-of])
  (region-of condition space))
