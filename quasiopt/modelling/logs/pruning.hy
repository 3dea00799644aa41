"Telling structure from noise, by how trees of several sizes do on rows held out from their growth."

(import math [exp log]
        typing [NamedTuple]
        numpy :as np
        quasiopt.support.progress [task]
        quasiopt.tables.columns [factorised]
        quasiopt.modelling.logs.growing [Grower Grown Prices]
        quasiopt.modelling.logs.sweeps [Target])

;; Multiples of the usual price of a cut, which comes first. Another must do clearly better to win.
(setv FACTORS #(1 0.04 0.15 0.25 0.4 0.65 2)
      FOLDS 5
      ROWS-FOR-ONE-FOLD 20_000
      ;; From here a tenth of the rows is held out, and a noisy tree is not grown again with them.
      ROWS-TO-SPARE 200_000
      ROWS-TO-GUIDE 60_000
      PILOT-ROWS 20_000
      ROWS-TO-CHECK 1000
      ;; The standard errors by which another price must win, and by which the exact tree must lose.
      CLEARLY 1.0
      SURELY 2.0
      ;; An exact tree with at most this many times the leaves of the pruned one has learnt little noise.
      NEARLY 1.5
      ;; Pruning halves the squared loss on pure noise. On a consistent log, hedging saves far less.
      NOISY-LOSS 0.65
      ;; Variation under this share of the whole is too fine to be worth leaves.
      LEAST-NOISE 1e-4)


(defclass Fit [NamedTuple]
  "A tree, and its mean `error` on `checked` held-out rows.

  The error is the share of wrong labels, or the squared error of numbers."
  #^ Grown grown
  #^ (| float None) error
  #^ int checked)


(defclass Fold []
  "The tree grown on `target` without the weights `held`, and how trees on the same rows do on those."

  (defn #^ None __init__ [self #^ Grower grower #^ Target target #^ np.ndarray held #^ (| list None) guide]
    (setv self.target (._replace target :weights (- target.weights held))
          self.grown (.grown grower self.target guide)
          rows self.grown.rows
          self.labels (get target.labels rows)
          self.values (get target.values rows)
          self.weights (get self.target.weights rows)
          self.tested (np.flatnonzero (get held rows))
          self.held (get held (get rows self.tested))))

  (defn #^ np.ndarray losses [self #^ Grown tree]
    "Return two rows, with each held-out row's squared loss and its error under `tree`."
    (setv reached (.reached tree)
          totals (np.bincount reached self.weights)
          at (get reached self.tested))
    (when (get self.values.shape 1)
      (setv squares (sum (gfor column self.values.T
                               (** (- (get column self.tested) (get (/ (np.bincount reached (* self.weights column)) totals) at)) 2))))
      (return (np.array [squares squares])))
    (setv kinds (+ (int (.max self.labels)) 1)
          [pairs pair] (factorised (+ (* reached kinds) self.labels))
          owners (// pairs kinds)
          shares (/ (np.bincount pair self.weights) (get totals owners))
          own (get shares (get pair self.tested))
          top (np.maximum.reduceat shares (np.searchsorted owners (np.arange (len totals))))
          ties (np.bincount owners (= shares (get top owners))))
    (np.array [(+ (- 1 (* 2 own)) (get (np.bincount owners (** shares 2)) at))
               (- 1 (/ (= own (get top at)) (get ties at)))])))


(defn #^ (get list np.ndarray) held-out [#^ np.ndarray weights #^ bool counts #^ int seed]
  "Return the weights that each fold holds out. Where weights are `counts` of rows, a row can be in several."
  (setv rng (np.random.default-rng seed)
        size (len weights)
        parts (if (< size ROWS-TO-SPARE) FOLDS 10)
        used (if (< size ROWS-FOR-ONE-FOLD) parts 1))
  (if counts
      (list (.astype (cut (. (.multinomial rng (.astype weights np.int64) (* [(/ 1 parts)] parts)) T) used) float))
      (do (setv fold (% (.permutation rng size) parts))
          (lfor i (range used) (* weights (= fold i))))))


(defn #^ float usual-price [#^ Target target #^ Grown grown #^ int width]
  "Return about the nats that it takes to state a cut and one more leaf, which chance seldom gains."
  (setv root (get grown.nodes 0)
        freedom (or (get target.values.shape 1) (- (exp (/ (get root "cost") (get root "weight"))) 1)))
  (+ (log (* (max (get root "weight") 2) width)) (/ (min freedom 20) 2)))


(defn #^ np.ndarray lead [#^ np.ndarray ours #^ np.ndarray theirs #^ np.ndarray weights #^ bool counts]
  "Return by how many standard errors each kind of loss in `ours` is under that in `theirs`, row for row."
  (setv saved (- theirs ours))
  (/ (@ saved weights) (np.sqrt (+ (@ (** saved 2) (if counts weights (** weights 2))) 1e-18))))


(defn #^ bool conflicted? [#^ Grown grown]
  "Tell whether rows that no cut can part did different things."
  (bool (.any (get grown.nodes "cost" grown.leaves))))


(defclass Trial []
  "Folds of one log, and the `prices` that they choose. `noisy` tells whether the log needs pruning at all."

  (defn #^ None __init__ [self #^ (get list Fold) folds #^ int width #^ bool counts]
    (defn #^ np.ndarray losses [#^ (| Prices None) prices]
      (np.hstack (lfor fold folds (.losses fold (.pruned fold.grown prices)))))
    (setv weights (np.concatenate (lfor fold folds fold.held))
          first (get folds 0)
          outputs (get first.values.shape 1)
          exact (losses None)
          ;; An exact tree errs by its own row's noise and by the new row's: twice the variance.
          scale (if outputs (/ outputs (max (np.average (get exact 0) :weights weights) LEAST-NOISE)) 1.0)
          offers (lfor factor FACTORS (Prices scale (* factor (usual-price first.target first.grown width))))
          tried (list (map losses offers))
          self.prices (get offers (min (gfor [i loss] (enumerate tried)
                                             :if (or (= i 0) (> (get (lead loss (get tried 0) weights counts) 0) CLEARLY))
                                             i)
                                       :key (fn [i] (np.dot weights (get tried i 0)))))
          self.noisy (or (conflicted? first.grown)
                         (and (> outputs 0) (> (* 2 (len first.grown.leaves)) (len first.labels)))
                         (any (gfor loss tried (beats? loss exact weights counts)))))))


(defn #^ (| list None) pilot [#^ Grower grower #^ Target target #^ bool counts #^ int seed]
  "Return a guide for a log too long to search: the tree that the search finds on a sample of it."
  (when (>= (len grower.codes) ROWS-TO-GUIDE)
    (setv rows (.choice (np.random.default-rng seed) (len grower.codes) PILOT-ROWS :replace False)
          sample (Target (get target.labels rows) (get target.weights rows) (get target.values rows) target.offsets))
    (. (fit (Grower grower.space (get grower.codes rows)) sample counts seed :checks 0) grown (guide))))


(defn #^ Fit fit [#^ Grower grower #^ Target target #^ bool counts #^ int seed #^ int [checks ROWS-TO-CHECK]]
  "Return the exact tree, unless the log contradicts itself or a pruned tree clearly predicts it better.

  With `counts`, each weight is a number of equal rows. The error is measured on about `checks` rows, or a fold."
  (setv helds (lfor held (held-out target.weights counts seed) :if (< 0 (.sum held) (.sum target.weights)) held))
  (when (not helds)
    (return (Fit (.grown grower target) None 0)))
  (with [advance (task "Observing" (+ (len helds) 2))]
    (setv guide (pilot grower target counts seed)
          folds (lfor held helds :do (advance 1) (Fold grower target held guide))
          trial (Trial folds (len grower.named) counts)
          spare (and trial.noisy (>= (len grower.codes) ROWS-TO-SPARE))
          whole (if spare (. folds [0] grown) (.grown grower target guide))
          prices (if (or trial.noisy (conflicted? whole)) trial.prices None))
    (defn #^ Grown finished [#^ Grown grown #^ Target grown-on #^ (| Prices None) at]
      (if guide (.pruned grown at) (.improved grower (.pruned grown at) grown-on)))
    (advance 1)
    (setv tree (finished whole target prices))
    (when (and prices (not (or spare (conflicted? whole))) (< (len whole.leaves) (* 4 (len tree.leaves))))
      (setv exact (finished whole target None))
      (when (<= (len (.parts exact)) (* NEARLY (len (.parts tree))))
        (setv [tree prices] #(exact None))))
    (setv #^ list errors []
          #^ list weights [])
    (for [fold folds :if (< (len weights) checks)]
      (.extend errors (.tolist (get (.losses fold (finished fold.grown fold.target prices)) 1)))
      (.extend weights (.tolist fold.held))))
  (Fit tree (if weights (float (np.average errors :weights weights)) None) (int (if counts (sum weights) (len weights)))))


(defn #^ bool beats? [#^ np.ndarray pruned #^ np.ndarray exact #^ np.ndarray weights #^ bool counts]
  "Tell whether the losses of a `pruned` tree show the `exact` one to have learnt noise."
  (setv [in-loss in-errors] (lead pruned exact weights counts))
  (bool (or (> in-errors SURELY)
            (and (> in-loss (+ SURELY 1)) (< (np.dot weights (get pruned 0)) (* NOISY-LOSS (np.dot weights (get exact 0))))))))


(defn #^ Grown at-most [#^ Grown grown #^ int most]
  "Return the best pruning of `grown` that has at most `most` leaves."
  (setv [low high] [0.0 (+ 1.0 (get grown.nodes "cost" 0))])
  (for [_ (range 40)]
    (setv price (/ (+ low high) 2))
    (if (> (len (. grown (pruned (Prices 1.0 price)) leaves)) most) (setv low price) (setv high price)))
  (.pruned grown (Prices 1.0 high)))
