"A region as a tree whose leaves are True inside it and False outside."

(import collections.abc [Generator Sequence]
        heapq [heappop heappush]
        itertools [count]
        quasiopt.formulas.covers [FEWER-TERMS largest-first prime]
        quasiopt.formulas.cubes [Cells Cube Shelf lowest with-mask]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.nodes [Node Split leaf reduced-split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box meet narrowed]
        quasiopt.trees.walks [open-branches pathways postorder])

(setv INSIDE (leaf True)
      OUTSIDE (leaf False))


(defn #^ Node indicator [#^ Space space #^ (get Sequence Box) boxes]
  "Return the tree of the union of `boxes`."
  (setv cells (Cells space boxes)
        shelf (Shelf cells (largest-first cells (map cells.cube boxes))))
  (defn #^ Generator step [#^ Cube cube]
    (setv near (.meeting shelf cube))
    (when (or (not near) (.holding shelf cube near))
      (return (if near INSIDE OUTSIDE)))
    ;; Of the cuts along the faces of the largest box here, take the one that splits the fewest boxes.
    (setv [axis masks] (min (gfor [axis [mask face]] (enumerate (zip cube (get shelf.cubes (lowest near))))
                                  :if (!= (& mask face) mask)
                                  #(axis (sorted [(& mask face) #* (.pieces cells axis mask face)])))
                            :key (fn [way] (sum (gfor mask (get way 1)
                                                      (** (.bit-count (& near (get shelf.meeters (get way 0) mask))) 2)))))
          children (yield :from (each (gfor mask masks (with-mask cube axis mask)))))
    (return (reduced-split (get space axis) (zip (gfor mask masks (.span cells axis mask)) children))))
  (unwind step cells.whole (Meter "Measuring the region" FEWER-TERMS)))


(defn #^ (get list Box) largest-boxes [#^ Node tree #^ Space space #^ int most]
  "Return up to `most` boxes inside `tree`, grown from its largest pathways, however many it has."
  (setv order (count)
        #^ list heap [#(-1.0 (next order) space.whole tree)]
        meter (Meter "Outlining the region")
        cells (Cells space (lfor node (postorder tree)
                                 :if (isinstance node Split)
                                 span node.spans
                                 (narrowed space.whole (get space.positions node.variable) span)))
        inside? (fn [cube] (all (gfor [_ end] (pathways tree space (.box cells cube)) (is end INSIDE))))
        #^ (get list Box) found [])
  (while (and heap (< (len found) most))
    (setv [volume _ box node] (heappop heap))
    (.spend meter)
    (cond
      (isinstance node Split)
        (do (setv axis (get space.positions node.variable)
                  open (.share node.variable (get box axis)))
            (for [[span child] (open-branches node (get box axis))]
              (when (is-not child OUTSIDE)
                (heappush heap #((and open (/ (* volume (.share node.variable span)) open))
                                 (- (next order)) (narrowed box axis span) child)))))
      (and (is node INSIDE) (not (any (gfor other found (= (tuple (map meet box other)) box)))))
        (.append found (.box cells (prime cells (.cube cells box) inside? (range (len space)))))))
  found)
