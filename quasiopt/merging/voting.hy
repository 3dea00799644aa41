"Several strategies as one, by a vote or by any function of their actions."

(import typing [Any]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.ensembles [expand]
        quasiopt.trees.nodes [ensemble]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [unify])


(defn #^ Strategy vote [#^ Any strategies]
  "Return the exact majority of `strategies`. A tie goes to the smallest action."
  (setv voters (unify strategies)
        space (. voters [0] space))
  (Strategy "vote" space (expand (ensemble (combiner "vote") (gfor voter voters voter.tree)) space)))
