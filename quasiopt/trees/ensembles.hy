"An ensemble as one tree."

(import quasiopt.support.limits [Meter]
        quasiopt.trees.combiners [combine]
        quasiopt.trees.joins [join]
        quasiopt.trees.nodes [Ensemble Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.walks [SMALLER-TREE])


(defn #^ Node expand [#^ Ensemble root #^ Space space]
  "Return the canonical tree that acts as the ensemble `root` does."
  (join space root.children
        (fn [leaves] (leaf (combine root.combiner (lfor one leaves one.action))))
        (Meter "Expanding the ensemble" SMALLER-TREE)))
