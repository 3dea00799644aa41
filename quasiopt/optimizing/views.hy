"Two ways to pool evidence over a zone: by which input is right there, or by which action is.

Neither is always the better. Experts each know their own part of the space, but a game has its right moves."

(import collections.abc [Callable]
        typing [NamedTuple]
        numpy :as np
        quasiopt.optimizing.contests [NO-MOVE Contest Sample contested]
        quasiopt.optimizing.cuts [Scoresheet]
        quasiopt.optimizing.zones [Zone reached sketch-zones]
        quasiopt.trees.sampling [in-span])

(setv MOST-ACTIONS 12
      JURORS 5
      MOST-JUROR-ROWS 2_000
      JUROR-RIGOUR 0.55)


(defclass View [NamedTuple]
  "A scoresheet of a sample's contested `rows`. Its columns are the inputs or, if `by-action`, the moves."
  #^ bool by-action
  #^ Scoresheet sheet
  #^ np.ndarray rows

  (defn #^ np.ndarray forecasts [self #^ Zone root #^ np.ndarray codes #^ np.ndarray moves]
    "Return what the zones under `root` expect each arm to gain in each coded row, where the arms make `moves`."
    (setv columns (np.ascontiguousarray codes.T)
          gains (np.empty #((len codes) (len root.means))))
    (for [[zone rows] (reached root (np.arange (len codes))
                               (fn [test rows] (in-span test.low (.take (get columns test.position) rows))))]
      (setv (get gains rows) zone.means))
    (if self.by-action (np.take-along-axis gains (filled moves) 1) gains))

  (defn #^ Zone juror [self #^ np.ndarray order #^ float rigour]
    "Return the zones that the first half of the rows in `order` show."
    (sketch-zones self.sheet (cut order (min MOST-JUROR-ROWS (+ 1 (// (len order) 2)))) rigour)))


(defn #^ np.ndarray filled [#^ np.ndarray moves]
  "Return `moves` with the first arm's move in the place of each NO-MOVE."
  (np.where (= moves NO-MOVE) (get moves #(... [0])) moves))


(defn #^ View view-by-input [#^ Contest contest #^ Sample sample #^ bool [winners-only False]]
  "Return the view of each input's score or, with `winners-only`, of whether it is the highest."
  (setv inputs (slice (len contest.inputs))
        rows (np.flatnonzero (contested sample.moves))
        scores (get sample.scores #(rows inputs)))
  (View False
        (Scoresheet contest.space (get sample.codes rows)
                    (if winners-only (* 1.0 (= scores (.max scores 1 :keepdims True))) scores) contest.landmarks)
        rows))


(defn #^ View view-by-action [#^ Contest contest #^ Sample sample]
  "Return the view of each move's score. A move that no arm makes in a row counts as that row's mean."
  (setv rows (np.flatnonzero (contested sample.moves))
        scores (np.full #((len rows) (+ 1 (len contest.moves))) np.nan))
  ;; NO-MOVE falls in the spare last column.
  (np.put-along-axis scores (get sample.moves rows) (get sample.scores rows) 1)
  (setv scores (get scores #(... (slice -1))))
  (View True
        (Scoresheet contest.space (get sample.codes rows)
                    (np.nan-to-num (- scores (np.nanmean scores 1 :keepdims True))) contest.landmarks)
        rows))


(defn #^ float worth [#^ View view #^ Sample sample #^ np.ndarray order]
  "Return what the zones of each half of the rows in `order` would have scored on the other half."
  (sum (gfor turn [order (cut order None None -1)]
             :setv rows (get view.rows (cut turn (+ 1 (// (len turn) 2)) None))
             :setv gains (.forecasts view (.juror view turn 1.0) (get sample.codes rows) (get sample.moves rows))
             (float (.sum (get sample.scores #(rows (np.argmax gains 1))))))))


(defn #^ (get Callable #([Contest Sample] View)) best-view [#^ Contest contest #^ Sample sample
                                                            #^ np.random.Generator rng]
  "Return `view-by-input` or `view-by-action`, whichever chooses better in rows that it has not seen."
  (setv order (.permutation rng (int (.sum (contested sample.moves)))))
  (if (and (or (> (len contest.further) 1) (any contest.further)) (<= (len contest.moves) MOST-ACTIONS))
      (max [view-by-input view-by-action] :key (fn [view-of] (worth (view-of contest sample) sample order)))
      view-by-input))


(defn #^ np.ndarray doubts [#^ View view #^ np.ndarray codes #^ np.ndarray moves #^ np.random.Generator rng]
  "Return how close the choice is in each coded row: what the jurors think their joint verdict costs."
  (setv opinions (np.array (lfor _ (range JURORS)
                                 :setv juror (.juror view (.permutation rng (len view.rows)) JUROR-RIGOUR)
                                 (.forecasts view juror codes moves))))
  (np.maximum 0 (- (.sum (.max opinions 2) 0) (.max (.sum opinions 0) 1))))
