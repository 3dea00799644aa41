"Credit from noisy rows: confirmed findings, made into parts and held against the strategy's tree."

(import collections [defaultdict]
        collections.abc [Iterable]
        dataclasses [replace]
        functools [partial]
        typing [Any]
        numpy :as np
        quasiopt.credit.confirming [Verdict verdict]
        quasiopt.credit.credits [Credit Move]
        quasiopt.credit.episodes [delayed-credit]
        quasiopt.credit.evidence [Evidence]
        quasiopt.credit.heuristics [grouping]
        quasiopt.credit.ledgers [ledger-of pathway-places]
        quasiopt.credit.parts [Component Grounds Part as-component]
        quasiopt.credit.searching [BAD GOOD Bounds]
        quasiopt.credit.surveys [Survey listable?]
        quasiopt.credit.wishes [Wishes capped]
        quasiopt.formulas.evaluating [slab]
        quasiopt.formulas.regions [Region region-of-boxes region-where]
        quasiopt.trees.actions [UNDEFINED likeliest action-key]
        quasiopt.trees.nodes [Ensemble Node Split]
        quasiopt.trees.spans [ONLY-MISSING Span]
        quasiopt.trees.walks [leaves postorder uses])

(setv FEWEST-ROWS-TO-TELL 50)


(defn #^ dict demarcation-points [#^ (get Iterable Node) roots]
  "Return the rising inner points at which the trees `roots` cut each ordered variable. An ensemble has none."
  (setv #^ dict points (defaultdict set))
  (for [root roots :if (not (isinstance root Ensemble))
        node (postorder root)
        :if (isinstance node Split)
        span node.spans
        :if (< span.low span.high node.variable.whole.high)]
    (.add (get points node.variable) span.high))
  (dfor [variable found] (.items points) variable (sorted found)))


(defn #^ Part measured [#^ str name #^ Grounds grounds #^ Region area]
  "Return the part that `area` is."
  (Part name #* (.measure grounds.facts area) area grounds))


(defn #^ Region domain [#^ Survey survey]
  "Return the situations in which the strategy has an action."
  (setv strategy survey.strategy)
  (if (and strategy (any (gfor one (leaves strategy.root) (is (likeliest one.action) UNDEFINED))))
      (region-where survey.space strategy.tree (fn [one] (is-not (likeliest one.action) UNDEFINED)))
      (region-of-boxes survey.space [survey.space.whole])))


(defn #^ (get list Part) three-parts [#^ Grounds grounds #^ Verdict found #^ Region whole]
  "Return the bad, neutral and good parts of `whole`. Where a bad and a good box meet, it is bad."
  (setv space whole.space
        union (fn [suggestions] (& whole (region-of-boxes space (gfor one suggestions one.box))))
        rest (- whole (union (+ found.confirmed found.doubted)))
        brief (and (<= (len (+ found.confirmed found.doubted)) 1) (<= (len rest.terms) 1))
        taken (region-of-boxes space [])
        #^ dict parts {})
  (for [[side name] [#(BAD "bad") #(GOOD "good")]]
    (setv own (lfor one found.confirmed :if (= one.side side) one)
          findings [#* (gfor one own
                             :setv box (union [one])
                             :setv area (outside box taken)
                             :if area
                             (measured (if (is area box) "" f"{box.text} and not bad") grounds area))
                    #* (if (= found.rest side) [(measured (if brief "" "elsewhere") grounds rest)] [])]
          area (outside (union own) taken))
    (when (= found.rest side)
      (setv area (if area (| area rest) rest)))
    (setv (get parts name) (replace (measured name grounds area) :findings (tuple findings))
          taken (| taken area)))
  [(get parts "bad") (measured "neutral" grounds (- whole taken)) (get parts "good")])


(defn #^ Region outside [#^ Region area #^ Region other]
  "Return `area` less `other`, and as it stands if they do not meet."
  (if (& area other) (- area other) area))


(defn #^ list responses-in [#^ Survey survey]
  "Return what the strategy does somewhere, or what the table says was done."
  (setv strategy survey.strategy)
  (cond
    (and strategy (not (isinstance strategy.root Ensemble)))
      (lfor one (leaves strategy.root) :setv action (likeliest one.action) :if (is-not action UNDEFINED) action)
    (is survey.action None) []
    True (list (map (. survey space [survey.action] value)
                    (.tolist (np.unique (get survey.codes.T survey.action)))))))


(defn #^ Region responding [#^ Survey survey #^ tuple responses]
  "Return the situations that meet one of `responses`."
  (setv strategy survey.strategy
        wanted (set (map action-key responses)))
  (when (and strategy (not (isinstance strategy.root Ensemble)))
    (return (region-where survey.space strategy.root (fn [one] (in (action-key (likeliest one.action)) wanted)))))
  (assert (is-not survey.action None))
  (setv variable (get survey.space survey.action)
        codes (lfor one responses :if (is-not one None) (.code variable one)))
  (slab survey.space variable
        (cond
          (not variable.ordered) [(.group variable responses)]
          True [#* (if codes [(Span (.below variable (min codes)) (max codes) 0)] [])
                #* (if (in None responses) [ONLY-MISSING] [])])))


(defn #^ (get list Component) components [#^ Survey survey #^ Credit credit #^ (get list tuple) types]
  "Return the component for each of the response `types`."
  (setv evidence credit.evidence
        masks (lfor part credit.parts (.contains part.area evidence.codes))
        strategy survey.strategy)
  (if (and strategy (listable? strategy))
      (setv ledger (ledger-of strategy "equal")
            reached (pathway-places strategy evidence.codes)
            wholes (gfor places (map ledger.giving types) #((.area ledger places) (np.isin reached places))))
      (setv wholes (gfor responses types
                         :setv area (responding survey responses)
                         #(area (.contains area evidence.codes)))))
  (lfor [responses [area rows]] (zip types wholes)
        (as-component (Part "" #* (.measure-rows evidence rows :suggested False) area credit._grounds)
                      responses
                      (lfor [part mask] (zip credit.parts masks)
                            (Part part.name #* (.measure-rows evidence (& rows mask))
                                  (& area part.area) credit._grounds)))))


(defn #^ dict improvement [#^ Survey survey #^ Verdict found #^ (get list Part) parts #^ dict points]
  "Return how the findings depart from the pathways of the strategy's tree: the report's task (iii)."
  (setv strategy survey.strategy)
  (when (not (and strategy found.confirmed))
    (return {}))
  (setv tested (lfor one found.confirmed
                     [i [variable span]] (enumerate (zip survey.space one.box))
                     :if (and (!= span variable.whole) (!= i survey.action))
                     #(variable span)))
  {"ignored" (distinct (gfor [variable _] tested :if (not-in variable (uses strategy.root)) variable.name))
   "moves" (distinct (gfor [variable span] tested
                           edge (cut span 2)
                           :setv known (.get points variable)
                           :if (and known (< span.low span.high) (not-in edge [#* known #* (cut variable.whole 2)]))
                           (Move variable.name (.value variable (min known :key (fn [point] (abs (- point edge)))))
                                 (.value variable edge))))
   "misplaced" (when (listable? strategy)
                 (setv places (pathway-places strategy survey.codes)
                       counts (lfor part parts (np.bincount places (.contains part.area survey.codes))))
                 (- 1 (float (/ (.sum (np.max counts 0)) (len places)))))})


(defn #^ tuple distinct [#^ Iterable things]
  "Return `things` without repeats."
  (tuple (dict.fromkeys things)))


(defn #^ (get tuple #(float float)) bounding [#^ (get list Part) parts #^ float overall]
  "Return B and G: halfway from Q* to the mildest bad and good findings."
  (setv [bad _ good] (gfor part parts (lfor one part.findings :if (is-not one.quality None) one.quality)))
  #((min overall (/ (+ overall (max bad :default overall)) 2))
    (max overall (/ (+ overall (min good :default overall)) 2))))


(defn #^ Credit sampled-credit [#^ Survey survey #^ np.ndarray quality #^ str name #^ Wishes wishes
                                * #^ np.ndarray held #^ Any [bounds None]]
  "Return the credit of the rows of `survey`, which have this `quality`. Those `held` out only confirm."
  (setv points (demarcation-points (if survey.strategy [survey.strategy.root] []))
        notes survey.notes
        given (or bounds (and wishes.boundaries (Bounds #* wishes.boundaries :fixed True))))
  (if survey.episodes
      (setv [evidence found remarks] (delayed-credit survey.space survey.codes quality survey.episodes
                                                     survey.action points)
            firsts (= survey.episodes.before (np.arange (len quality)))
            overall (.measure-rows (Evidence survey.space survey.codes quality firsts) firsts :suggested False)
            notes (+ notes remarks))
      (setv evidence (Evidence survey.space survey.codes quality held)
            found (verdict evidence points given)
            overall (.measure-rows evidence evidence.everywhere :suggested False)))
  (when (< (len quality) FEWEST-ROWS-TO-TELL)
    (+= notes #(f"With under {FEWEST-ROWS-TO-TELL} rows, hardly any finding can be confirmed.")))
  (setv grounds (Grounds evidence wishes.rules)
        parts (three-parts grounds found (domain survey))
        mean (or overall.quality 0.0))
  (Credit :name name :quality mean :interval overall.interval :boundaries (or wishes.boundaries (bounding parts mean))
          #** (capped parts wishes) #** (improvement survey found parts points)
          :source survey.source :notes notes :_grounds grounds :_strategy survey.strategy
          :_grouping (grouping wishes.rules (responses-in survey) wishes.tolerance)
          :_components (partial components survey)))
