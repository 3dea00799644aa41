"Joining clusters of answers that could lie in one leaf of the black box."

(import functools [reduce]
        operator [and_ or_]
        typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.growing [narrow runs]
        quasiopt.modelling.experiments.responses [Responses])

(setv NEIGHBOURS 12
      BLOCK 512)


(defclass Hulls [NamedTuple]
  "For each cluster, a row of the range of every feature and of every part of the profile."
  #^ np.ndarray low
  #^ np.ndarray high
  #^ np.ndarray least
  #^ np.ndarray most
  #^ np.ndarray size)


(defn #^ Hulls hulls-of [#^ np.ndarray clusters #^ np.ndarray values #^ np.ndarray profiles]
  "Return the hulls of the `clusters`, which are numbered from 0 with none left out."
  (setv order (np.argsort (narrow clusters) :kind "stable")
        [starts sizes] (runs (get clusters order)))
  (Hulls #* (gfor rows [(.take values.T order 0) (.take profiles order 0)]
                  extreme [np.minimum np.maximum]
                  (.reduceat extreme rows starts))
         sizes))


(defn #^ np.ndarray renumbered [#^ np.ndarray clusters]
  "Return `clusters` numbered from 0 with none left out, in the same order."
  (.take (- (np.cumsum (> (np.bincount clusters) 0)) 1) clusters))


(defn #^ (get list int) bit-rows [#^ np.ndarray truths]
  "Return each row of `truths` as the bits of a number."
  (setv packed (np.packbits truths -1 :bitorder "little"))
  (lfor row (.tolist (.ravel (.view packed f"V{(get packed.shape -1)}"))) (int.from-bytes row "little")))


(defn #^ np.ndarray joined [#^ Hulls hulls #^ np.ndarray ranges #^ Responses responses #^ np.random.Generator rng]
  "Return the cluster that each one joins. Two join if the box around them meets none with other answers."
  (setv count (len hulls.size)
        across (fn [rows] (get rows #((slice None) None)))
        alike (.close? responses (np.minimum (across hulls.least) hulls.least) (np.maximum (across hulls.most) hulls.most))
        [firsts seconds] (np.nonzero (np.triu alike 1)))
  (when (not (len firsts))
    (return (np.arange count)))
  (setv low (.astype (np.clip (/ hulls.low ranges) -1e6 1e6) np.float32)
        high (.astype (np.clip (/ hulls.high ranges) -1e6 1e6) np.float32)
        apart (.sum (np.minimum 1 (+ (np.abs (- (.take low firsts 0) (.take low seconds 0))) (np.abs (- (.take high firsts 0) (.take high seconds 0))))) 1)
        nearest (cut (np.argsort (* apart (+ 1 (* 0.3 (.random rng (len apart)))))) (* NEIGHBOURS count))
        ;; Each face of a cluster has the set of the clusters that are not wholly beyond it.
        faces (list (zip #* (gfor [lows highs] (zip hulls.low.T hulls.high.T)
                                  truths [(<= (across lows) highs) (>= (across highs) lows)]
                                  (bit-rows truths))))
        foreign (bit-rows (bnot alike))
        members (lfor i (range count) (<< 1 i))
        parent (list (range count)))
  (defn #^ int root [#^ int i]
    (while (!= (get parent i) i)
      (setv i (get parent i)))
    i)
  (for [[first second] (zip (.tolist (get firsts nearest)) (.tolist (get seconds nearest)))]
    (setv a (root first)
          b (root second))
    (when (and (!= a b) (not (& (get foreign a) (get members b)))
               (not (reduce and_ (map or_ (get faces a) (get faces b)) (| (get foreign a) (get foreign b)))))
      (setv (get parent b) a
            (get faces a) (tuple (map or_ (get faces a) (get faces b))))
      (|= (get foreign a) (get foreign b))
      (|= (get members a) (get members b))))
  (np.array (lfor i (range count) (root i))))


(defn #^ np.ndarray regrouped [#^ np.ndarray clusters #^ np.ndarray values #^ np.ndarray ranges #^ np.ndarray labels
                               #^ Responses responses #^ np.random.Generator rng]
  "Return `clusters` with as many joined as can be. Neighbours in space should have near numbers."
  (setv clusters (renumbered clusters)
        hulls (hulls-of clusters values (get responses.profiles labels)))
  (get (np.concatenate (lfor start (range 0 (len hulls.size) BLOCK)
                             (+ start (joined (Hulls #* (gfor part hulls (cut part start (+ start BLOCK))))
                                              ranges responses rng))))
       clusters))
