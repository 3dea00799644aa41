"Growing a tree that fits every answer, a whole level at a time.

Answers come in clusters, each believed to lie in one leaf of the black box. The true first
split of a tree divides no leaf, so a good cut is above all one that divides few clusters."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.responses [Responses])

;; What counts for a cut, in units of one small cluster divided: its share of the best gain in purity,
;; even numbers of clusters on its two sides, and the logarithm of the gap that it has.
(setv GAIN 2.0
      BALANCE 2.0
      GAP 0.1
      ;; From this depth on, even halves count for more and more, so that depth stays logarithmic.
      DEEP 18)


(defclass Sketch [NamedTuple]
  "A binary tree in arrays, with parents before children. `reached` is the node of each answer.

  A split cuts `feature` between the values `below` and `above`. Its children are `low` and the node after.
  At a leaf `low` is 0. `levels` lists the splits at each depth."
  #^ np.ndarray feature
  #^ np.ndarray below
  #^ np.ndarray above
  #^ np.ndarray low
  #^ np.ndarray reached
  #^ (get list np.ndarray) levels)


(defn #^ np.ndarray narrow [#^ np.ndarray keys]
  "Return the whole numbers `keys` in a type that numpy sorts by radix, if they fit."
  (.astype keys (np.min-scalar-type (.max keys :initial 0))))


(defn #^ np.ndarray upright [#^ np.ndarray items]
  "Return `items` with a new second axis, so that they pair with every item of another array."
  (get items #((slice None) None)))


(defn #^ (get tuple #(np.ndarray np.ndarray)) runs [#^ np.ndarray keys]
  "Return the start and the length of each run of equal `keys`."
  (setv [edges] (.nonzero (np.concatenate [[True] (!= (cut keys 1 None) (cut keys -1)) [True]])))
  #((cut edges -1) (- (cut edges 1 None) (cut edges -1))))


(defn #^ np.ndarray flat-places [#^ np.ndarray places #^ int width]
  "Return `places`, which has a row of places for each row of a matrix this wide, as places in all of it."
  (+ places (upright (np.arange 0 (* width (len places)) width))))


(defclass Front []
  "The answers in the nodes that are still to be cut. A cut is the place of its last answer on the low side.

  `order` has a row for each feature. It lists the answers node by node, each in rising order of the feature."

  (defn #^ None __init__ [self #^ np.ndarray order #^ np.ndarray node #^ np.ndarray xlogx]
    (setv self.order order
          self.node node
          self.xlogx xlogx
          [self.starts self.sizes] (runs node)
          self.lasts (+ self.starts self.sizes -1)
          self.whole (.each self self.sizes)
          self.part (- (np.arange 1 (+ (len node) 1)) (.each self self.starts))))

  (defn #^ np.ndarray each [self #^ np.ndarray by-node]
    "Return for each cut the item of `by-node` that belongs to its node."
    (.repeat by-node self.sizes -1))

  (defn #^ np.ndarray information [self #^ np.ndarray part #^ np.ndarray whole]
    "Return the nats that it takes to divide `whole` things into `part` and the rest."
    (- (.take self.xlogx whole) (.take self.xlogx part) (.take self.xlogx (- whole part))))

  (defn #^ tuple classed [self #^ np.ndarray classes]
    "Line up the answers by class and node. Return where each one is in `order`, how many of its class in
    its node come before it, and how many there are."
    (setv keys (.take classes self.order)
          by-class (.argsort keys :kind "stable")
          first (get by-class 0)
          [starts sizes] (runs (+ (* (.take (get keys 0) first) (np.int64 (+ (get self.node -1) 1)))
                                  (.take self.node first))))
    #((flat-places by-class (len first)) (- (np.arange (len first)) (.repeat starts sizes)) (.repeat sizes sizes)))

  (defn #^ np.ndarray swept [self #^ np.ndarray places #^ np.ndarray steps]
    "Return at each cut the running sum of `steps`, which belong to the answers at `places`."
    (setv spread (np.empty places.size)
          (get spread places) steps)
    (.cumsum (.reshape spread places.shape) 1))

  (defn #^ np.ndarray entropy-gains [self #^ np.ndarray labels]
    "Return what each cut tells of `labels`."
    (setv [places before size] (.classed self labels))
    (- (.information self self.part self.whole)
       (.swept self places (- (.information self (+ before 1) size) (.information self before size)))))

  (defn #^ np.ndarray variance-gains [self #^ np.ndarray numbers]
    "Return the squared error that each cut removes from the columns of `numbers`."
    (setv gains (np.zeros self.order.shape))
    (for [column numbers.T]
      (setv seen (.take column self.order)
            means (/ (np.add.reduceat (get seen 0) self.starts) self.sizes))
      (+= gains (** (.cumsum (- seen (.each self means)) 1) 2)))
    (* gains (/ self.whole (np.maximum 1 (* self.part (- self.whole self.part))))))

  (defn #^ np.ndarray cluster-merits [self #^ np.ndarray clusters]
    "Return for each cut how evenly it shares out `clusters`, less a price for each that it divides."
    (setv [places before size] (.classed self clusters)
          price (fn [part] (/ (np.sqrt (.information self part size)) 2))
          passed (.swept self places (/ 1 size))
          ends (get passed #(0 self.lasts))
          earlier (np.concatenate [[0] (cut ends -1)])
          share (/ (- passed (.each self earlier)) (.each self (- ends earlier))))
    (- (* 4 BALANCE share (- 1 share)) (.swept self places (- (price (+ before 1)) (price before)))))

  (defn #^ np.ndarray gaps [self #^ np.ndarray seen]
    "Return the distance across each cut of the values `seen`, or 0 where there can be no cut."
    (setv flat (.ravel seen)
          gaps (np.zeros (len flat))
          after (cut flat 1 None))
    ;; The missing value is parted from all others where it stands lowest, and only there.
    (np.subtract after (cut flat -1) :out (cut gaps -1) :where (np.isfinite after))
    (setv gaps (.reshape gaps seen.shape)
          (get gaps.T self.lasts) 0)
    gaps)

  (defn #^ (get tuple #(np.ndarray np.ndarray)) best [self #^ np.ndarray scores]
    "Return the feature and the place of the cut with the best of `scores` in each node."
    (setv tops (.max scores 0)
          [hits] (.nonzero (= tops (.each self (np.maximum.reduceat tops self.starts))))
          places (get hits (.searchsorted hits self.starts)))
    #((.argmax (.take scores places 1) 0) places)))


(defn #^ np.ndarray scored [#^ Front front #^ np.ndarray gains #^ np.ndarray gaps #^ int depth #^ np.ndarray luck]
  "Return the merit of each cut apart from clusters. `gaps` are shares of each feature's range.

  `luck` has an amount for each feature in each node."
  (setv possible (> gaps 0)
        most (np.maximum.reduceat (.max (* gains possible) 0) front.starts)
        share (/ front.part front.whole)
        scores (* gains (.each front (/ GAIN (np.maximum most 1e-200)))))
  (+= scores (* GAP (np.log (.clip gaps 0.01 1))))
  (+= scores (.each front luck))
  (when (> depth DEEP)
    (+= scores (* (- depth DEEP) share (- 1 share))))
  (np.where possible scores (- Inf)))


(defn #^ Sketch grow [#^ np.ndarray values #^ np.ndarray widths #^ np.ndarray labels #^ Responses responses
                      #^ (| np.ndarray None) clusters #^ float luck #^ np.random.Generator rng]
  "Return a tree with close answers in each leaf. `values` has a row for each feature, and no column twice."
  (setv count (len labels)
        profiles (get responses.profiles labels)
        smooth (.smooth? responses count)
        labels (narrow labels)
        clusters (if (is clusters None) None (narrow clusters))
        xlogx (* (np.arange (+ count 1)) (np.log (np.maximum 1 (np.arange (+ count 1)))))
        order (.argsort values :kind "stable")
        [feature low] (np.zeros #(2 (* 2 count)) np.intp)
        [below above] (np.zeros #(2 (* 2 count)))
        reached (np.zeros count np.intp)
        made 1
        #^ list levels [])
  (while True
    (setv node (.take reached (get order 0))
          [starts sizes] (runs node)
          here (.take profiles (get order 0) 0)
          mixed (.repeat (bnot (.close? responses (np.minimum.reduceat here starts) (np.maximum.reduceat here starts)))
                         sizes))
    (when (not (.any mixed))
      (return (Sketch (cut feature made) (cut below made) (cut above made) (cut low made) reached levels)))
    (setv front (Front (.compress order mixed 1) (get node mixed) xlogx)
          seen (.take values (flat-places front.order count))
          gains (if smooth (.variance-gains front (. profiles T [(slice 1 None)] T)) (.entropy-gains front labels))
          scores (scored front gains (/ (.gaps front seen) (upright widths)) (len levels)
                         (.uniform rng 0 luck #((len values) (len front.starts)))))
    (when (is-not clusters None)
      (+= scores (.cluster-merits front clusters)))
    (setv [chosen places] (.best front scores)
          splits (get front.node front.starts)
          (get feature splits) chosen
          (get below splits) (get seen #(chosen places))
          (get above splits) (get seen #(chosen (+ places 1)))
          (get low splits) (np.arange made (+ made (* 2 (len splits))) 2)
          members (get front.order 0)
          (get reached members) (+ (.take low front.node)
                                   (> (get values #((.each front chosen) members)) (.take below front.node)))
          by-child (.argsort (.take (narrow (np.maximum 0 (- reached made))) front.order) :kind "stable")
          order (.take front.order (flat-places by-child (len members))))
    (+= made (* 2 (len splits)))
    (.append levels splits)))
