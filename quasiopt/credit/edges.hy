"Placing the edges of boxes between rows: the report's task (iii), improving boundaries."

(import collections.abc [Mapping Sequence]
        math [floor log10]
        numpy :as np
        quasiopt.credit.searching [Search Term Terrain]
        quasiopt.trees.sampling [in-box]
        quasiopt.trees.spans [Box narrowed]
        quasiopt.trees.variables [Variable])

(setv ;; An edge takes the roundest number in this central part of its posterior.
      CENTRAL [0.3 0.7]
      ;; It stays on a demarcation point of the tree unless that is this many times less likely than the best place.
      ODDS-TO-MOVE 50)


(defn #^ Box settled [#^ Search search #^ Term term #^ np.ndarray codes #^ Mapping points]
  "Return the box of `term` with each edge moved from the top of a bin to its best place among `codes`.

  `points` gives the demarcation points of the strategy's tree, by variable."
  (setv terrain (.terrain search term (lfor other search.terms :if (is-not other term) other))
        space search.space
        box (.box search term))
  (for [i term.conditions
        end ["low" "high"]]
    (setv variable (get space i)
          span (get box i)
          limit (getattr variable.whole end))
    (when (and (< span.low span.high) (!= (getattr span end) limit))
      (setv opened (._replace span :bits 0 #** {end limit})
            rows (np.flatnonzero (in-box space (narrowed box i opened) codes))
            point (best-point variable (get codes #(rows i)) (._replace terrain :scores (.take terrain.scores rows))
                              (= end "high") (.get points variable [])))
      (when (is-not point None)
        (setv box (narrowed box i (._replace span #** {end point}))))))
  box)


(defn #^ (| float None) best-point [#^ Variable variable #^ np.ndarray column #^ Terrain terrain #^ bool upper
                                    #^ Sequence known]
  "Return where to cut `column` so as to keep the high scores, which lie under an `upper` edge or over a lower."
  (setv [values places] (np.unique column :return-inverse True))
  (when (< (len values) 2)
    (return None))
  (setv saved (* (if upper 1 -1) terrain.worth (cut (np.cumsum (np.bincount places terrain.scores)) -1))
        noise (max (* 2 terrain.variance) (* 1e-12 (np.ptp saved)) 1e-300)
        likelihood (np.exp (/ (- saved (.max saved)) noise))
        kept (lfor [point gap] (zip known (- (np.searchsorted values known :side "right") 1))
                   :if (and (<= 0 gap) (< gap (len saved)) (>= (* ODDS-TO-MOVE (get likelihood gap)) 1))
                   #((get likelihood gap) point))
        posterior (np.cumsum (* likelihood (np.diff values)))
        [first last] (np.searchsorted posterior (* (np.array CENTRAL) (get posterior -1))))
  (if kept
      (get (max kept) 1)
      (.point variable (roundest (float (get values first)) (float (get values (+ last 1)))))))


(defn #^ float roundest [#^ float low #^ float high]
  "Return the number with the fewest digits from `low` to under `high`, and of those the nearest the middle."
  (setv middle (+ (/ low 2) (/ high 2))
        coarsest (- -1 (floor (log10 (max (abs low) (abs high))))))
  (next (gfor digits (range coarsest (+ coarsest 17))
              near [middle low]
              :setv number (+ (round near digits) 0.0)
              :if (and (<= low number) (< number high))
              number)
        low))
