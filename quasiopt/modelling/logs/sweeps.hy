"The hot loops that judge every cut of one node's rows. They run as they are, or compiled by numba.

Labels are judged by entropy, numbers by squared error, and sets of permitted labels by the sum over
labels of -p log p, which counts as 0 where all rows share a label. Each gain is in nats."

(import math [log]
        typing [Any NamedTuple]
        numpy :as np)


(defclass Target [NamedTuple]
  "What the rows did. A row of weight 0 is carried down the tree but has no say in it.

  `values` has no columns unless the target is numbers. If `offsets` is not empty, row i
  permits each of `labels[offsets[i]:offsets[i + 1]]`, and weights are ignored."
  #^ np.ndarray labels
  #^ np.ndarray weights
  #^ np.ndarray values
  #^ np.ndarray offsets)


(defclass Tally [NamedTuple]
  "Scratch space. `total` sums one node by label, or by column of values, and `present` lists the places in use.

  Elsewhere `total` is 0, as all of `left` is between sweeps. `table` holds x log x for whole
  numbers, if the weights are all 0 or 1."
  #^ np.ndarray total
  #^ np.ndarray left
  #^ np.ndarray present
  #^ np.ndarray table
  #^ np.ndarray gains)


(defn #^ float x-log-x [#^ float x #^ np.ndarray table]
  "Return x log x, from the `table` if there is one."
  (cond
    (len table) (get table (np.uint32 x))
    (> x 1e-12) (* x (log x))
    True 0.0))


(defn #^ int tally-labels [#^ Any target #^ np.ndarray rows #^ Any tally #^ Any node]
  "Sum `rows` by label, give `node` their weight and cost, and return how many labels they have."
  (setv [labels weights _ offsets] target
        total tally.total
        weight 0.0
        kinds 0)
  (for [row rows]
    (setv w (if (len offsets) 1.0 (get weights row)))
    (+= weight w)
    (for [i (if (len offsets) (range (get offsets row) (get offsets (+ row 1))) (range (np.int64 row) (+ row 1)))]
      (when (and (> w 0) (= (get total (get labels i)) 0))
        (setv (get tally.present kinds) (get labels i))
        (+= kinds 1))
      (+= (get total (get labels i)) w)))
  (setv cost 0.0
        shared (<= kinds 1))
  (for [k (range kinds)]
    (setv count (get total (get tally.present k)))
    (+= cost (* count (log (/ weight count))))
    (|= shared (and (> (len offsets) 0) (= count weight))))
  (setv node.weight weight
        node.cost (if shared 0.0 (max cost 1e-300)))
  kinds)


(defn #^ int tally-values [#^ Any target #^ np.ndarray rows #^ Any tally #^ Any node]
  "Average the values of `rows`, give `node` their weight and cost, and return the number of columns."
  (setv [labels weights values _] target
        weight 0.0
        cost 0.0
        first -1
        varied False)
  (for [row rows]
    (when (> (get weights row) 0)
      (when (< first 0)
        (setv first (get labels row)))
      (+= weight (get weights row))
      (|= varied (!= (get labels row) first))))
  (for [k (range (get values.shape 1))]
    (setv mean 0.0)
    (for [row rows]
      (+= mean (* (get weights row) (get values #(row k)))))
    (/= mean (max weight 1e-300))
    (for [row rows]
      (setv error (- (get values #(row k)) mean))
      (+= cost (* (get weights row) error error)))
    (setv (get tally.present k) k
          (get tally.total k) mean))
  (setv node.weight weight
        node.cost (if varied (max cost 1e-300) 0.0))
  (get values.shape 1))


(defn #^ None sweep-labels [#^ Any target #^ np.ndarray rows #^ Any tally #^ Any node]
  "Put in `gains` what a cut after each of `rows` would gain, or -1 if one side would weigh nothing."
  (setv [total left _ table gains] tally
        [labels weights _ _] target
        whole node.weight
        weight 0.0
        moved (x-log-x whole table))
  (for [i (range (len rows))]
    (setv row (np.uint32 (get rows i))
          w (get weights row)
          label (np.uint32 (get labels row))
          before (get left label)
          rest (- (get total label) before)
          (get left label) (+ before w))
    (+= weight w)
    (+= moved (+ (- (x-log-x (+ before w) table) (x-log-x before table))
                 (- (x-log-x (- rest w) table) (x-log-x rest table))))
    (setv (get gains i) (if (< 0 weight (* whole (- 1 1e-12)))
                            (- moved (x-log-x weight table) (x-log-x (- whole weight) table))
                            -1.0))))


(defn #^ None sweep-values [#^ Any target #^ np.ndarray rows #^ Any tally #^ Any node]
  "Like `sweep-labels`, for numbers, as if their variance in `node` were all noise."
  (setv [means left _ _ gains] tally
        [_ weights values _] target
        whole node.weight
        scale (/ (* whole whole) (* 2 node.cost))
        weight 0.0)
  (for [i (range (len rows))]
    (setv row (np.uint32 (get rows i))
          squares 0.0)
    (+= weight (get weights row))
    (for [k (range (get values.shape 1))]
      (+= (get left k) (* (get weights row) (- (get values #(row k)) (get means k))))
      (+= squares (* (get left k) (get left k))))
    (setv (get gains i) (if (< 0 weight (* whole (- 1 1e-12))) (/ (* scale squares) (* weight (- whole weight))) -1.0))))


(defn #^ None sweep-permitted [#^ Any target #^ np.ndarray rows #^ Any tally #^ Any node #^ int kinds]
  "Like `sweep-labels`, for sets of permitted labels. It sweeps from each end, for the cost of that side."
  (setv [_ left present table gains] tally
        [labels _ _ offsets] target
        size (len rows))
  (for [i (range size)]
    ;; A cut can raise this cost, and every cut must count as a gain.
    (setv (get gains i) (+ node.cost (* 2.0 size kinds))))
  (for [backward (range 2)]
    (for [k (range kinds)]
      (setv (get left (get present k)) 0.0))
    (setv [pairs logs most] #(0.0 0.0 0.0))
    (for [count (range 1 size)]
      (setv row (get rows (if backward (- size count) (- count 1))))
      (for [i (range (get offsets row) (get offsets (+ row 1)))]
        (setv label (np.uint32 (get labels (np.uint32 i)))
              seen (+ (get left label) 1)
              (get left label) seen
              most (max most seen))
        (+= pairs 1)
        (+= logs (- (get table (np.uint32 seen)) (get table (np.uint32 (- seen 1))))))
      (when (< most count)
        (-= (get gains (if backward (- size count 1) (- count 1))) (- (/ (* pairs (get table count)) count) logs))))))
