"Walks over one tree. Each visits a shared subtree once, and none recurses."

(import collections [Counter]
        collections.abc [Callable Generator Iterator Sized]
        functools [partial]
        math [fsum]
        typing [Any]
        weakref [WeakKeyDictionary]
        quasiopt.support.collector [uncollected]
        quasiopt.support.limits [Meter check-time]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.actions [AnyOf Mix action-key spelling-key]
        quasiopt.trees.nodes [Ensemble Leaf Node Split ensemble leaf rebuilt reduced-split split split-over]
        quasiopt.trees.partitions [SpanIndex]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box Span meet narrowed]
        quasiopt.trees.variables [Variable])

(setv SMALLER-TREE "Make the tree smaller first, with (simplify s :max-leaves n)."
      BRANCHES-WORTH-AN-INDEX 16)

(setv #^ (get WeakKeyDictionary #(Split SpanIndex)) INDEXES (WeakKeyDictionary))


(defn #^ (get list Any) postorder [#^ Node root #^ (| Callable None) [known? None]]
  "Return the distinct nodes under `root`, each after its children, but for those `known?`."
  (check-time)
  (setv seen #{root}
        order []
        stack [#(root (iter root.children))])
  (while stack
    (for [child (get stack -1 1)]
      (when (not (or (in child seen) (and known? (known? child))))
        (.add seen child)
        (.append stack #(child (iter child.children)))
        (break))
      (else
        (.append order (get (.pop stack) 0)))))
  order)


(defn [(uncollected)] #^ (get dict #(Node Any)) fold-all [#^ Node root #^ Callable at-leaf #^ Callable at-split]
  "Return a value for each node: `(at-leaf leaf)`, or `(at-split node values-of-children)`."
  (setv #^ dict values {})
  (for [node (postorder root)]
    (check-time)
    (setv (get values node) (if node.children
                                (at-split node (lfor child node.children (get values child)))
                                (at-leaf node))))
  values)


(defn #^ Any fold [#^ Node root #^ Callable at-leaf #^ Callable at-split]
  "Return the value that `fold-all` gives to `root`."
  (get (fold-all root at-leaf at-split) root))


(defn #^ (get list Leaf) leaves [#^ Node root]
  "Return the distinct leaves under `root`, from the left."
  (lfor node (postorder root) :if (not node.children) node))


(defn #^ int pathway-count [#^ Node root]
  "Return the number of leaves that `root` would have with nothing shared."
  (fold root (fn [_] 1) (fn [_ counts] (sum counts))))


(defn #^ Node map-leaves [#^ (get Callable #([Leaf] Node)) change #^ Node root * #^ bool [reduce False]]
  "Return `root` with each leaf replaced by `(change leaf)`. With `reduce`, equal neighbours merge."
  (fold root change (fn [node children]
                      (if (and reduce (isinstance node Split))
                          (reduced-split node.variable (zip node.spans children))
                          (rebuilt node children)))))


(defn #^ Node bare [#^ Node root]
  "Return `root` without the notes on its leaves, and `respelt`."
  (respelt (map-leaves (fn [old] (leaf old.action)) root)))


(defn #^ Node respelt [#^ Node root]
  "Return `root` with one spelling for each action, so that leaves that say 1 and 1.0 are one leaf."
  (setv #^ dict spelt {})
  (defn #^ Any first-spelling [#^ Any action]
    (.setdefault spelt (action-key action)
                 (match action
                   (AnyOf) (AnyOf (tuple (map first-spelling action.actions)))
                   (Mix :shares [[only _]]) only
                   _ action)))
  (setv changed (dfor end (leaves root)
                      :setv action (first-spelling end.action)
                      :if (and (is-not action end.action) (!= (spelling-key action) (spelling-key end.action)))
                      end (leaf action #** (dict end.notes))))
  (if changed (map-leaves (fn [old] (.get changed old old)) root) root))


(defn #^ (get frozenset Variable) uses [#^ Any root]
  "Return the variables that are split anywhere under `root`."
  (when (is root._uses None)
    (for [node (postorder root (fn [node] (is-not node._uses None)))]
      (setv found (frozenset (if (isinstance node Split) [node.variable] [])))
      (for [child node.children]
        (setv found (if (<= found child._uses) child._uses (| found child._uses))))
      (setv node._uses found)))
  root._uses)


(defn #^ (get Iterator (get tuple #(Box Leaf))) pathways [#^ Node root #^ Space space #^ (| Box None) [box None]]
  "Yield the box and leaf of each pathway that some situation in `box` takes, from the left."
  (setv meter (Meter "Listing the pathways" SMALLER-TREE)
        #^ list stack [#((or box space.whole) root)])
  (while stack
    (setv [open node] (.pop stack))
    (if (isinstance node Leaf)
        (do (.spend meter)
            (yield #(open node)))
        (do (setv position (get space.positions node.variable))
            (for [[span child] (reversed (open-branches node (get open position)))]
              (.append stack #((narrowed open position span) child)))))))


(defn #^ SpanIndex span-index [#^ Split node]
  "Return the index of the spans of `node`, which lasts as long as the node."
  (or (.get INDEXES node) (.setdefault INDEXES node (SpanIndex node.spans))))


(defn #^ (get list (get tuple #(Span Node))) open-branches [#^ Split node #^ Span open]
  "Return the branches of `node` that values in `open` take, each narrowed to those values."
  (lfor [span child] (if (< (len node.spans) BRANCHES-WORTH-AN-INDEX)
                         (.branches node)
                         (gfor i (.overlapping (span-index node) open) #((get node.spans i) (get node.children i))))
        :setv part (meet span open)
        :if part
        #(part child)))


;; A context is what a pathway has left open, as a frozenset of (variable, span) pairs. It keeps
;; only the variables that the subtree splits again, so that pathways meet in the memo.

(defn #^ frozenset context-for [#^ Node node #^ dict open]
  "Return the part of `open`, a dict from variable to span, that bears on `node`."
  (setv used (uses node))
  (frozenset (gfor pair (.items open) :if (in (get pair 0) used) pair)))


(defn #^ float context-cost [#^ Sized context]
  "Return how many nodes' worth of memory a `context` takes, beyond what one node allows for."
  (max 0 (- (/ (len context) 4) 1)))


(defn #^ frozenset box-context [#^ Node node #^ Space space #^ (| Box None) box]
  "Return the context of `node` inside `box`."
  (context-for node (dfor [v span] (zip space (or box #())) :if (!= span v.whole) v span)))


(defn #^ (get list (get tuple #(Span tuple))) descend [#^ Split node #^ frozenset context]
  "Return each open branch of `node` as its span and the pair of its child and that child's context."
  (setv open (dict context))
  (lfor [span child] (open-branches node (.get open node.variable node.variable.whole))
        :do (setv (get open node.variable) span)
        #(span #(child (context-for child open)))))


(defn #^ Node trim [#^ Node root #^ Space space #^ (| Box None) [box None]
                    * #^ bool [reduce True] #^ (| dict None) [memo None]]
  "Return `root` as it acts inside `box`, without the branches that no situation there takes.

  Equal neighbours merge, unless `reduce` is false."
  (setv meter (Meter "Trimming the tree" SMALLER-TREE))
  (defn #^ Generator step [#^ tuple problem]
    (setv [node context] problem)
    (when (isinstance node Leaf)
      (return node))
    (.spend meter (context-cost context))
    (setv [spans parts] (zip #* (descend node context))
          children (yield :from (each parts)))
    (return (cond
              reduce (reduced-split node.variable (zip spans children))
              (= (len spans) (len node.spans)) (rebuilt node children)
              (= (len spans) 1) (get children 0)
              True (split node.variable (zip spans children)))))
  (unwind step #(root (box-context root space box)) meter memo))


(defn #^ (get dict #(Leaf float)) leaf-volumes [#^ Node root #^ Space space #^ (| Box None) [box None]]
  "Return the share of `box` at each distinct leaf that it reaches, without listing pathways."
  (setv start #(root (box-context root space box))
        meter (Meter "Measuring the tree" SMALLER-TREE)
        #^ dict edges {})
  (defn #^ Generator step [#^ tuple problem]
    (setv [node context] problem)
    (when (isinstance node Leaf)
      (return []))
    (setv branches (descend node context)
          weights (lfor [span _] branches (.share node.variable span))
          total (sum weights))
    (.spend meter (sum (gfor [_ [_ inner]] branches (context-cost inner))))
    (yield :from (each (gfor branch branches (get branch 1))))
    (return (lfor [weight [_ part]] (zip weights branches)
                  #((if total (/ weight total) (/ 1 (len weights))) part))))
  (unwind step start meter edges)
  ;; The memo holds each problem after its parts, so its reverse runs from the root down.
  (setv reach (| (dict.fromkeys edges 0.0) {start 1.0}))
  (for [problem (reversed edges)
        [share part] (get edges problem)]
    (+= (get reach part) (* share (get reach problem))))
  (dfor [[node _] share] (.items reach) :if (isinstance node Leaf) node share))


(defn #^ (get dict #(Leaf float)) noted-probabilities [#^ Node root]
  "Return the :probability of each distinct leaf, summed over the pathways that end in it."
  (setv order (postorder root)
        counts (Counter [root]))
  (for [node (reversed order)
        child node.children]
    (+= (get counts child) (get counts node)))
  (dfor node order :if (isinstance node Leaf) node (* (get counts node) (.note node "probability"))))


(defn #^ (get dict #(Leaf float)) row-shares [#^ Node root]
  "Return the share of the rows at each distinct leaf, or nothing unless the leaves account for all the rows."
  (when (or (isinstance root Ensemble)
            (any (gfor end (leaves root) name ["probability" "support"] (is (.note end name) None))))
    (return {}))
  (setv shares (noted-probabilities root))
  (if (< (abs (- (fsum (.values shares)) 1)) 1e-6) shares {}))


(defn #^ list packed [#^ Node root]
  "Return `root` as a flat list that pickles at any depth."
  (setv order (postorder root)
        place (dfor [i node] (enumerate order) node i))
  (lfor node order
        #((match node
            (Leaf) (partial leaf node.action #** (dict node.notes))
            (Split) (partial split-over node.variable node.spans)
            (Ensemble) (partial ensemble node.combiner))
          (lfor child node.children (get place child)))))


(defn #^ Node unpacked [#^ list rows]
  "Return the interned tree that was `packed` into `rows`."
  (setv #^ list nodes [])
  (for [[make places] rows]
    (.append nodes (if places (make (tuple (gfor i places (get nodes i)))) (make))))
  (get nodes -1))
