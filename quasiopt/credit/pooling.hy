"Bayesian pooling of the evidence on several strategies: the second extension in the report's section 6.

Reasonable strategies are somewhat alike, so a region that is bad for most is likely bad for the next.
How alike they are is learnt for each region, by a normal hierarchical model."

(import collections.abc [Mapping]
        dataclasses [dataclass]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.credits [Credit checked-credit]
        quasiopt.credit.evidence [RISK Evidence]
        quasiopt.credit.parts [Part folded interval-text]
        quasiopt.credit.sampled [sampled-credit]
        quasiopt.credit.surveys [Survey]
        quasiopt.credit.wishes [wished]
        quasiopt.support.errors [QoError listing suggestion]
        quasiopt.support.reports [Grid Report percent]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [distinct-names]
        quasiopt.trees.unifying [common-variable])

(setv DRAWS 20_000
      ;; The prior on how much strategies differ in a region is half-Cauchy,
      ;; with this share of the spread of quality as its scale.
      LIKENESS 0.25
      SPREADS 400)


(defclass Belief [NamedTuple]
  "One strategy in one `finding`: its `own` mean from `support` rows, and what is believed after pooling.

  `chance-bad` is the posterior chance that its quality there is under its own Q*."
  #^ str strategy
  #^ Part finding
  #^ int support
  #^ (| float None) own
  #^ float quality
  #^ (get tuple #(float float)) interval
  #^ float chance-bad)


(defclass [(dataclass :frozen True :repr False :eq False)] Pooled [Report]
  "The credit that several strategies have in common, as `shared`, and the `beliefs` on each in each finding."
  #^ (get tuple #(str ...)) names
  #^ Credit shared
  #^ (get list Belief) beliefs

  (defn #^ (| Belief None) belief-at [self #^ str name #^ dict situation]
    "Return the belief on the strategy `name` in the first finding that holds `situation`, if any does."
    (when (not-in name self.names)
      (raise (QoError f"No strategy is called {name !r}. {(suggestion name self.names)}")))
    (next (gfor one self.beliefs :if (and (= one.strategy name) (in situation one.finding.area)) one) None))

  (defn #^ list describe [self]
    [self.shared
     #* (gfor finding self.shared.findings
              :if (!= finding.name "elsewhere")
              (Grid (+ "\n" (folded (.title finding) 80))
                    ["strategy" "rows" "alone" "pooled" "95% interval" "chance bad"]
                    (lfor one self.beliefs
                          :if (is one.finding finding)
                          [one.strategy one.support one.own one.quality (interval-text one.interval)
                           (percent one.chance-bad)])))]))


(defn #^ np.ndarray recoded [#^ Evidence evidence #^ Space space]
  "Return the rows of `evidence` in the codes of `space`, whose variables it has by name."
  (np.column-stack
    (lfor new space
          :setv old (get evidence.space new.name)
          :setv column (get evidence.codes.T (get evidence.space.positions old))
          (if old.values
              (get (np.array [#* (map new.code old.values) np.nan])
                   (.astype (np.nan-to-num column :nan -1) int))
              column))))


(defn #^ np.ndarray posterior [#^ np.ndarray means #^ np.ndarray errors #^ float scale #^ np.random.Generator rng]
  "Return draws of the true values behind `means`, which have these standard `errors` and a common source.

  The source is normal, with a flat prior on its centre and a half-Cauchy prior of this `scale` on its spread."
  (setv spreads (* scale (np.tan (* (/ np.pi 2 SPREADS) (+ (np.arange SPREADS) 0.5))))
        weights (/ 1 (np.add.outer (** spreads 2) (** errors 2)))
        totals (.sum weights 1)
        centres (/ (@ weights means) totals)
        seen (np.isfinite errors)
        fit (- (.sum (np.log (get weights.T seen)) 0)
               (np.log totals)
               (.sum (* weights (** (np.subtract.outer centres means) 2)) 1))
        odds (np.exp (/ (- fit (.max fit)) 2))
        chosen (.choice rng SPREADS #(DRAWS 1) :p (/ odds (.sum odds)))
        centre (.normal rng (get centres chosen) (** (get totals chosen) -0.5))
        prior (** (get spreads chosen) -2)
        precision (+ prior (** errors -2)))
  (.normal rng (/ (+ (* prior centre) (/ means (** errors 2))) precision) (** precision -0.5)))


(defn #^ (get list Belief) beliefs-in [#^ Part finding #^ dict credits #^ list codes #^ np.random.Generator rng]
  "Return the belief on each of `credits`, whose rows are `codes`, in `finding`."
  (setv masks (lfor rows codes (.contains finding.area rows))
        own (lfor [credit mask] (zip (.values credits) masks) (.estimate credit.evidence mask))
        noise (np.array (lfor credit (.values credits) (.std credit.evidence.quality)))
        overall (np.array (lfor credit (.values credits) credit.quality))
        sizes (np.array (lfor one own one.size))
        ;; A few rows say little of their own spread, so it is pulled toward that of all the strategy's rows.
        errors (np.array (lfor [one spread] (zip own noise)
                               (if one.size (np.hypot one.error (/ (or spread (.max noise)) one.size 0.5)) Inf)))
        draws (posterior (np.where sizes (- (lfor one own one.mean) overall) 0) errors
                         (* LIKENESS (.mean noise)) rng))
  (lfor [name mask one mean drawn] (zip credits masks own (.tolist overall) draws.T)
        :setv [low high] (.tolist (np.quantile drawn [(/ RISK 2) (- 1 (/ RISK 2))]))
        (Belief name finding (int (.sum mask)) (if one.size one.mean None) (+ mean (float (.mean drawn)))
                #((+ mean low) (+ mean high)) (float (.mean (< drawn 0))))))


(defn #^ Pooled pool-credit [#^ Any credits * #^ int [seed 0]]
  "Return what the `credits` of several strategies, a list or a dict by name, show when their evidence is pooled.

  Regions are sought in all the rows together, each less its own strategy's Q*. Each strategy's
  quality in each region then borrows from the others', as far as they prove alike."
  (setv given (lfor one (cond (isinstance credits Mapping) (.values credits)
                              (isinstance credits Credit) [] True credits)
                    (checked-credit one)))
  (when (< (len given) 2)
    (raise (QoError "Pooling needs the credit of two strategies or more.")))
  (setv named (dict (zip (distinct-names (if (isinstance credits Mapping) (map str credits)
                                             (gfor one given one.name)))
                         given))
        space (Space (gfor name (. given [0] space names)
                           :if (all (gfor one given (in name one.space)))
                           (common-variable (lfor one given (get one.space name))))))
  (when (not (len space))
    (raise (QoError f"The strategies {(listing named)} share no variable.")))
  (when (any (gfor one given (is-not one.evidence.episodes None)))
    (raise (QoError "To pool episodes, put them in one table and assign credit to that.")))
  (setv codes (lfor one given (recoded one.evidence space))
        mean (np.mean (lfor one given one.quality))
        quality (np.concatenate (lfor one given (+ one.evidence.quality (- mean one.quality))))
        shared (sampled-credit (Survey space (np.concatenate codes) quality #("quality")
                                       f"{(len quality) :,} rows of {(len given)} strategies")
                               quality "pooled" (wished)
                               :held (np.concatenate (lfor one given one.evidence.held)))
        rng (np.random.default-rng seed))
  (Pooled (tuple named) shared (lfor finding shared.findings belief (beliefs-in finding named codes rng) belief)))
