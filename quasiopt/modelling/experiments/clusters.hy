"Joining clusters of answers that could lie in one leaf of the black box."

(import functools [reduce]
        operator [and_ or_]
        typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.growing [narrow runs upright]
        quasiopt.modelling.experiments.responses [Responses])

(setv TRIES-FOR-EACH-CLUSTER 12
      ;; Clusters are joined only within runs of this many, which keeps the work linear.
      RUN 512)


(defclass Hulls [NamedTuple]
  "For each cluster: the range of its situations, the range of its answers' profiles, and its size."
  #^ np.ndarray low
  #^ np.ndarray high
  #^ np.ndarray least
  #^ np.ndarray most
  #^ np.ndarray size)


(defn #^ Hulls hulls-of [#^ np.ndarray clusters #^ np.ndarray rows #^ np.ndarray profiles]
  "Return the hulls of the `clusters` of `rows`, which are numbered from 0 with none left out. NaN is skipped."
  (setv order (.argsort (narrow clusters) :kind "stable")
        [starts sizes] (runs (get clusters order))
        [low high least most] (gfor matrix [(.take rows order 0) (.take profiles order 0)]
                                    extreme [np.fmin np.fmax]
                                    (.reduceat extreme matrix starts)))
  (Hulls low high least most sizes))


(defn #^ (get list int) bit-rows [#^ np.ndarray truths]
  "Return each row of `truths` as the bits of a number."
  (setv packed (np.packbits truths -1 :bitorder "little"))
  (lfor row (.tolist (.ravel (.view packed f"V{(get packed.shape -1)}"))) (int.from-bytes row "little")))


(defn #^ zip likely-pairs [#^ Hulls hulls #^ np.ndarray alike #^ np.ndarray widths #^ np.random.Generator rng]
  "Return pairs of `alike` clusters to try: first the large ones whose faces line up."
  (setv [firsts seconds] (.nonzero (np.triu alike 1))
        apart (np.zeros (len firsts)))
  (for [ends [hulls.low hulls.high]
        faces (. (.clip (/ ends widths) -1e18 1e18) T)]
    (+= apart (np.minimum 1 (np.abs (- (.take faces firsts) (.take faces seconds))))))
  (setv order (cut (.argsort (/ (* apart (.uniform rng 1 2 (len apart)))
                                (np.sqrt (* (get hulls.size firsts) (get hulls.size seconds)))))
                   (* TRIES-FOR-EACH-CLUSTER (len alike))))
  (zip (.tolist (get firsts order)) (.tolist (get seconds order))))


(defn #^ np.ndarray joined [#^ np.ndarray clusters #^ np.ndarray values #^ np.ndarray widths #^ np.ndarray profiles
                            #^ Responses responses #^ np.random.Generator rng]
  "Return `clusters` after joining those whose common box holds no other answer."
  (setv hulls (hulls-of clusters values.T profiles)
        alike (.close? responses (np.minimum (upright hulls.least) hulls.least)
                       (np.maximum (upright hulls.most) hulls.most))
        ;; Sets of answers are bits. Each face has the set on its inner side, and a box holds what all its faces do.
        faces (list (zip #* (gfor [lows highs row] (zip hulls.low.T hulls.high.T values)
                                  truths [(<= (upright lows) row) (>= (upright highs) row)]
                                  (bit-rows truths))))
        foreign (bit-rows (.take (bnot alike) clusters 1))
        owner (list (range (len alike)))
        members (lfor i owner [i]))
  (for [[first second] (likely-pairs hulls alike widths rng)]
    (setv a (get owner first)
          b (get owner second))
    (when (and (!= a b)
               (not (reduce and_ (map or_ (get faces a) (get faces b)) (| (get foreign a) (get foreign b)))))
      (setv (get faces a) (tuple (map or_ (get faces a) (get faces b))))
      (|= (get foreign a) (get foreign b))
      (.extend (get members a) (get members b))
      (for [member (get members b)]
        (setv (get owner member) a))))
  (.take (np.array owner) clusters))


(defn #^ np.ndarray regrouped [#^ np.ndarray clusters #^ np.ndarray values #^ np.ndarray widths #^ np.ndarray labels
                               #^ Responses responses #^ np.random.Generator rng]
  "Return `clusters` with as many joined as can be. Neighbours in space should have near numbers."
  (setv numbers (get (np.unique clusters :return-inverse True) 1)
        [run place] (np.divmod numbers RUN)
        order (.argsort (narrow run) :kind "stable"))
  (for [[i rows] (enumerate (np.split order (cut (get (runs (get run order)) 0) 1 None)))]
    (setv (get numbers rows) (+ (* i RUN) (joined (get place rows) (.take values rows 1) widths
                                                  (get responses.profiles (get labels rows)) responses rng))))
  numbers)
