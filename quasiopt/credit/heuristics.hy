"The credit stage: the terms that QO-4 offers to its rules, and what it makes of their answers.

No choice is made here. With no rules each response is its own type, a feature is the exact
region, and B and G stay at Q*."

(import bisect [bisect-left bisect-right]
        collections [Counter]
        collections.abc [Iterable Sequence]
        itertools [accumulate pairwise]
        operator
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.formulas.conditions [united]
        quasiopt.formulas.evaluating [slab]
        quasiopt.formulas.regions [Region region-of-boxes]
        quasiopt.merging.critics [finite?]
        quasiopt.productions.rewriting [Rewriting rewrite]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [action-order action-key]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Box Span members])

(setv VIEWS #("generalised" "compromise" "specialised"))


(defn #^ Rewriting grouping [#^ RuleSet rules #^ Iterable responses #^ float tolerance]
  "Return the rewriting of the distinct `responses` into (responses (type response ...) ...)."
  (setv distinct (dfor response responses (action-key response) response))
  (defn #^ tuple check [#^ Any term]
    (when (not (and (headed? term "responses")
                    (all (gfor item (cut term 1 None) (and (headed? item "type") (> (len item) 1))))
                    (= (Counter (gfor item (cut term 1 None) one (cut item 1 None) (action-key one)))
                       (Counter (.keys distinct)))))
      (raise (QoError "it must be (responses (type response ...) ...), with each response once.")))
    term)
  (rewrite rules "credit"
           #("responses" #* (gfor response (sorted (.values distinct) :key action-order) #("type" response)))
           {"tolerance" tolerance} :check check))


(defn #^ bool headed? [#^ Any term #^ str #* heads]
  "Tell whether `term` is a list that starts with one of `heads`."
  (and (isinstance term tuple) (in (cut term 1) (lfor head heads #(head)))))


(defn #^ (get list tuple) overlaps [#^ (get Sequence Span) spans]
  "Return the finest pieces of `spans`, each as (subrange span count) with the number that hold it."
  (setv #^ Counter steps (Counter)
        named (Counter (gfor span spans code (members span) (Span 0 0 (<< 2 code)))))
  (for [span spans :if (< span.low span.high)]
    (+= (get steps span.low) 1)
    (-= (get steps span.high) 1))
  (setv points (sorted steps))
  (lfor [span count] [#* (zip (gfor [low high] (pairwise points) (Span low high 0))
                              (accumulate (gfor point points (get steps point))))
                      #* (sorted (.items named))
                      #(ONLY-MISSING (sum (gfor span spans (& span.bits MISSING-BIT))))]
        :if count
        #("subrange" span count)))


(defn #^ (get list Rewriting) featuring [#^ RuleSet rules #^ Space space #^ (get Sequence Box) boxes #^ str view]
  "Return, for each variable, the rewriting of the subranges of `boxes` into (feature subrange ...)."
  (defn #^ tuple check [#^ Any term]
    (when (not (and (headed? term "subranges" "feature")
                    (all (gfor item (cut term 1 None)
                               (and (headed? item "subrange") (= (len item) 3) (isinstance (get item 1) Span))))))
      (raise (QoError "it must be (feature (subrange span count) ...), with spans that were offered.")))
    term)
  (lfor [variable spans] (zip space (zip #* boxes))
        (rewrite rules "credit" #("subranges" #* (overlaps spans))
                 {"view" view "variable" variable.name "members" (len boxes)} :check check)))


(defn #^ (| Region None) feature-region [#^ RuleSet rules #^ Space space #^ (get Sequence Box) boxes #^ str view]
  "Return the feature of `boxes` in `view`, or None if the rules make none."
  (setv terms (lfor done (featuring rules space boxes view) done.term))
  (when (not (any (gfor term terms (headed? term "feature"))))
    (return None))
  (setv kept (tuple (gfor term terms (united (gfor item (cut term 1 None) (get item 1))))))
  (when (not (all kept))
    (return (region-of-boxes space [])))
  (setv area (region-of-boxes space [space.whole]))
  (for [[variable spans] (zip space kept)]
    (setv area (.combined area operator.and_ (slab space variable (list spans)))))
  ;; A feature is one term as it stands, and may hold too many boxes to be found again from them.
  (setv area.terms [kept])
  area)


(defclass Class [NamedTuple]
  "Some pathways: their probability, mean quality, and weighted squared distance from that mean."
  #^ float probability
  #^ float quality
  #^ float scatter)


(defn #^ Rewriting learning [#^ RuleSet rules #^ np.ndarray quality #^ np.ndarray probabilities #^ float overall]
  "Return the rewriting of (boundaries Q* Q*) into (boundaries B G), where `overall` is Q*."
  (setv counted (& (> probabilities 0) (bnot (np.isnan quality)))
        [distinct places] (np.unique (get quality counted) :return-inverse True)
        levels (.tolist distinct)
        weights (np.bincount places (get probabilities counted))
        moments (lfor power (range 3) [0.0 #* (.tolist (np.cumsum (* weights (** (- distinct overall) power))))]))
  (defn #^ Class between [#^ int start #^ int end]
    (setv [weight total squares] (gfor sums moments (- (get sums end) (get sums start))))
    (if (> weight 0)
        (Class weight (+ overall (/ total weight)) (- squares (/ (* total total) weight)))
        (Class 0.0 overall 0.0)))
  (defn #^ list classes [#^ float b #^ float g]
    (lfor ends (pairwise [0 (bisect-left levels b) (bisect-right levels g) (len levels)]) (between #* ends)))
  (defn #^ tuple check [#^ Any term]
    (when (not (and (headed? term "boundaries") (in-order? (cut term 1 None))))
      (raise (QoError "it must be (boundaries b g), two numbers with b no more than g.")))
    term)
  (rewrite rules "credit" #("boundaries" overall overall)
           {"overall" overall
            "classes" classes
            "cuts" (sorted [overall #* (gfor [low high] (pairwise levels)
                                             :if (not (< low overall high)) (/ (+ low high) 2))])}
           :check check))


(defn #^ bool in-order? [#^ Any boundaries]
  "Tell whether `boundaries` are two numbers, the first no more than the second."
  (and (= (np.shape boundaries) #(2)) (all (map finite? boundaries)) (bool (operator.le #* boundaries))))
