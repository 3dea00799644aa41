"How the totals of a sum or a mean become final scores, as steps of arithmetic that Python and SQL share.

The steps follow trees.combiners one rounding at a time, so that single precision gives the same digits."

(import collections.abc [Callable]
        typing [NamedTuple]
        quasiopt.trees.combiners [addends rounds]
        quasiopt.trees.nodes [Ensemble]
        quasiopt.trees.walks [leaves])


(defclass Dialect [NamedTuple]
  "How one language writes what the two do not write alike."
  #^ Callable number
  #^ Callable exp
  #^ Callable log1p
  #^ Callable greatest)


(defn #^ (get tuple #(int int)) score-shape [#^ Ensemble root]
  "Return how many numbers each member of `root` gives, and how often each score is added to."
  (setv width (get (. (addends root.combiner (lfor one (leaves root) one.action)) shape) 1))
  #(width (rounds root.combiner (* width (len root.children)))))


(defn #^ (get list Callable) score-steps [#^ Ensemble root #^ Dialect dialect]
  "Return the steps, each a function from the terms for some numbers to the expressions for the next."
  (setv how root.combiner
        scale (float (how.start.dtype.type (.option how "scale")))
        one (dialect.number 1.0)
        each (fn [spell] (fn [terms] (list (map spell terms))))
        by-last (fn [sign] (fn [terms] (lfor term (cut terms -1) f"{term} {sign} {(get terms -1)}"))))
  [#* (if (= how.name "mean") [(each (fn [x] f"{x} / {(dialect.number (float (get (score-shape root) 1)))}"))] [])
   #* (if (= scale 1) [] [(each (fn [x] f"{x} * {(dialect.number scale)}"))])
   #* (get {"identity" []
            "exp" [(each dialect.exp)]
            "logistic" [(each (fn [x] (dialect.exp f"-{x}"))) (each (fn [x] f"{one} + {x}"))
                        (each (fn [x] f"{one} / {x}"))]
            "softmax" [(fn [terms] [#* terms (dialect.greatest terms)]) (by-last "-") (each dialect.exp)
                       (fn [terms] [#* terms (.join " + " terms)]) (by-last "/")]
            "softplus" [(each dialect.exp) (each dialect.log1p)]
            "square" [(each (fn [x] f"{x} * abs({x})"))]}
           (.option how "link"))])


(defn #^ (get list (get tuple #(tuple list))) contests [#^ Ensemble root #^ (get list str) terms]
  "Return the labels of each output, and the `terms` that score them: one each, or one for a pair."
  (setv outputs root.combiner.outputs
        left (iter terms)
        paired (< (len terms) (sum (map len outputs))))
  (lfor labels outputs #(labels (lfor _ (if paired [0] labels) (next left)))))
