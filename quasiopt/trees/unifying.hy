"Strategies over different spaces, brought onto one."

(import collections.abc [Sequence]
        typing [Any]
        quasiopt.support.errors [QoError listing]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.nodes [Ensemble Node Split coalesced leaf rebuilt split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span interval meet]
        quasiopt.trees.strategies [Strategy checked-strategies]
        quasiopt.trees.variables [Variable variable]
        quasiopt.trees.walks [fold])


(defn #^ (get list Strategy) unify [#^ Any strategies]
  "Return `strategies` with distinct names, all over one space that matches variables by name."
  (setv given (checked-strategies strategies)
        common (common-space (lfor strategy given strategy.space)))
  (lfor strategy given (over strategy common)))


(defn #^ Space common-space [#^ (get Sequence Space) spaces]
  "Return the space that holds all of `spaces`, with variables in order of first appearance."
  (setv #^ dict namesakes {})
  (for [space spaces
        v space]
    (.append (.setdefault namesakes v.name []) v))
  (Space (map common-variable (.values namesakes))))


(defn #^ Variable common-variable [#^ (get Sequence Variable) namesakes]
  "Return the variable that holds all of `namesakes`.

  What was declared beats what was only tolerated: a range beats an unbounded
  one, and a ban on missing values beats a missing share of 0."
  (setv first (get namesakes 0)
        kinds (sorted (sfor v namesakes v.kind))
        bounded (lfor v namesakes :if (not v.unbounded) v)
        ranged (or bounded namesakes)
        missing (lfor v namesakes v.missing))
  (when (> (len kinds) 1)
    (raise (QoError f"{first.name !r} is {(get kinds 0)} in one strategy and {(get kinds 1)} in another. Give it one kind.")))
  (variable first.name first.kind
            (match first.kind
              "one-of" (dict.fromkeys (gfor v namesakes value v.values value))
              "rank" (common-order namesakes)
              _ #((min (gfor v ranged v.low)) (max (gfor v ranged v.high))))
            (not bounded)
            (max (filter None missing) :default (if (in None missing) None 0.0))))


(defn #^ tuple common-order [#^ (get Sequence Variable) ranks]
  "Return the longest order among `ranks`, which must hold each of the others."
  (setv longest (max ranks :key (fn [v] (len v.values))))
  (for [v ranks]
    (when (!= (tuple (gfor value longest.values :if (in value v.codes) value)) v.values)
      (raise (QoError (+ f"The rank {v.name !r} runs {(listing v.values)} in one strategy and "
                         f"{(listing longest.values)} in another. Give it one order.")))))
  longest.values)


(defn #^ Strategy over [#^ Strategy strategy #^ Space space]
  "Return `strategy` on `space`, which has each of its variables by name and kind.

  Where its own space did not reach, its action is UNDEFINED."
  (when (= strategy.space space)
    (return strategy))
  (setv changes (dfor old strategy.space :if (is-not old (get space old.name)) old (get space old.name)))
  (defn #^ Node moved [#^ Node node #^ list children]
    (cond
      (isinstance node Ensemble) (rebuilt node (gfor child children (guarded child changes)))
      (and (isinstance node Split) (in node.variable changes))
        (moved-split node (get changes node.variable) children)
      True (rebuilt node children)))
  (setv root (if changes (fold strategy.root (fn [old] old) moved) strategy.root))
  (Strategy strategy.name space (if (isinstance root Ensemble) root (guarded root changes)) strategy.report))


(defn #^ Span moved-span [#^ Span span #^ Variable old #^ Variable new]
  "Return the least span of `new` that holds the values that `span` holds of `old`."
  (setv codes (lfor value (if old.values (.values-in old span) []) :if (in value new.codes) (get new.codes value))
        missing (& span.bits new.whole.bits MISSING-BIT))
  (cond
    (not old.values) (meet span new.whole)
    (not old.ordered) (Span 0 0 (| missing (sum (gfor code codes (<< 2 code)))))
    True (interval (- (min codes :default 1) 1) (max codes :default 0) missing)))


(defn #^ Node moved-split [#^ Split node #^ Variable new #^ list children]
  "Return the split `node` on the variable `new`."
  (setv branches (lfor [span child] (zip node.spans children)
                       :setv part (moved-span span node.variable new)
                       :if part
                       #(part child)))
  (if branches (split new branches) (leaf UNDEFINED)))


(defn #^ Node guarded [#^ Node root #^ dict changes]
  "Return `root` under tests that make it UNDEFINED outside each old variable in `changes`."
  (for [[old new] (.items changes)]
    (setv own (moved-span old.whole old new)
          pieces (if new.values
                     (lfor [code value] (enumerate new.values)
                           #((if new.ordered (Span (- code 1) code 0) (Span 0 0 (<< 2 code))) (in value old.codes)))
                     [#((interval new.whole.low own.low) False)
                      #((interval own.low own.high) True)
                      #((interval own.high new.whole.high) False)])
          cells (coalesced new [#* pieces #((meet ONLY-MISSING new.whole) (is-not old.missing None))]))
    (when (not (all (gfor [_ inside] cells inside)))
      (setv root (split new (lfor [span inside] cells #(span (if inside root (leaf UNDEFINED))))))))
  root)
