"How two strategies differ: a proof that they do not, or each kind of disagreement."

(import dataclasses [dataclass]
        functools [cached-property]
        math [fsum]
        typing [Any]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Grid Report plain-data percent]
        quasiopt.trees.actions [Mix likeliest shares]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [unify]
        quasiopt.trees.walks [SMALLER-TREE leaf-volumes pathway-count]
        quasiopt.trees.writing [value-text])

(setv AGREED (leaf None)
      KINDS-SHOWN 6
      KINDS-AS-DATA 100)


(defn #^ bool alike? [#^ Any a #^ Any b #^ float tolerance]
  "Tell whether two actions are the same. Numbers, and the shares of a mix, may differ by `tolerance`."
  (cond
    (or (isinstance a Mix) (isinstance b Mix))
      (do (setv [ours theirs] (lfor action [a b] (dict (shares action))))
          (all (gfor action (| ours theirs) (<= (abs (- (.get ours action 0) (.get theirs action 0))) tolerance))))
    (and (isinstance a tuple) (isinstance b tuple))
      (and (= (len a) (len b)) (all (gfor [x y] (zip a b) (alike? x y tolerance))))
    (<= #{(type a) (type b)} #{int float}) (or (= a b) (<= (abs (- a b)) tolerance))
    True (and (is (type a) (type b)) (= a b))))


(defn #^ Any behaviour [#^ Leaf end]
  "Return what a strategy does at the leaf `end`: its mix, or else the action that it decides on."
  (if (isinstance end.action Mix) end.action (likeliest end.action)))


(defn #^ str situation-text [#^ (| dict None) situation]
  "Return `situation` for a reader."
  (.join ", " (gfor [name value] (.items (or situation {}))
                    f"{name} {(if (is value None) "missing" f"= {value}")}")))


(defclass Located [Report]
  "A result about the situations at some leaves of a tree. Its region is worked out when asked for."
  #^ Space _space
  #^ Node _tree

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
  #^ Space _space
  #^ Node _tree

  (defn #^ bool counts? [self #^ Leaf end]
    (is end (leaf self.actions)))

  (defn #^ list describe [self]
    [f"{(.join " against " (map value-text self.actions))} in {(percent self.share)}, as at {(situation-text self.example)}"
     #* (gfor [i line] (enumerate (.outline self.where 3)) f"  {(if i "or" "  ")} {line}")])

  (defn #^ Any as-data [self]
    (| (.as-data self.where) (plain-data {"actions" self.actions "share" self.share "example" self.example}))))


(defclass [(dataclass :frozen True :repr False)] Comparison [Located]
  "Where two strategies differ. `differences` are the kinds of disagreement, largest first."
  #^ (get tuple #(str str)) names
  #^ bool equivalent
  #^ float share
  #^ (get list Difference) differences
  #^ float tolerance
  #^ (| int None) rows
  #^ Space _space
  #^ Node _tree

  (defn #^ bool counts? [self #^ Leaf end]
    (is-not end AGREED))

  (defn [property] #^ list examples [self]
    "A situation for each of the largest kinds of disagreement."
    (lfor kind (cut self.differences KINDS-AS-DATA) kind.example))

  (defn #^ list describe [self]
    (setv pair (.join " and " self.names)
          by (if self.tolerance f" by more than {self.tolerance}" "")
          others (cut self.differences KINDS-SHOWN None))
    (if self.equivalent
        [f"{pair} are equivalent: it is proved that in no situation do they differ{by}."]
        [(+ f"{pair} differ{by} in {(percent self.share)} of "
            (if (is self.rows None) "the space." f"the {self.rows :,} situations given."))
         #* (cut self.differences KINDS-SHOWN)
         #* (if others
                [f"{(len others) :,} more kinds make up {(percent (fsum (gfor kind others kind.share)))}."
                 (Grid "" ["All told, they differ where"] (lfor line (.outline self.where) [line]))]
                [])]))

  (defn #^ Any as-data [self]
    (| (.as-data self.where)
       (plain-data {"names" self.names "equivalent" self.equivalent "share" self.share
                    "kinds" (len self.differences) "differences" (cut self.differences KINDS-AS-DATA)}))))


(defn #^ Node disagreements [#^ Strategy a #^ Strategy b #^ float tolerance]
  "Return the tree whose leaves are `AGREED`, or else the pair of actions."
  (when (is a.root b.root)
    (return AGREED))
  ;; Leading with the smaller tree keeps the larger one's shared subtrees shared.
  (setv way (if (<= (pathway-count a.tree) (pathway-count b.tree)) 1 -1))
  (overlay (cut [a.tree b.tree] None None way)
           (fn [ends]
             (setv [ours theirs] (map behaviour (cut ends None None way)))
             (if (alike? ours theirs tolerance) AGREED (leaf #(ours theirs))))
           (Meter "The comparison" SMALLER-TREE)))


(defn #^ (get tuple #(dict int)) row-shares [#^ Strategy strategy #^ Any situations]
  "Return the share of the table `situations` at each leaf of `strategy`, and its number of rows."
  (import numpy :as np
          quasiopt.tables.coding [encode]
          quasiopt.trees.routing [route])
  (setv [ends places] (route strategy (encode situations strategy.space)))
  #((dict (zip ends (.tolist (/ (np.bincount places :minlength (len ends)) (max 1 (len places))))))
    (len places)))


(defn #^ Comparison compare [#^ Strategy a #^ Strategy b * #^ float [tolerance 0] #^ Any [situations None]]
  "Return where `a` and `b` differ: `.equivalent`, `.share`, `.region`, `.examples` and `.differences`.

  It is exact. Numbers within `tolerance` count as equal. Shares are by volume, or of the table `situations`."
  (when (not (and (isinstance tolerance #(int float)) (>= tolerance 0)))
    (raise (QoError f"The tolerance must be a number, 0 or more, not {tolerance !r}.")))
  (setv [a b] (unify [a b])
        tree (disagreements a b tolerance)
        volumes (leaf-volumes tree a.space)
        [weights rows] (if (is situations None) #(volumes None) (row-shares (Strategy "" a.space tree) situations))
        kinds (sorted (gfor end volumes :if (is-not end AGREED) (Difference end.action (get weights end) a.space tree))
                      :key (fn [kind] (- kind.share))))
  (Comparison #(a.name b.name) (not kinds) (fsum (gfor kind kinds kind.share)) kinds tolerance rows a.space tree))
