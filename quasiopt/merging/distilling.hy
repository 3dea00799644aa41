"Lossy simplification: a tree of a given size that agrees with a strategy as often as it can."

(import itertools [repeat]
        math [prod sqrt]
        typing [NamedTuple]
        numpy :as np
        quasiopt.merging.fitting [Fitter Rows Twig]
        quasiopt.merging.searching [permitted]
        quasiopt.merging.weighing [Weighted evenly every-cell with-blends]
        quasiopt.support.limits [Meter]
        quasiopt.trees.cells [cut-up shapes-by-variable]
        quasiopt.trees.nodes [Ensemble Leaf Node leaf reduced-split]
        quasiopt.trees.routing [route]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spans [ONLY-MISSING Span has-present? meet members]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [postorder trim])

(setv FEWEST-ROWS 40_000
      ROWS-A-LEAF 200
      MOST-ROWS 400_000
      ;; Few variables leave time for more rows and finer bins.
      VALUES 600_000
      BINS 4000
      FEWEST-BINS 128
      ;; With no more distinct numbers than this, actions are choices rather than amounts.
      FEW-NUMBERS 20)


(defclass Distilled [NamedTuple]
  "A tree, and how it fares: its `agreement`, or for amounts its root mean squared `error`.

  `margin` is half the 95% interval of an agreement that was sampled."
  #^ Node root
  #^ (| float None) agreement
  #^ (| float None) error
  #^ float margin)


(defn #^ Distilled distil [#^ Strategy strategy #^ int leaves #^ (| np.ndarray None) real #^ bool narrow #^ int seed]
  "Return a tree of at most so many `leaves` that is close to `strategy` on the `real` rows, or else by volume."
  (setv space strategy.space
        rng (np.random.default-rng seed)
        shapes (shapes-by-variable space [(postorder strategy.root)])
        cells (lfor v space (cut-up v (or (get shapes v) [#(v.whole)])))
        count (min MOST-ROWS (max FEWEST-ROWS (* ROWS-A-LEAF leaves) (// VALUES (+ (len space) 4))))
        sampled (and (is real None) (> (prod (map len cells)) count))
        [lesson test] (cond
                        (is-not real None) #((with-blends space real count rng) (evenly real))
                        sampled (gfor _ (range 2) (evenly (sample space count rng)))
                        True (* [(every-cell space cells)] 2))
        [answers places] (route strategy lesson.codes)
        average (amounts? strategy answers leaves)
        root (fitted strategy cells lesson answers places leaves average narrow)
        score (closeness strategy root test average narrow))
  (if average
      (Distilled root None (sqrt score) 0.0)
      (Distilled root (min score 1.0) None (if sampled (* 1.96 (sqrt (/ (max (* score (- 1 score)) (/ 2 count)) count))) 0.0))))


(defn #^ bool amounts? [#^ Strategy strategy #^ (get list Leaf) answers #^ int leaves]
  "Tell whether the `answers` of `strategy` are amounts, or equally long lists of them, that may be averaged."
  (setv root strategy.root
        actions (lfor one answers (if (isinstance one.action tuple) one.action #(one.action))))
  (and (all (gfor action actions number action (and (in (type number) #(int float)) (< (abs number) 1e150))))
       (any (gfor action actions number action (isinstance number float)))
       (= (len (sfor one answers (np.shape one.action))) 1)
       (not (any (gfor one answers one.notes)))
       (if (and (isinstance root Ensemble) (!= root.combiner.name "vote"))
           (not root.combiner.outputs)
           (> (len answers) (max leaves FEW-NUMBERS)))))


(defn #^ np.ndarray vectors [#^ (get list Leaf) answers]
  "Return the amounts of `answers`, a row each."
  (.reshape (np.array (lfor one answers one.action)) (len answers) -1))


(defn #^ float closeness [#^ Strategy strategy #^ Node root #^ Weighted test #^ bool average #^ bool narrow]
  "Return the share of `test` on which `root` agrees with `strategy`, or with `average` its mean squared error."
  (setv [wanted places] (route strategy test.codes)
        [given own] (route (Strategy strategy.name strategy.space root) test.codes))
  (when average
    (return (float (@ test.weights (.mean (** (- (get (vectors wanted) places) (get (vectors given) own)) 2) :axis 1)))))
  (setv [pairs found] (np.unique (+ (* (.astype places int) (len given)) own) :return-inverse True)
        agrees (lfor pair pairs (in (get given (% pair (len given))) (choices (get wanted (// pair (len given))) narrow))))
  (- 1 (float (@ test.weights (bnot (np.take agrees found))))))


(defn #^ (get list Leaf) choices [#^ Leaf answer #^ bool narrow]
  "Return the leaves that agree with `answer`."
  (if narrow (permitted answer) [answer]))


(defn #^ tuple binned [#^ Variable variable #^ (get list Span) cells #^ np.ndarray column #^ int most]
  "Return the spans of some bins, with missing first, and the bin of each code in `column`.

  A bin is one of the `cells`, or where there are more than `most`, a run of them with its share of the rows."
  (setv spans (lfor span cells :if (has-present? span) (._replace span :bits (& span.bits -2))))
  (when (not variable.ordered)
    (setv bins (np.zeros (+ variable.code-count 1) np.int32))
    (for [[place span] (enumerate spans 1)]
      (setv (get bins (list (members span))) place))
    (return #([(meet ONLY-MISSING variable.whole) #* spans] (get bins (.astype (np.nan-to-num column :nan -1) int)))))
  (setv points (np.array (lfor span spans span.high) float)
        present (get column (= column column)))
  (when (> (len points) most)
    (setv marks (np.quantile (np.append present (get points 0)) (np.linspace 0 1 most) :method "lower")
          points (np.union1d (get points (np.searchsorted points marks)) (get points -1))))
  (setv ends [variable.whole.low #* (map variable.point (.tolist points))])
  #([(meet ONLY-MISSING variable.whole) #* (gfor [low high] (zip ends (cut ends 1 None)) (Span low high 0))]
    (np.where (np.isnan column) 0 (+ 1 (np.searchsorted points column)))))


(defn #^ tuple class-vectors [#^ (get list Leaf) answers #^ np.ndarray shares #^ int leaves #^ bool narrow]
  "Return the choices common enough to earn one of the `leaves`, and which of them each answer permits, sparsely."
  (setv #^ dict totals {})
  (for [[answer share] (zip answers shares)
        choice (choices answer narrow)]
    (setv (get totals choice) (+ (.get totals choice 0) share)))
  (setv kept (dfor [i choice] (enumerate (cut (sorted totals :key totals.__getitem__ :reverse True) (+ 8 (* 2 leaves)))) choice i)
        lists (lfor answer answers (lfor choice (choices answer narrow) :if (in choice kept) (get kept choice)))
        width (max (map len lists))
        places (np.array (lfor own lists (+ own (* [-1] (- width (len own)))))))
  #((list kept) (np.maximum places 0) (* 1.0 (>= places 0))))


(defn #^ Node fitted [#^ Strategy strategy #^ list cells #^ Weighted lesson #^ (get list Leaf) answers
                      #^ np.ndarray places #^ int leaves #^ bool average #^ bool narrow]
  "Return the tree that best fits the rows of `lesson`, each of which has the answer at its place."
  (setv space strategy.space
        shares (np.bincount places lesson.weights (len answers))
        [spans bins] (zip #* (map binned space cells lesson.codes.T (repeat (max FEWEST-BINS (// BINS (len space)))))))
  (if average
      (setv centre (@ shares (vectors answers))
            spread (or (sqrt (@ shares (.sum (** (- (vectors answers) centre) 2) :axis 1))) 1.0)
            amounts (/ (- (vectors answers) centre) spread)
            columns (np.broadcast-to (np.arange (len centre)) amounts.shape))
      (setv [classes columns amounts] (class-vectors answers shares leaves narrow)))
  (setv rows (Rows (.astype (np.column-stack bins) np.int32) lesson.weights (get columns places)
                   (* (get amounts places) (get lesson.weights #(... None))))
        fitter (Fitter rows (np.array (lfor v space (not v.ordered))) (max (map len spans)) average)
        top (.fit fitter leaves (Meter "Fitting the smaller tree" "Ask for fewer leaves."))
        #^ (get dict #(Twig Node)) nodes {})
  (for [twig (reversed (.downward top))]
    (setv (get nodes twig)
          (cond
            twig.children (reduced-split (get space (int twig.column))
                                         (gfor [span low] (zip (get spans twig.column) twig.goes-low)
                                               #(span (get nodes (get twig.children (not low))))))
            average (leaf (.reshape (+ centre (* spread twig.vector)) (np.shape (. answers [0] action))))
            True (get classes (np.argmax twig.vector)))))
  (trim (get nodes top) space))
