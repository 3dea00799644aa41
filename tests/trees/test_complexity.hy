(import functools [cache]
        itertools [pairwise product]
        math [log2]
        random [Random]
        pytest [approx mark raises]
        qo [QoError complexity complexity-estimate complexity-extremes greatest-complexity leaf-count
            least-complexity level-complexity load-strategies path-entropy read-strategy space]
        quasiopt.trees.complexity [level-complexities levelled]
        quasiopt.trees.nodes [leaf split]
        quasiopt.trees.spans [Span holds?]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [pathways]
        tests.brute [DATA random-strategy weighted-situations])

(setv PAPER (load-strategies (/ DATA "findler-1979.qo")))


(defn [(mark.parametrize "index,leaves,by_level,total,entropy"
                         [#(0 11 [1 1 1.439] 3.439 3.479)
                          #(1 17 [1.585 1.390 1.021] 3.996 4.180)
                          #(2 11 [1 1.293 1.117] 3.410 3.532)])]
  test-the-papers-trees [index leaves by-level total entropy]
  (setv s (get PAPER index))
  (assert (= (leaf-count s) leaves))
  (assert (= (level-complexities s) (approx by-level :abs 6e-4)))
  (assert (= (level-complexity s) (approx total :abs 6e-4)))
  (assert (= (path-entropy s) (approx entropy :abs 6e-4)))
  (assert (in f"Level-complexity {(level-complexity s) :.3f}" (repr (complexity s)))))


(defn test-the-papers-estimate []
  (assert (= (complexity-estimate PAPER) (approx 10.844 :abs 6e-4))))


(defn [cache] compositions [total parts]
  (if (= parts 1)
      [#(total)]
      (lfor first (range 1 total) rest (compositions (- total first) (- parts 1)) #(first #* rest))))


(defn all-trees [height leaves]
  "Return every tree as the outdegrees of each level."
  (if (= height 1)
      [#(#(leaves))]
      (lfor nodes (range 1 (+ leaves 1))
            above (all-trees (- height 1) nodes)
            degrees (compositions leaves nodes)
            #(#* above degrees))))


(defn strategy-of [tree]
  (setv grid (space (dfor i (range (len tree)) f"x{i}" (range 9)))
        nodes (* [(leaf 0)] (sum (get tree -1))))
  (for [[variable degrees] (reversed (list (zip grid tree)))]
    (setv below (iter nodes)
          nodes (lfor degree degrees (split variable (lfor i (range degree) #((Span (- i 1) i 0) (next below)))))))
  (Strategy "t" grid (get nodes 0)))


(defn slow-complexity [tree]
  (sum (gfor degrees tree (/ (sum (map log2 degrees)) (len degrees)))))


(defn slow-entropy [tree]
  (setv costs [0])
  (for [degrees tree]
    (setv costs (lfor [cost degree] (zip costs degrees) _ (range degree) (+ cost (log2 degree)))))
  (/ (sum costs) (len costs)))


(defn [(mark.parametrize "height,leaves" (list (product [1 2 3 4] [1 2 5 6 8])))]
  test-the-lemmas-and-bounds-on-every-small-tree [height leaves]
  (setv by-sizes {})
  (for [tree (all-trees height leaves)]
    (setv value (slow-complexity tree))
    (.append (.setdefault by-sizes #(1 #* (map sum tree)) []) value)
    (assert (<= value (+ (log2 leaves) 1e-9) (+ (slow-entropy tree) 2e-9)))
    (assert (= (= value (approx (log2 leaves))) (all (gfor degrees tree (= (len (set degrees)) 1))))))
  (for [[sizes values] (.items by-sizes)]
    (assert (= [(least-complexity sizes) (greatest-complexity sizes)] (approx [(min values) (max values)]))))
  (when (> leaves height)
    (assert (= (complexity-extremes height leaves)
               (approx #((min (gfor [sizes values] (.items by-sizes)
                                    :if (all (gfor [a b] (pairwise sizes) (< a b)))
                                    (min values)))
                         (max (map max (.values by-sizes)))))))))


(defn test-the-measures-match-listed-pathways []
  (for [tree (all-trees 3 6)]
    (setv s (strategy-of tree))
    (assert (= (. (complexity s) sizes) [1 #* (map sum tree)]))
    (assert (= [(level-complexity s) (path-entropy s)] (approx [(slow-complexity tree) (slow-entropy tree)])))))


(defn test-neither-measure-determines-the-other []
  (setv measures (sfor tree (all-trees 3 6) #((round (slow-complexity tree) 9) (round (slow-entropy tree) 9))))
  (assert (= (sfor [c1 h1] measures [c2 h2] measures :if (and (< c1 c2) (!= h1 h2)) (< h1 h2)) #{True False})))


(defn cost-of [root grid situation]
  (setv cost 0)
  (for [code (.encode grid situation)]
    (+= cost (log2 (len root.children)))
    (setv root (next (gfor [span child] (.branches root) :if (holds? span code) child))))
  cost)


(defn [(mark.parametrize "seed" (range 30))] test-reach-by-volume-is-the-mean-over-situations [seed]
  (setv s (random-strategy (Random seed))
        root (levelled s))
  (assert (= (level-complexity s :reach "volume")
             (approx (sum (gfor [situation weight] (weighted-situations s.space)
                                (* weight (cost-of root s.space situation)))))))
  (assert (= (get (. (complexity s) sizes) -1) (len (list (pathways root s.space))))))


(defn test-observed-reach []
  (setv body "(split x (4 (act a :probability 0.2))
                       (9 (split y (4 (act b :probability 0.5)) (9 (act c :probability 0.3)))))")
  (assert (= (level-complexity (read-strategy f"(strategy s (space (x int 0 9) (y int 0 9)) {body})") "observed")
             (approx 1.8)))
  (assert (= (level-complexity (read-strategy f"(strategy s (space (y int 0 9) (x int 0 9)) {body})") "observed")
             (approx 2)))
  (assert (= (level-complexity
               (read-strategy f"(strategy s (space (x int 0 9) (y int 0 9))
                                  {(.replace body "(act a :probability 0.2)" "(split y (9 (act a :probability 0.2)))")})")
               "observed")
             (approx 1.8)))
  (with [(raises QoError :match "probability")]
    (level-complexity (get PAPER 0) "observed")))


(defn test-pathways-are-never-listed []
  (setv grid (space (dfor i (range 1500) f"x{i}" (range 2)))
        node (leaf 0))
  (for [variable (reversed grid.variables)]
    (setv node (split variable [#((Span -1 0 0) node) #((Span 0 1 0) node)])))
  (setv s (Strategy "wide" grid node))
  (assert (= (leaf-count s) (** 2 1500)))
  (assert (= [(level-complexity s) (path-entropy s)] (approx [1500 1500]))))
