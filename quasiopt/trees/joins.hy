"Several trees as one: level by level in the space's order, or one laid over another."

(import collections.abc [Callable Generator Sequence]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.nodes [Node Split coalesced rebuilt reduced-split split]
        quasiopt.trees.partitions [value-groups widest]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span meet]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [SMALLER-TREE bare context-cost open-branches trim uses])


(defn #^ (get list (get tuple #(Span tuple))) refine [#^ Variable variable #^ (get Sequence Sequence) partitions]
  "Return the common refinement of `partitions`, each a list of (span, item) that covers `variable`.

  Each cell comes with the tuple of the items that hold it."
  (setv shapes (lfor partition partitions (lfor branch partition (get branch 0)))
        cutting (lfor shape shapes :if (> (len shape) 1) shape))
  (if (all (gfor shape cutting (= shape (get cutting 0))))
      (lfor [i span] (enumerate (get (or cutting shapes) 0))
            #(span (tuple (gfor partition partitions (get partition (if (> (len partition) 1) i 0) 1)))))
      (lfor [span places] (coalesced variable (if variable.ordered (runs variable shapes) (groups shapes)))
            #(span (tuple (gfor [partition i] (zip partitions places) (get partition i 1)))))))


(defn #^ Generator runs [#^ Variable variable #^ (get Sequence (get Sequence Span)) shapes]
  "Yield the finest cells of the ordered `shapes`, each with the position of the span that holds it in each."
  (setv places (* [0] (len shapes))
        #^ dict moves {})
  (for [[which shape] (enumerate shapes)
        [i span] (enumerate shape)
        :if (< span.low span.high)]
    (.append (.setdefault moves span.low []) #(which i)))
  (setv starts (sorted moves))
  (for [[start end] (zip starts [#* (cut starts 1 None) variable.whole.high])]
    (for [[which i] (get moves start)]
      (setv (get places which) i))
    (yield #((Span start end 0) (tuple places))))
  (when (is-not variable.missing None)
    (yield #(ONLY-MISSING
             (tuple (gfor shape shapes [i span] (enumerate shape) :if (& span.bits MISSING-BIT) i))))))


(defn #^ Generator groups [#^ (get Sequence (get Sequence Span)) shapes]
  "Do as `runs` does, for a one-of."
  (setv rests (dict (enumerate (map widest shapes))))
  (for [[span pairs] (value-groups shapes)]
    (yield #(span (tuple (.values (| rests (dict pairs))))))))


(defn #^ (get Callable #([Node Variable] list)) lifter [#^ Meter meter * #^ bool [reduce False]]
  "Return a memoised `(lift node variable)`: the branches that `node` has with `variable` at the top.

  It cuts at every point of the variable, and no child splits it again. Unless `reduce`
  merges equal neighbours, the node must have no dead branch: see `trim`."
  (setv #^ dict memo {})
  (defn #^ Generator step [#^ tuple problem]
    (setv [node variable] problem
          #^ list lifted [])
    (for [child node.children]
      (.append lifted (if (in variable (uses child)) (yield #(child variable)) [#(variable.whole child)])))
    (setv branches
          (if (is node.variable variable)
              (sorted (gfor [span partition] (zip node.spans lifted)
                            [inner child] partition
                            :setv part (meet span inner)
                            :if part
                            #(part child))
                      :key (fn [branch] (= (get branch 0) ONLY-MISSING)))
              (lfor [span children] (refine variable lifted)
                    #(span (if reduce
                               (reduced-split node.variable (zip node.spans children))
                               (rebuilt node children))))))
    (.spend meter (len branches))
    (return (if reduce (coalesced variable branches) branches)))
  (fn [node variable]
    (if (in variable (uses node))
        (unwind step #(node variable) None memo)
        [#(variable.whole node)])))


(defn #^ Node join [#^ Space space #^ (get Sequence Node) roots #^ (get Callable #([tuple] Node)) at-leaves
                    #^ Meter meter]
  "Return the canonical tree of `(at-leaves leaves)`, where `leaves` has one from each of `roots`."
  (setv lift (lifter meter :reduce True))
  (defn #^ Generator step [#^ tuple nodes]
    (setv used (.union (frozenset) #* (map uses nodes)))
    (when (not used)
      (return (at-leaves nodes)))
    (setv variable (min used :key space.positions.__getitem__)
          [spans parts] (zip #* (refine variable (lfor node nodes (lift node variable)))))
    (.spend meter (/ (* (len parts) (len nodes)) 16))
    (return (reduced-split variable (zip spans (yield :from (each parts))))))
  (unwind step (tuple roots) meter))


(defn #^ Node level-join [#^ Space space #^ (get Sequence Node) roots #^ (get Callable #([tuple] Node)) at-leaves
                          #^ Meter meter]
  "Like `join`, but in the papers' form: one variable a level, cut at every point, nothing merged."
  (setv lift (lifter meter))
  (defn #^ Generator step [#^ tuple problem]
    (setv [level nodes] problem)
    (when (= level (len space))
      (return (at-leaves nodes)))
    (setv variable (get space level)
          [spans parts] (zip #* (refine variable (lfor node nodes (lift node variable)))))
    (.spend meter (/ (* (len parts) (len nodes)) 16))
    (return (split variable (zip spans (yield :from (each (gfor part parts #((+ level 1) part))))))))
  (unwind step #(0 (tuple (gfor root roots (trim root space :reduce False)))) meter))


(defn #^ Node level-form [#^ Node root #^ Space space]
  "Return `root` in the papers' form. A tree already in that form is unchanged."
  (level-join space [root] (fn [leaves] (get leaves 0))
              (Meter "Putting the tree in the papers' form" SMALLER-TREE)))


(defn #^ Node canonical [#^ Node root #^ Space space]
  "Return the one tree of the function that `root` computes, so that equivalence is identity."
  (join space [(bare root)] (fn [leaves] (get leaves 0))
        (Meter "Finding the canonical form" SMALLER-TREE)))


(defn #^ Node overlay [#^ (get Sequence Node) roots #^ (get Callable #([tuple] Node)) at-leaves #^ Meter meter]
  "Like `join`, but each tree continues the pathways of those before it, in its own order of variables.

  The result is reduced but not canonical. For deep trees over many variables it is far smaller."
  (defn #^ Generator step [#^ tuple problem]
    (setv [nodes context] problem
          open (dict context)
          top (next (gfor node nodes :if node.children node) None))
    (when (is top None)
      (return (at-leaves nodes)))
    (setv #^ list branches [])
    (for [[span _] (open-branches top (.get open top.variable top.variable.whole))]
      (setv (get open top.variable) span
            rest (tuple (gfor node nodes (settled node open)))
            used (.union (frozenset) #* (map uses rest)))
      (.append branches
               #(span (yield #(rest (frozenset (gfor pair (.items open) :if (in (get pair 0) used) pair)))))))
    (.spend meter (+ (/ (+ (len nodes) (len branches)) 8) (context-cost context)))
    (return (reduced-split top.variable branches)))
  (unwind step #((tuple roots) (frozenset)) meter))


(defn #^ Node settled [#^ Node node #^ dict open]
  "Return the first node under `node` at which `open`, a dict from variable to span, leaves a choice."
  (while (and (isinstance node Split) (in node.variable open))
    (setv branches (open-branches node (get open node.variable)))
    (when (> (len branches) 1)
      (break))
    (setv node (get branches 0 1)))
  node)
