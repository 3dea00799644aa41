"The limit of one sequence of numbers, by Bayes's rule over shapes of trend and kinds of noise.

Some shapes and noises settle and some do not. A limit is justified only if those that settle
hold nearly all of the probability, and agree on where."

(import collections.abc [Callable]
        math [floor lgamma log log10 pi]
        typing [Any NamedTuple]
        numpy :as np)

(setv SETTLES "settles" DRIFTS "drifts" OSCILLATES "oscillates" WANDERS "wanders" UNCLEAR "is too slow to call"
      LEAST-BELIEF 0.75
      ;; The prior width of a trend's amplitude, in deviations of the sequence.
      AMPLITUDE 3.0
      ;; Parameters whose log probability is this far under the best are dropped when zooming in.
      NEGLIGIBLE 10.0
      MOST-ZOOMS 6
      DRAWS 2000)


(defclass Trend [NamedTuple]
  "A verdict and, if the sequence settles, its `limit` with a 95% `interval`."
  #^ str verdict
  (setv #^ Any limit None
        #^ Any interval None))


(defclass Shape [NamedTuple]
  "A family of trends. `curves` takes the times and each parameter, and gives curves that tend to 0 if they settle."
  #^ str verdict
  #^ float prior
  #^ (get list (get tuple #(float float int))) ranges
  #^ Callable curves

  (defn #^ np.ndarray at [self #^ np.ndarray times #^ list axes]
    "Return the curves for each point of the grid of `axes`, indexed by point, time and curve."
    (setv curves (self.curves times #* (gfor axis (np.meshgrid #* axes :indexing "ij") (.reshape axis -1 1))))
    (if curves (np.stack curves -1) (np.empty #(1 (len times) 0)))))


(defn #^ list waves [#^ np.ndarray times #^ np.ndarray turn #^ (| np.ndarray float) [decay 0.0]]
  "Return the two phases of a wave that turns by `turn` in each step, and fades by `decay` over all of them."
  (lfor wave [np.cos np.sin] (* (wave (* turn times)) (np.exp (- (/ (* decay times) (get times -1)))))))


(defn #^ list power [#^ np.ndarray times #^ np.ndarray exponent #^ np.ndarray delay]
  "Return the curve (time + e^`delay`) to the power -`exponent`."
  [(** (+ times (np.exp delay)) (- exponent))])


(defn #^ list decays [#^ np.ndarray times #^ np.ndarray #* rates]
  "Return for each of `rates` the curve that falls by the factor e^(e^rate) over all the times."
  (lfor rate rates (np.exp (- (/ (* (np.exp rate) times) (get times -1))))))


;; Times start at 0, and have a mean step of 1.
(setv SHAPES [(Shape SETTLES 2.0 [] decays)
              (Shape SETTLES 4.0 [#(-0.7 3.5 24)] decays)
              (Shape SETTLES 2.0 [#(0.5 2.5 10) #(1.0 3.5 10)] decays)
              (Shape SETTLES 2.0 [#(0.3 2.5 12) #(-0.7 2.0 8)] power)
              (Shape SETTLES 1.0 [#(0.2 pi 32) #(1.2 12.0 6)] waves)
              (Shape DRIFTS 1.0 [#(-2.0 0.15 12) #(-0.7 2.0 8)] power)
              (Shape DRIFTS 0.5 [#(1.0 3.5 16)] (fn [times rate] [#* (decays times rate) (+ times (* 0 rate))]))
              (Shape OSCILLATES 0.5 [#(0.2 pi 64)] waves)]
      ;; A noise is its prior weight, how much of one error the next keeps, and the power of time by which
      ;; new errors shrink. Keeping all is a running mean if they shrink, and a random walk if not.
      NOISES #(#(4.0 0.0 0.0) #(1.0 0.0 0.5) #(1.0 0.0 1.0) #(0.5 0.0 2.0) #(1.0 1.0 1.0) #(0.5 1.0 2.0) #(5.0 1.0 0.0))
      ;; A random walk seldom comes on top of a trend that settles.
      WALK-ON-A-TREND 0.012
      ;; No shape is quite right, so an interval grows by this share of the distance extrapolated.
      MISFIT 0.1)


(defclass Evidence [NamedTuple]
  "For each noise and each point of a grid: the log of its probability, its limit, and that limit's deviation."
  #^ np.ndarray logs
  #^ np.ndarray limits
  #^ np.ndarray deviations)


(defclass Sequence []
  "Standardised `values` at `times`, each known only to within `rounding`."

  (defn #^ None __init__ [self #^ np.ndarray times #^ np.ndarray values #^ float rounding]
    (setv [priors kept shrink] (np.transpose NOISES)
          sizes (** (+ times 1) (- (get shrink #((slice None) None))))
          self.times times
          self.kept kept
          self.priors priors
          self.sizes (/ sizes (np.exp (.mean (np.log sizes) :axis 1 :keepdims True)))
          self.values values
          ;; The squared error that rounding alone would leave, under each noise.
          self.floor (+ 1e-18 (* (/ (** rounding 2) 12) (+ 1 kept) (.sum (** self.sizes -2.0) :axis 1)))
          ;; The variance of all the errors still to come, for a noise that keeps them.
          self.future (* kept (** (get self.sizes #((slice None) -1)) 2) (/ (get times -1) (np.maximum (- (* 2 shrink) 1) 1)))))

  (defn #^ np.ndarray whitened [self #^ np.ndarray columns]
    "Return `columns`, indexed by point, time and column, as each noise would make their errors independent."
    (setv before (np.concatenate [(np.zeros-like (get columns #((slice None) (slice 1)))) (get columns #((slice None) (slice -1)))] 1))
    (/ (- columns (* (.reshape self.kept -1 1 1 1) before)) (get self.sizes #((slice None) None (slice None) None))))

  (defn #^ Evidence evidence [self #^ np.ndarray curves]
    "Fit a constant and `curves` by least squares, and weigh each fit with its coefficients integrated out."
    (setv [points size count] curves.shape
          scaled (/ curves (+ (np.sqrt (.sum (.var curves :axis 1 :keepdims True) :axis 2 :keepdims True)) 1e-300))
          design (np.concatenate [(np.ones #(points size 1)) scaled] 2)
          x (.whitened self design)
          y (.whitened self (.reshape self.values 1 -1 1))
          normal (+ (@ x.mT x) (* 1e-11 (np.eye (+ count 1))))
          inverse (np.linalg.inv normal)
          coefficients (@ inverse (@ x.mT y))
          freedom (- size 1 count)
          error (np.maximum (.sum (** (- y (@ x coefficients)) 2) :axis #(2 3)) (.reshape self.floor -1 1))
          variance (/ error freedom)
          ;; A noise that keeps its errors carries the last residual into the limit.
          kept (.reshape self.kept -1 1 1)
          reading (- (get (np.eye (+ count 1)) 0) (* kept (get design #((slice None) -1))))
          spreads (* (get variance #(... None)) (get (np.diagonal inverse :axis1 2 :axis2 3) #(... (slice 1 None))))
          ;; The data cannot make an amplitude less certain than its prior did.
          vague (.sum (np.log1p (/ (* 2 pi spreads) (** AMPLITUDE 2))) :axis -1))
    (Evidence (+ (np.log (.reshape self.priors -1 1)) (lgamma (/ freedom 2)) (* -0.5 freedom (np.log (* pi error)))
                 (* -0.5 (+ (get (np.linalg.slogdet normal) 1) vague)) (* (- count) (log AMPLITUDE)))
              (+ (.sum (* reading (get coefficients #(... 0))) :axis -1) (* (get kept #(... 0)) (get self.values -1)))
              (np.sqrt (* variance (+ (np.abs (np.einsum "npi,npij,npj->np" reading inverse reading)) (.reshape self.future -1 1))))))

  (defn #^ Evidence weighed [self #^ Shape shape]
    "Return the evidence for `shape`, on a grid that zooms in on the parameters that fit."
    (setv ranges shape.ranges)
    (for [_ (range MOST-ZOOMS)]
      (setv steps (lfor [low high count] ranges (/ (- high low) count))
            axes (lfor [[low _ count] step] (zip ranges steps) (+ low (* step (+ (np.arange count) 0.5))))
            found (.evidence self (.at shape self.times axes))
            best (.reshape (.max found.logs :axis 0) (lfor axis axes (len axis)))
            closer (lfor [[low high count] step places] (zip ranges steps (np.nonzero (np.atleast-1d (> best (- (.max best) NEGLIGIBLE)))))
                         #((max low (+ low (* step (- (.min places) 1)))) (min high (+ low (* step (+ (.max places) 2)))) count)))
      (when (all (gfor [[low high count] step] (zip closer steps) (> (- high low) (* 0.6 step count))))
        (break))
      (setv ranges closer))
    (setv logs (+ found.logs (log shape.prior)
                  (sum (gfor [[low high _] step] (zip shape.ranges steps) (log (/ step (- high low)))))))
    (when (and ranges (= shape.verdict SETTLES))
      (+= (get logs -1) (log WALK-ON-A-TREND)))
    (._replace found :logs logs)))


(defn #^ bool at-rest? [#^ np.ndarray values]
  "Tell whether `values` have not changed for a third of their length, and for twice as long as ever before."
  (setv [#* earlier last] (np.diff (np.concatenate [[0] (+ (np.flatnonzero (np.diff values)) 1) [(len values)]])))
  (bool (>= last (max 3 (/ (len values) 3) (* 2 (max earlier :default 0))))))


(defn #^ Trend trend [#^ np.ndarray times #^ np.ndarray values #^ float [rounding 0.0]]
  "Return where `values`, four or more at rising `times` and rounded to multiples of `rounding`, are heading."
  (setv last (float (get values -1)))
  (when (at-rest? values)
    (return (Trend SETTLES last #(last last))))
  (setv scale (.std values)
        steps (* (- times (get times 0)) (/ (- (len times) 1) (np.ptp times)))
        sequence (Sequence steps (/ (- values last) scale) (/ rounding scale))
        shapes (lfor shape SHAPES :if (or (!= shape.verdict SETTLES) (> (len values) (+ 2 (* 1.5 (len shape.ranges))))) shape)
        found (lfor shape shapes (.weighed sequence shape))
        [logs limits deviations] (gfor parts (zip #* found) (np.hstack parts))
        belief (np.exp (- logs (.max logs)))
        verdicts (np.tile (np.repeat (np.array (lfor shape shapes shape.verdict) object)
                                     (lfor one found (get one.logs.shape 1)))
                          #((len NOISES) 1))
        (get verdicts -1 (= (get verdicts -1) SETTLES)) WANDERS
        settling (= verdicts SETTLES))
  (when (< (.sum (get belief settling)) (* LEAST-BELIEF (.sum belief)))
    (return (Trend (max [DRIFTS OSCILLATES WANDERS] :key (fn [verdict] (.sum (get belief (= verdicts verdict))))))))
  ;; The draws only integrate, so they are the same for every sequence.
  (setv rng (np.random.default-rng 0)
        drawn (.choice rng belief.size DRAWS :p (.ravel (/ (* belief settling) (.sum (get belief settling)))))
        draws (+ (.take limits drawn) (* (.take deviations drawn) (.standard-t rng (max 1 (- (len values) 2)) DRAWS)))
        [low limit high] (.tolist (+ last (* scale (np.quantile draws [0.025 0.5 0.975]))))
        slack (+ (* MISFIT (abs (- limit last))) (/ rounding 2))
        ;; Figures finer than a hundredth of the interval would only be noise.
        digits (- 2 (floor (log10 (+ (- high low) slack 1e-300)))))
  (if (> (- high low) (* 2 (np.ptp values)))
      (Trend UNCLEAR)
      (Trend SETTLES (round limit digits) #((round (- low slack) digits) (round (+ high slack) digits)))))
