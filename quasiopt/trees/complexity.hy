"Section 2 of the 1979 paper: how many comparisons a tree makes, and the bounds on that."

(import collections [defaultdict]
        collections.abc [Callable Sequence]
        dataclasses [dataclass]
        itertools [pairwise]
        math [fsum log2]
        typing [Any]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.limits [Meter check-time]
        quasiopt.support.reports [Grid Report]
        quasiopt.trees.joins [level-form]
        quasiopt.trees.nodes [Leaf Node Split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box]
        quasiopt.trees.strategies [Strategy checked-strategies checked-strategy]
        quasiopt.trees.walks [fold-all open-branches pathways])

;; The distinct nodes of one level, each with the weight of the pathways that lead to it.
(setv Level (get dict #(Any float))
      REACHES #("equal" "volume" "observed"))


(defn #^ Node levelled [#^ Strategy strategy]
  "Return the tree of `strategy` in the papers' form."
  (level-form (. (checked-strategy strategy) tree) strategy.space))


(defn #^ (get list Level) levels [#^ Node root #^ (| Callable None) [branching None]]
  "Return each level of `root`, leaves last. By default a node weighs the number of its pathways.

  `(branching node)` may give pairs of a factor and a child instead."
  (setv #^ (get list Level) found [{root 1}])
  (while (. (next (iter (get found -1))) children)
    (setv #^ Level below (defaultdict int))
    (for [[node weight] (.items (get found -1))
          [factor child] (if branching (branching node) (gfor child node.children #(1 child)))]
      (+= (get below child) (* weight factor)))
    (.append found below))
  found)


(defn #^ float comparisons [#^ Level level]
  "Return the mean number of comparisons made at `level` (1979, equations 1 and 1')."
  (setv total (sum (.values level)))
  (fsum (gfor [node weight] (.items level) (* (/ weight total) (log2 (len node.children))))))


(defn #^ (get list float) comparisons-by-volume [#^ Node root #^ Space space #^ Box box]
  "Return the comparisons at each level for situations spread evenly over `box`."
  (defn #^ list branching [#^ Split node]
    (setv open (get box (get space.positions node.variable))
          total (.share node.variable open)
          branches (open-branches node open))
    (lfor [span child] branches #((if total (/ (.share node.variable span) total) (/ 1 (len branches))) child)))
  (list (map comparisons (cut (levels root branching) -1))))


(defn #^ float probability [#^ Leaf end]
  "Return the observed probability of the leaf `end`."
  (when (is (.note end "probability") None)
    (raise (QoError f"Observed reach needs a :probability on every leaf, and {end} has none.")))
  (.note end "probability"))


(defn #^ (get list float) comparisons-as-observed [#^ Strategy strategy #^ Node root]
  "Return the comparisons at each level of `root`, weighted by the leaves' probabilities."
  (setv masses (fold-all strategy.tree probability (fn [_ parts] (fsum parts)))
        total (get masses strategy.tree))
  (when (not total)
    (raise (QoError "Observed reach needs a leaf whose :probability is above 0.")))
  (if (is root strategy.tree)
      (lfor level (cut (levels root) -1)
            (comparisons (dfor [node count] (.items level) node (* count (get masses node)))))
      ;; The papers' form cuts a leaf into several, which share its probability by volume.
      (list (map fsum (zip #* (gfor [box end] (pathways strategy.tree strategy.space)
                                    (lfor made (comparisons-by-volume root strategy.space box)
                                          (* made (/ (probability end) total)))))))))


(defn #^ (get list float) level-complexities [#^ Strategy strategy #^ str [reach "equal"]]
  "Return the share of each level in the `level-complexity` of `strategy`."
  (comparisons-by-level strategy (levelled strategy) reach))


(defn #^ (get list float) comparisons-by-level [#^ Strategy strategy #^ Node root #^ str reach]
  "Return the comparisons at each level of `root`, which is `strategy` in the papers' form."
  (match reach
    "equal" (list (map comparisons (cut (levels root) -1)))
    "volume" (comparisons-by-volume root strategy.space strategy.space.whole)
    "observed" (comparisons-as-observed strategy root)
    _ (raise (QoError f"There is no reach {reach !r}. {(suggestion reach REACHES)}"))))


(defn #^ float level-complexity [#^ Strategy strategy #^ str [reach "equal"]]
  "Return the mean number of comparisons from root to leaf, level by level (1979, equation 2).

  The nodes of a level are reached equally often, or by \"volume\", or as \"observed\"
  in the leaves' :probability (equation 1')."
  (fsum (level-complexities strategy reach)))


(defn #^ float path-entropy [#^ Strategy strategy]
  "Return the number of comparisons on a pathway, averaged over the leaves (1979, section 2.3)."
  (pathway-comparisons (levelled strategy)))


(defn #^ float pathway-comparisons [#^ Node root]
  "Return the path-entropy of `root`, a tree in the papers' form."
  (setv sizes (fold-all root (fn [_] 1) (fn [_ parts] (sum parts))))
  (fsum (gfor level (cut (levels root) -1)
              [node count] (.items level)
              (* (/ (* count (get sizes node)) (get sizes root)) (log2 (len node.children))))))


(defn #^ (get list int) node-counts [#^ Node root]
  "Return the number of nodes at each level of `root`, a tree in the papers' form."
  (lfor level (levels root) (int (sum (.values level)))))


(defn #^ list size-pairs [#^ (get Sequence int) sizes]
  "Return each of the level `sizes` with the next, if a tree can have them."
  (when (not (and sizes (= (get sizes 0) 1) (= (list sizes) (sorted sizes))))
    (raise (QoError f"Level sizes start at 1 and never fall, unlike {sizes !r}.")))
  (list (pairwise sizes)))


(defn #^ float least-complexity [#^ (get Sequence int) sizes]
  "Return the least level-complexity of a tree with these level `sizes` (1979, Lemma 2.1.1)."
  (fsum (gfor [nodes below] (size-pairs sizes) (* (/ 1 nodes) (log2 (+ (- below nodes) 1))))))


(defn #^ float greatest-complexity [#^ (get Sequence int) sizes]
  "Return the greatest level-complexity of a tree with these level `sizes` (1979, Lemma 2.2.1)."
  (fsum (gfor [nodes below] (size-pairs sizes)
              :setv [degree extra] (divmod below nodes)
              (+ (* (- 1 (/ extra nodes)) (log2 degree)) (* (/ extra nodes) (log2 (+ degree 1)))))))


(defn #^ (get tuple #(float float)) complexity-extremes [#^ int height #^ int leaves]
  "Return L_h(K) and U_h(K): the extremes of level-complexity for `height` levels and `leaves` leaves.

  As in the paper, the least is over trees that widen at every level. The greatest is log2 K."
  (import numpy :as np)
  (when (not (< 0 height leaves))
    (raise (QoError f"A tree that widens at each of {height} levels needs more than {height} leaves.")))
  (.spend (Meter "Searching the level sizes") (+ (/ leaves 10) (* (max 0 (- height 2)) (/ (** leaves 2) 500))))
  (setv sizes (np.arange (+ leaves 1.0))
        logs (np.log2 (np.maximum sizes 1))
        least (np.where (> sizes 1) logs np.inf))
  (for [level (range 2 (+ height 1))]
    (check-time)
    (for [size (range leaves (if (= level height) (- leaves 1) 1) -1)]
      (setv (get least size) (np.min (+ (cut least 1 size) (/ (cut logs size 1 -1) (cut sizes 1 size)))))))
  #((float (get least leaves)) (log2 leaves)))


(defn #^ float complexity-estimate [#^ Any strategies]
  "Return the paper's estimate of the crude join's level-complexity (1979, equations 18 and 19).

  The paper calls it an upper bound, but a join can exceed it."
  (fsum (map level-complexity (checked-strategies strategies))))


(defclass [(dataclass :frozen True :repr False)] Complexity [Report]
  "The measures of one tree, beside their bounds."
  #^ (get tuple #(str ...)) variables
  #^ (get list int) sizes
  #^ (get list float) by-level
  #^ float level-complexity
  #^ float least
  #^ float greatest
  #^ float bound
  #^ float path-entropy

  (defn #^ list describe [self]
    [(Grid "" ["level" "nodes" "comparisons"] (list (zip self.variables self.sizes self.by-level)))
     f"Level-complexity {self.level-complexity :.3f}, with {(get self.sizes -1) :,} leaves in the papers' form."
     f"With these level sizes and equal reach it lies from {self.least :.3f} to {self.greatest :.3f}."
     f"That is at most log2 of the leaves, {self.bound :.3f}, and so at most the path-entropy, {self.path-entropy :.3f}."]))


(defn #^ Complexity complexity [#^ Strategy strategy #^ str [reach "equal"]]
  "Return the level-complexity of `strategy` by level, with its bounds and the path-entropy."
  (setv root (levelled strategy)
        sizes (node-counts root)
        by-level (comparisons-by-level strategy root reach))
  (Complexity strategy.space.names sizes by-level (fsum by-level) (least-complexity sizes)
              (greatest-complexity sizes) (log2 (get sizes -1)) (pathway-comparisons root)))
