"Sending many coded rows down a tree at once."

(import collections.abc [Callable]
        concurrent.futures [ThreadPoolExecutor]
        functools [cached-property]
        os
        sys
        typing [Any]
        numpy :as np
        quasiopt.support.kernels [compiled]
        quasiopt.support.limits [check-time]
        quasiopt.trees.actions [UNDEFINED likeliest]
        quasiopt.trees.deciding [steps]
        quasiopt.trees.nodes [Ensemble Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.tallies [tally]
        quasiopt.trees.walks [postorder])

(setv TEST (np.dtype [#("point" np.float64) #("column" np.uint32) #("low" np.uint32) #("sign" np.float64)] :align True)
      ;; The kernel walks this many rows together.
      LANES 256
      STEPS 6
      ;; Below this many rows in all, loading the compiled kernel costs more than it saves.
      ROWS-WORTH-COMPILING 500_000
      ROWS-WORTH-A-THREAD 100_000
      ;; A block of rows is checked and routed, by all the members of an ensemble, before the next is read.
      ROWS-IN-CACHE 16_384)


(defclass FlatTree []
  "A tree as an array of binary tests. The two outcomes of a test stand side by side, from `low`.

  A leaf is a test that leads to itself, and `ends` gives its place in `leaves`."

  (defn #^ None __init__ [self #^ Space space #^ Node root]
    (setv self.leaves (lfor node (postorder root) :if (not node.children) node)
          self.rows-seen 0
          places (dfor [i node] (enumerate self.leaves) node i)
          #^ list slots [root]
          #^ dict placed {}
          tests []
          ends [])
    (defn #^ tuple test [#^ int column #^ list points #^ list children]
      (when (and (= (len points) 2) (= (get points 0) (- Inf)) (is (get children 0) (get children 2)))
        ;; NaN fails every test. Where the missing value goes high, one test of -x does the work of two.
        (.extend slots (cut children 2))
        (return #((np.nextafter (- (float (get points 1))) (- Inf)) column (- (len slots) 2) -1.0)))
      (setv half (// (len points) 2))
      (.extend slots [#(column (cut points half) (cut children (+ half 1)))
                      #(column (cut points (+ half 1) None) (cut children (+ half 1) None))])
      #((get points half) column (- (len slots) 2) 1.0))
    (for [[i given] (enumerate slots)]
      (check-time)
      (setv #^ Any slot given
            owner None)
      (while (not (or (isinstance slot Leaf) (and (isinstance slot tuple) (get slot 1)) (and (isinstance slot Node) (in slot placed))))
        (if (isinstance slot tuple)
            (setv slot (get slot 2 0))
            (setv owner slot
                  slot #((get space.positions slot.variable) #* (steps slot)))))
      (.append ends (if (isinstance slot Leaf) (get places slot) -1))
      (.append tests (cond
                       (isinstance slot Leaf) #(Inf 0 i 1.0)
                       (isinstance slot Node) (get placed slot)
                       True (test #* slot)))
      (when (is-not owner None)
        (setv (get placed owner) (get tests -1))))
    (setv self.tests (np.array tests TEST)
          self.ends (np.array ends np.int32)))

  (defn #^ np.ndarray route [self #^ np.ndarray codes]
    "Return the place in `leaves` that each row of `codes` reaches."
    (.take-by-leaf self None (len codes) codes.__getitem__))

  (defn #^ np.ndarray take-by-leaf [self #^ (| np.ndarray None) values #^ int size #^ Callable fetch]
    "Return for each of `size` rows its leaf's item of `values`, or its place. `(fetch slice)` gives coded rows."
    (+= self.rows-seen size)
    (setv out (np.empty size (if (is values None) np.int32 values.dtype))
          kernel (when (>= self.rows-seen (if (in "numba" sys.modules) ROWS-IN-CACHE ROWS-WORTH-COMPILING))
                   (compiled route-in-lanes)))
    (defn #^ None route-block [#^ slice block]
      (setv codes (np.ascontiguousarray (fetch block) np.float64)
            places (np.zeros (len codes) np.intp))
      (cond
        (= (len self.leaves) 1) None
        kernel (kernel self.tests self.ends (.ravel codes) (get codes.shape 1) places)
        True (setv places (.route-by-levels self codes)))
      (setv (get out block) (if (is values None) places (.take values places))))
    (in-blocks route-block size)
    out)

  (defn #^ np.ndarray route-by-levels [self #^ np.ndarray codes]
    "Move all the rows that are not yet at a leaf one test down, until none is left."
    (setv at (np.zeros (len codes) np.intp)
          rows (np.arange (len codes)))
    (while (len rows)
      (setv tests (get self.tests (get at rows))
            cells (get codes #(rows (get tests "column")))
            after (+ (get tests "low") (> (* (get tests "sign") cells) (get tests "point")))
            (get at rows) after
            rows (get rows (< (get self.ends after) 0))))
    (get self.ends at)))


(defn #^ None in-blocks [#^ Callable work #^ int size]
  "Call `work` on slices that cover `size` rows, on several cores if there are rows enough."
  (setv cores (if (hasattr os "sched_getaffinity") (len (os.sched-getaffinity 0)) (or (os.cpu-count) 1))
        threads (min cores (// size ROWS-WORTH-A-THREAD))
        blocks (gfor start (range 0 size ROWS-IN-CACHE) (slice start (min size (+ start ROWS-IN-CACHE)))))
  (if (> threads 1)
      (with [pool (ThreadPoolExecutor threads)]
        (for [_ (.map pool work blocks)] (check-time)))
      (for [_ (map work blocks)] (check-time))))


(defn #^ None route-in-lanes [#^ np.ndarray tests #^ np.ndarray ends #^ np.ndarray cells #^ int width #^ np.ndarray out]
  "Walk `LANES` rows of `cells` together without branching, so that the processor overlaps their loads.

  The rows go `STEPS` tests down, and then those that are not yet at a leaf close their ranks."
  (setv at (np.zeros LANES np.uint32)
        lanes (np.zeros LANES np.uint32)
        found (np.zeros LANES np.uint32)
        inner (np.zeros LANES np.uint8)
        stride (np.uint64 width))
  (for [start (range 0 (len out) LANES)]
    (setv size (min LANES (- (len out) start))
          block (cut cells (* start width) None)
          moving (np.uint64 size))
    (for [lane (range size)]
      (setv (get at lane) 0
            (get lanes lane) lane))
    (while moving
      (for [_ (range STEPS)
            i (range moving)]
        (setv test (get tests (get at i))
              cell (get block (+ (* stride (get lanes i)) test.column))
              (get at i) (+ test.low (np.uint32 (> (* test.sign cell) test.point)))))
      (for [i (range moving)]
        (setv (get inner i) (!= (. tests [(get at i)] low) (get at i))))
      (setv kept (np.uint64 0))
      (for [i (range moving)]
        (setv [here lane] #((get at i) (get lanes i))
              (get found lane) here
              (get at kept) here
              (get lanes kept) lane)
        (+= kept (np.uint64 (get inner i))))
      (setv moving kept))
    (for [lane (range size)]
      (setv (get out (+ start lane)) (get ends (get found lane))))))


(defclass Router []
  "The flat trees of one strategy."

  (defn #^ None __init__ [self #^ Space space #^ Node root]
    (setv self.trees (lfor tree (if (isinstance root Ensemble) root.children [root]) (FlatTree space tree))
          self.actions (lfor tree self.trees (lfor one tree.leaves one.action))
          #^ Any self.tally (when (isinstance root Ensemble) (tally root.combiner self.actions))))

  (defn #^ (get tuple #(Any np.ndarray)) combined [self #^ np.ndarray codes]
    "Return some actions of an ensemble, and the place among them of each row's action."
    (setv states (.start self.tally (len codes)))
    (for [tree self.trees]
      (+= tree.rows-seen (* (len codes) (- (len self.trees) 1))))
    (for [start (range 0 (len codes) ROWS-IN-CACHE)]
      (setv block (slice start (+ start ROWS-IN-CACHE))
            rows (np.ascontiguousarray (get codes block) np.float64))
      (for [[member tree] (enumerate self.trees)]
        (.add self.tally (get states block) member (.route tree rows))))
    (.outcomes self.tally states))

  (defn #^ (get tuple #(list np.ndarray)) route [self #^ np.ndarray codes]
    "Return some leaves, and the place among them of each row's leaf."
    (when (not self.tally)
      (return #((. self trees [0] leaves) (.route (get self.trees 0) codes))))
    (setv [actions places] (.combined self codes)
          nodes (list (map leaf actions))
          order (dfor [i node] (enumerate (dict.fromkeys nodes)) node i))
    #((list order) (.take (np.array (lfor node nodes (get order node)) np.intp) places)))

  (defn [cached-property] #^ bool partial [self]
    "Whether some leaf has no action."
    (any (gfor actions self.actions action actions (is (likeliest action) UNDEFINED))))

  (defn [cached-property] #^ np.ndarray likeliest [self]
    "The likeliest action at each leaf of a lone tree."
    (action-array (list (map likeliest (get self.actions 0)))))

  (defn #^ np.ndarray decide [self #^ int size #^ Callable fetch]
    "Return the likeliest action for each of `size` rows, whose codes `(fetch slice)` gives."
    (when (not self.tally)
      (return (.take-by-leaf (get self.trees 0) self.likeliest size fetch)))
    (setv [actions places] (.combined self (fetch (slice 0 size))))
    (.take (if (isinstance actions np.ndarray) actions (action-array (list (map likeliest actions)))) places)))


(defn #^ (get tuple #((get list Leaf) np.ndarray)) route [#^ Strategy strategy #^ np.ndarray codes]
  "Return some leaves of `strategy`, and the place among them of each row's leaf.

  `codes` has one row a situation, in the space's order, with NaN for missing. It is not checked."
  (strategy.decider.router.route codes))


(defn #^ np.ndarray action-array [#^ list actions]
  "Return `actions` as an array: of numbers if they are all of one such type, or else of objects."
  (if (and (in (sfor action actions (type action)) [#{int} #{float} #{bool}])
           (all (gfor action actions (or (isinstance action float) (< (abs action) (** 2 63))))))
      (np.array actions)
      (np.fromiter actions object (len actions))))


(defn #^ Any decide-codes [#^ Strategy strategy #^ np.ndarray codes]
  "Return the array of the likeliest action, which may be UNDEFINED, for each row of `codes`."
  (strategy.decider.router.decide (len codes) codes.__getitem__))
