"Setting merge heuristics side by side on the same strategies."

(import collections.abc [Callable Mapping]
        dataclasses [dataclass]
        itertools [product]
        time [process-time]
        typing [Any NamedTuple]
        quasiopt.merging.baselines [Baseline]
        quasiopt.merging.evidence [Evidence]
        quasiopt.merging.merges [Merge]
        quasiopt.merging.super-trees [SAMPLES merged]
        quasiopt.productions.loading [as-rules load-rules several? shipped-rules]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.errors [LimitError QoError glimpse suggestion]
        quasiopt.support.progress [task]
        quasiopt.support.reports [Grid Report]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [unify]
        quasiopt.trees.walks [leaves])


(defclass Trial [NamedTuple]
  "One merge. `front` tells that no other has as much power and as little loss, and is better in one."
  #^ str rules
  #^ (get dict #(str Any)) parameters
  #^ float power
  #^ int leaves
  #^ float complexity
  #^ float lost
  #^ (| float None) quality-lost
  #^ float seconds
  #^ bool front)


(defn #^ str label [#^ str rules #^ Mapping parameters]
  "Return the name of a rule set with its `parameters`."
  (.join " " [rules #* (gfor [name value] (.items parameters)
                           f":{name} {(if (isinstance value float) (float f"{value :.12g}") value)}")]))


(defclass [(dataclass :frozen True :repr False)] RuleComparison [Report]
  "The `trials` of some rule sets, beside the crude join. `merges` holds their Super Trees, in the same order."
  #^ int crude-leaves
  #^ float crude-complexity
  #^ (get list Trial) trials
  #^ (get list str) notes
  #^ list _merges

  (defn [property] #^ list merges [self] self._merges)

  (defn [property] #^ (get list Trial) front [self]
    "The trials on the Pareto front, by rising power."
    (sorted (gfor trial self.trials :if trial.front trial) :key (fn [trial] trial.power)))

  (defn #^ list describe [self]
    (setv judged (is-not (. self trials [0] quality-lost) None))
    [(Grid "" ["rules" "power" "leaves" "complexity" "lost %" #* (if judged ["quality lost"] []) "seconds" "front"]
           (lfor trial self.trials
                 [(label trial.rules trial.parameters)
                  (round trial.power 3) trial.leaves trial.complexity (* 100 trial.lost)
                  #* (if judged [trial.quality-lost] [])
                  (round trial.seconds 3) (if trial.front "*" "")]))
     #* self.notes]))


(defn #^ (get list (get tuple #(str RuleSet))) named-sets [#^ Any rule-sets #^ Evidence evidence]
  "Return each rule set with its name. None stands for all of qo's merge heuristics that can run."
  (cond
    (isinstance rule-sets Mapping) (lfor [name rules] (.items rule-sets) #((str name) (as-rules rules)))
    (is rule-sets None)
      (lfor rules (map as-rules (shipped-rules))
            :if (and (.on rules "merge") (or (knows-quality? evidence) (not (.uses? rules "merge" "quality-change"))))
            #(rules.name rules))
    True (lfor rules (map as-rules (if (several? rule-sets) rule-sets [rule-sets]))
               #(rules.name rules))))


(defn #^ bool knows-quality? [#^ Evidence evidence]
  "Tell whether there is a critic, or a quality on every leaf."
  (or (is-not evidence.critic None)
      (all (gfor strategy evidence.inputs one (leaves strategy.tree) (is-not (.note one "quality") None)))))


(defn #^ list swept [#^ list sets #^ Mapping sweep]
  "Return each of `sets` with each choice of the values in `sweep` of the parameters that it has."
  (when (not (and (isinstance sweep Mapping)
                  (all (gfor values (.values sweep) (and (hasattr values "__len__") (len values)
                                                         (not (isinstance values str)))))))
    (raise (QoError f"A sweep is a dict of lists, such as {{\"fuzz\" [0.1 0.2 0.3]}}, not {(glimpse sweep)}.")))
  (setv known (dfor [_ rules] sets name rules.parameters (hy.mangle name) name)
        #^ dict choices {})
  (for [[given values] (.items sweep)]
    (setv name (getattr given "name" given))
    (when (not-in (hy.mangle name) known)
      (raise (QoError f"None of these rule sets has a parameter {name !r}. {(suggestion name (.values known))}")))
    (setv (get choices (get known (hy.mangle name))) values))
  (lfor [name rules] sets
        :setv own (lfor key choices :if (in key rules.parameters) key)
        values (product #* (gfor key own (get choices key)))
        :setv parameters (dict (zip own values))
        #(name (if own (load-rules rules #** parameters) rules) parameters)))


(defn #^ bool dominates? [#^ Trial a #^ Trial b]
  "Tell whether `a` is as good as `b` in power and in each loss, and better in one."
  (setv [first second] (gfor trial [a b] (lfor cost [(- trial.power) trial.lost (or trial.quality-lost 0)]
                                               (round cost 12))))
  (and (!= first second) (all (gfor [x y] (zip first second) (<= x y)))))


(defn #^ RuleComparison compare-rules [#^ Any strategies #^ Any [rules None] * #^ (| Mapping None) [sweep None]
                                       #^ (| Callable None) [critic None] #^ Any [situations None]
                                       #^ int [samples SAMPLES] #^ int [seed 0]]
  "Merge `strategies` by each of `rules`, and return one table of power, size, loss and time.

  `rules` is a list of rule sets, names or paths, or a dict of them by label. By default it is all
  of qo's merge heuristics. `sweep` gives values to try for parameters: {\"fuzz\" [0.1 0.25 0.4]}.
  The Pareto front of power against loss is marked. The other options are those of `super-tree`."
  (setv evidence (Evidence (unify strategies) critic situations samples seed)
        entries (swept (named-sets rules evidence) (or sweep {}))
        baseline (Baseline evidence)
        #^ list merges []
        #^ list trials []
        #^ list refusals [])
  (with [advance (task "Comparing rules" (len entries))]
    (for [[name one parameters] entries]
      (try
        (advance 1)
        (setv [trial tree] (tried baseline name one (| (chosen one) parameters)))
        (.append merges tree)
        (.append trials trial)
        ;; One heuristic that explodes or loops should not cost the user the others.
        (except [error LimitError]
          (.append refusals f"{(label name parameters)} is left out. {error}")))))
  (when (not trials)
    (raise (if refusals (LimitError (.join "\n" refusals)) (QoError "There are no rule sets to compare."))))
  (RuleComparison (get baseline.size 0) (get baseline.size 1)
                  (lfor trial trials
                        (._replace trial :front (not (any (gfor other trials (dominates? other trial))))))
                  [(.sentence baseline)
                   #* (if (all (gfor tree merges tree.report._loss.exact)) [] [(.caveat baseline)])
                   #* refusals]
                  merges))


(defn #^ (get tuple #(Trial Strategy)) tried [#^ Baseline baseline #^ str name #^ RuleSet rules #^ dict parameters]
  "Return the trial of `rules`, and their Super Tree."
  (setv start (process-time)
        tree (merged (Merge baseline.evidence rules) baseline "super-tree")
        seconds (- (process-time) start)
        report tree.report)
  #((Trial name parameters report.power report.leaves report.complexity report.lost report.quality-lost seconds False)
    tree))


(defn #^ dict chosen [#^ RuleSet rules]
  "Return the parameters of `rules` that were set by hand, so that two sets from one file can be told apart."
  (dfor [name value] (.items rules.parameters) :if (in (hy.mangle name) (.chosen rules._recipe)) name value))
