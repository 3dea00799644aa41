"Proving a stated property of a strategy, or finding a situation that breaks it."

(import dataclasses [dataclass replace]
        typing [Any]
        quasiopt.formulas.actions [action-test plain-actions]
        quasiopt.formulas.conditions [comparisons-in]
        quasiopt.formulas.evaluating [listing-space sexp-of]
        quasiopt.formulas.regions [Region as-region region-where]
        quasiopt.merging.comparing [situation-text]
        quasiopt.support.errors [QoError listing suggestion]
        quasiopt.support.reports [Report percent]
        quasiopt.trees.actions [UNDEFINED as-action shares]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.unifying [over]
        quasiopt.trees.writing [value-text])

;; None is an action, so it cannot stand for "not given".
(setv UNSTATED (object))


(defclass [(dataclass :frozen True :repr False)] Verdict [Report]
  "Whether a `claim` holds. If not: `where` it fails, and a `counterexample` with the `action` there.

  `absent` tells that no leaf has the action named. `notes` say so, and how the condition was read."
  #^ str claim
  #^ bool holds
  #^ (| dict None) counterexample
  #^ Any action
  #^ Region where
  #^ bool absent
  #^ (get tuple #(str ...)) notes

  (defn #^ bool __bool__ [self] self.holds)
  (defn [property] #^ float share [self] self.where.share)
  (defn [property] #^ Any region [self] self.where.formula)

  (defn #^ list describe [self]
    (if self.holds
        [f"Proved: {self.claim}." #* self.notes]
        [f"It is false that {self.claim}."
         #* self.notes
         f"It takes {(value-text self.action)} at {(situation-text self.counterexample)}."
         f"The claim fails in {(percent self.share)} of the {(if (= self.where.basis "rows") "rows" "space's volume")}:"
         self.where])))


(defn #^ Verdict check [#^ Strategy strategy * #^ Any [never UNSTATED] #^ Any [always UNSTATED] #^ Any [when True]]
  "Prove or refute that `strategy` `never`, or `always`, takes an action `when` a condition holds.

  (check s :never \"raise\" :when \"strength < 10\"). The action may be a test on actions.
  Where a leaf holds several actions, the claim must hold of each."
  (setv forbidden (is-not never UNSTATED)
        action (if forbidden never always))
  (when (= forbidden (is-not always UNSTATED))
    (raise (QoError "State one property: either :never action or :always action.")))
  (checked-strategy strategy)
  (setv condition (if (and (isinstance when Region) (= when.space strategy.space)) when (sexp-of when))
        space (listing-space strategy.space condition)
        named (lfor found (comparisons-in condition) item (cut found 1 None) item)
        finer (Space (gfor v space (if (and v.open v.ordered (in v.name named)) (.as-real v) v)))
        found (verdict strategy space action forbidden condition))
  ;; An open int takes fractions too, but a counterexample in whole numbers is the plainer one.
  (when (or (not found) (= finer space))
    (return found))
  (setv fine (verdict strategy finer action forbidden condition))
  (cond
    (not fine) (replace fine :notes #(#* fine.notes "It holds for whole numbers, but the strategy takes fractions too."))
    (as-region condition space) found
    True fine))


(defn #^ Verdict verdict [#^ Strategy strategy #^ Space space #^ Any action #^ bool forbidden #^ Any condition]
  "Return whether `action` is never taken, if it is `forbidden`, or else always, where `condition` holds in `space`."
  (setv meant? (action-test strategy action)
        subject (over strategy space)
        scope (as-region condition space)
        broken (region-where space subject.tree
                             (fn [end] (any (gfor [one _] (shares end.action) (= (meant? one) forbidden))))
                             :by-rows True)
        failing (if (is condition True) broken (& scope broken))
        example (.example failing)
        taken (plain-actions strategy)
        absent (not (or (is action UNDEFINED) (any (map meant? taken)))))
  (Verdict (+ f"{strategy.name} {(if forbidden "never" "always")} takes "
              (if (callable action) "such an action" (value-text (as-action action)))
              (cond (is condition True) ""
                    scope f" when {(.join " or " (.outline scope))}"
                    True " under that condition, as no situation meets it"))
           (not failing) example (if failing (. (leaf-at subject (or example {})) action) None) failing absent
           #(#* (if absent [f"That action is absent: no leaf has it. Its actions are {(or (listing taken) "none")}."] [])
             #* (gfor [old new] (zip strategy.space space)
                      value (cut new.values (len old.values) None)
                      (+ f"{value !r} is not a listed value of {old.name !r}, so it takes the :other branch. "
                         (suggestion value old.values))))))
