"Where a strategy takes an action."

(import collections.abc [Callable]
        math [isclose]
        re
        typing [Any]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.support.errors [QoError misspelt?]
        quasiopt.trees.actions [UNDEFINED action-key as-action distinct-actions likeliest shares]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [leaves])


(defn #^ list plain-actions [#^ Strategy strategy]
  "Return each plain action that a leaf of `strategy` holds, smallest first."
  (distinct-actions (gfor end (leaves strategy.tree) [one _] (shares end.action) :if (is-not one UNDEFINED) one)))


(defn #^ bool near-miss? [#^ Any wanted #^ Any taken]
  "Tell whether the action `wanted` is likely a slip for the different action `taken`."
  (match #(wanted taken)
    #((| (tuple) (frozenset)) (| (tuple) (frozenset)))
      (and (= (len wanted) (len taken))
           (all (gfor [a b] (if (is (type wanted) (type taken) tuple)
                                (zip wanted taken)
                                (zip (sorted wanted :key str) (sorted taken :key str)))
                      (or (= (action-key a) (action-key b)) (near-miss? a b)))))
    #((float) (float)) (isclose wanted taken :rel-tol 1e-6)
    #((str) (| (int) (float))) :if (re.fullmatch r"[-+]?[0-9]+\.[0-9]*" wanted) (= (float wanted) taken)
    _ (and (or (isinstance wanted str) (isinstance taken str)) (misspelt? (str wanted) (str taken)))))


(defn #^ (get Callable #([Any] bool)) action-test [#^ Strategy strategy #^ Any action]
  "Return the test that a plain action is `action`, or passes it if `action` is a function."
  (checked-strategy strategy)
  (when (callable action)
    (return (fn [one] (and (is-not one UNDEFINED) (bool (action one))))))
  (setv [[wanted _] #* others] (shares (as-action action))
        key (action-key wanted)
        taken (plain-actions strategy))
  (when others
    (raise (QoError "Name one action, not a choice among several, or give a function that tests an action.")))
  (when (and (isinstance action #(list set)) (not (any (gfor one taken (isinstance one #(tuple frozenset)))))
             (not (.isdisjoint (set (map action-key wanted)) (map action-key taken))))
    (raise (QoError (+ f"A list or set is one action, which {strategy.name} lacks. "
                       "For any of several, give a function that tests an action."))))
  ;; A strategy may well never fold, but "rase" beside "raise", or "1" beside 1, is a slip.
  (for [one (if (in key (map action-key taken)) [] taken) :if (near-miss? wanted one)]
    (raise (QoError (+ f"{strategy.name} has no action {wanted !r}. Did you mean {one !r}? "
                       "If not, give a function that tests an action."))))
  (fn [one] (= (action-key one) key)))


(defn #^ Region action-region [#^ Strategy strategy #^ Any action]
  "Return the region where `strategy` takes `action`, or an action that the function `action` accepts."
  (setv meant? (action-test strategy action))
  (region-where strategy.space strategy.tree (fn [end] (meant? (likeliest end.action))) :by-rows True))


(defn #^ Any formula [#^ Strategy strategy #^ Any action *
                      #^ (| int None) [max-terms None] #^ (| int None) [max-comparisons None]]
  "Return the sympy Boolean for where `strategy` takes `action`, which may be a test on actions.

  With `max-terms` or `max-comparisons` it is lossy, and the result holds the
  `.formula` with its `.precision` and `.recall`."
  (setv exact (action-region strategy action))
  (if (and (is max-terms None) (is max-comparisons None))
      exact.formula
      (hy.I.quasiopt/formulas/shortening.shorten exact :max-terms max-terms :max-comparisons max-comparisons)))
