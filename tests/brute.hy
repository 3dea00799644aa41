"Small random spaces and trees of all four kinds, and brute force to hold qo against."

(import itertools [pairwise product]
        pathlib [Path]
        quasiopt.trees.nodes [leaf split]
        quasiopt.trees.spaces [optional rank space unbounded]
        quasiopt.trees.spans [Span narrowed]
        quasiopt.trees.strategies [Strategy])

(setv DATA (/ (. (Path __file__) parent parent) "examples" "data")
      NAMES ["x" "table mood" "lambda" "N" "pi" "é-1" "split" "a\"b"])


(defn random-space [rng [most 3]]
  "Return a space of up to `most` variables with awkward names. Reals are cut only at halves."
  (space (dfor name (.sample rng NAMES (.randint rng 1 most))
               :setv spec (.choice rng [(range (.randint rng -2 1) (.randint rng 3 7))
                                        #(0.0 (float (.randint rng 1 3)))
                                        (unbounded (.choice rng [(range 4) #(0.0 2.0)]))
                                        (rank #* (cut ["low" "mid" "so high" "top"] (.randint rng 2 4)))
                                        (cut ["calm" "wild" "True" 7 "act"] (.randint rng 2 5))])
               name (if (< (.random rng) 0.25) (optional spec 0.2) spec))))


(defn random-limits [rng given]
  "Return a space with the names and kinds of `given`, in which each variable may be open, missing or narrower."
  (space (dfor v given
               :setv maybe (fn [] (< (.random rng) 0.5))
               v.name (.changed v :missing (.choice rng [None None 0.0 0.2])
                                :open (and (in v.kind ["one-of" "int"]) (maybe))
                                :unbounded (and (not v.values) (maybe))
                                :domain (cond
                                          (or (= v.kind "rank") (maybe)) (.domain v)
                                          v.values (.sample rng v.values (.randint rng 1 (len v.values)))
                                          True [v.low (+ v.low 1)])))))


(defn random-spans [rng variable open]
  "Return a random partition of the span `open`."
  (if variable.ordered
      (do (setv points (lfor step (range -8 16)
                             :setv point (if (= variable.kind "real") (/ step 2) step)
                             :if (and (< open.low point open.high) (<= variable.low point variable.high))
                             point)
                ends [open.low #* (sorted (.sample rng points (min (len points) (.randint rng 1 2)))) open.high]
                spans (lfor [low high] (zip ends (cut ends 1 None)) :if (< low high) (Span low high 0))))
      (do (setv groups [0 0 0])
          (for [code (range variable.code-count)]
            (|= (get groups (.randrange rng 3)) (& open.bits (<< 2 code))))
          (setv spans (lfor bits groups :if bits (Span 0 0 bits)))))
  (when (& open.bits 1)
    (.append spans (Span 0 0 0))
    (setv i (.randrange rng (len spans))
          (get spans i) (._replace (get spans i) :bits (| (. spans [i] bits) 1))))
  (list (filter None spans)))


(defn random-tree [rng space [depth 3] [actions #("fold" "call" "raise")] [box None]]
  "Return a tree that splits any variable at any node, with no dead branch."
  (setv box (or box space.whole))
  (when (or (= depth 0) (< (.random rng) 0.1))
    (return (leaf (.choice rng actions))))
  (setv i (.randrange rng (len space)))
  (split (get space i)
         (lfor span (random-spans rng (get space i) (get box i))
               #(span (random-tree rng space (- depth 1) actions (narrowed box i span))))))


(defn random-strategy [rng [space None] [name "s"] #** options]
  (setv space (or space (random-space rng)))
  (Strategy name space (random-tree rng space #** options)))


(defn shared-strategy [rng levels]
  "Return a strategy of four distinct nodes a level, and so of 4 ^ `levels` pathways."
  (setv whole (space (dfor i (range levels) f"b{i}" (range 100)))
        nodes (list (map leaf "abcd")))
  (for [variable (reversed whole.variables)]
    (setv nodes (lfor _ nodes
                      :setv points [-1 #* (sorted (.sample rng (range 5 95) 3)) 99]
                      (split variable (gfor [[low high] child] (zip (pairwise points) (.sample rng nodes 4))
                                            #((Span low high 0) child))))))
  (Strategy "shared" whole (get nodes 0)))


(defn weighted-values [variable]
  "Return a value from each cell of `variable`, and each possible point, with its share of volume."
  (setv inner (cond
                variable.values (lfor value variable.values #(value 1))
                (= variable.kind "int") (lfor value (range variable.low (+ variable.high 1)) #(value 1))
                True (lfor step (range (int (* 4 variable.low)) (+ (int (* 4 variable.high)) 1))
                           #((/ step 4) (% step 2))))
        scale (/ (- 1 (or variable.missing 0)) (sum (gfor [_ weight] inner weight))))
  (+ (lfor [value weight] inner #(value (* weight scale)))
     (if variable.unbounded [#((- variable.low 9) 0) #((+ variable.high 9) 0)] [])
     (if variable.other [#((if (in str (map type variable.values)) "unlisted" 99) 0)] [])
     (if (is variable.missing None) [] [#(None variable.missing)])))


(defn weighted-situations [space]
  "Return a situation in every cell of `space`, with its share of volume."
  (lfor cell (product #* (map weighted-values space))
        #((dict (zip space.names (gfor [value _] cell value))) (hy.I.math.prod (gfor [_ weight] cell weight)))))


(defn all-situations [space]
  (lfor [situation _] (weighted-situations space) situation))


(defn slow-decide [strategy situation]
  "Return the action in `situation` by reading the tree as the s-expression that it is."
  (setv node strategy.root)
  (while (= (get node 0) "split")
    (setv [_ name #* branches] node
          value (get situation name)
          order (. strategy space [name] values)
          position (fn [v] (if order (.index order v) v))
          node (next (gfor [#* label child] branches
                           :setv first (get label 0)
                           :if (cond
                                 (is value None) (in :missing label)
                                 (and order (not-in value order)) (in :other label)
                                 (in first [:missing :other]) False
                                 (isinstance first tuple) (in value first)
                                 True (<= (position value) (position first)))
                           child))))
  (get node 1))
