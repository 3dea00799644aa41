"Strategies over different spaces, brought onto one."

(import collections [Counter]
        collections.abc [Callable Sequence]
        typing [Any]
        quasiopt.support.errors [QoError listing]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.nodes [Ensemble Node Split coalesced leaf rebuilt split]
        quasiopt.trees.partitions [widest]
        quasiopt.trees.spaces [Space name-key]
        quasiopt.trees.spans [MISSING-BIT NOTHING ONLY-MISSING Span interval meet]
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
  (setv #^ dict namesakes {}
        key (name-matcher spaces))
  (for [space spaces
        v space]
    (.append (.setdefault namesakes (key v.name) []) v))
  (Space (map common-variable (.values namesakes))))


(defn #^ Callable name-matcher [#^ (get Sequence Space) spaces]
  "Return the key on which names in `spaces` match: `name-key`, unless one space has two names with that key."
  (setv unclear (sfor space spaces [key count] (.items (Counter (map name-key space.names))) :if (> count 1) key))
  (fn [name] (if (in (name-key name) unclear) name (name-key name))))


(defn #^ Variable common-variable [#^ (get Sequence Variable) namesakes]
  "Return the variable that takes every value that any of `namesakes` takes.

  Its volume lies in the ranges that were declared, if any were, and not in those that were inferred."
  (setv name (min (gfor v namesakes v.name) :key (fn [name] (.count name "_")))
        kind (common-kind namesakes)
        ranged (or (lfor v namesakes :if (not v.unbounded) v) namesakes))
  (variable name kind
            (match kind
              "one-of" (dict.fromkeys (gfor v namesakes value v.values value))
              "rank" (common-order namesakes)
              _ #((min (gfor v ranged v.low)) (max (gfor v ranged v.high))))
            :unbounded (any (gfor v namesakes v.unbounded))
            :missing (max (gfor v namesakes :if (is-not v.missing None) v.missing) :default None)
            :open (match kind
                    "one-of" (any (gfor v namesakes v.open))
                    "int" (all (gfor v namesakes v.open))
                    _ False)))


(defn #^ str common-kind [#^ (get Sequence Variable) namesakes]
  "Return the kind of all of `namesakes`. An open int takes fractions, so it can stand beside a real."
  (setv kinds (sorted (sfor v namesakes v.kind)))
  (when (and (> (len kinds) 1) (not (all (gfor v namesakes (or (= v.kind "real") (and v.open v.ordered))))))
    (raise (QoError (+ f"{(. namesakes [0] name) !r} is {(get kinds 0)} in one strategy and "
                       f"{(get kinds 1)} in another. Give it one kind."))))
  (get kinds -1))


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
  (setv changes (dfor [old new] (.items (counterparts strategy.space space)) :if (is-not old new) old new)
        owns (dfor [old new] (.items changes) old (moved-span old.whole old new)))
  (defn #^ Node moved [#^ Node node #^ list children]
    (cond
      (isinstance node Ensemble) (rebuilt node (gfor child children (guarded child changes)))
      (and (isinstance node Split) (in node.variable changes))
        (moved-split node (get changes node.variable) (get owns node.variable) children)
      True (rebuilt node children)))
  (setv root (if changes (fold strategy.root (fn [old] old) moved) strategy.root))
  (Strategy strategy.name space (if (isinstance root Ensemble) root (guarded root changes)) strategy.report))


(defn #^ dict counterparts [#^ Space own #^ Space space]
  "Return for each variable of `own` the one of that name in `space`."
  (setv key (name-matcher [own space])
        by-key (dfor v space (key v.name) v))
  (dfor old own old (or (.get by-key (key old.name)) (get space old.name))))


(defn #^ Span moved-span [#^ Span span #^ Variable old #^ Variable new]
  "Return the least span of `new` that holds the values that `span` holds of `old`."
  (when (not old.values)
    (return (meet (if (= new.kind old.kind)
                      span
                      (meet (Span (float span.low) (float span.high) span.bits) (. old (as-real) whole)))
                  new.whole)))
  (setv unlisted (& span.bits old.other.bits)
        codes (lfor value [#* (.values-in old span)
                           #* (gfor value (if unlisted new.values [])
                                    :if (and (not-in value old.codes) (.other? old value))
                                    value)]
                    :if (in value new.codes)
                    (get new.codes value))
        missing (& span.bits new.whole.bits MISSING-BIT))
  (if old.ordered
      (interval (- (min codes :default 1) 1) (max codes :default 0) missing)
      (Span 0 0 (| missing (if unlisted new.other.bits 0) (sum (gfor code codes (<< 2 code)))))))


(defn #^ Node moved-split [#^ Split node #^ Variable new #^ Span own #^ list children]
  "Return the split `node` on the variable `new`, of which its variable takes the values `own`."
  ;; A one-of's widest branch may hold thousands of values. They are whatever the others leave.
  (setv rest (if new.ordered None (widest node.spans))
        parts (lfor [i span] (enumerate node.spans) (if (= i rest) NOTHING (moved-span span node.variable new))))
  (when (is-not rest None)
    (setv (get parts rest) (Span 0 0 (- own.bits (sum (gfor part parts part.bits))))))
  (setv branches (lfor [part child] (zip parts children) :if part #(part child)))
  (if branches (split new branches) (leaf UNDEFINED)))


(defn #^ (get list (get tuple #(Span bool))) accepted [#^ Variable old #^ Variable new]
  "Return the values of `new` in rising spans, each with whether `old` takes them."
  (setv own (moved-span old.whole old new))
  (coalesced new [#* (cond
                       (not new.ordered) [#((Span 0 0 (& own.bits (bnot MISSING-BIT))) True)
                                          #((Span 0 0 (& new.whole.bits (bnot (| own.bits MISSING-BIT)))) False)]
                       new.values (gfor [code value] (enumerate new.values) #((Span (- code 1) code 0) (in value old.codes)))
                       True [#((interval new.whole.low own.low) False)
                             #((interval own.low own.high) True)
                             #((interval own.high new.whole.high) False)])
                  #((meet ONLY-MISSING new.whole) (is-not old.missing None))]))


(defn #^ Node guarded [#^ Node root #^ dict changes]
  "Return `root` under tests that make it UNDEFINED outside each old variable in `changes`."
  (for [[old new] (.items changes)]
    (setv cells (accepted old new))
    (when (not (all (gfor [_ inside] cells inside)))
      (setv root (split new (lfor [span inside] cells #(span (if inside root (leaf UNDEFINED))))))))
  root)
