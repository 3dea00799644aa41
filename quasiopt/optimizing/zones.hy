"Dividing the space into zones, in each of which one strategy is the best.

The tree of zones is grown on all the gains, which finds structure soonest. It is pruned to the cuts
that noise cannot explain, and each cut is then moved to where the winners really change. A greedy
first cut is often the wrong one, so the large zones are grown again from other first cuts."

(import collections.abc [Iterator]
        math [log]
        typing [Any]
        numpy :as np
        quasiopt.optimizing.cuts [Cut Scoresheet best-cut moved-cut]
        quasiopt.trees.nodes [Node leaf split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [interval])

;; A cut that proves nothing may still uncover one that does, so growth goes on past this many.
(setv PATIENCE 1
      RIVALS 2
      ;; A cut must bring this share of the gain from all cuts.
      TRIFLE 0.0002
      SMALLEST-REPLANTED 0.2
      MOST-REPLANTED-ZONES 40
      ;; The shape of the top of the tree is settled on a sample. Its cuts are then placed on all the rows.
      MOST-REPLANTED-ROWS 5_000)


(defclass Zone []
  "Some rows of a scoresheet. Once it has a `test`, it is divided into two `parts`."

  (defn #^ None __init__ [self #^ Scoresheet sheet #^ np.ndarray rows]
    (setv #^ Any self.test None
          #^ (get list Zone) self.parts [])
    (.hold self sheet rows))

  (defn #^ None hold [self #^ Scoresheet sheet #^ np.ndarray rows]
    "Take `rows` as the zone's own, and sum up their gains."
    (setv gains (.take sheet.gains rows 1)
          self.rows rows
          self.means (/ (.sum gains 1) (max 1 (len rows)))
          self.winner (int (np.argmax self.means))
          self.pure (bool (np.all (>= (get gains self.winner) gains))))
    (-= gains (get self.means #(... None)))
    (setv self.scatter (@ gains gains.T)))

  (defn #^ None divide [self #^ Scoresheet sheet #^ Cut test]
    "Share out the rows by `test`, among the parts that the zone has or else two new ones."
    (setv low (.goes-low sheet test self.rows)
          shares [(get self.rows low) (get self.rows (bnot low))]
          self.test test)
    (for [[part rows] (zip self.parts shares)]
      (when (not (np.array-equal part.rows rows))
        (.hold part sheet rows)))
    (setv self.parts (or self.parts (lfor rows shares (Zone sheet rows))))))


(defn #^ (get Iterator Zone) top-down [#^ Zone root]
  "Yield each zone before its parts, which the caller may change meanwhile."
  (setv stack [root])
  (while stack
    (setv zone (.pop stack))
    (yield zone)
    (.extend stack zone.parts)))


(defn #^ (get Iterator (get tuple #(Zone np.ndarray))) reached [#^ Zone root #^ np.ndarray rows #^ Any goes-low]
  "Yield each undivided zone with the places in `rows` that reach it, by `(goes-low test rows)`."
  (setv stack [#(root (np.arange (len rows)))])
  (while stack
    (setv [zone places] (.pop stack))
    (if zone.parts
        (do (setv low (goes-low zone.test (.take rows places)))
            (.extend stack (zip zone.parts [(get places low) (get places (bnot low))])))
        (yield #(zone places)))))


(defn #^ float strength [#^ Zone zone #^ np.ndarray left #^ int cuts]
  "Return what `cuts` explain of `zone` if they leave the scatter `left`, in units of the variance of noise."
  (setv count (len zone.rows)
        ;; The zone's own variance counts as one more row, so that a few rows cannot prove much.
        noise (/ (get (np.linalg.eigvalsh (+ left (/ zone.scatter (max 1 (- count 1))))) -1) (max 1 (- count cuts))))
  (if (> noise 0) (/ (np.trace (- zone.scatter left)) noise) 0.0))


(defn #^ float price [#^ Scoresheet sheet #^ Zone zone]
  "Return the `strength` that the best cut of `zone` seldom reaches on noise alone."
  (+ (* 2 (log (* (len sheet.orderings) (min (max (len zone.rows) 1) 64)))) (* 2 (len sheet.gains)) -1))


(defn #^ None grow [#^ Scoresheet sheet #^ Zone root #^ float rigour]
  "Divide the undivided zones under `root` for as long as that may pay."
  (setv #^ dict failures {})
  (for [zone (top-down root)]
    (when (and (not zone.parts) (not zone.pure) (<= (.get failures zone 0) PATIENCE)
               (setx test (best-cut sheet zone.rows)))
      (.divide zone sheet test)
      (setv proved (or (not rigour)
                       (>= (strength zone (get (remainder zone) 0) 1)
                           (* rigour (+ (price sheet zone) test.toll)))))
      (.update failures (dict.fromkeys zone.parts (if proved 0 (+ 1 (.get failures zone 0))))))))


(defn #^ None prune [#^ Scoresheet sheet #^ Zone root #^ float rigour]
  "Undo the cuts that do not earn their price."
  (setv #^ dict below {})
  (for [zone (reversed (list (top-down root)))]
    (when zone.parts
      (setv [low high] zone.parts
            left (+ (get below low 0) (get below high 0))
            cuts (+ 1 (get below low 1) (get below high 1))
            tolls (+ zone.test.toll (get below low 2) (get below high 2)))
      (when (< (strength zone left cuts) (* rigour (+ (* cuts (price sheet zone)) tolls)))
        (setv zone.parts [])))
    (setv (get below zone) (if zone.parts #(left cuts tolls) #(zone.scatter 0 0)))))


(defn #^ np.ndarray winnings [#^ Scoresheet sheet #^ Zone zone #^ np.ndarray rows]
  "Return what each of `rows` would gain from the winner that `zone` gives it."
  (setv winners (np.empty (len rows) np.intp))
  (for [[end places] (reached zone rows sheet.goes-low)]
    (setv (get winners places) end.winner))
  (get sheet.gains #(winners rows)))


(defn #^ None polish [#^ Scoresheet sheet #^ Zone root]
  "Move each cut to where it serves the winners under it best."
  (for [zone (top-down root)]
    (when zone.parts
      (setv [low high] (lfor part zone.parts (winnings sheet part zone.rows)))
      (.divide zone sheet (moved-cut sheet zone.rows zone.test (- low high))))))


(defn #^ Zone settled [#^ Scoresheet sheet #^ Zone root #^ float rigour]
  "Return `root` grown, pruned and polished."
  (grow sheet root rigour)
  (prune sheet root rigour)
  (polish sheet root)
  (prune sheet root rigour)
  root)


(defn #^ (get list Cut) rival-cuts [#^ Zone zone]
  "Return cuts on the variables that recur most under `zone`, a sign that they belong at its top."
  (setv #^ dict users {})
  (for [inner (top-down zone) :if (and inner.parts (is-not inner zone))]
    (.append (.setdefault users inner.test.position []) inner))
  (lfor group (cut (sorted (.values users) :key (fn [group] (- (sum (gfor inner group (len inner.rows)))))) RIVALS)
        (. (max group :key (fn [inner] (len inner.rows))) test)))


(defn #^ (get tuple #(np.ndarray int)) remainder [#^ Zone root]
  "Return the scatter that the zones under `root` leave unexplained, and their number."
  (setv scatters (lfor zone (top-down root) :if (not zone.parts) zone.scatter))
  #((np.sum scatters 0) (len scatters)))


(defn #^ None replant [#^ Scoresheet sheet #^ Zone root #^ float rigour]
  "Grow each large zone again from another first cut, and keep what explains more for its price."
  (for [zone (top-down root) :if (>= (len zone.rows) (* SMALLEST-REPLANTED (len root.rows)))
        :if (<= (get (remainder zone) 1) MOST-REPLANTED-ZONES)
        test (rival-cuts zone)]
    (setv rival (Zone sheet zone.rows))
    (.divide rival sheet test)
    (setv [left count] (remainder zone)
          [rival-left rival-count] (remainder (settled sheet rival rigour))
          noise (/ (get (np.linalg.eigvalsh left) -1) (len zone.rows)))
    (when (> (np.trace (- left rival-left)) (* (- rival-count count) noise rigour (price sheet zone)))
      (setv zone.test rival.test
            zone.parts rival.parts))))


(defn #^ Zone rough-zones [#^ Scoresheet sheet #^ np.ndarray rows #^ float rigour]
  "Return the zones that greedy cuts find in `rows`. A `rigour` of 0 is for exact scores, and divides to the end."
  (setv root (Zone sheet rows))
  (grow sheet root rigour)
  (when rigour
    (prune sheet root rigour))
  root)


(defn #^ Zone sketch-zones [#^ Scoresheet sheet #^ np.ndarray rows #^ float rigour]
  "Return the rough zones of `rows`, polished."
  (settled sheet (Zone sheet rows) rigour))


(defn #^ Zone find-zones [#^ Scoresheet sheet #^ np.ndarray rows #^ float rigour]
  "Return the zones that `rows`, which are in random order, show on a full search."
  (setv root (sketch-zones sheet (cut rows None None (+ 1 (// (len rows) MOST-REPLANTED-ROWS))) rigour))
  (replant sheet root rigour)
  (.hold root sheet rows)
  (polish sheet root)
  (settled sheet root rigour))


(defn #^ Zone tidied [#^ Zone root]
  "Return `root` without the cuts that add next to nothing to what the winners gain, however real they are."
  (defn #^ float won [#^ Zone zone]
    (* (len zone.rows) (float (.max zone.means))))
  (setv zones (list (top-down root))
        trifle (* TRIFLE (- (sum (gfor zone zones :if (not zone.parts) (won zone))) (won root)))
        #^ dict worth {})
  (for [zone (reversed zones)]
    (setv divided (- (sum (gfor part zone.parts (get worth part))) trifle))
    (when (and zone.parts (<= divided (won zone)))
      (setv zone.parts []))
    (setv (get worth zone) (if zone.parts divided (won zone))))
  root)


(defn #^ Node zone-tree [#^ Space space #^ Zone root #^ Any label]
  "Return the zones as a tree, with `(label zone)` as the action of each undivided one."
  (setv #^ dict nodes {})
  (for [zone (reversed (list (top-down root)))]
    (setv (get nodes zone)
          (if zone.parts
              (do (setv variable (get space zone.test.position)
                        low zone.test.low
                        whole variable.whole
                        high (interval (if (< low.low low.high) low.high whole.low) whole.high
                                       (- whole.bits low.bits)))
                  (split variable (zip [low high] (gfor part zone.parts (get nodes part)))))
              (leaf (label zone)))))
  (get nodes root))
