"A fitted tree model as a strategy."

(import collections.abc [Mapping Sequence]
        dataclasses [dataclass]
        functools [cache]
        os
        typing [Any]
        numpy :as np
        quasiopt.modelling.fitted.forms [Feature Model tree-node]
        quasiopt.modelling.fitted.sources [read-model]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.support.reports [Report]
        quasiopt.trees.actions [as-action]
        quasiopt.trees.combiners [Combiner addends combine combiner outcomes]
        quasiopt.trees.nodes [Ensemble Node ensemble leaf]
        quasiopt.trees.spaces [Domain Space as-domain]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.variables [Variable variable]
        quasiopt.trees.walks [leaves map-leaves trim])

(setv OUTPUTS {"class" "its class" "probability" "its probability of each class, or of the second of two"
               "number" "its prediction" "score" "its raw score"}
      ;; Libraries put a point this far out to part missing values from all others.
      FAR 1e30)


(defclass [(dataclass :frozen True :repr False)] Imported [Report]
  "What a model was, and which of its answers the strategy gives."
  #^ str model
  #^ int trees
  #^ str output

  (defn #^ list describe [self]
    [f"From {self.model}, of {self.trees :,} tree{(if (= self.trees 1) "" "s")}. The action is {(get OUTPUTS self.output)}."]))


(defn #^ Strategy from-model [#^ Any model * #^ (| str None) [name None] #^ (| str None) [output None]
                              #^ (| Sequence None) [names None] #^ (| Sequence None) [classes None]
                              #^ (| Mapping None) [categories None] #^ (| Mapping Space None) [space None]
                              #^ bool [missing True]]
  "Return the strategy that predicts as `model` does, at every threshold and for missing values too.

  `model` is a scikit-learn tree, forest or gradient boosting, an XGBoost or LightGBM model, or the
  path of a file that a booster saved. Several trees stay an ensemble, however many they are.

  `output` is \"class\" for a classifier unless it is \"probability\", and \"score\" is before any link.
  `names`, `classes` and `categories` (a dict of lists by code) supply labels that the model lacks.
  `space` declares some or all of the variables. Without `missing`, missing values are ruled out."
  (try
    (setv plain (read-model model)
          output (or output (if plain.deciding "class" "number"))
          how (combiner-for plain output classes)
          features (labelled plain.features names (or categories {}))
          variables (model-space plain features space missing)
          root (model-root plain how variables features (or (is-not space None) (not missing))))
    (except [QoError]
      (raise))
    (except [error [ValueError LookupError TypeError AttributeError ArithmeticError RecursionError]]
      (raise (if (isinstance model #(str os.PathLike))
                 (QoError f"{model} is damaged: {(if (isinstance error KeyError) "it has no " "")}{error}.")
                 error)
             :from None)))
  (Strategy (or name plain.name) variables root (Imported plain.name (len plain.trees) output)))


(defn #^ Combiner combiner-for [#^ Model model #^ str output #^ (| Sequence None) classes]
  "Return the combiner that gives this `output` of `model`, with its `classes` renamed if given."
  (setv offered (if model.deciding ["class" "probability" "score"] ["number" "score"]))
  (when (not-in output offered)
    (raise (QoError f"This model has no output {output !r}. {(suggestion output offered)}")))
  (setv #^ dict options (| model.options (match output
                                           "class" (or model.deciding {})
                                           "score" {"link" "identity" "scale" 1.0}
                                           _ {})))
  (when (is-not classes None)
    (when (!= (len classes) (len (.get options "classes" [])))
      (raise (QoError f":classes has {(len classes)} labels, but this output has {(len (.get options "classes" []))}.")))
    (setv (get options "classes") (list classes)))
  (combiner model.combiner #** options))


(defn #^ (get list Feature) labelled [#^ (get list Feature) features #^ (| Sequence None) names #^ Mapping categories]
  "Return `features` with the `names` and `categories` that the user gave."
  (setv given (if (is names None) (lfor one features one.name) (list (map str names))))
  (when (!= (len given) (len features))
    (raise (QoError f":names has {(len given)} names, but the model has {(len features)} inputs.")))
  (check-known categories given)
  (setv unknown (lfor [name one] (zip given features) :if (and (= one.labels {}) (not-in name categories)) name))
  (when (and unknown (or (not categories) (any (gfor [name one] (zip given features) (and one.categorical (in name unknown))))))
    (raise (QoError (+ f"The model does not keep the categories of {(listing unknown)} in a form that can be read. "
                       "Give those of each column that has any, in the order of their codes: "
                       f":categories {{\"{(get unknown 0)}\" [...]}}."))))
  (lfor [name one] (zip given features)
        (._replace one :name name :labels (if (in name categories)
                                              (dict (enumerate (map as-action (get categories name))))
                                              one.labels))))


(defn #^ None check-known [#^ Any given #^ (get list str) names]
  "Refuse any name in `given` that is not among the model's `names`."
  (for [name given]
    (when (not-in name names)
      (raise (QoError f"The model has no input {name !r}. {(suggestion name names)} Rename them with :names.")))))


(defn #^ Space model-space [#^ Model model #^ (get list Feature) features #^ (| Mapping Space None) declared
                            #^ bool missing]
  "Return the space of `model`: as `declared`, and otherwise as wide as the model itself allows."
  (when (not (isinstance declared #(Space Mapping (type None))))
    (raise (QoError f":space is a space, or a dict such as {{\"age\" (range 18 100)}}, not {(glimpse declared)}.")))
  (setv specs (if (isinstance declared Space) declared.by-name (or declared {}))
        #^ list points (lfor _ features []))
  (check-known specs (lfor one features one.name))
  (for [tree model.trees
        [node [low column point]] (enumerate (zip tree.low tree.feature tree.point))
        :if (>= low 0)]
    (.extend (get points column) (.get tree.groups node [point])))
  (Space (gfor [one own] (zip features points)
               (if (in one.name specs)
                   (declared-variable one (as-domain (get specs one.name)))
                   (variable one.name #* (._replace (inferred-domain one own)
                                                    :missing (when (and missing model.takes-missing) 0.0)))))))


(defn #^ Variable declared-variable [#^ Feature feature #^ Domain domain]
  "Return `feature` as the variable of this `domain`, if the model can take its values."
  (setv declared (variable feature.name #* domain)
        known (list (.values (or feature.labels {}))))
  (when (if known
            (not (and declared.values (all (gfor value declared.values (in value known)))))
            (or declared.values (and feature.categorical (= declared.kind "real"))))
    (raise (QoError (if known
                        f"{feature.name !r} can be declared only as a list of some of {(listing known)}."
                        f"The model takes {feature.name !r} as a number or a code. Name its values with :categories."))))
  declared)


(defn #^ Domain inferred-domain [#^ Feature feature #^ (get list float) points]
  "Return the domain of `feature`, which is split at `points`."
  (setv near (lfor point points :if (< (abs point) FAR) point)
        [low high] #((min near :default 0.5) (max near :default 0.5))
        margin (or (/ (- high low) 10) (max 0.5 (/ (abs low) 10)))
        digits (- 1 (int (np.floor (np.log10 margin)))))
  (cond
    feature.labels (Domain (if feature.categorical "one-of" "rank") (list (.values feature.labels)))
    feature.categorical (Domain "int" #(0 (+ (int high) 1)) True)
    (and feature.range (< (max (map abs feature.range)) FAR)) (Domain "real" feature.range True)
    True (Domain "real" #((round (- low margin) digits) (round (+ high margin) digits)) True)))


(defn #^ Node model-root [#^ Model model #^ Combiner how #^ Space space #^ (get list Feature) features #^ bool narrowed]
  "Return the ensemble of `model`, or its only tree. A `narrowed` space leaves dead branches to be cut."
  (setv leaf-of (cache leaf))
  (with [(uncollected)]
    (setv trees (lfor tree model.trees
                      :setv node (tree-node tree space features leaf-of)
                      (if (or narrowed tree.holes tree.groups) (trim node space :reduce False) node))))
  (match trees
    [] (leaf (combine how (* [0.0] (len how.start))))
    [only] (finished only how)
    _ (ensemble how trees)))


(defn #^ Node finished [#^ Node tree #^ Combiner how]
  "Return `tree` with the actions that `how` gives if it is the only member."
  (setv own (leaves tree)
        [actions places] (outcomes how (+ how.start (addends how (lfor one own one.action))) 1))
  (map-leaves (. (dfor [one place] (zip own places) one (leaf (get actions place))) __getitem__) tree))


(defn #^ (get list Strategy) members [#^ Strategy strategy]
  "Return each tree of an ensemble as a strategy. Any other strategy is its own one member.

  A forest's member acts as it would alone. A boosted member gives the number that it adds to a score."
  (setv root (. (checked-strategy strategy) root))
  (if (isinstance root Ensemble)
      (lfor [i tree] (enumerate root.children)
            :setv how root.combiner
            :setv whole (and (= how.name "mean")
                             (= (. (addends how (lfor one (leaves tree) one.action)) [0] size) (len how.start)))
            (Strategy f"{strategy.name}-{i}" strategy.space (if whole (finished tree how) tree)))
      [strategy]))
