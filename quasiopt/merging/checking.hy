"Proving a stated property of a strategy, or finding a situation that breaks it."

(import dataclasses [dataclass]
        typing [Any]
        quasiopt.formulas.actions [action-test]
        quasiopt.formulas.regions [Region as-region region-where]
        quasiopt.merging.comparing [situation-text]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Report percent]
        quasiopt.trees.actions [shares]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.writing [value-text])

;; None is an action, so it cannot stand for "not given".
(setv UNSTATED (object))


(defclass [(dataclass :frozen True :repr False)] Verdict [Report]
  "Whether a `claim` holds. If not: `where` it fails, and a `counterexample` with the `action` there."
  #^ str claim
  #^ bool holds
  #^ (| dict None) counterexample
  #^ Any action
  #^ Region where

  (defn #^ bool __bool__ [self] self.holds)
  (defn [property] #^ float share [self] self.where.share)
  (defn [property] #^ Any region [self] self.where.formula)

  (defn #^ list describe [self]
    (if self.holds
        [f"Proved: {self.claim}."]
        [f"It is false that {self.claim}."
         f"It takes {(value-text self.action)} at {(situation-text self.counterexample)}."
         f"The claim fails in {(percent self.share)} of the space:"
         self.where])))


(defn #^ Verdict check [#^ Strategy strategy * #^ Any [never UNSTATED] #^ Any [always UNSTATED] #^ Any [when True]]
  "Prove or refute that `strategy` `never`, or `always`, takes an action `when` a condition holds.

  (check s :never \"raise\" :when \"strength < 10\"). The action may be a test on actions.
  Where a leaf holds several actions, the claim must hold of each."
  (setv forbidden (is-not never UNSTATED)
        action (if forbidden never always))
  (if (= forbidden (is-not always UNSTATED))
      (raise (QoError "State one property: either :never action or :always action."))
      (setv meant? (action-test strategy action)))
  (setv scope (as-region when strategy.space)
        failing (& scope (region-where strategy.space strategy.tree
                                       (fn [end] (any (gfor [one _] (shares end.action) (= (meant? one) forbidden))))))
        example (.example failing))
  (Verdict (+ f"{strategy.name} {(if forbidden "never" "always")} takes "
              (if (callable action) "such an action" (value-text action))
              (cond (is when True) ""
                    scope f" when {(.join " or " (.outline scope))}"
                    True " under that condition, as no situation meets it"))
           (not failing) example (if failing (. (leaf-at strategy (or example {})) action) None) failing))
