"How two strategies differ: a proof that they do not, or each kind of disagreement."

(import dataclasses [dataclass]
        functools [cached-property]
        math [fsum]
        typing [Any]
        quasiopt.formulas.regions [MISSING-LEFT-OUT Region region-where]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Grid Report plain-data percent]
        quasiopt.trees.actions [UNDEFINED AnyOf Mix Offers action-key action-order shares shares-by-key]
        quasiopt.trees.ensembles [pointwise]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [counterparts unify]
        quasiopt.trees.walks [SMALLER-TREE leaf-volumes pathway-count respelt]
        quasiopt.trees.writing [value-text])

(setv AGREED (leaf None)
      KINDS-SHOWN 6
      KINDS-AS-DATA 100)


(defn #^ bool alike? [#^ Any a #^ Any b #^ float tolerance]
  "Tell whether two actions are the same. Numbers, and the shares of a choice, may differ by `tolerance`."
  (cond
    (or (isinstance a #(Mix AnyOf Offers)) (isinstance b #(Mix AnyOf Offers)))
      (or (close-shares? a b tolerance) (close-members? a b tolerance))
    (= (action-key a) (action-key b)) True
    (and (isinstance a tuple) (isinstance b tuple))
      (and (= (len a) (len b)) (all (gfor [x y] (zip a b) (alike? x y tolerance))))
    True (and (> tolerance 0) (<= #{(type a) (type b)} #{int float}) (<= (abs (- a b)) tolerance))))


(defn #^ bool close-shares? [#^ Any a #^ Any b #^ float tolerance]
  "Tell whether two choices have an action in common, and give each action shares within a `tolerance` under 1."
  (setv [ours theirs] (map shares-by-key [a b]))
  (and (< tolerance 1) (not (.isdisjoint (.keys ours) theirs))
       (all (gfor key (| ours theirs) (<= (abs (- (.get ours key 0) (.get theirs key 0))) tolerance)))))


(defn #^ bool close-members? [#^ Any a #^ Any b #^ float tolerance]
  "Tell whether two choices give the same shares to actions that are `alike?`."
  (setv [ours theirs] (lfor action [a b] (sorted (shares action) :key (fn [pair] (action-order (get pair 0))))))
  (and (= (len ours) (len theirs))
       (all (gfor [[x p] [y q]] (zip ours theirs) (and (= p q) (alike? x y tolerance))))))


(defn #^ Any behaviour [#^ Any action]
  "Return what a strategy does at a leaf with this `action`. The offers in a Super Tree count as their mix."
  (match (shares action)
    [[only _]] only
    several (if (isinstance action Offers) (Mix several) action)))


(defn #^ str situation-text [#^ (| dict None) situation]
  "Return `situation` for a reader."
  (.join ", " (gfor [name value] (.items (or situation {}))
                    f"{name} {(if (is value None) "missing" f"= {value}")}")))


(defn #^ (get list str) indented [#^ (get list str) terms]
  "Return the `terms` of a formula as lines to stand under a sentence."
  (lfor [i line] (enumerate terms) f"  {(if i "or" "  ")} {line}"))


(defclass Located [Report]
  "A result about the situations at some leaves of a tree. Its region is worked out when asked for."
  #^ (| int None) rows
  #^ Space _space
  #^ Node _tree

  (defn [property] #^ str basis [self]
    "What its share is a share of: the \"rows\" given, or \"volume\"."
    (if (is self.rows None) "volume" "rows"))

  (defn #^ bool counts? [self #^ Leaf end]
    "Tell whether the leaf `end` is among those that this result is about."
    (raise NotImplementedError))

  (defn [cached-property] #^ Region where [self]
    "The situations, as a region."
    (region-where self._space self._tree self.counts?))

  (defn [property] #^ Any region [self]
    "The situations, as a sympy Boolean."
    self.where.formula)

  (defn [property] #^ (| dict None) example [self]
    "One of the situations, if there is any."
    (.example self.where)))


(defclass [(dataclass :frozen True :repr False)] Difference [Located]
  "One kind of disagreement: the pair of `actions`, and the `share` of situations in which it arises."
  #^ tuple actions
  #^ float share
  #^ (| int None) rows
  #^ Space _space
  #^ Node _tree

  (defn #^ bool counts? [self #^ Leaf end]
    (is end (leaf self.actions)))

  (defn #^ list describe [self]
    [f"{(.join " against " (map value-text self.actions))} in {(percent self.share)}, as at {(situation-text self.example)}"
     #* (indented (.outline self.where 3 :abridged (is self.rows None)))])

  (defn #^ Any as-data [self]
    (| (.as-data self.where)
       (plain-data {"actions" self.actions "share" self.share "basis" self.basis "example" self.example}))))


(defclass [(dataclass :frozen True :repr False)] Comparison [Located]
  "Where two strategies differ. `differences` are the kinds of disagreement, largest first.

  `fractional` names the variables in which only one of them takes fractions. `unshared` names those
  that only one of them has, and that have limits."
  #^ (get tuple #(str str)) names
  #^ bool equivalent
  #^ float share
  #^ (get list Difference) differences
  #^ float tolerance
  #^ (| int None) rows
  #^ (get tuple #(str ...)) fractional
  #^ (get tuple #(str ...)) unshared
  #^ Space _space
  #^ Node _tree

  (defn #^ bool counts? [self #^ Leaf end]
    (is-not end AGREED))

  (defn [property] #^ (get list Difference) conflicts [self]
    "The kinds of disagreement in which both strategies act."
    (lfor kind self.differences :if (not-in UNDEFINED kind.actions) kind))

  (defn [property] #^ bool compatible [self]
    "Whether they agree wherever both act."
    (not self.conflicts))

  (defn [property] #^ list examples [self]
    "A situation for each of the largest kinds of disagreement."
    (lfor kind (cut self.differences KINDS-AS-DATA) kind.example))

  (defn #^ list acting-alone [self #^ int side]
    "Return the lines that say where only the strategy on `side` acts, if it does anywhere."
    (setv alone (region-where self._space self._tree
                              (fn [end] (and (.counts? self end) (is (get end.action (- 1 side)) UNDEFINED)))))
    (if alone
        [f"Only {(get self.names side)} acts in some situations, as at {(situation-text (.example alone))}"
         #* (indented (.outline alone 3))]
        []))

  (defn #^ list describe [self]
    (setv pair (.join " and " self.names)
          by (if self.tolerance f" by more than {self.tolerance}" "")
          extent (+ f"{(percent self.share)} of "
                    (if (is self.rows None) "the space's volume" f"the {self.rows :,} situations given"))
          conflicts self.conflicts
          shown (cut conflicts KINDS-SHOWN)
          others (cut conflicts KINDS-SHOWN None))
    [(cond
       self.equivalent f"{pair} are equivalent: it is proved that in no situation do they differ{by}."
       self.compatible (+ f"{pair} are not equivalent, as they take different situations"
                          (if self.share f" ({extent})" "") f". It is proved that they never differ{by} where both act.")
       True f"{pair} differ{by} in {extent}.")
     #* shown
     #* (if others
            [f"{(len others) :,} more kinds make up {(percent (fsum (gfor kind others kind.share)))}."
             (Grid "" ["All told, they differ where"] (lfor line (.outline self.where :abridged (is self.rows None)) [line]))]
            [])
     (when (and (is self.rows None) (any (gfor kind shown (.abridged? kind.where)))) MISSING-LEFT-OUT)
     #* (if (< (len conflicts) (len self.differences)) (+ (.acting-alone self 0) (.acting-alone self 1)) [])
     (when self.fractional f"Only one of them takes fractions of {(listing self.fractional)}.")
     (when (and self.compatible self.unshared)
       f"That is within the limits of {(listing self.unshared)}, which only one of them declares.")])

  (defn #^ Any as-data [self]
    (| (.as-data self.where)
       (plain-data {"names" self.names "equivalent" self.equivalent "compatible" self.compatible
                    "share" self.share "basis" self.basis
                    "kinds" (len self.differences) "differences" (cut self.differences KINDS-AS-DATA)}))))


(defn #^ Node disagreements [#^ Strategy a #^ Strategy b #^ float tolerance]
  "Return the tree whose leaves are `AGREED`, or else the pair of actions."
  (when (is a.root b.root)
    (return AGREED))
  ;; Leading with the smaller tree keeps the larger one's shared subtrees shared.
  (setv way (if (<= (pathway-count a.tree) (pathway-count b.tree)) 1 -1))
  (pointwise a.space (cut [a.tree b.tree] None None way)
             (fn [actions]
               (setv [ours theirs] (map behaviour (cut actions None None way)))
               (if (alike? ours theirs tolerance) AGREED.action #(ours theirs)))
             (Meter "The comparison" SMALLER-TREE)))


(defn #^ (get tuple #(dict int)) table-shares [#^ Strategy strategy #^ Any situations]
  "Return the share of the table `situations` at each leaf of `strategy`, and its number of rows."
  (import numpy :as np
          quasiopt.tables.coding [encode]
          quasiopt.trees.routing [route])
  (setv [ends places] (route strategy (encode situations strategy.space strategy.decider.tested)))
  #((dict (zip ends (.tolist (/ (np.bincount places :minlength (len ends)) (max 1 (len places))))))
    (len places)))


(defn #^ Comparison compare [#^ Strategy a #^ Strategy b * #^ float [tolerance 0] #^ Any [situations None]]
  "Return where `a` and `b` differ: `.equivalent`, `.share`, `.region`, `.examples` and `.differences`.

  It is exact, over every situation that either takes. `.compatible` tells that they agree wherever both act.
  Numbers within `tolerance` count as equal. Shares are by volume, or of the table `situations`."
  (when (not (and (isinstance tolerance #(int float)) (>= tolerance 0)))
    (raise (QoError f"The tolerance must be a number, 0 or more, not {tolerance !r}.")))
  (setv given [a b]
        [a b] (unify given)
        matches (lfor one given (counterparts one.space a.space))
        unshared (tuple (gfor v a.space :if (not (or v.unrestricted (all (gfor pairs matches (in v (.values pairs)))))) v.name))
        fractional (tuple (gfor pairs matches [own common] (.items pairs)
                                :if (and own.open (= common.kind "int") (not common.open))
                                common.name))
        tree (respelt (disagreements a b tolerance))
        volumes (leaf-volumes tree a.space)
        [weights rows] (if (is situations None) #(volumes None) (table-shares (Strategy "" a.space tree) situations))
        kinds (sorted (gfor end volumes :if (is-not end AGREED) (Difference end.action (.get weights end 0.0) rows a.space tree))
                      :key (fn [kind] (- kind.share))))
  (Comparison #(a.name b.name) (not (or kinds fractional)) (fsum (gfor kind kinds kind.share)) kinds tolerance rows
              fractional unshared a.space tree))
