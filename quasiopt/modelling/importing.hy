"A fitted tree model as a strategy."

(import collections.abc [Mapping Sequence]
        dataclasses [dataclass]
        functools [cache]
        os
        typing [Any]
        numpy :as np
        quasiopt.modelling.fitted.categories [labelled]
        quasiopt.modelling.fitted.forms [FAR Feature Model split-features tree-node]
        quasiopt.modelling.fitted.sources [read-model]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.support.reports [Report]
        quasiopt.trees.actions [mix]
        quasiopt.trees.combiners [Combiner addends combiner outcomes probabilistic? probabilities]
        quasiopt.trees.nodes [Ensemble Node ensemble leaf]
        quasiopt.trees.spaces [Domain Space as-domain name-key]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.variables [variable]
        quasiopt.trees.walks [leaves map-leaves trim])

(setv OUTPUTS {"class" "its class" "probability" "its probability of each class, or of the second of two"
               "number" "its prediction" "score" "its raw score"})


(defclass [(dataclass :frozen True :repr False)] Imported [Report]
  "What a model was, which of its answers the strategy gives, and the classes of its one output."
  #^ str model
  #^ int trees
  #^ str output
  (setv #^ tuple classes #())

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
  `names`, `classes` and `categories` (a dict of lists by code, or of None for plain numbers) supply
  labels that the model lacks. `space` declares some or all of the variables. Without `missing`,
  missing values are ruled out."
  (try
    (setv plain (read-model model)
          output (or output (if plain.deciding "class" "number"))
          how (combiner-for plain output classes)
          specs (by-name ":space" space "{\"age\" (range 18 100)}")
          lists (by-name ":categories" categories "{\"size\" [\"S\" \"L\"]}")
          features (labelled (named (split-features plain) names [#* specs #* lists]) plain.lists lists)
          variables (model-space features specs missing plain.takes-missing)
          root (model-root plain how variables features (or (is-not space None) (not missing))))
    (except [QoError]
      (raise))
    (except [error [ValueError LookupError TypeError AttributeError ArithmeticError RecursionError]]
      (raise (if (isinstance model #(str os.PathLike))
                 (QoError f"{model} is damaged: {(if (isinstance error KeyError) "it has no " "")}{error}.")
                 error)
             :from None)))
  (Strategy (or name plain.name) variables root
            (Imported plain.name (len plain.trees) output (if (probabilistic? how) (get how.outputs 0) #()))))


(defn #^ Combiner combiner-for [#^ Model model #^ str output #^ (| Sequence None) classes]
  "Return the combiner that gives this `output` of `model`, with its `classes` renamed if given."
  (setv offered (if model.deciding ["class" "probability" "score"] ["number" "score"]))
  (when (not-in output offered)
    (raise (QoError f"This model has no output {output !r}. {(suggestion output offered)}")))
  (setv #^ dict options (| model.options (match output
                                           "class" (or model.deciding {})
                                           "score" {"link" "identity" "scale" 1.0}
                                           _ {})
                            (.get model.exceptions output {}))
        count (if (= output "class") (len (get options "classes")) 0))
  (when (is-not classes None)
    (when (!= (len classes) count)
      (raise (QoError f":classes has {(len classes)} labels, but this output has {count}.")))
    (setv (get options "classes") (list classes)))
  (combiner (.pop options "name" model.combiner) #** options))


(defn #^ Mapping by-name [#^ str option #^ Any given #^ str example]
  "Return what was `given` as this `option`, as a dict by the names of inputs."
  (when (not (isinstance given #(Space Mapping (type None))))
    (raise (QoError f"{option} is a dict such as {example}, not {(glimpse given)}.")))
  (if (isinstance given Space) given.by-name (or given {})))


(defn #^ (get list Feature) named [#^ (get list Feature) features #^ (| Sequence None) names #^ list mentioned]
  "Return `features` under the user's `names`, with white space where a name that is `mentioned` has it."
  (setv own (if (is names None) (lfor one features one.name) (list (map str names)))
        spelt (dfor name mentioned :if (not-in name own) (name-key name) name)
        given (lfor name own (if (in name mentioned) name (.get spelt (name-key name) name))))
  (when (!= (len given) (len features))
    (raise (QoError f":names has {(len given)} names, but the model has {(len features)} inputs.")))
  (for [name mentioned :if (not-in name given)]
    (raise (QoError f"The model has no input {name !r}. {(suggestion name given)} Rename them with :names.")))
  (lfor [name one] (zip given features) (._replace one :name name)))


(defn #^ Space model-space [#^ (get list Feature) features #^ Mapping specs #^ bool missing #^ bool takes-missing]
  "Return the space of `features`: as `specs` declare it, and otherwise as wide as the model itself allows."
  (Space (gfor one features
               :setv domain (if (in one.name specs)
                                (declared-domain one (as-domain (get specs one.name)))
                                (._replace (inferred-domain one) :missing (when missing 0.0)))
               (variable one.name #* (if takes-missing domain (._replace domain :missing None))))))


(defn #^ Domain declared-domain [#^ Feature feature #^ Domain domain]
  "Return `domain` if the model can take its values, and open only as far as the model is.

  An open int would round a fraction up, which no library does."
  (setv known (list (.values (or feature.labels {})))
        listed (in domain.kind ["one-of" "rank"])
        open (is-not feature.unlisted None))
  (when (if known
            (not (and listed ((if open any all) (gfor value domain.values (in value known)))))
            (or listed (and feature.categorical (= domain.kind "real"))))
    (raise (QoError (if known
                        f"{feature.name !r} can be declared only as a list with some of {(listing known)}."
                        f"The model takes {feature.name !r} as a number or a code. Name its values with :categories."))))
  (._replace domain :open (and domain.open listed open)
             :kind (if (and domain.open (not listed) (not feature.categorical)) "real" domain.kind)))


(defn #^ Domain inferred-domain [#^ Feature feature]
  "Return the domain of `feature`."
  (setv near (lfor point [#* feature.points #* feature.codes] :if (< (abs point) FAR) point)
        [low high] #((min near :default 0.5) (max near :default 0.5))
        margin (or (/ (- high low) 10) (max 0.5 (/ (abs low) 10)))
        digits (- 1 (int (np.floor (np.log10 margin))))
        labels (list (.values (or feature.labels {}))))
  (cond
    (and labels feature.categorical) (Domain "one-of" labels :open (is-not feature.unlisted None))
    labels (Domain "rank" labels)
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
    [] (raise (QoError f"{model.name} has no trees. Fit it for at least one round."))
    ;; Leaves could not show that a classifier's own probabilities are out of reach.
    [only] :if (or (!= (len how.outputs) 1) (probabilistic? how)) (finished only how)
    _ (ensemble how trees)))


(defn #^ Node finished [#^ Node tree #^ Combiner how]
  "Return `tree` with the actions that `how` gives if it is the only member, and the shares of the classes."
  (setv own (leaves tree)
        totals (+ how.start (addends how (lfor one own one.action)))
        [actions places] (outcomes how totals 1)
        shares (probabilities how totals 1)
        notes (if (is shares None)
                  (* [None] (len own))
                  (lfor row (.tolist (np.clip shares 0 1))
                        (when (< (max row) 1) (mix (zip (get how.outputs 0) row))))))
  (map-leaves (. (dfor [one place note] (zip own places notes) one (leaf (get actions place) :frequencies note))
                 __getitem__)
              tree))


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
