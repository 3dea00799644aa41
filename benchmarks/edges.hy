"Rows that try a model where imports go wrong: on each threshold, beside it, and at missing values."

(import numpy :as np
        quasiopt.trees.nodes [Split]
        quasiopt.trees.walks [postorder])


(defn edge-values [points]
  "Return `points`, their float32 neighbours, and the doubles on either side of all those."
  (setv single (np.array points np.float32)
        near (np.concatenate [points single #* (gfor end [-1e38 1e38] (np.nextafter single (np.float32 end)))]))
  (np.concatenate [near (np.nextafter near Inf) (np.nextafter near (- Inf))]))


(defn edge-rows [strategy data count rng]
  "Return `count` coded rows of `data`, with a third of the values moved to an edge, and some to missing."
  (setv rows (np.array (get data (.integers rng (len data) :size count)) float)
        points (dfor variable strategy.space variable [0.0]))
  (for [node (postorder strategy.root) :if (isinstance node Split)]
    (.extend (get points node.variable) (gfor span node.spans :if (< (abs span.high) 1e30) span.high)))
  (for [[variable column] (zip strategy.space rows.T)]
    (setv luck (.random rng count)
          moved (< luck 0.3))
    (when (= variable.kind "real")
      (setv (get column moved) (.choice rng (edge-values (np.unique (get points variable))) (.sum moved))))
    (when (is-not variable.missing None)
      (setv (get column (> luck 0.95)) np.nan)))
  rows)
