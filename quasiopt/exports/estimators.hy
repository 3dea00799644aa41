"A strategy as a scikit-learn estimator. It follows that library's protocol without importing it."

(import functools [cached-property]
        typing [Any]
        numpy :as np
        quasiopt.modelling.importing [Imported]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.tables.coding [encode]
        quasiopt.tables.deciding [decide-many]
        quasiopt.trees.actions [UNDEFINED action-key distinct-actions shares]
        quasiopt.trees.combiners [combiner probabilities]
        quasiopt.trees.nodes [Ensemble Leaf ensemble]
        quasiopt.trees.routing [action-array route]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [leaves])

(setv OWN-OUTPUT "For those of a fitted model, use (from-model model :output \"probability\").")


(defn #^ tuple chances [#^ Leaf end]
  "Return each action at the leaf `end` with its share: as it was observed, or else as it is taken."
  (tuple (gfor pair (shares (.note end "frequencies" end.action)) :if (is-not (get pair 0) UNDEFINED) pair)))


(defn #^ bool scored? [#^ Strategy strategy]
  "Tell whether `strategy` is a sum or a mean of trees."
  (and (isinstance strategy.root Ensemble) (!= strategy.root.combiner.name "vote")))


(defn #^ (| list None) possible-actions [#^ Strategy strategy]
  "Return the plain actions that `strategy` can take, smallest first, or None if they are scores."
  (setv #^ Any root strategy.root)
  (if (scored? strategy)
      (or (distinct-actions (gfor labels root.combiner.outputs label labels label)) None)
      (distinct-actions [#* (if (isinstance strategy.report Imported) strategy.report.classes [])
                         #* (gfor end (leaves root)
                                  [action _] [#* (shares end.action) #* (chances end)]
                                  :if (is-not action UNDEFINED)
                                  action)])))


(defn #^ Strategy summed [#^ Strategy strategy]
  "Return the strategy whose action is the plain totals of the scores of the ensemble `strategy`."
  (setv #^ Any root strategy.root
        how (combiner "sum" :start (.option root.combiner "start") :precision (.option root.combiner "precision")))
  (Strategy strategy.name strategy.space (ensemble how root.children)))


(defn #^ bool fractional? [#^ Any action]
  "Tell whether `action` is, or holds, a number that no class would be named by."
  (if (isinstance action tuple)
      (any (map fractional? action))
      (and (isinstance action float) (not (.is-integer action)))))


(defn #^ np.ndarray label-array [#^ np.ndarray actions]
  "Return `actions` as scikit-learn's metrics take them: numbers in a numeric array, and vectors as rows."
  (setv listed (if (= actions.dtype object) (.tolist actions) [])
        types (set (map type listed)))
  (cond
    (and types (<= types #{int float})) (np.array listed)
    (and (= types #{tuple}) (= (len (set (map len listed))) 1))
      (.reshape (label-array (action-array (lfor vector listed item vector item))) (len listed) -1)
    True actions))


(defclass Estimator []
  "Predicts with `strategy`. It is a regressor if `regression` is true, and otherwise a classifier."

  (defn #^ None __init__ [self #^ Strategy strategy #^ bool [regression False]]
    (setv self.strategy strategy
          self.regression regression))

  (defn #^ str __repr__ [self]
    f"<{(if self.regression "regressor" "classifier")} for the strategy {self.strategy.name !r}>")

  (defn #^ dict get-params [self #^ bool [deep True]]
    {"strategy" self.strategy "regression" self.regression})

  (defn #^ "Estimator" set-params [self #^ Any #** parameters]
    (for [name parameters :if (not-in name (.get-params self))]
      (raise (QoError f"The estimator has no parameter {name !r}. {(suggestion name (.get-params self))}")))
    (setv self.__dict__ (| (.get-params self) parameters))
    self)

  (defn #^ "Estimator" __sklearn-clone__ [self]
    (Estimator self.strategy self.regression))

  (defn #^ bool __sklearn-is-fitted__ [self]
    True)

  (defn #^ Any __sklearn-tags__ [self]
    (import sklearn.utils [ClassifierTags InputTags RegressorTags Tags TargetTags])
    (Tags :estimator-type self._estimator-type
          :target-tags (TargetTags :required False)
          :classifier-tags (if self.regression None (ClassifierTags))
          :regressor-tags (if self.regression (RegressorTags) None)
          :input-tags (InputTags :allow-nan True :string True :categorical True)
          :requires-fit False))

  (defn [property] #^ str _estimator-type [self]
    "What scikit-learn before 1.6 reads in place of the tags."
    (if self.regression "regressor" "classifier"))

  (defn [property] #^ int n-features-in_ [self]
    (len self.strategy.space))

  (defn [property] #^ np.ndarray feature-names-in_ [self]
    (np.array self.strategy.space.names object))

  (defn [cached-property] #^ np.ndarray classes_ [self]
    "The actions, in the order of the columns of `predict-proba`."
    (when self.regression
      (raise (AttributeError "A regressor has no classes.")))
    (label-array (action-array (or (possible-actions self.strategy) []))))

  (defn #^ "Estimator" fit [self #^ Any [X None] #^ Any [y None] #^ Any #** _options]
    "Do nothing, as the strategy is given. To learn one from data, use `observe`."
    self)

  (defn #^ np.ndarray predict [self #^ Any X]
    "Return the action in each row of `X`: a table, or an array in the space's order."
    (label-array (decide-many self.strategy X)))

  (defn #^ np.ndarray predict-proba [self #^ Any X]
    "Return the share of each of `classes_` in each row of `X`: an ensemble's own, or a leaf's frequencies or mix."
    (when self.regression
      (raise (QoError "Only a classifier has probabilities.")))
    (setv classes (or (possible-actions self.strategy) [])
          columns (dfor [i action] (enumerate classes) (action-key action) i))
    (if (scored? self.strategy) (.ensemble-shares self X columns) (.leaf-shares self X columns)))

  (defn [cached-property] #^ Strategy _summed [self]
    (summed self.strategy))

  (defn #^ np.ndarray ensemble-shares [self #^ Any X #^ dict columns]
    "Return the probabilities that the scores give in each row of `X`, with the classes in these `columns`."
    (setv #^ Any root self.strategy.root
          how root.combiner
          totals (.reshape (np.array (.tolist (decide-many self._summed X)) how.start.dtype) -1 (len how.start))
          found (probabilities how totals self._summed.decider.router.tally.rounds))
    (when (is found None)
      (raise (QoError f"The scores of {self.strategy.name !r} are not the probabilities of one output. {OWN-OUTPUT}")))
    (@ found (get (np.eye (len columns)) (lfor label (get how.outputs 0) (get columns (action-key label))))))

  (defn #^ np.ndarray leaf-shares [self #^ Any X #^ dict columns]
    "Return the shares at the leaf of each row of `X`, with the actions in these `columns`."
    (setv root self.strategy.root)
    (when (all (gfor end (leaves root) (and (isinstance end.action tuple) (not (.note end "frequencies")))))
      (raise (QoError f"{self.strategy.name !r} has several outputs, and no probabilities for them. {OWN-OUTPUT}")))
    ;; This refuses a row in which there is no action.
    (decide-many self.strategy X)
    (setv [reached places] (route self.strategy (encode X self.strategy.space self.strategy.decider.tested))
          table (np.zeros #((len reached) (len columns))))
    (for [[row end] (enumerate reached)
          [action share] (chances end)]
      (setv (get table #(row (get columns (action-key action)))) share))
    (.take table places :axis 0))

  (defn #^ float score [self #^ Any X #^ Any y #^ Any [sample-weight None]]
    "Return the accuracy on the actions `y`, or R² for a regressor."
    (setv found (.predict self X)
          wanted (np.asarray y (if self.regression float object)))
    (when (or (!= wanted.size found.size) (= found.size 0))
      (raise (QoError f"There are {(len found) :,} rows to score, but {(len wanted) :,} actions.")))
    (setv [found wanted] (gfor side [found wanted] (.reshape side (len found) -1))
          mean (fn [values] (np.average values :axis 0 :weights sample-weight)))
    (when (not self.regression)
      (return (float (mean (.all (= found wanted) :axis 1)))))
    (setv missed (mean (** (- found wanted) 2))
          spread (mean (** (- wanted (mean wanted)) 2)))
    (float (np.mean (- 1 (np.divide missed spread :out (np.sign missed) :where (> spread 0)))))))


(defn #^ Estimator as-estimator [#^ Strategy strategy * #^ (| bool None) [regression None]]
  "Return `strategy` as a fitted scikit-learn estimator, with `predict`, `predict_proba` and `score`.

  It is a regressor if some action is a fraction or it was imported as numbers, and otherwise a
  classifier, unless `regression` says."
  (setv actions (possible-actions (checked-strategy strategy))
        numbers (or (is actions None) (any (map fractional? actions))
                    (and (isinstance strategy.report Imported) (!= strategy.report.output "class"))))
  (Estimator strategy (if (is regression None) numbers regression)))
