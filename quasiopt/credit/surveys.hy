"Gathering quality: from a tree's leaves, or from a critic within a budget."

(import collections.abc [Sequence]
        dataclasses [replace]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.episodes [Episodes]
        quasiopt.credit.ledgers [MODELS Ledger ledger-of pathway-places spread]
        quasiopt.merging.critics [Cases Critic Population actions-at answer-by-goal]
        quasiopt.support.errors [QoError]
        quasiopt.support.progress [task]
        quasiopt.trees.actions [UNDEFINED likeliest]
        quasiopt.trees.nodes [Ensemble]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [pathway-count])

(setv USUAL-BUDGET 20_000
      BATCH 1000
      ;; Past this many pathways a tree is only sampled, and they are not listed.
      MOST-PATHWAYS 100_000
      ;; Quality counts as fixed on each pathway after this many repeats, and no fewer than pathways seen.
      FEWEST-REPEATS 10)


(defclass Survey [NamedTuple]
  "Coded rows with the quality for each of `goals`, and a phrase for their `source`.

  `action` is the position of the variable that holds what was done, if one does."
  #^ Space space
  #^ np.ndarray codes
  #^ np.ndarray qualities
  #^ (get tuple #(str ...)) goals
  #^ str source
  (setv #^ (get tuple #(str ...)) notes #()
        #^ (| Strategy None) strategy None
        #^ (| int None) action None
        #^ (| Episodes None) episodes None))


(defclass Audit [NamedTuple]
  "A ledger whose quality, one column for each of `goals`, is exact on every pathway."
  #^ Strategy strategy
  #^ Ledger ledger
  #^ (get tuple #(str ...)) goals
  #^ str source
  (setv #^ (get tuple #(str ...)) notes #()))


(defn #^ bool listable? [#^ Any strategy]
  "Tell whether `strategy` is a tree with few enough pathways to list."
  (and (isinstance strategy Strategy)
       (not (isinstance strategy.root Ensemble))
       (<= (pathway-count strategy.root) MOST-PATHWAYS)))


(defn #^ Ledger weighted-ledger [#^ Strategy strategy #^ Population population #^ (| str None) model]
  "Return the pathways of `strategy`, weighted by the real situations of `population`, or else by `model`."
  (when (is population.real None)
    (return (ledger-of strategy model)))
  (setv ledger (ledger-of strategy "equal")
        counts (* (> ledger.probabilities 0)
                  (np.bincount (pathway-places strategy population.real.codes) None (len ledger.boxes))))
  (when (not (.any counts))
    (raise (QoError f"{strategy.name !r} has no action in any of the situations.")))
  (replace ledger :model "observed" :probabilities (/ counts (.sum counts))))


(defn #^ Audit audit-leaves [#^ Strategy strategy #^ Population population #^ (| str None) model]
  "Return the quality that the leaves of `strategy` state."
  (setv ledger (weighted-ledger strategy population model)
        stated (dfor one (set ledger.leaves) one (answer-by-goal (.note one "quality")))
        shapes (sfor by-goal (.values stated) :if by-goal (tuple by-goal))
        unrated (sum (gfor one ledger.leaves (not (or (get stated one) (is (likeliest one.action) UNDEFINED))))))
  (when (not shapes)
    (raise (QoError (+ f"The leaves of {strategy.name !r} have no :quality. "
                       "Give a :critic, or :situations with a :quality column."))))
  (when (> (len shapes) 1)
    (raise (QoError f"The leaves of {strategy.name !r} differ in how many goals their :quality has.")))
  (setv [goals] shapes)
  (Audit strategy
         (replace ledger :quality (np.array (lfor one ledger.leaves
                                                  (lfor goal goals (.get (get stated one) goal np.nan)))
                                            float))
         goals "the leaves' qualities"
         (if unrated #(f"{unrated :,} pathways have no :quality. They are neutral, and not in Q*.") #())))


(defn #^ (| Survey Audit) consult [#^ Any player #^ Critic critic #^ Population population #^ (| str None) model
                                   #^ np.random.Generator rng]
  "Return what `critic` says of `player`, a strategy or a plain function.

  Where quality proves to be fixed on each pathway of a tree, the answer is exact."
  (setv ledger (if (or model (listable? player)) (weighted-ledger player population model) None)
        budget (int (if (< critic.budget Inf) critic.budget (len (or population.real (range USUAL-BUDGET))))))
  (defn #^ Cases drawn [#^ int count]
    (cond
      population.real (.draw population count rng)
      ledger (Cases population.space (.draw ledger count rng))
      True (Cases population.space (spread population.space count rng))))
  ;; Some calls are kept back for the pathways that the sample misses.
  (setv kept (if (and ledger (not population.real)) (min (len ledger.boxes) (// budget 2)) 0)
        cases (drawn (- budget kept))
        survey (judged player critic cases rng)
        audit (and ledger (as-audit survey ledger)))
  ;; A short draw holds each situation equally often, and more rows would only upset that.
  (when (not (and ledger kept (= (len cases) (- budget kept))))
    (return (or audit (if population.real survey (weighted survey (if ledger ledger.model "volume"))))))
  (when (not audit)
    (return (weighted (joined survey (judged player critic (drawn kept) rng :required False)) ledger.model)))
  (setv missed (lfor [box one quality] (zip ledger.boxes ledger.leaves audit.ledger.quality)
                     :if (and (np.isnan (get quality 0)) (is-not (likeliest one.action) UNDEFINED))
                     box)
        codes (np.reshape (lfor box (cut missed kept) (sample population.space 1 rng box))
                          #(-1 (len population.space))))
  (or (and missed (as-audit (joined survey (judged player critic (Cases population.space codes) rng)) ledger))
      audit))


(defn #^ Any weighted [#^ (| Survey Audit) found #^ str model]
  "Return `found` with a note that its shares follow the probability `model`."
  (._replace found :notes #(f"Situations are weighted {(get MODELS model)}." #* found.notes)))


(defn #^ Survey joined [#^ Survey first #^ Survey second]
  "Return `first` with the rows of `second`, which the same critic judged later."
  (._replace first :codes (np.concatenate [first.codes second.codes])
             :qualities (np.concatenate [first.qualities second.qualities])
             :source second.source))


(defn #^ np.ndarray judge-all [#^ Critic critic #^ Cases cases #^ Sequence actions]
  "Return what `critic` says of each action in its case, telling progress."
  (setv parts [])
  (with [advance (task "Asking the critic" (len cases))]
    (for [start (range 0 (max 1 (len cases)) BATCH)]
      (.append parts (.judge critic (cut cases start (+ start BATCH)) (cut actions start (+ start BATCH))))
      (advance (len (get parts -1)))))
  (np.concatenate parts))


(defn #^ Survey judged [#^ Any player #^ Critic critic #^ Cases cases #^ np.random.Generator rng
                        * #^ bool [required True]]
  "Return the quality of what `player` does in those of `cases` where it has an action."
  (setv actions (actions-at player cases rng)
        acting (lfor [i action] (enumerate actions) :if (is-not action UNDEFINED) i))
  (when (and required (not acting))
    (raise (QoError "The strategy has no action in any of the situations tried.")))
  (setv qualities (judge-all critic (get cases acting) (lfor i acting (get actions i)))
        idle (- 1 (/ (len acting) (len cases))))
  (Survey cases.space (get cases.codes acting) qualities critic.goals f"{critic.calls :,} calls of the critic"
          (if idle
              #(f"The strategy has no action in {idle :.1%} of situations, which are left out.")
              #())
          (if (isinstance player Strategy) player None)))


(defn #^ (| Audit None) as-audit [#^ Survey survey #^ Ledger ledger]
  "Return `survey` by pathway, if it shows quality to be fixed on each."
  (assert survey.strategy)
  (setv places (pathway-places survey.strategy survey.codes)
        quality (np.full #((len ledger.boxes) (len survey.goals)) np.nan)
        (get quality places) survey.qualities
        unknown (np.isnan (get quality #((slice None) 0)))
        seen (np.count-nonzero (bnot unknown))
        unseen (.sum (get ledger.probabilities unknown)))
  (when (and (>= (- (len places) seen) (max FEWEST-REPEATS (/ seen 2)))
             (np.allclose (get quality places) survey.qualities :rtol 1e-12 :atol 0))
    (Audit survey.strategy (replace ledger :quality quality) survey.goals
           f"{survey.source}, in which no pathway's quality varied"
           (+ survey.notes
              (if unseen #(f"Pathways with {unseen :.2%} of situations were not reached. They are neutral.") #())))))
