"A region as a tree whose leaves are True inside it and False outside."

(import collections.abc [Generator Iterator Sequence]
        heapq [heappop heappush]
        itertools [count islice]
        typing [Any]
        quasiopt.formulas.covers [FEWER-TERMS largest-first prime]
        quasiopt.formulas.cubes [Cells Cube Shelf lowest with-mask]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.nodes [Node Split leaf reduced-split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box meet narrowed]
        quasiopt.trees.walks [context-cost descend open-branches postorder uses])

(setv INSIDE (leaf True)
      OUTSIDE (leaf False)
      ;; A box may hold no end of pathways, so the search for the next one gives up after about so many.
      PATHWAYS-A-BOX 500)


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


(defn #^ bool all-inside? [#^ Node tree #^ Space space #^ Box box]
  "Tell whether `tree` is True throughout `box`. Pathways that meet at a shared subtree go on as one."
  (setv meter (Meter "Outlining the region")
        #^ list stack [#(box tree)]
        #^ set seen (set))
  (while stack
    (setv [open node] (.pop stack)
          key (if (in node seen) #(node #* (gfor v (uses node) (get open (get space.positions v)))) node))
    (when (is node OUTSIDE)
      (return False))
    (when (and (isinstance node Split) (not-in key seen))
      (.spend meter (+ 1 (/ (len box) 100)))
      (.add seen key)
      (setv axis (get space.positions node.variable))
      (.extend stack (gfor [span child] (open-branches node (get open axis)) #((narrowed open axis span) child)))))
  True)


(defn #^ (get Iterator Box) largest-pathways [#^ Node tree #^ Space space]
  "Yield the boxes of the pathways inside `tree`, largest first, going straight down to each."
  (setv meter (Meter "Outlining the region")
        order (count)
        #^ dict known {}
        #^ list heap [#(-1.0 (next order) space.whole #(tree (frozenset)))])
  (defn #^ Generator step [#^ tuple problem]
    "Give each branch that leads inside, after the share that its largest pathway has of the volume here."
    (setv [node context] problem
          #^ list ways [])
    (when (not node.children)
      (return [#(1.0)]))
    (.spend meter (context-cost context))
    (setv open (.share node.variable (.get (dict context) node.variable node.variable.whole)))
    (for [[span part] (descend node context) :if (is-not (get part 0) OUTSIDE)]
      (setv #^ Any onward (yield part)
            below (max (gfor way onward (get way 0)) :default 0.0))
      (.append ways #((and open (/ (* below (.share node.variable span)) open)) span part)))
    (return ways))
  (while heap
    (setv [volume _ box problem] (heappop heap)
          node (get problem 0))
    (.spend meter)
    (cond
      (is node INSIDE) (yield box)
      (isinstance node Split)
        (do (setv ways (unwind step problem meter known)
                  best (max (gfor way ways (get way 0)) :default 0.0))
            (for [[share span part] ways]
              (heappush heap #((if best (* volume (/ share best)) volume) (- (next order))
                               (narrowed box (get space.positions node.variable) span) part)))))))


(defn #^ (get list Box) largest-boxes [#^ Node tree #^ Space space #^ int most]
  "Return up to `most` boxes inside `tree`, grown from its largest pathways, however many it has."
  (setv cells (Cells space (lfor node (postorder tree)
                                 :if (isinstance node Split)
                                 span node.spans
                                 (narrowed space.whole (get space.positions node.variable) span)))
        inside? (fn [cube] (all-inside? tree space (.box cells cube)))
        #^ (get list Box) found [])
  (for [box (islice (largest-pathways tree space) (* most PATHWAYS-A-BOX))]
    (when (not (any (gfor other found (= (tuple (map meet box other)) box))))
      (.append found (.box cells (prime cells (.cube cells box) inside? (range (len space))))))
    (when (= (len found) most)
      (break)))
  found)
