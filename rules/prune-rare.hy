"Lossy pruning: a subtree that nearly always ends at one leaf becomes that leaf."

(extend-rules "tidy")

(defparam purity 0.95
  "The share of a subtree's volume that one leaf must hold to stand for it.")

(defrule keep-dominant-leaf :on prune
  "Replace a subtree by the leaf that nearly all of it leads to."
  (?tree :as (split ??))
  :setv ((?leaf ?share) ??) (leaves ?tree)
  :when (>= ?share purity)
  => ?leaf
  :example (with {purity 0.9 leaves (fn [tree] [#(#("act" "a") 0.97) #(#("act" "b") 0.03)])}
             (split x (96 (act a)) (99 (act b))) => (act a)))
