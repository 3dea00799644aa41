"The result of credit assignment."

(import collections.abc [Callable]
        dataclasses [dataclass field]
        functools [cached-property]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.evidence [Evidence held-out]
        quasiopt.credit.ledgers [MODELS Ledger pathway-places]
        quasiopt.credit.parts [CLASSES Component Grounds Part folded interval-text parts-grid]
        quasiopt.productions.rewriting [Rewriting]
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.support.reports [Grid Report cell-text plain-data percent]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy])

(setv MOST-SHOWN 8
      ;; Features are printed for trees of up to this many pathways.
      MOST-PATHWAYS-FEATURED 30
      ROWS-FOR-A-LEDGER 40_000)


(defclass Move [NamedTuple]
  "An edge of a finding that is no demarcation point of the tree: the nearest that is, and where the edge lies."
  #^ str variable
  #^ Any old
  #^ Any new)


(defclass [(dataclass :frozen True :repr False :eq False :kw-only True)] Credit [Report]
  "Where a strategy is `bad`, `neutral` and `good`, and its overall `quality`, Q*, with a 95% `interval`.

  `boundaries` are B and G. With vector quality this is the weighted view, and `goals` has the
  credit for each goal. Given a tree and noisy quality, `moves` and `ignored` tell how the
  regions depart from its pathways, and `misplaced` is the share of situations that regions
  made of whole pathways would get wrong."
  #^ str name
  #^ float quality
  #^ (| (get tuple #(float float)) None) interval
  #^ (get tuple #(float float)) boundaries
  #^ Part bad
  #^ Part neutral
  #^ Part good
  #^ str source
  #^ (get tuple #(str ...)) notes
  #^ Grounds _grounds
  #^ (| Strategy None) _strategy
  #^ Rewriting _grouping
  #^ (get Callable #(["Credit" list] (get list Component))) _components
  (setv #^ (get dict #(str "Credit")) goals (field :default-factory dict)
        #^ (get tuple #(Move ...)) moves #()
        #^ (get tuple #(str ...)) ignored #()
        #^ (| float None) misplaced None
        #^ (| Rewriting None) _learning None)

  (defn [property] #^ Space space [self] self._grounds.facts.space)

  (defn [property] #^ bool exact [self]
    "Whether quality is known exactly on each pathway, as in the report."
    (isinstance self._grounds.facts Ledger))

  (defn [property] #^ (get tuple #(Part ...)) parts [self] #(self.bad self.neutral self.good))

  (defn [property] #^ (get tuple #(Part ...)) findings [self]
    "The bad findings and then the good, the weightiest first."
    (+ self.bad.findings self.good.findings))

  (defn [cached-property] #^ (get list Component) components [self]
    "One component for each response type, from the lowest."
    (self._components self (lfor [_ #* responses] (cut self._grouping.term 1 None) (tuple responses))))

  (defn [cached-property] #^ Evidence evidence [self]
    "Rows that stand for the situations, with their quality. For exact pathways they are drawn here."
    (setv facts self._grounds.facts
          rng (np.random.default-rng 0))
    (when (isinstance facts Evidence)
      (return facts))
    (assert self._strategy)
    (setv codes (.draw facts ROWS-FOR-A-LEDGER rng)
          quality (get facts.quality (pathway-places self._strategy codes))
          known (bnot (np.isnan quality)))
    (Evidence facts.space (get codes known) (get quality known) (held-out (int (.sum known)) rng)))

  (defn #^ list rewritings [self #^ Any #* where]
    "Return what the rules did, for `why`: all of it, or for \"responses\", \"boundaries\" or one part."
    (setv places {"responses" [#("responses" self._grouping)]
                  "boundaries" (if self._learning [#("boundaries" self._learning)] [])
                  #** (dfor part self.parts part.name (.rewritings part))})
    (for [place where]
      (when (not-in (str place) places)
        (raise (QoError f"Credit has no rules at {place !r}. {(suggestion place places)}"))))
    (lfor place (or where places) pair (get places (str place)) pair))

  (defn #^ list describe [self]
    [#* (if self.exact (exact-account self) (sampled-account self))
     #* (map Part.loss self.parts)
     #* (improvements self)
     (when self.goals (goals-grid self))
     #* self.notes])

  (defn #^ Any as-data [self]
    (| (Report.as-data self) {"exact" self.exact "components" (plain-data self.components)})))


(defn #^ Credit checked-credit [#^ Any thing]
  "Return `thing` if it is the result of credit assignment."
  (when (not (isinstance thing Credit))
    (raise (QoError f"Expected a result of assign-credit, not {(glimpse thing)}.")))
  thing)


(defn #^ list exact-account [#^ Credit credit]
  "Return the parts and, for a small tree, the features and components, as the report's tables have them."
  (setv ledger credit._grounds.facts
        [b g] (map cell-text credit.boundaries)
        filled (lfor part credit.parts :if part.area part)
        types (- (len credit._grouping.term) 1))
  (assert (isinstance ledger Ledger))
  (setv small (<= (len ledger.boxes) MOST-PATHWAYS-FEATURED))
  [f"{credit.name}: Q* = {(cell-text credit.quality)}, from {credit.source}."
   f"Pathways are weighted {(get MODELS ledger.model)}. Bad is under B = {b}, and good is over G = {g}."
   (parts-grid "" (lfor part filled #(part.name (.outline part) part)))
   (when (and small (any (gfor part filled (< part.feature-precision 0.9999))))
     (Grid "\nCharacteristic features" ["" "feature" "precision"]
           (lfor part filled [part.name (. part (view) text) (percent part.feature-precision)])))
   (when (and small (< 1 types (+ MOST-SHOWN 1)))
     (Grid "\nComponents" ["responses" "share" "quality" #* CLASSES]
           (lfor one credit.components
                 [one.name (percent one.probability) one.quality
                  #* (gfor part [one.bad one.neutral one.good] (percent part.probability))])))])


(defn #^ list sampled-account [#^ Credit credit]
  "Return Q* and each finding with its evidence."
  (setv rows (lfor part [credit.bad credit.good credit.neutral]
                   :if (and credit.findings part.support)
                   row (if part.findings
                           (lfor one part.findings #(part.name (.title one) one))
                           [#(part.name "elsewhere" part)])
                   row))
  [f"{credit.name}: Q* = {(cell-text credit.quality)} ({(interval-text credit.interval)}), from {credit.source}."
   (if rows (parts-grid "" rows) "No region is confirmed as bad or good.")])


(defn #^ list improvements [#^ Credit credit]
  "Return the sentences on where the findings leave the tree's own boundaries."
  [(when credit.ignored
     f"Quality depends on {(listing credit.ignored)}, which the strategy never tests.")
   (when (>= (or credit.misplaced 0) 0.01)
     f"The findings cut across pathways: whole ones would misplace {(percent (or credit.misplaced 0))} of situations.")])


(defn #^ Grid goals-grid [#^ Credit credit]
  "Return each goal's quality and where it is worst and best."
  (Grid "\nGoals" ["goal" "Q*" "chiefly bad" "chiefly good"]
        (lfor [name goal] (.items credit.goals)
              [name goal.quality
               #* (gfor part [goal.bad goal.good]
                        (folded (if goal.exact
                                    (.outline part 2)
                                    (.join "\nor " (map Part.title (cut part.findings 2))))
                                40))])))
