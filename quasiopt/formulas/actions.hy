"Where a strategy takes an action."

(import collections.abc [Callable]
        typing [Any]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.trees.actions [UNDEFINED action-order as-action likeliest shares]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [leaves])


(defn #^ (get Callable #([Any] bool)) action-test [#^ Strategy strategy #^ Any action]
  "Return the test that a plain action is `action`, or passes it if `action` is a function."
  (setv tree (. (checked-strategy strategy) tree))
  (when (callable action)
    (return (fn [one] (and (is-not one UNDEFINED) (bool (action one))))))
  (setv wanted (as-action action)
        taken (sorted (sfor end (leaves tree) [one _] (shares end.action) one) :key action-order))
  ;; A strategy may well never fold, but "Fold" beside "fold", or "1" beside 1, is a slip.
  (when (and (not-in wanted taken)
             (in (.casefold (.strip (str wanted))) (gfor one taken (.casefold (str one)))))
    (raise (QoError f"{strategy.name} has no action {wanted !r}. {(suggestion wanted taken)}")))
  (fn [one] (= one wanted)))


(defn #^ Region action-region [#^ Strategy strategy #^ Any action]
  "Return the region where `strategy` takes `action`, or an action that the function `action` accepts."
  (setv meant? (action-test strategy action))
  (region-where strategy.space strategy.tree (fn [end] (meant? (likeliest end.action)))))


(defn #^ Any formula [#^ Strategy strategy #^ Any action *
                      #^ (| int None) [max-terms None] #^ (| int None) [max-comparisons None]]
  "Return the sympy Boolean for where `strategy` takes `action`, which may be a test on actions.

  With `max-terms` or `max-comparisons` it is lossy, and the result holds the
  `.formula` with its `.precision` and `.recall`."
  (setv exact (action-region strategy action))
  (if (and (is max-terms None) (is max-comparisons None))
      exact.formula
      (hy.I.quasiopt/formulas/shortening.shorten exact :max-terms max-terms :max-comparisons max-comparisons)))
