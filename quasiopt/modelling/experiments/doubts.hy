"Choosing the queries that settle the most doubt about a hypothesis."

(import numpy :as np
        quasiopt.modelling.experiments.features [measured]
        quasiopt.modelling.experiments.hypotheses [Hypothesis]
        quasiopt.modelling.experiments.laboratories [Laboratory])

(setv Q {"gap" 1.0 "shell" 0.3 "inner" 0.1 "push" 0.5 "safe" 1.0 "pool" 5 "growth" 0.04 "batch" 8 "gpush" 0.0 "fits" 1})


(defn doubtful [hypothesis laboratory pool rng]
  (setv h hypothesis sketch h.sketch features h.features
        width (len features)
        nodes (len sketch.low)
        ;; the split that bounds each node on each side
        floor (np.full #(nodes width) -1)
        ceiling (np.full #(nodes width) -1))
  (for [splits sketch.levels]
    (setv low (get sketch.low splits) f (get sketch.feature splits))
    (for [side [floor ceiling] child [low (+ low 1)]]
      (setv (get side child) (get side splits)))
    (setv (get ceiling #(low f)) splits (get floor #((+ low 1) f)) splits))
  (setv ends (np.flatnonzero (= sketch.low 0))
        ends (get ends (np.argsort (get h.first-leaf ends)))
        floor (get floor ends) ceiling (get ceiling ends)
        bottom (np.array (lfor f features (if f.group 0 f.levels.variable.low)) float)
        top (np.array (lfor f features (if f.group 1 f.levels.variable.high)) float)
        sure-low (np.where (< floor 0) bottom (get sketch.above floor))
        sure-high (np.where (< ceiling 0) top (get sketch.below ceiling))
        hulls h.hulls
        values (measured features pool)
        leaf (get h.first-leaf (.route h values))
        rows (.copy values.T)
        under (< rows (.take hulls.low leaf 0))
        over (> rows (.take hulls.high leaf 0))
        outside (.any (| under over) 1)
        count (len pool))
  ;; gaps
  (setv o (np.flatnonzero outside)
        ol (get leaf o)
        [gi gf] (np.nonzero (| (< (get rows o) (get sure-low ol)) (> (get rows o) (get sure-high ol))))
        gi (get o gi)
        up (get over #(gi gf))
        gs (np.where up (get ceiling #((get leaf gi) gf)) (get floor #((get leaf gi) gf)))
        crossed (get rows gi)
        (get crossed #((np.arange (len gi)) gf)) (np.where up (get sketch.above gs) (get sketch.below gs))
        other (get h.first-leaf (.route h (.copy crossed.T)))
        differs (bnot (.close? h.responses (np.minimum (get hulls.least other) (get hulls.least (get leaf gi)))
                            (np.maximum (get hulls.most other) (get hulls.most (get leaf gi)))))
        gi (get gi differs) gf (get gf differs) gs (get gs differs) other (get other differs))
  (setv gap-mass (np.bincount gs :minlength nodes)
        shell outside
        (get shell gi) False
        shell-mass (np.bincount leaf shell h.size)
        mass (np.bincount leaf :minlength h.size)
        gap-rep (np.zeros nodes np.intp)
        (get gap-rep gs) (np.arange (len gs))
        shell-rep (np.zeros h.size np.intp)
        (get shell-rep (get leaf shell)) (np.flatnonzero shell)
        inner-rep (np.zeros h.size np.intp)
        (get inner-rep leaf) (np.arange count))
  (defn pushed [i chance]
    (setv l (get leaf i) x (get rows i)
          room-low (np.maximum 0 (- (get hulls.low l) (get sure-low l)))
          room-high (np.maximum 0 (- (get sure-high l) (get hulls.high l)))
          go (& (< (.random rng x.shape) chance) (> (+ room-low room-high) 0))
          upward (> room-high room-low))
    (np.where (| (get over i) (& go upward (bnot (get under i)))) (get sure-high l)
              (np.where (| (get under i) go) (get sure-low l) x)))
  (setv s (np.flatnonzero gap-mass) k (get gap-rep s) i (get gi k)
        q1 (np.where (< (.random rng #((len i) 1)) (get Q "safe"))
                     (np.clip (get rows i) (get hulls.low (get leaf i)) (get hulls.high (get leaf i)))
                     (pushed i (get Q "gpush")))
        (get q1 #((np.arange (len s)) (get gf k))) (np.floor (+ (get h.points s) (* 0.5 (.integers rng 2 :size (len s)))))
        l2 (np.flatnonzero shell-mass)
        q2 (pushed (get shell-rep l2) (get Q "push"))
        l3 (np.flatnonzero mass)
        q3 (np.where (< (.random rng #((len l3) width)) 0.5) (get sure-low l3) (get sure-high l3))
        scores (np.concatenate [(* (get Q "gap") (get gap-mass s)) (* (get Q "shell") (get shell-mass l2))
                                (/ (* (get Q "inner") (get mass l3)) (** (get hulls.size l3) (.get Q "pow" 1.5)))]))
  (get (np.concatenate [q1 q2 q3]) (np.argsort (- scores))))
