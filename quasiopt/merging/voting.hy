"Several strategies as one, by a vote or by any function of their actions."

(import collections.abc [Callable]
        dataclasses [dataclass]
        functools [partial]
        typing [Any]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Report]
        quasiopt.trees.actions [UNDEFINED as-action]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.ensembles [STAY-AN-ENSEMBLE expand-if-small merged]
        quasiopt.trees.nodes [ensemble]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.tallies [Calls]
        quasiopt.trees.unifying [unify]
        quasiopt.trees.walks [pathway-count])

;; A vote whose tree would take more nodes than this is more use as an ensemble.
(setv MOST-NODES-OF-A-VOTE 200_000)


(defclass [(dataclass :frozen True :repr False)] Combination [Report]
  "Which strategies were combined, and into how many leaves: None if they stayed an ensemble."
  #^ (get tuple #(str ...)) inputs
  #^ (| int None) leaves

  (defn #^ list describe [self]
    [(if self.leaves
         f"{(len self.inputs) :,} strategies as one exact tree of {self.leaves :,} leaves. To make it smaller, simplify it."
         f"These {(len self.inputs) :,} strategies are too large to merge into one tree at once. {STAY-AN-ENSEMBLE}")]))


(defn #^ Strategy vote [#^ Any strategies * #^ str [name "vote"]]
  "Return the exact majority of `strategies`. A tie goes to the smallest action.

  A strategy votes for its likeliest action, and abstains outside its own space. The result is
  one tree or, where that would be huge, an ensemble that decides just the same."
  (setv voters (unify strategies)
        space (. voters [0] space)
        whole (ensemble (combiner "vote") (gfor voter voters voter.tree))
        tree (expand-if-small whole space MOST-NODES-OF-A-VOTE))
  (Strategy name space (or tree whole)
            (Combination (tuple (gfor voter voters voter.name)) (when tree (pathway-count tree)))))


(defn #^ Any result-of [#^ Callable function #^ list actions]
  "Return the action that the user's `function` makes of `actions`, or UNDEFINED if one of them is."
  (try
    (if (in UNDEFINED actions) UNDEFINED (as-action (function (list actions))))
    (except [error Exception]
      (raise (QoError f"The function failed on the list of actions {(glimpse actions)}: {error}") :from error))))


(defn #^ Strategy combine [#^ Callable function #^ Any strategies * #^ str [name "combined"]]
  "Return the exact tree of `(function actions)`, where the list `actions` has one from each of `strategies`.

  (combine max ss) takes the greatest. `function` is called only on lists that some situation
  gives. Where a strategy has no action, nor has the result."
  (when (or (not (callable function)) (isinstance function Strategy))
    (raise (QoError f"combine takes a function first and then the strategies, as in (combine max ss), not {(glimpse function)}.")))
  (setv inputs (unify strategies)
        space (. inputs [0] space)
        tree (merged space (lfor one inputs one.tree) (partial Calls (partial result-of function))
                     (Meter f"The exact combination of {(len inputs) :,} strategies"
                            "Combine fewer at a time, or make them smaller first with (simplify s :max-leaves n).")))
  (Strategy name space tree (Combination (tuple (gfor one inputs one.name)) (pathway-count tree))))
