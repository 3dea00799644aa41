"The fewest leaves of every box of a small grid, each from the smaller boxes that it splits into.

This takes two bytes and a few nanoseconds a box. Where it fits, it beats any search that has to
remember what it has seen."

(import functools [cache]
        math [prod]
        time [monotonic]
        typing [Any]
        numpy :as np
        quasiopt.support.kernels [compiled]
        quasiopt.support.limits [Meter]
        quasiopt.trees.cells [Question tree-of]
        quasiopt.trees.diagrams [LEAF LOW TEST]
        quasiopt.trees.nodes [Leaf Node]
        quasiopt.trees.spans [has-present?])

(setv MOST-LEAVES 30_000
      BOXES-A-CALL (<< 1 24))


(defn #^ (get list (get tuple #(int int))) runs [#^ int cells]
  "Return the first and last cell of each run of a variable's `cells`, the shorter runs first."
  (lfor length (range cells) first (range (- cells length)) #(first (+ first length))))


(defn #^ None fill [#^ np.ndarray table #^ np.ndarray values #^ np.ndarray cells #^ np.ndarray strides
                    #^ np.ndarray ends #^ np.ndarray start-of #^ int start #^ int stop]
  "Solve the boxes from `start` to `stop`, which are whole rows of the last axis.

  On entering a run of any axis, its splits are tried for all boxes of the later axes at once."
  (setv last (- (len cells) 1))
  (for [row (range start stop (get strides last))]
    (setv rest row
          lowest 0
          highest 0)
    (for [axis (range (+ last 1))]
      (setv stride (get strides (+ axis 1))
            entered (if (= axis last) 0 (// rest stride))
            rest (- rest (* entered stride))
            base (- row rest (* entered stride))
            lowest (* lowest (get cells axis))
            highest (* highest (get cells axis)))
      (when (< axis last)
        (setv first (get ends #(axis entered 0))
              final (get ends #(axis entered 1))
              lowest (+ lowest first)
              highest (+ highest final))
        (for [point (range first (if (= rest 0) final first))]
          (setv here (cut table row (+ row stride))
                low (cut table (+ base (* stride (+ (get start-of #(axis (- point first))) first))) None)
                high (cut table (+ base (* stride (+ (get start-of #(axis (- final point 1))) point 1))) None))
          (for [i (range stride)]
            (setv (get here i) (min (get here i) (np.uint16 (+ (get low i) (get high i)))))))))
    (setv here (cut table row (+ row (get strides last))))
    (for [run (range (len here))]
      (setv first (get ends #(last run 0))
            final (get ends #(last run 1))
            best (np.int64 (get here run)))
      (for [point (range first final)]
        (setv best (min best (+ (np.int64 (get here (np.uint64 (+ (get start-of #(last (np.uint64 (- point first)))) first))))
                                (np.int64 (get here (np.uint64 (+ (get start-of #(last (np.uint64 (- final point 1)))) point 1))))))))
      ;; A lone cell is one leaf. So are two leaves that agree, and each holds one corner of the box.
      (when (or (> best MOST-LEAVES) (and (= best 2) (= (get values (+ lowest first)) (get values (+ highest final)))))
        (setv best 1))
      (setv (get here run) best))))


(defclass Boxes []
  "The grid that the tests of the diagram `rows` make, with the variable of most cells as its last axis."

  (defn #^ None __init__ [self #^ np.ndarray rows #^ (get list Question) tests #^ (get list Leaf) leaves]
    (setv #^ dict axes {})
    (for [test (.tolist (np.setdiff1d (get rows #(... TEST)) [LEAF]))]
      (.append (.setdefault axes (. tests [test] variable) []) test))
    (setv self.rows rows
          self.tests tests
          self.leaves leaves
          self.axes (sorted (.values axes) :key len)
          self.cells (lfor axis self.axes (+ (len axis) 1))
          self.shape (lfor count self.cells (// (* count (+ count 1)) 2))
          self.count (prod self.shape)))

  (defn #^ bool only-points? [self]
    "Tell whether each test is a point between present values, so that every box is a run on each axis."
    (all (gfor axis self.axes test axis
               (and (. self tests [test] variable ordered) (has-present? (. self tests [test] low))))))

  (defn #^ np.ndarray values [self]
    "Return the value of the diagram in each cell."
    (setv [axis-of place] (np.zeros #(2 (len self.tests)) int))
    (for [[i axis] (enumerate self.axes)]
      (setv (get axis-of axis) i
            (get place axis) (range (len axis))))
    (setv grid (.reshape (np.indices self.cells np.int16) (len self.cells) -1)
          at (np.full (get grid.shape 1) (- (len self.rows) 1)))
    (while (len (setx moving (np.flatnonzero (!= (get self.rows #(at TEST)) LEAF))))
      (setv [tests lows highs] (. self rows [(get at moving)] T)
            (get at moving) (np.where (<= (get grid #((get axis-of tests) moving)) (get place tests)) lows highs)))
    (.reshape (get self.rows #(at LOW)) self.cells))

  (defn #^ (| Node None) optimum [self #^ float until]
    "Return the tree of fewest leaves, which is at most `MOST-LEAVES`, or None if the time `until` comes first."
    (setv table (np.full self.count (* 2 MOST-LEAVES) np.uint16)
          values (.values self)
          strides (np.array (lfor i (range (+ (len self.shape) 1)) (prod (cut self.shape i None))))
          ends (np.zeros #((len self.cells) (max self.shape) 2) np.int64)
          start-of (np.zeros #((len self.cells) (max self.cells)) np.int64)
          step (* (get self.shape -1) (+ 1 (// BOXES-A-CALL (get self.cells -1) (get self.shape -1)))))
    (for [[axis count] (enumerate self.cells)]
      (setv (get ends #(axis (slice (get self.shape axis)))) (runs count)
            (get start-of #(axis (slice 1 count))) (np.cumsum (range count 1 -1))))
    (for [start (range 0 self.count step)]
      (when (> (monotonic) until)
        (return None))
      ((compiled fill) table (.ravel values) (np.array self.cells) strides ends start-of
                       start (min self.count (+ start step))))
    (.tree self (.reshape table self.shape) values (.tolist start-of)))

  (defn #^ Node tree [self #^ np.ndarray table #^ np.ndarray values #^ list start-of]
    "Return a tree with as few leaves as the solved `table` gives to the whole grid."
    (defn #^ int fewest [#^ tuple box]
      (int (get table (tuple (gfor [starts [first final]] (zip start-of box) (+ (get starts (- final first)) first))))))
    (defn [cache] #^ Any look [#^ tuple box]
      (setv wanted (fewest box))
      (if (= wanted 1)
          (get self.leaves (get values (tuple (gfor [first _] box first))))
          (next (gfor [axis [first final]] (enumerate box)
                      point (range first final)
                      :setv parts (lfor run [#(first point) #((+ point 1) final)]
                                        (+ (cut box axis) #(run) (cut box (+ axis 1) None)))
                      :if (= (sum (map fewest parts)) wanted)
                      #((get self.tests (get self.axes axis point)) #* parts)))))
    (tree-of (tuple (gfor count self.cells #(0 (- count 1)))) look (Meter "Building the simplified tree"))))
