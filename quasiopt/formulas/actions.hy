"Where a strategy takes an action."

(import typing [Any]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.trees.actions [UNDEFINED action-order as-action likeliest shares]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [leaves])


(defn #^ Region action-region [#^ Strategy strategy #^ Any action]
  "Return the region where `strategy` takes `action`, or an action that the function `action` accepts."
  (setv tree (. (checked-strategy strategy) tree)
        wanted (if (callable action) action (as-action action))
        taken (sorted (sfor end (leaves tree) [one _] (shares end.action) one) :key action-order))
  ;; A strategy may well never fold, but "Fold" beside "fold" is a slip.
  (when (and (isinstance wanted str) (not-in wanted taken)
             (in (.casefold (.strip wanted)) (gfor one taken (.casefold (str one)))))
    (raise (QoError f"{strategy.name} has no action {wanted !r}. {(suggestion wanted taken)}")))
  (region-where strategy.space tree (fn [end] (matches? wanted (likeliest end.action)))))


(defn #^ bool matches? [#^ Any wanted #^ Any action]
  "Tell whether `action` equals `wanted`, or is accepted by it if that is a function."
  (if (callable wanted)
      (and (is-not action UNDEFINED) (bool (wanted action)))
      (= wanted action)))


(defn #^ Any formula [#^ Strategy strategy #^ Any action * #^ (| int None) [terms None] #^ (| int None) [comparisons None]]
  "Return the sympy Boolean for where `strategy` takes `action`, which may be a test on actions.

  With at most so many `terms` or `comparisons` it is lossy, and the result holds the
  `.formula` with its `.precision` and `.recall`."
  (setv exact (action-region strategy action))
  (if (and (is terms None) (is comparisons None))
      exact.formula
      (hy.I.quasiopt/formulas/shortening.shorten exact :terms terms :comparisons comparisons)))
