"The hot loops that grow and prune a binary tree. They run as they are, or compiled by numba.

Each variable keeps its own sorted order of the rows, and every node is one slice of all those orders."

(import math [log]
        typing [Any]
        numpy :as np
        quasiopt.modelling.logs.sweeps [sweep-labels sweep-permitted sweep-values tally-labels tally-values x-log-x])

(setv NODE (np.dtype [#("start" np.int32) #("end" np.int32) #("column" np.int32) #("low" np.int32)
                      #("cost" np.float64) #("fee" np.float64) #("weight" np.float64)] :align True)
      ;; A cut that gains fewer nats than this, beyond the log of its rows, may well be chance.
      CHANCE 4.0
      ;; Compiled code hears neither Ctrl-C nor the clock, so it returns after about this many cells.
      CELLS-A-CALL 2_000_000
      ;; In a node of more rows, a chance cut must fall in the middle. That keeps a tree on noise
      ;; shallow, and uncovers variables that matter only together.
      FEW-ROWS 48
      MOST-ARRANGEMENTS 3)


(defn #^ int best-place [#^ np.ndarray gains #^ np.ndarray ranks #^ int start #^ int end]
  "Return how many rows, from `start` to before `end`, the best cut between two `ranks` sends low, or 0."
  (setv best -0.5
        place 0)
  (for [i (range start end)]
    (when (and (> (get gains (- i 1)) best) (!= (get ranks (- i 1)) (get ranks i)))
      (setv best (get gains (- i 1))
            place i)))
  ;; Rows of weight 0 make ties, of which the middle one is taken, as it would be for new rows.
  (setv last place)
  (while (and (< 0 last (- end 1)) (= (get gains last) best))
    (+= last 1))
  (setv middle (// (+ place last) 2))
  (while (and (> middle place) (= (get ranks (- middle 1)) (get ranks middle)))
    (-= middle 1))
  middle)


(defn #^ int arrange [#^ Any target #^ np.ndarray rows #^ np.ndarray ranks #^ int focus #^ np.ndarray spare]
  "Lay out in `spare` the groups of equal `ranks`, by their mean of the label or column `focus`. Return their number."
  (setv [labels weights values offsets] target
        groups []
        [start weight amount] #(0 1e-300 0.0))
  (for [i (range (len rows))]
    (setv row (get rows i))
    (+= weight (get weights row))
    (cond
      (get values.shape 1) (+= amount (* (get weights row) (get values #(row focus))))
      (len offsets) (for [j (range (get offsets row) (get offsets (+ row 1)))]
                      (-= amount (* (get weights row) (= (get labels j) focus))))
      True (-= amount (* (get weights row) (= (get labels row) focus))))
    (when (or (= (+ i 1) (len rows)) (!= (get ranks i) (get ranks (+ i 1))))
      (.append groups #((/ amount weight) start (+ i 1)))
      (setv [start weight amount] #((+ i 1) 1e-300 0.0))))
  (.sort groups)
  (setv at 0)
  (for [[_ first last] groups
        i (range first last)]
    (setv (get spare #(0 at)) (get rows i)
          (get spare #(1 at)) (get ranks i))
    (+= at 1))
  (len groups))


(defn #^ None missing-last [#^ np.ndarray rows #^ np.ndarray ranks #^ np.ndarray spare]
  "Lay out `rows` in `spare` with the missing values, whose rank is 0, at the end."
  (setv missing 0)
  (while (= (get ranks missing) 0)
    (+= missing 1))
  (for [i (range (len rows))]
    (setv j (if (< i missing) (+ (- (len rows) missing) i) (- i missing))
          (get spare #(0 j)) (get rows i)
          (get spare #(1 j)) (get ranks i))))


(defn #^ None commonest-first [#^ Any tally #^ int kinds]
  "Bring the few labels with the greatest totals to the front of those present."
  (setv [total _ present _ _] tally)
  (for [i (range (min kinds MOST-ARRANGEMENTS))
        j (range (+ i 1) kinds)]
    (when (> (get total (get present j)) (get total (get present i)))
      (setv [(get present i) (get present j)] #((get present j) (get present i))))))


(defn #^ int judge [#^ Any target #^ np.ndarray rows #^ np.ndarray ranks #^ Any tally #^ Any node #^ int kinds #^ float fee]
  "Fill the gains of cutting `rows` as they are laid out, and return how many the best cut sends low, or 0."
  (setv size (len rows)
        numeric (> (get target.values.shape 1) 0))
  (cond
    numeric (sweep-values target rows tally node)
    (len target.offsets) (sweep-permitted target rows tally node kinds)
    True (sweep-labels target rows tally node))
  (for [k (range kinds)]
    (setv (get tally.left (get tally.present k)) 0.0))
  (setv place (best-place tally.gains ranks (min size 1) size)
        gain (get tally.gains (- place 1)))
  (if (and (> place 0) (> size FEW-ROWS) (< (- gain fee) (+ CHANCE (log size)))
           (< (* 2 gain) (if numeric (/ node.weight 2) node.cost)))
      (or (best-place tally.gains ranks (// size 4) (- size (// size 4))) place)
      place))


(defn #^ int choose [#^ Any target #^ np.ndarray order #^ np.ndarray ranks #^ np.ndarray named #^ Any tally
                     #^ Any node #^ int kinds #^ int only #^ np.ndarray spare #^ np.ndarray goes-low]
  "Put the best cut, on the column `only` unless that is -1, in `node` and `goes-low`. Return how many rows go low."
  (setv size (- node.end node.start)
        [best chosen] #(-1e300 0))
  (commonest-first tally kinds)
  (for [column (range (len order))]
    (setv rows (get order #(column (slice node.start node.end)))
          own (get ranks #(column (slice node.start node.end))))
    (for [way (range (cond
                       (or (= (get own 0) (get own -1)) (and (>= only 0) (!= column only))) 0
                       (get named column) (min MOST-ARRANGEMENTS kinds)
                       (= (get own 0) 0) 2
                       True 1))]
      (setv fee 0.0)
      (cond
        ;; Each value beyond two doubles the number of groupings that chance can favour.
        (get named column) (setv fee (* (log 2) (- (arrange target rows own (get tally.present way) spare) 2)))
        way (missing-last rows own spare))
      (setv moved (or (> way 0) (get named column))
            laid (if moved (get spare #(0 (slice size))) rows)
            place (judge target laid (if moved (get spare #(1 (slice size))) own) tally node kinds fee))
      (when (and (> place 0) (> (- (get tally.gains (- place 1)) fee) (+ best 1e-9)))
        (setv best (- (get tally.gains (- place 1)) fee)
              chosen place
              node.column column
              node.fee fee)
        (for [i (range size)]
          (setv (get goes-low (np.uint32 (get laid i))) (< i place))))))
  chosen)


(defn #^ None divide [#^ np.ndarray rows #^ np.ndarray ranks #^ np.ndarray goes-low #^ np.ndarray spare]
  "Move the `rows` that go low to the front, with their `ranks`, and keep each side in order. It never branches."
  (setv low 0
        high 0)
  (for [i (range (len rows))]
    (setv row (get rows i)
          rank (get ranks i)
          side (np.int64 (get goes-low (np.uint32 row)))
          (get rows (np.uint32 low)) row
          (get ranks (np.uint32 low)) rank
          (get spare #(0 (np.uint32 high))) row
          (get spare #(1 (np.uint32 high))) rank)
    (+= low side)
    (+= high (- 1 side)))
  (for [j (range high)]
    (setv (get rows (np.uint32 (+ low j))) (get spare #(0 j))
          (get ranks (np.uint32 (+ low j))) (get spare #(1 j)))))


(defn #^ tuple grow [#^ Any target #^ np.ndarray order #^ np.ndarray ranks #^ np.ndarray named #^ Any tally
                     #^ np.ndarray guide #^ np.ndarray spare #^ np.ndarray goes-low #^ Any nodes
                     #^ np.ndarray waiting #^ int depth #^ int count]
  "Cut the first `depth` leaves in `waiting`, and theirs, for a while. Return the new `depth` and `count` of `nodes`.

  A row of `waiting` is a node and its place in `guide`. Children stand at `low` and the next place.
  `order` and `ranks` have a row for each variable, and are changed. `named` tells which
  variables are one-of. Each row of `guide` is a column to cut on, or -1 for any, and the
  places in `guide` of the two children. The root follows row 1, and row 0 leaves all free."
  (setv cells 0)
  (while (and depth (< cells CELLS-A-CALL))
    (setv depth (- depth 1)
          step (get waiting #(depth 1))
          node (get nodes (get waiting #(depth 0)))
          cells (+ cells (* (- node.end node.start) (len order)))
          rows (get order #(0 (slice node.start node.end)))
          kinds (if (get target.values.shape 1) (tally-values target rows tally node) (tally-labels target rows tally node))
          place 0)
    (while (> node.cost 0)
      (setv place (choose target order ranks named tally node kinds (get guide #(step 0)) spare goes-low))
      (when (or (> place 0) (= step 0))
        (break))
      (setv step 0))
    (for [k (range kinds)]
      (setv (get tally.total (get tally.present k)) 0.0))
    (when place
      (for [column (range (len order))]
        (divide (get order #(column (slice node.start node.end))) (get ranks #(column (slice node.start node.end)))
                goes-low spare))
      (setv node.low count
            (. nodes [count] start) node.start
            (. nodes [count] end) (+ node.start place)
            (. nodes [(+ count 1)] start) (+ node.start place)
            (. nodes [(+ count 1)] end) node.end)
      (for [side (range 2)]
        (setv (get waiting #((+ depth side) 0)) (- (+ count 1) side)
              (get waiting #((+ depth side) 1)) (get guide #(step (- 2 side)))))
      (+= depth 2)
      (+= count 2)))
  #(depth count))


(defn #^ None prune [#^ np.ndarray low #^ np.ndarray fees #^ np.ndarray costs #^ np.ndarray ends #^ np.ndarray alive]
  "Find the cheapest subtree, which pays `fees` for its cuts and `costs` for its leaves.

  `low` is the place of each node's first child, or 0. `costs` becomes the least cost under each
  node, `ends` marks the nodes best left uncut, and `alive` those that have no such node above them."
  (for [at (range (- (len low) 1) -1 -1)]
    (setv child (get low at)
          (get ends at) (or (= child 0) (<= (get costs at) (+ (get costs child) (get costs (+ child 1)) (get fees at)))))
    (when (not (get ends at))
      (setv (get costs at) (+ (get costs child) (get costs (+ child 1)) (get fees at)))))
  (setv (get alive 0) True)
  (for [at (range (len low))]
    (when (and (get alive at) (not (get ends at)))
      (setv (get alive (get low at)) True
            (get alive (+ (get low at) 1)) True))))


(setv HELPERS #(x-log-x tally-labels tally-values sweep-labels sweep-values sweep-permitted
                best-place arrange missing-last commonest-first judge choose divide))
