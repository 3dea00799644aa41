"Trees as arrays of shared yes-or-no tests, for the steps that are too long for nodes.

A diagram is an array of rows (test, low, high), each after its children, with the root last.
A leaf is the row (LEAF, value, value). Tests are numbered by variable and then by rising point,
and the last is a spare that pairs two leaves. A diagram whose tests rise along every pathway
is canonical, as in Bryant's ordered decision diagrams.

The functions that take a `Store` run as plain Python until a job proves long, and then compiled."

(import collections.abc [Callable]
        functools [cache]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.kernels [compiled]
        quasiopt.support.limits [Meter])

(setv LEAF -1
      ;; The columns of a node. BELOW has a bit for each variable under it, some bits shared.
      [TEST LOW HIGH BELOW] (range 4)
      ;; The counters of a store.
      [USED FUEL PLACE] (range 3)
      ;; What a kernel returns when it needs more room or fuel. Called again, it carries on.
      PAUSED -1
      ;; About as many steps as plain Python takes while numba loads.
      STEPS-WORTH-COMPILING 50_000
      ;; Short jobs stay plain until together they have taken about as long as a first compilation.
      SHORT-JOBS-WORTH-COMPILING 500_000
      ROWS-A-NODE 2)


(defclass Store [NamedTuple]
  "Interned nodes, a cache of results, and the variable that owns each test. A leaf's test is the last."
  #^ Any nodes
  #^ Any slots
  #^ Any cache
  #^ Any owners
  #^ Any stack
  #^ Any counters)


(defn #^ int scattered [#^ int a #^ int b #^ int c]
  "Return a hash of three numbers that never overflows 64 bits."
  (setv mixed (+ (* a 2654435761) (* b 2246822519) (* c 3266489917)))
  (^ mixed (>> mixed 21)))


(defn #^ int interned [#^ Store store #^ int test #^ int low #^ int high #^ int below]
  "Return the one node with these parts."
  (setv nodes store.nodes
        mask (- (len store.slots) 1)
        slot (& (scattered test low high) mask)
        node (get store.slots slot))
  (while (>= node 0)
    (when (and (= (get nodes #(node LOW)) low) (= (get nodes #(node HIGH)) high) (= (get nodes #(node TEST)) test))
      (return node))
    (setv slot (& (+ slot 1) mask)
          node (get store.slots slot)))
  (setv new (get store.counters USED))
  (when (= new (len nodes))
    (return PAUSED))
  (setv (get store.counters USED) (+ new 1)
        (get store.slots slot) new
        (get nodes #(new TEST)) test
        (get nodes #(new LOW)) low
        (get nodes #(new HIGH)) high
        (get nodes #(new BELOW)) below)
  new)


(defn #^ int owner [#^ Store store #^ int node]
  "Return the variable that `node` tests."
  (get store.owners (get store.nodes #(node TEST))))


(defn #^ int made [#^ Store store #^ int test #^ int low #^ int high]
  "Return the node that is `low` where `test` holds and `high` elsewhere, with equal neighbours merged."
  (-= (get store.counters FUEL) 1)
  (when (< (get store.counters FUEL) 0)
    (return PAUSED))
  (setv nodes store.nodes
        variable (get store.owners test))
  (while (and (<= (get nodes #(high TEST)) test) (= (owner store high) variable))
    (setv high (get nodes #(high HIGH))))
  (when (or (= low high) (and (= (get nodes #(high LOW)) low) (= (owner store high) variable)))
    (return high))
  (when (and (<= (get nodes #(low TEST)) test) (= (get nodes #(low HIGH)) high) (= (owner store low) variable))
    (return low))
  (interned store test low high (| (<< 1 (% variable 31)) (get nodes #(low BELOW)) (get nodes #(high BELOW)))))


(defn #^ int recalled [#^ Store store #^ int a #^ int b #^ int c]
  "Return the result cached under three numbers, or -1."
  (setv cache store.cache
        slot (& (scattered a b c) (- (len cache) 1)))
  (if (and (= (get cache #(slot 0)) a) (= (get cache #(slot 1)) b) (= (get cache #(slot 2)) c))
      (get cache #(slot 3))
      -1))


(defn #^ int remembered [#^ Store store #^ int a #^ int b #^ int c #^ int result]
  "Cache `result` under three numbers, over whatever was in its place, and return it."
  (setv cache store.cache
        slot (& (scattered a b c) (- (len cache) 1))
        (get cache #(slot 0)) a
        (get cache #(slot 1)) b
        (get cache #(slot 2)) c
        (get cache #(slot 3)) result)
  result)


(defn #^ int where-true [#^ Store store #^ int node #^ int test]
  "Return the canonical `node` where `test` holds. No test of `node` comes before `test`."
  (if (= (owner store node) (get store.owners test)) (get store.nodes #(node LOW)) node))


(defn #^ int where-false [#^ Store store #^ int node #^ int test]
  "Like `where-true`, where `test` fails."
  (if (= (get store.nodes #(node TEST)) test) (get store.nodes #(node HIGH)) node))


(defn #^ int ordered [#^ Store store #^ int test #^ int low #^ int high]
  "Like `made`, but for canonical `low` and `high` the result is canonical."
  (setv stack store.stack
        depth 0)
  (while True
    (setv top (min test (get store.nodes #(low TEST)) (get store.nodes #(high TEST)))
          result (if (= low high) low (recalled store test low high)))
    (when (and (< result 0) (< top test))
      (setv (get stack #(depth 0)) top
            (get stack #(depth 1)) low
            (get stack #(depth 2)) high
            (get stack #(depth 3)) -1
            depth (+ depth 1)
            low (where-true store low top)
            high (if (= (get store.owners top) (get store.owners test)) low (where-true store high top)))
      (continue))
    (when (< result 0)
      (setv result (made store test (where-true store low test) (where-false store high test))))
    (while (and (>= result 0) (> depth 0) (>= (get stack #((- depth 1) 3)) 0))
      (setv depth (- depth 1)
            result (remembered store test (get stack #(depth 1)) (get stack #(depth 2))
                               (made store (get stack #(depth 0)) (get stack #(depth 3)) result))))
    (when (or (< result 0) (= depth 0))
      (return result))
    (setv frame (- depth 1)
          (get stack #(frame 3)) result
          low (where-false store (get stack #(frame 1)) (get stack #(frame 0)))
          high (where-false store (get stack #(frame 2)) (get stack #(frame 0))))))


(defn #^ int load-rows [#^ Store store #^ Any rows #^ Any found #^ bool canonical]
  "Put the node of each of `rows` in `found`, and return the last."
  (for [i (range (get store.counters PLACE) (len rows))]
    (setv (get store.counters PLACE) i
          test (int (get rows #(i TEST)))
          low (int (get rows #(i LOW)))
          high (int (get rows #(i HIGH)))
          node (cond
                 (= test LEAF) (interned store (- (len store.owners) 1) low high 0)
                 canonical (ordered store test (int (get found low)) (int (get found high)))
                 True (made store test (int (get found low)) (int (get found high))))
          (get found i) node)
    (when (< node 0)
      (return PAUSED)))
  (get found (- (len rows) 1)))


(defn #^ int rehash [#^ Store store]
  "Enter each node in the new, empty slots of `store`."
  (setv nodes store.nodes
        count (get store.counters USED)
        (get store.counters USED) 0)
  (for [i (range count)]
    (interned store (int (get nodes #(i TEST))) (int (get nodes #(i LOW))) (int (get nodes #(i HIGH)))
              (int (get nodes #(i BELOW)))))
  count)


(defn #^ int mark-reached [#^ Store store #^ Any reached]
  "Extend `reached`, a flag for each node, to all that lies under the nodes flagged."
  (for [node (range (- (len reached) 1) -1 -1)]
    (when (and (get reached node) (get store.nodes #(node BELOW)))
      (setv (get reached (get store.nodes #(node LOW))) True
            (get reached (get store.nodes #(node HIGH))) True)))
  0)


(setv #^ (get list Callable) HELPERS [scattered interned owner made recalled remembered where-true where-false ordered])


(defn [cache] #^ None let-kernels-call [#^ Callable helper]
  "Make the plain function `helper` known to numba. It allocates nothing, so needs no reference counts."
  (import numba.extending [register-jitable])
  ((register-jitable :_nrt False :forceinline True) helper))


(defn #^ Any plainly [#^ Any value]
  "Return `value` with its arrays as memory views, which plain Python indexes faster and as plain numbers."
  (match value
    (np.ndarray) value.data
    (tuple) ((type value) #* (map plainly value))
    _ value))


(defclass Workshop []
  "Runs kernels on a store, which it refuels and grows within the limits of `meter`."

  ;; Steps taken by all workshops. One long job makes it endless.
  (setv steps-ever 0.0)

  (defn #^ None __init__ [self #^ np.ndarray owners #^ Meter meter]
    (setv self.owners (np.array [#* owners -1 -2] np.int32)
          self.pairing (len owners)
          self.meter meter
          self.steps 0
          self.steps-expected 0.0)
    (.clear self 0 0))

  (defn #^ None clear [self #^ int size #^ int depth]
    "Start again with room for `size` nodes, which may lie `depth` deep besides what the tests allow."
    (setv room (<< 256 (.bit-length (>> size 8)))
          self.store (Store (np.empty #(room 4) np.int32) (np.full (* 2 room) -1 np.int32)
                            (np.full #(room 4) -1 np.int32) self.owners
                            (np.empty #((+ depth (len self.owners)) 4) np.int32) (np.zeros 3 np.int64))))

  (defn #^ None allow [self #^ float rows]
    "Stop if so many `rows` at once are past the limit on nodes, or if time is up."
    (.spend self.meter 0)
    (when (> rows (* ROWS-A-NODE self.meter.limits.nodes))
      (.stop self.meter "nodes" self.meter.limits.nodes)))

  (defn #^ int call [self #^ Callable kernel #^ Any #* arguments]
    "Call `kernel` on the store and `arguments`."
    (when (> (+ self.steps self.steps-expected) STEPS-WORTH-COMPILING)
      (setv Workshop.steps-ever Inf))
    (when (< Workshop.steps-ever SHORT-JOBS-WORTH-COMPILING)
      (return (kernel #* (map plainly [self.store #* arguments]))))
    (for [helper HELPERS]
      (let-kernels-call helper))
    ((compiled kernel) self.store #* arguments))

  (defn #^ int advance [self #^ Callable kernel #^ Any #* arguments]
    "Run `kernel` until it ends or pauses. After a pause the store has room again."
    (setv counters self.store.counters
          fuel (min (max (// self.steps 4) 2048) (<< 1 21))
          (get counters FUEL) fuel
          result (.call self kernel #* arguments)
          spent (- fuel (int (get counters FUEL))))
    (+= self.steps spent)
    (+= Workshop.steps-ever spent)
    (.allow self (get counters USED))
    (when (= (get counters USED) (len self.store.nodes))
      (.grow self))
    result)

  (defn #^ None grow [self]
    "Double the room for nodes."
    (setv old self.store
          room (* 2 (len old.nodes)))
    (.allow self (* 0.9 room))
    (setv self.store (._replace old :nodes (lengthened old.nodes room) :slots (np.full (* 2 room) -1 np.int32)
                                :cache (if (> room (<< 1 22)) old.cache (np.tile old.cache #(2 1)))))
    (.call self rehash))

  (defn #^ int load [self #^ np.ndarray rows * #^ bool [canonical True] #^ float [steps Inf]]
    "Make the diagram `rows` all that is in the store. Return its root, or PAUSED after so many `steps`."
    (.allow self (len rows))
    (.clear self (len rows) (if canonical 0 (len rows)))
    (setv found (np.empty (len rows) np.int32)
          end (+ self.steps steps)
          root PAUSED)
    (while (and (= root PAUSED) (< self.steps end))
      (setv root (.advance self load-rows rows found canonical)))
    root)

  (defn #^ np.ndarray rows [self #^ int root]
    "Return the diagram of the node `root`."
    (setv reached (= (np.arange (+ root 1)) root))
    (.call self mark-reached reached)
    (setv kept (get (cut self.store.nodes (+ root 1)) reached)
          inner (!= (get kept #(... [BELOW])) 0)
          children (get kept #(... [LOW HIGH]))
          places (- (np.cumsum reached :dtype np.int32) 1))
    (np.ascontiguousarray (np.hstack [(np.where inner (get kept #(... [TEST])) LEAF)
                                      (np.where inner (.take places children :mode "clip") children)]))))


(defn #^ np.ndarray lengthened [#^ np.ndarray rows #^ int count]
  "Return `rows` followed by rows of zeros, `count` in all."
  (setv longer (np.zeros #(count #* (cut rows.shape 1 None)) rows.dtype)
        (cut longer (len rows)) rows)
  longer)
