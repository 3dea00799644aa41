"An ensemble, or any function of several trees' actions, as one tree."

(import collections.abc [Callable Sequence]
        contextlib [suppress]
        functools [partial]
        math [prod]
        typing [Any]
        numpy :as np
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [LimitError]
        quasiopt.support.limits [IN-FORCE Meter limits]
        quasiopt.trees.cells [Cells tree-of]
        quasiopt.trees.combiners [distinct-rows]
        quasiopt.trees.diagrams [HIGH LEAF LOW TEST Workshop]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Ensemble Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.tallies [Calls Tally tally]
        quasiopt.trees.walks [map-leaves pathway-count postorder])

(setv STAY-AN-ENSEMBLE (+ "As an ensemble it still decides, saves and exports, and "
                          "(simplify s :max-leaves n) gives one small tree that is close to it.")
      FEW-LEAVES 1000
      ;; An overlay has at most the product of its trees' leaves, and is tried only if that is within this.
      MOST-TO-OVERLAY 100_000_000
      NODES-OF-AN-OVERLAY 150_000
      ;; Trees are much shared if they have this many pathways for each distinct branch.
      MUCH-SHARED 3
      WIDE-SPLIT 50
      SHARES-OF-A-BUDGET #((/ 512) (/ 64) (/ 8) 1))


(defn #^ Node expand [#^ Ensemble root #^ Space space]
  "Return one tree that acts as the ensemble `root` does."
  (merged space root.children (partial tally root.combiner)
          (Meter f"The exact merge of {(len root.children) :,} trees" STAY-AN-ENSEMBLE)))


(defn #^ (| Node None) expand-if-small [#^ Ensemble root #^ Space space #^ float nodes]
  "Like `expand`, but return None where that takes more than so many `nodes`, if the limits allow those."
  (when (<= (. (.get IN-FORCE) nodes) nodes)
    (return (expand root space)))
  (with [_ (suppress LimitError)
         _ (limits :nodes nodes)]
    (return (expand root space)))
  None)


(defn #^ Node merged [#^ Space space #^ (get Sequence Node) roots #^ (get Callable #([list] Tally)) tally-of
                      #^ Meter meter]
  "Return one tree for a tally of `roots`, made by `tally-of` from the actions of their leaves.

  It is canonical, unless a few trees that share few points give far fewer leaves laid over each other."
  (setv product (prod (map pathway-count roots)))
  (try
    (setv tree (in-order space roots tally-of meter))
    (except [LimitError]
      (when (and (or (<= (len roots) 3) (<= product MOST-TO-OVERLAY)) (setx other (overlaid roots tally-of)))
        (return other))
      (raise)))
  (setv count (pathway-count tree))
  (if (and (> count FEW-LEAVES) (<= product (min MOST-TO-OVERLAY (* 10 count))))
      (min [tree (or (overlaid roots tally-of) tree)] :key pathway-count)
      tree))


(defn #^ bool crosswise? [#^ (get Sequence Node) roots]
  "Tell whether `roots` are lookup tables that start with different keys, so that an overlay visits every pair of values."
  (setv keys (lfor root roots (next (gfor node (reversed (postorder root)) :if (> (len node.children) WIDE-SPLIT) node.variable)
                                    None)))
  (> (len (set (filter None keys))) 1))


(defn #^ Node pointwise [#^ Space space #^ (get Sequence Node) roots #^ (get Callable #([list] Any)) function
                         #^ Meter meter]
  "Return a reduced tree of `(function actions)`, where `actions` has one from each of `roots`, by the quicker way.

  An overlay suits trees that share few subtrees. Others may have far too many pathways for it,
  so it takes turns with the canonical merge, on growing budgets, until one of them ends."
  (setv size (sum (gfor root roots node (postorder root) (len node.children)))
        laid (partial overlay roots (fn [ends] (leaf (function (lfor end ends end.action))))))
  (when (crosswise? roots)
    (with [(suppress LimitError)]
      (return (in-order space roots (partial Calls function) (Meter meter.step)))))
  (when (> (sum (map pathway-count roots)) (* MUCH-SHARED size))
    (for [share SHARES-OF-A-BUDGET
          :setv nodes (* share meter.limits.nodes)
          :if (> nodes size)
          [way allowed] [#(laid (/ nodes 16)) #((partial in-order space roots (partial Calls function)) nodes)]]
      (with [_ (suppress LimitError)
             _ (limits :nodes allowed)]
        (return (way (Meter meter.step))))
      (.spend meter 0)))
  (laid meter))


(defn #^ (| Node None) overlaid [#^ (get Sequence Node) roots #^ (get Callable #([list] Tally)) tally-of]
  "Like `merged`, with each tree continuing the pathways of those before it. Return None if that is not small."
  (when (crosswise? roots)
    (return None))
  (setv #^ dict cases {}
        #^ (| Node None) tree None)
  (with [_ (suppress LimitError)
         _ (limits :nodes (min NODES-OF-AN-OVERLAY (. (.get IN-FORCE) nodes)))]
    (setv tree (overlay roots (fn [own] (leaf (.setdefault cases own (len cases)))) (Meter "The overlay"))))
  (when tree
    (setv columns (lfor column (zip #* cases) (dfor [i one] (enumerate (dict.fromkeys column)) one i))
          count (tally-of (lfor column columns (lfor one column one.action)))
          states (.start count (len cases)))
    (for [[member column] (enumerate columns)]
      (.add count states member (np.array (lfor case cases (get column (get case member))))))
    (setv [actions places] (.outcomes count states))
    (map-leaves (fn [old] (leaf (get actions (get places old.action)))) tree :reduce True)))


(defn #^ Node in-order [#^ Space space #^ (get Sequence Node) roots #^ (get Callable #([list] Tally)) tally-of
                        #^ Meter meter]
  "Like `merged`, and always canonical.

  The trees come in one at a time, and situations whose tallies are equal so far share a leaf."
  (setv cells (Cells space roots)
        [diagrams leaves] (zip #* (map cells.diagram roots))
        count (tally-of (lfor own leaves (lfor one own one.action)))
        shop (Workshop cells.owners meter)
        states (.start count 1)
        rows (np.array [[LEAF 0 0]] np.int32))
  (for [[member diagram] (enumerate diagrams)]
    (setv rows (.rows shop (.load shop (paired rows diagram shop.pairing)))
          [ends before places] (leaf-pairs rows shop.pairing))
    (setv shop.steps-expected (* 3 (len rows) (- (len diagrams) member)))
    (.allow shop (/ (* (len ends) (. states [0] size)) 4))
    (setv states (get states before))
    (.add count states member places)
    (.settle count states (+ member 1))
    (setv [states values] (distinct-rows states))
    (set-leaves rows ends values))
  (setv [actions places] (.outcomes count states))
  (set-leaves rows ends (get places values))
  (setv rows (.rows shop (.load shop rows)))
  (when (> (len rows) meter.limits.nodes)
    (.stop meter "nodes" meter.limits.nodes))
  (with [(uncollected)]
    (setv nodes (lfor [test low high] (.tolist rows)
                      (if (= test LEAF) (leaf (get actions low)) #((get cells.tests test) low high))))
    (return (tree-of (- (len nodes) 1) nodes.__getitem__ meter))))


(defn #^ np.ndarray paired [#^ np.ndarray a #^ np.ndarray b #^ int pairing]
  "Return the diagram that has `a` and `b` on the two sides of the test `pairing`.

  That test comes after all others, so in canonical form it sinks to join each leaf of `a` to one of `b`."
  (setv shifted (+ b (* (!= (get b #(... [TEST])) LEAF) [0 (len a) (len a)]))
        root [pairing (- (len a) 1) (+ (len a) (len b) -1)])
  (np.ascontiguousarray (np.vstack [a shifted root]) np.int32))


(defn #^ tuple leaf-pairs [#^ np.ndarray rows #^ int pairing]
  "Return the places of the `rows` that end a pathway, and the two values that each joins.

  Where the values are equal the pair has merged into a plain leaf."
  (setv [tests lows highs] rows.T
        inner (& (!= tests LEAF) (!= tests pairing))
        reached (= (np.arange (len rows)) (- (len rows) 1))
        (get reached (get rows #(inner (slice LOW None)))) True
        ends (np.flatnonzero (& reached (bnot inner))))
  #(ends #* (gfor side [lows highs] (get lows (np.where (= (get tests ends) LEAF) ends (get side ends))))))


(defn #^ None set-leaves [#^ np.ndarray rows #^ np.ndarray ends #^ np.ndarray values]
  "Make the `rows` at `ends` leaves with these `values`."
  (setv (get rows #(ends TEST)) LEAF
        (get rows #(ends LOW)) values
        (get rows #(ends HIGH)) values))
