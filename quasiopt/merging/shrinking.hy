"Lossless simplification: which searches run on a tree, and for how long."

(import contextlib [suppress]
        time [monotonic]
        typing [NamedTuple]
        quasiopt.merging.boxes [MOST-LEAVES Boxes]
        quasiopt.merging.searching [Searcher]
        quasiopt.merging.splitting [Beam]
        quasiopt.support.errors [LimitError]
        quasiopt.support.limits [Meter]
        quasiopt.trees.actions [AnyOf]
        quasiopt.trees.nodes [Leaf Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.walks [pathway-count postorder trim])

(setv EVERY (<< 1 30)
      ALL-OPTIONS (Beam EVERY Inf EVERY)
      ;; The width and slack of each round. One costs about `GROWTH` times the one before.
      ROUNDS [#(1 1.0) #(2 1.1) #(3 1.2) #(4 1.3) #(6 1.5) #(10 2.0) #(20 4.0)]
      GROWTH 3
      SHARE-OF-TIME 0.6
      FREE-STEPS 4000
      MOST-STEPS 50_000_000
      STEPS-A-LEAF 1100
      STEPS-A-ROW-TO-REORDER 30
      ;; A tree in its own form may have as many tests as splits, so only the top few are tried.
      TESTS-OF-A-DEEP-TREE 7
      EFFORT-ON-A-DEEP-TREE 0.4
      ;; Searching a split costs the square of its branches at least, so with very many it seldom ends.
      BRANCHES-OF-A-LOOKUP 1000
      EFFORT-ON-A-LOOKUP 0.1
      MANY-ROWS 20_000
      BOXES-A-NODE 150
      BOXES-A-STEP 100)


(defclass Shrunk [NamedTuple]
  "A tree, and a number of leaves that no equivalent tree can go under."
  #^ Node root
  #^ int bound)


(defn #^ float worth [#^ int leaves #^ float effort]
  "Return the steps that a tree of so many `leaves` is worth. A small one gets too few to need numba."
  (+ FREE-STEPS (* effort (min MOST-STEPS (* leaves (min STEPS-A-LEAF (* 5 leaves)))))))


(defn #^ (get list Node) widen [#^ Searcher searcher #^ int tests #^ int leaves #^ float effort]
  "Search in ever wider beams, while the next looks to be within what a tree of `leaves` is worth.

  Return the tree found, or none if it is large and half done: that shares less, and takes far more memory."
  (setv shop searcher.shop
        start shop.steps
        cost 0)
  (for [[width slack] ROUNDS]
    (setv [before spent] #((.best searcher) shop.steps)
          left (- (worth (min leaves before) effort) (- spent start)))
    (when (or (> (* GROWTH cost) left) (<= before 2))
      (break))
    (setv shop.steps-expected (min left (* 20 (len searcher.reduced)))
          ended (.run searcher (Beam width slack tests) :steps left)
          cost (- shop.steps spent))
    (when (and (= width 1) (not ended) (> (len searcher.reduced) MANY-ROWS))
      (return []))
    (when (and (not searcher.canonical) (> width 1) (> (.best searcher) (* 0.99 before)))
      (break)))
  [(.tree searcher)])


(defn #^ bool loaded? [#^ Searcher searcher #^ bool canonical #^ float steps]
  "Tell whether `searcher` could take up its tree within so many `steps` and the limits."
  (with [(suppress LimitError)]
    (return (.load searcher :canonical canonical :steps steps)))
  False)


(defn #^ bool one-level? [#^ Node root #^ bool narrow]
  "Tell whether `root` is one split over leaves with no choice to `narrow`, which trimming makes smallest."
  (and (bool root.children)
       (all (gfor child root.children (and (isinstance child Leaf) (not (and narrow (isinstance child.action AnyOf))))))))


(defn #^ bool lookup? [#^ Node root]
  "Tell whether `root` has a split as wide as a lookup table's."
  (any (gfor node (postorder root) (> (len node.children) BRANCHES-OF-A-LOOKUP))))


(defn #^ Meter search-meter [#^ float until]
  "Return a meter that ends a search by the time `until`, and leaves time within the limit to build the tree found."
  (setv meter (Meter "Simplifying")
        now (monotonic)
        meter.deadline (min until (+ now (* SHARE-OF-TIME (- meter.deadline now)))))
  meter)


(defn #^ Shrunk shrink [#^ Space space #^ Node root #^ bool narrow #^ float [effort 1] #^ float [until Inf]]
  "Return a small tree that acts as `root` does, and is `root` trimmed unless it has fewer leaves.

  The search runs on the canonical form, where equal parts are always seen to be equal. If that form
  is too large or gains little, it runs on the tree's own form too."
  (when (one-level? root narrow)
    (setv trimmed (trim root space))
    (return (Shrunk trimmed (pathway-count trimmed))))
  (setv meter (search-meter until)
        leaves (pathway-count root)
        searcher (Searcher space root narrow meter)
        searching (* effort (if (lookup? root) EFFORT-ON-A-LOOKUP 1))
        #^ (get list Node) found []
        bound 1)
  (when (loaded? searcher True (+ FREE-STEPS (* effort STEPS-A-ROW-TO-REORDER (len searcher.rows))))
    (setv bound (.bound searcher))
    (setv found (widen searcher EVERY leaves searching)
          fewest (min (map pathway-count found) :default leaves))
    (when (or (<= (* 2 fewest) leaves) (and (= fewest bound) (< fewest leaves)))
      (return (Shrunk (get found 0) bound))))
  (setv trimmed (trim root space)
        searcher (Searcher space trimmed narrow meter))
  (when (and (< bound (pathway-count trimmed)) (loaded? searcher False Inf))
    (.extend found (gfor tree (widen searcher TESTS-OF-A-DEEP-TREE leaves (* searching EFFORT-ON-A-DEEP-TREE))
                         (trim tree space))))
  (Shrunk (min [trimmed #* found] :key pathway-count) (max bound (if searcher.choices 1 (len searcher.leaves)))))


(defn #^ Shrunk minimise [#^ Space space #^ Node root #^ bool narrow #^ float seconds]
  "Return the tree of fewest leaves that acts as `root` does, or the best found in so many `seconds`."
  (setv meter (search-meter (+ (monotonic) seconds))
        until meter.deadline
        known (shrink space root narrow :until until)
        searcher (Searcher space root narrow meter)
        leaves (pathway-count known.root))
  (when (or (= known.bound leaves) (not (loaded? searcher True Inf)))
    (return known))
  (setv boxes (Boxes searcher.reduced searcher.tests searcher.leaves))
  (if (and (<= boxes.count (* BOXES-A-NODE meter.limits.nodes)) (<= leaves MOST-LEAVES)
           (.only-points? boxes) (not searcher.choices))
      (when (and (not (.run searcher ALL-OPTIONS :steps (+ 20_000 (/ boxes.count BOXES-A-STEP)) :until until))
                 (setx optimum (.optimum boxes until)))
        (return (Shrunk optimum (pathway-count optimum))))
      (exhaust searcher until))
  (Shrunk (if (< (.best searcher) leaves) (.tree searcher) known.root)
          (if searcher.complete (max known.bound (.bound searcher)) known.bound)))


(defn #^ None exhaust [#^ Searcher searcher #^ float until]
  "Widen the beam while that helps, with up to half of the time and room, and then try every option."
  (setv halfway (/ (+ (monotonic) until) 2))
  (for [[width slack] ROUNDS]
    (setv before (.best searcher))
    (when (not (and (.run searcher (Beam width slack EVERY) :until halfway :room 0.5)
                    (or (< width 3) (< (.best searcher) before))))
      (break)))
  (.run searcher ALL-OPTIONS :until until))
