"Coded rows sorted for the hot loops, and the trees grown on them."

(import collections.abc [Callable]
        functools [cache cached-property]
        heapq [heappop heappush]
        itertools [count]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.kernels [compiled]
        quasiopt.support.limits [check-time]
        quasiopt.trees.spaces [Space]
        quasiopt.modelling.logs.cutting [HELPERS NODE grow prune]
        quasiopt.modelling.logs.sweeps [Tally Target])

;; Up to this many cells, the plain loops finish before numba would have loaded.
(setv CELLS-WORTH-COMPILING 400
      ;; The search for a smaller tree counts a cell at each node that it reaches, and this much for each trial.
      TRIAL-COST 20_000
      MOST-SEARCH 100_000_000
      SEARCH-PER-GROWTH 100
      FREE [-1 0 0])


(defn [cache] #^ Callable machine-code [#^ Callable kernel]
  "Return `kernel` compiled, together with the loops that it calls."
  (import numba.extending [register-jitable])
  (when (is kernel grow)
    (for [helper HELPERS]
      ((register-jitable :error-model "numpy") helper)))
  (compiled kernel))


(defclass Prices [NamedTuple]
  "The nats that a unit of a leaf's cost is worth, and the nats that a cut costs."
  #^ float scale
  #^ float cut)


(defclass Grown []
  "A binary tree, whole or pruned at `prices`. Each of `nodes` holds a slice of `rows`.

  `ends` marks the nodes that stay uncut, and `leaves` lists those in the tree, from the left.
  `better` holds cheaper subtrees, by the place of the node that they replace."

  (defn #^ None __init__ [self #^ Any nodes #^ np.ndarray rows #^ bool large #^ (| Prices None) [prices None]]
    (setv low (.copy (get nodes "low"))
          alive (np.full (len nodes) (is prices None))
          self.nodes nodes
          self.rows rows
          self.large large
          self.prices prices
          self.ends (= low 0)
          #^ (get dict #(int Grown)) self.better {})
    (when prices
      (setv self.least (* prices.scale (get nodes "cost")))
      ((if large (machine-code prune) prune) low (+ (get nodes "fee") prices.cut) self.least self.ends alive))
    (setv places (np.flatnonzero (& self.ends alive))
          self.leaves (get places (np.argsort (get nodes "start" places)))))

  (defn #^ "Grown" pruned [self #^ (| Prices None) prices]
    "Return the cheapest subtree at `prices`, or the whole tree."
    (Grown self.nodes self.rows self.large prices))

  (defn [cached-property] #^ np.ndarray sizes [self]
    "The number of leaves under each node."
    (setv starts (get self.nodes "start" self.leaves))
    (- (np.searchsorted starts (get self.nodes "end")) (np.searchsorted starts (get self.nodes "start"))))

  (defn #^ list walk [self]
    "Return each node from the top, with the better subtrees in place: its tree, its place there, and its children's turns."
    (setv visits [#(self 0)]
          found [])
    (for [[tree place] visits]
      (setv [owner at] (if (in place tree.better) #((get tree.better place) 0) #(tree place))
            below (.children owner at))
      (.append found #(owner at (range (len visits) (+ (len visits) (len below)))))
      (.extend visits (gfor child below #(owner child))))
    found)

  (defn #^ (get list np.ndarray) parts [self]
    "Return the rows of each leaf, with the better subtrees in place."
    (lfor [tree place below] (.walk self) :if (not below) (.rows-at tree place)))

  (defn #^ list guide [self]
    "Return the steps that lead `grown` to cut on the same variables as this tree."
    (lfor [tree place below] (.walk self)
          (if below [(get tree.nodes "column" place) (+ (get below 0) 1) (+ (get below 1) 1)] FREE)))

  (defn #^ float cost [self #^ int place]
    "Return what the subtree at `place` costs: its nats if it is pruned, or else its leaves."
    (get (if self.prices self.least self.sizes) place))

  (defn #^ (get list int) children [self #^ int place]
    "Return the places of the children of the node at `place`, if it is cut."
    (setv low (int (get self.nodes "low" place)))
    (if (get self.ends place) [] [low (+ low 1)]))

  (defn #^ np.ndarray rows-at [self #^ int place]
    "Return the rows that reach the node at `place`."
    (setv [start end #* _rest] (.item self.nodes place))
    (cut self.rows start end))

  (defn #^ np.ndarray reached [self]
    "Return for each of `rows` the number of the leaf that it reaches."
    (when (not self.better)
      (return (np.repeat (np.arange (len self.leaves))
                         (- (get self.nodes "end" self.leaves) (get self.nodes "start" self.leaves)))))
    (setv numbers (np.empty (len self.rows) np.intp))
    (for [[number rows] (enumerate (.parts self))]
      (setv (get numbers rows) number))
    (get numbers self.rows)))


(defclass Grower []
  "Grows trees on the coded rows `codes` of `space`."

  (defn #^ None __init__ [self #^ Space space #^ np.ndarray codes]
    (setv counts (np.arange (+ (len codes) 1.0))
          self.space space
          self.codes codes
          self.named (np.array (lfor v space (not v.ordered)))
          self.large (> codes.size CELLS-WORTH-COMPILING)
          self.table (* counts (np.log (np.maximum counts 1)))
          self.goes-low (np.zeros (len codes) np.uint8)
          self.everything (sorted-rows codes)))

  (defn #^ Tally tally [self #^ Target target]
    "Return the scratch space that `target` needs."
    (setv kinds (or (get target.values.shape 1) (+ (int (.max target.labels)) 1))
          counted (or (len target.offsets) (.all (| (= target.weights 0) (= target.weights 1)))))
    (Tally (np.zeros kinds) (np.zeros kinds) (np.zeros kinds np.int64) (if counted self.table (np.empty 0))
           (np.zeros (len self.codes))))

  (defn #^ Grown grown [self #^ Target target #^ (| list None) [guide None] #^ (| Tally None) [tally None]
                        #^ (| tuple None) [rows None]]
    "Return a tree that fits `target` as closely as any can, on all the rows or on these sorted `rows`."
    (setv [order ranks] (map np.copy (or rows self.everything))
          size (get order.shape 1)
          nodes (np.zeros (* 2 size) NODE)
          (get nodes "end" 0) size
          waiting (np.empty #((+ size 1) 2) np.int64)
          (get waiting 0) [0 1]
          [depth used] [1 1]
          #^ Any kernel (if self.large (machine-code grow) grow)
          arguments [target order ranks self.named (or tally (.tally self target))
                     (np.array [FREE #* (or guide [FREE])] np.int64) (np.empty #(2 size) np.int32) self.goes-low
                     (if self.large nodes (.view nodes np.recarray)) waiting])
    (while depth
      (check-time)
      (setv [depth used] (kernel #* arguments depth used)))
    (Grown (.copy (cut nodes used)) (.copy (get order 0)) self.large))

  (defn #^ Grown improved [self #^ Grown first #^ Target target]
    "Return `first` made cheaper: from the top, and within a budget, each node tries starting on each other variable."
    (setv tally (.tally self target)
          width (len self.named)
          depth (/ (.sum (- (get first.nodes "end") (get first.nodes "start")) :dtype float) (len first.rows))
          budget (min (* SEARCH-PER-GROWTH (+ TRIAL-COST (* depth self.codes.size))) MOST-SEARCH)
          left (if self.large budget (* width TRIAL-COST))
          turns (count)
          waiting [#(0 (next turns) first 0)])
    (while (and waiting (> left 0))
      (setv [_ _ tree place] (heappop waiting)
            rows (.rows-at tree place)
            cost (* width (+ TRIAL-COST (* (len rows) width (np.log2 (if first.prices (len rows) (* 2 (get tree.sizes place))))))))
      (when (and (> (get tree.sizes place) 2) (< cost (/ budget 8)))
        (-= left cost)
        (setv [order ranks] (sorted-rows (get self.codes rows))
              best (min (gfor column (range width)
                              :if (and (!= column (get tree.nodes "column" place)) (!= #* (get ranks column [0 -1])))
                              (.pruned (.grown self target [[column 0 0]] tally #((get rows order) ranks)) first.prices))
                        :key (fn [trial] (.cost trial 0)) :default None))
        (when (and best (< (.cost best 0) (- (.cost tree place) 1e-6)))
          (setv (get tree.better place) best
                [tree place] #(best 0))))
      (for [child (.children tree place)]
        (heappush waiting #((- (get tree.sizes child)) (next turns) tree child))))
    first))


(defn #^ (get tuple #(np.ndarray np.ndarray)) sorted-rows [#^ np.ndarray codes]
  "Return for each variable the rows in rising order, and their ranks: 0 if missing, and equal for equal values."
  (setv order (np.empty codes.T.shape np.int32)
        ranks (np.empty-like order))
  (for [[i column] (enumerate codes.T)]
    (check-time)
    (setv filled (np.fmax column (- Inf))
          (get order i) (np.argsort filled)
          rising (.take filled (get order i))
          (get ranks #(i 0)) (> (get rising 0) (- Inf))
          (get ranks #(i (slice 1 None))) (!= (cut rising 1 None) (cut rising -1))))
  #(order (np.cumsum ranks :axis 1 :out ranks)))
