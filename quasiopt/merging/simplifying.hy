"The same behaviour in few leaves."

(import collections.abc [Sequence]
        quasiopt.trees.nodes [leaf]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [map-leaves trim])


(defn #^ Strategy simplify [#^ Strategy strategy * #^ (get Sequence str) [notes #()]]
  "Return a strategy that acts as `strategy` does, in no more leaves. Only the `notes` named are kept."
  (setv root (map-leaves (fn [old] (leaf old.action #** (dfor name notes name (.note old name))))
                         (. (checked-strategy strategy) tree)))
  (Strategy strategy.name strategy.space (trim root strategy.space)))
