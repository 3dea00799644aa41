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
      ODDS-TO-MOVE 50
      ;; Where more of them than this would do, they are too dense to tell anything.
      MOST-RIVAL-POINTS 2
      ;; An edge is soft if a place twice this many rows from the best is within this many standard errors
      ;; of it, as where quality changes smoothly. Any place as good as that will then do.
      SOFT-ROWS 40
      SOFT-ERRORS 1.5)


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
  (setv [values places counts] (np.unique column :return-inverse True :return-counts True))
  (when (< (len values) 2)
    (return None))
  ;; Gap i lies from value i to under value i + 1.
  (setv sums (* (if upper 1 -1) (cut (np.cumsum (np.bincount places terrain.scores)) -1))
        loss (- (.max sums) sums)
        noise (max (* 2 terrain.variance) (* 1e-12 terrain.worth (.max loss)) 1e-300)
        likelihood (np.exp (/ (* -1 terrain.worth loss) noise))
        posterior (np.cumsum (* likelihood (np.diff values)))
        [first last] (np.searchsorted posterior (* (np.array CENTRAL) (get posterior -1)))
        under (cut (np.cumsum counts) -1)
        apart (np.abs (- under (get under (.argmin loss))))
        near (<= loss (* SOFT-ERRORS (np.sqrt (* (np.maximum apart SOFT-ROWS) terrain.variance))))
        fits (& near (.any (& near (>= apart (* 2 SOFT-ROWS)))))
        likely (| fits (>= (* ODDS-TO-MOVE likelihood) 1))
        (cut fits first (+ last 1)) True)
  (defn #^ list among [#^ Sequence points #^ np.ndarray wanted]
    (lfor [point gap] (zip points (- (np.searchsorted values points :side "right") 1))
          :if (and (<= 0 gap) (< gap (len loss)) (get wanted gap))
          #((get loss gap) point)))
  (setv [low high] (.tolist (get values [first (+ last 1)])))
  (setv kept (among known likely)
        rounded (among (roundings variable low high) fits))
  (cond
    (<= 1 (len kept) MOST-RIVAL-POINTS) (get (min kept) 1)
    rounded (get rounded 0 1)
    True (.point variable low)))


(defn #^ list roundings [#^ Variable variable #^ float low #^ float high]
  "Return points near the middle of `low` to `high`, or else near `low`, with ever more digits."
  (setv coarsest (- -1 (floor (log10 (max (abs low) (abs high))))))
  (lfor digits (range coarsest (+ coarsest 17))
        near [(+ (/ low 2) (/ high 2)) low]
        (.point variable (round near digits))))
