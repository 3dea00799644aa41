"Which input each part of a combined strategy came from."

(import typing [Any]
        quasiopt.merging.simplifying [simplify]
        quasiopt.optimizing.contests [partition]
        quasiopt.support.limits [Meter]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [SMALLER-TREE leaves map-leaves])


(defn #^ (| str None) donor [#^ Leaf end]
  "Return the input that is credited with a leaf of the choices."
  (get (.note end "from" [None]) 0))


(defn #^ Any origin [#^ (get list tuple) offers]
  "Return an input that is in each of `offers`, or else the foremost of each."
  (setv common (lfor offer offers name offer :if (all (gfor other offers (in name other))) name))
  (if common (get common 0) (or (tuple (sorted (sfor offer offers (get offer 0)))) None)))


(defn #^ Node signed-tree [#^ Space space #^ Node choices #^ float effort]
  "Return `choices` simplified, with each leaf's :from naming the input, or inputs, that it came from.

  The names go on last, so that they never keep equal actions apart."
  (setv parts (partition space (. (simplify (Strategy "choices" space choices) :effort effort) tree))
        #^ list offers (lfor _ parts.leaves {}))
  (for [end (leaves (overlay [parts.numbers.root choices]
                             (fn [ends] (leaf #((. ends [0] action) (.note (get ends 1) "from"))))
                             (Meter "Tracing the parts" SMALLER-TREE)))
        :setv [number sources] end.action
        :if sources]
    (setv (get offers number sources) None))
  (map-leaves (fn [end] (leaf (. parts leaves [end.action] action) :from (origin (list (get offers end.action)))))
              parts.numbers.root))
