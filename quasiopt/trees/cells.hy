"The cells into which some trees cut a space, and the way between those trees and diagrams."

(import collections.abc [Callable Generator Iterable Sequence]
        itertools [accumulate groupby]
        operator [itemgetter]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.limits [Meter check-time]
        quasiopt.support.recursion [unwind]
        quasiopt.trees.diagrams [LEAF]
        quasiopt.trees.nodes [Leaf Node Split reduced-split]
        quasiopt.trees.partitions [SpanIndex shape-key value-groups widest]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [ONLY-MISSING Span has-present? hull meet]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [postorder])


(defclass Question [NamedTuple]
  "Two sides of one variable. From its first cell up, the side changes at each of the `tests`."
  #^ Variable variable
  #^ (get tuple #(int ...)) tests
  #^ Span low
  #^ Span high)


(defn #^ (get dict #(Variable list)) shapes-by-variable [#^ Space space #^ (get Iterable list) orders]
  "Return the spans of each distinct split on each variable, top first, in trees whose nodes are in postorder."
  (setv #^ dict shapes (dfor variable space variable {}))
  (for [order orders
        node (reversed order)
        :if (isinstance node Split)]
    (setv (get shapes node.variable (shape-key node.spans)) node.spans))
  (dfor [variable found] (.items shapes) variable (list (.values found))))


(defn #^ (get list Span) cut-up [#^ Variable variable #^ (get Iterable (get Sequence Span)) shapes]
  "Return the cells that splits of these `shapes` make. The missing value is a cell, and comes first.

  A one-of's cells are so ordered that the groups of the earlier shapes lie together."
  (setv whole variable.whole)
  (when variable.ordered
    (setv points (sorted (sfor shape shapes span shape :if (< span.low span.high) span.high)))
    (return [#* (if whole.bits [ONLY-MISSING] [])
             #* (gfor [low high] (zip [whole.low #* points] points) (Span low high 0))]))
  (lfor [span _] (value-groups (list shapes)) span))


(defn #^ (get list (get tuple #(int int))) run-ends [#^ SpanIndex cells #^ (get Sequence Span) spans]
  "Return the place of each of a one-of's `cells` at which a run in one of `spans` may end, with that span's place."
  (setv rest (widest spans)
        holders (dfor [i span] (enumerate spans) :if (!= i rest) place (.overlapping cells span) place i))
  (lfor place (sorted #{#* holders #* (gfor place holders :if place (- place 1)) (- (len cells.spans) 1)})
        #(place (.get holders place rest))))


(defclass Cells []
  "The cells of each variable that the trees `roots` split, and a numbered test between each two."

  (defn #^ None __init__ [self #^ Space space #^ (get Sequence Node) roots]
    (setv self.orders (dfor root roots root (postorder root))
          self.shapes (shapes-by-variable space (.values self.orders))
          #^ dict self.cells {}
          #^ dict self.indexes {}
          #^ dict self.first {}
          #^ (get list Question) self.tests []
          #^ dict self.chains {}
          owners [])
    (for [[variable shapes] (.items self.shapes)
          :if shapes]
      (setv spans (cut-up variable shapes)
            (get self.cells variable) spans
            (get self.indexes variable) (SpanIndex spans)
            (get self.first variable) (len self.tests))
      (for [[low high] (zip (accumulate (cut spans -1) hull)
                            (reversed (list (accumulate (cut spans None 0 -1) hull))))]
        (.append owners (len self.cells))
        (.append self.tests (Question variable #((len self.tests)) low high))))
    (setv self.owners (np.array owners np.int32)
          self.test-at (dfor [i test] (enumerate self.tests) :if (has-present? test.low)
                             #(test.variable test.low.high) i)))

  (defn #^ Question question [self #^ Variable variable #^ Span side]
    "Return the question that parts `side`, a union of cells of a one-of, from the rest."
    (setv sides [side (Span 0 0 (- variable.whole.bits side.bits))]
          [_ #* runs] (.chain self variable sides))
    (Question variable (tuple (gfor [test _] (reversed runs) test))
              #* (if (& side.bits (. self cells [variable] [0] bits)) sides (reversed sides))))

  (defn #^ (get list (get tuple #(int int))) chain [self #^ Variable variable #^ (get Sequence Span) spans]
    "Return a split as runs of cells, the last first: the test that ends each run, and its branch."
    (setv first (get self.first variable)
          ends (if variable.ordered
                   (+ (lfor [i span] (enumerate spans) :if span.bits #(first i))
                      (lfor [i span] (enumerate spans) :if (< span.low span.high)
                            #((.get self.test-at #(variable span.high) (len self.tests)) i)))
                   (lfor [place i] (run-ends (get self.indexes variable) spans) #((+ first place) i))))
    (lfor [_ run] (groupby (reversed ends) (itemgetter 1)) (next run)))

  (defn #^ (get tuple #(np.ndarray list)) diagram [self #^ Node root]
    "Return the diagram of `root`, one of the roots, and the leaves that its values stand for."
    (setv #^ list rows []
          #^ list leaves []
          #^ dict places {})
    (for [node (get self.orders root)]
      (check-time)
      (if node.children
          (do (setv shape #(node.variable (shape-key node.spans))
                    [[_ last] #* runs] (or (.get self.chains shape)
                                           (.setdefault self.chains shape (.chain self node.variable node.spans)))
                    place (get places (get node.children last)))
              (for [[test branch] runs]
                (.append rows #(test (get places (get node.children branch)) place))
                (setv place (- (len rows) 1))))
          (do (setv place (len rows))
              (.append rows #(LEAF (len leaves) (len leaves)))
              (.append leaves node)))
      (setv (get places node) place))
    #((np.array (cut rows (+ place 1)) np.int32) leaves)))


(defn #^ Node tree-of [#^ Any root #^ Callable look #^ Meter meter]
  "Return the tree under `root`, where `(look node)` is a leaf, or a question and its two nodes.

  Questions on one variable that follow each other become one split."
  (defn #^ Generator step [#^ Any node]
    (setv found (look node))
    (when (isinstance found Leaf)
      (return found))
    (setv [top low high] found
          variable top.variable
          waiting [#(top.high high) #(top.low low)]
          #^ list branches [])
    (while waiting
      (setv [open part] (.pop waiting)
            found (look part))
      (if (or (isinstance found Leaf) (is-not (. found [0] variable) variable))
          (.append branches #(open (yield part)))
          (for [[side child] [#((. found [0] high) (get found 2)) #((. found [0] low) (get found 1))]
                :setv rest (meet open side)
                :if rest]
            (.append waiting #(rest child)))))
    (.spend meter (len branches))
    (return (reduced-split variable (sorted branches :key (fn [branch] (. branch [0] low))))))
  (unwind step root))
