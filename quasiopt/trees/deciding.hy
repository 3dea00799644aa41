"Taking a strategy's action in one situation."

(import bisect [bisect bisect-left]
        collections.abc [Callable Mapping Sequence]
        functools [cached-property]
        itertools [accumulate]
        math [inf]
        random [Random]
        typing [Any]
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [UNDEFINED likeliest shares]
        quasiopt.trees.combiners [combine]
        quasiopt.trees.nodes [Ensemble Leaf Node Split leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT members]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [row-shares uses])

(setv WALKS-BEFORE-COMPILING 500)


(defn #^ (get tuple #(list list)) steps [#^ Split node]
  "Return `node` as rising points and one more child: a code goes to the first point not under it.

  No point is under NaN, so the missing value takes the first child. This one form
  serves every kind of variable, in every evaluator."
  (setv ends (sorted (gfor [span child] (.branches node)
                           end [#* (if (& span.bits MISSING-BIT) [(- inf)] [])
                                #* (if (< span.low span.high) [span.high] (members span))]
                           #(end child))
                     :key (fn [pair] (get pair 0)))
        kept (lfor [[end child] [_ after]] (zip ends (cut ends 1 None)) :if (is-not child after) #(end child)))
  #((lfor pair kept (get pair 0)) (lfor pair [#* kept (get ends -1)] (get pair 1))))


(defclass Decider []
  "What one strategy keeps between decisions."

  (defn #^ None __init__ [self #^ Space space #^ Node root]
    (setv self.space space
          self.root root
          self.tested (uses root)
          #^ dict self.tests {}
          self.walks 0
          #^ Callable self.decide self.decide-by-walking))

  (defn #^ (get list float) encode [self #^ Mapping situation]
    "Return the codes of `situation`, which needs only the variables that are tested."
    (.encode self.space situation self.tested))

  (defn #^ Leaf walk [self #^ Any node #^ (get Sequence float) codes]
    "Return the leaf that `codes` reach from `node`."
    (when (isinstance node Ensemble)
      (return (leaf (combine node.combiner (lfor member node.children (. self (walk member codes) action))))))
    (while node.children
      (setv [position points children]
            (or (.get self.tests node)
                (.setdefault self.tests node #((get self.space.positions node.variable) #* (steps node))))
            node (get children (bisect-left points (get codes position)))))
    node)

  (defn #^ Any decide-by-walking [self #^ Mapping situation]
    "Return the likeliest action in `situation`. A tree in steady use gets a function of its own."
    (+= self.walks 1)
    (when (and (= self.walks WALKS-BEFORE-COMPILING) (not (isinstance self.root Ensemble)))
      (import quasiopt.trees.specializing [specialized])
      (setv self.decide (specialized self)))
    (defined (likeliest (. self (walk self.root (.encode self situation)) action)) situation))

  (defn [cached-property] #^ bool learned [self]
    "Whether the tree was made from rows."
    (bool (row-shares self.root)))

  (defn [cached-property] #^ Any router [self]
    "The flat form that decides many rows at once."
    (import quasiopt.trees.routing [Router])
    (Router self.space self.root)))


(defn #^ Any defined [#^ Any action #^ Mapping situation]
  "Return `action`, unless the strategy has none in `situation`."
  (when (is action UNDEFINED)
    (raise (QoError f"The strategy has no action in the situation {situation !r}.")))
  action)


(defn #^ Leaf leaf-at [#^ Strategy strategy #^ Mapping situation]
  "Return the leaf of `strategy` in `situation`, with its notes and all of its actions."
  (.walk (. (checked-strategy strategy) decider) strategy.root (.encode strategy.decider situation)))


(defn #^ Any decide [#^ Strategy strategy #^ Mapping situation #^ Any [seed None]]
  "Return the action of `strategy` in `situation`, a dict from variable name to value.

  Where a leaf holds several actions this is the likeliest. With `seed`, a number or
  a random generator, it is drawn by their shares."
  (when (and (is seed None) (is (type strategy) Strategy))
    (return (strategy.decider.decide situation)))
  (setv [actions weights] (zip #* (shares (. (leaf-at strategy situation) action)))
        chance (.random (if (hasattr seed "random") seed (Random seed))))
  (defined (get actions (bisect (list (accumulate (cut weights -1))) chance)) situation))
