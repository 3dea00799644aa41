"A tree that picks the least costly choice in each situation."

(import collections.abc [Sequence]
        numpy :as np
        quasiopt.optimizing.cuts [Scoresheet best-cut]
        quasiopt.optimizing.zones [Zone top-down zone-tree]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.walks [map-leaves trim])


(defn #^ Node choice-tree [#^ Space space #^ np.ndarray codes #^ np.ndarray losses #^ np.ndarray weights
                           #^ float price #^ (get Sequence Node) choices]
  "Return a tree that goes on as one of `choices` in each zone, so that the weighted `losses` are least.

  `losses` has a row for each of `codes` and a column for each choice. A cut must save more than `price`."
  (when (not (len codes))
    (return (get choices 0)))
  (setv sheet (Scoresheet space codes (- losses) {})
        costs (* (- losses (.min losses 1 :keepdims True)) (get weights #(... None)))
        root (Zone sheet (np.arange (len codes)))
        #^ dict totals {}
        #^ dict least {})
  (for [zone (top-down root)]
    (setv (get totals zone) (.sum (get costs zone.rows) 0))
    (when (and (> (.min (get totals zone)) price) (setx test (best-cut sheet zone.rows)))
      (.divide zone sheet test)))
  (for [zone (reversed totals)]
    (setv whole (.min (get totals zone))
          divided (if zone.parts (+ price (sum (gfor part zone.parts (get least part)))) Inf)
          (get least zone) (min whole divided))
    (when (<= whole divided)
      (setv zone.parts [])))
  (trim (map-leaves (fn [end] (get choices end.action))
                    (zone-tree space root (fn [zone] (int (.argmin (get totals zone))))))
        space))
