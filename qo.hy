"qo, Findler's Quasi-Optimizer: model strategies, merge them, assign credit, and combine the best parts.

This is the front door: the public names and macros. Each name loads its module on first use."

(import importlib
        types [FunctionType]
        typing [Any]
        quasiopt.support.limits [timed])

(require quasiopt.trees.macros [defstrategy]
         quasiopt.productions.macros [defrule deffact defparam])

(setv HOMES {
  "support.errors" "QoError LimitError"
  "support.limits" "limits"
  "trees.actions" "mix any-of UNDEFINED"
  "trees.complexity" "level-complexity path-entropy complexity least-complexity greatest-complexity complexity-extremes complexity-estimate"
  "trees.deciding" "decide leaf-at"
  "trees.models" "to-sexp"
  "trees.reading" "read-strategy load-strategy load-strategies"
  "trees.spaces" "space rank optional unbounded"
  "trees.strategies" "Strategy leaf-count renamed"
  "trees.writing" "save-strategy"
  "productions.explaining" "why why-not"
  "productions.loading" "load-rules reload-rules"
  "productions.terms" "DECLINE"
  "formulas.actions" "formula action-region"
  "formulas.printing" "region range-text formula-sexp formula-latex"
  "formulas.shortening" "shorten"
  "tables.deciding" "decide-many UnseenValues"
  "tables.decision_tables" "load-decision-table"
  "tables.reading" "read-table"
  "modelling.asymptotes" "asymptote"
  "modelling.history" "with-history"
  "modelling.importing" "from-model members"
  "modelling.observing" "observe"
  "modelling.probing" "probe"
  "merging.checking" "check"
  "merging.chunking" "chunk"
  "merging.comparing" "compare"
  "merging.pruning" "prune"
  "merging.rule_trials" "compare-rules"
  "merging.simplifying" "simplify"
  "merging.super_trees" "super-tree crude-join power"
  "merging.voting" "vote combine"
  "credit.assigning" "assign-credit"
  "credit.contrasting" "contrast"
  "credit.pooling" "pool-credit"
  "credit.steering" "meta-strategy"
  "optimizing.combining" "quasi-optimize"
  "games.arenas" "arena"
  "games.logs" "play-log play-critic"
  "games.players" "poker-players"
  "games.poker" "draw-poker"
  "games.tournaments" "tournament"
  "exports.estimators" "as-estimator"
  "exports.exporting" "export-strategy"
  "exports.pages" "write-report"
  "exports.pictures.maps" "draw-map"
  "exports.pictures.merges" "draw-merge draw-power"
  "exports.pictures.trees" "draw-tree"})

(setv _HOME-OF (dfor [home names] (.items HOMES) name (.split names) (hy.mangle name) home)
      __all__ (list _HOME-OF)
      ;; Every other function obeys the limit on seconds as a whole. These are too quick to pay for that.
      _UNTIMED #{"support.limits" "trees.actions" "trees.deciding"})


(defn #^ Any __getattr__ [#^ str name]
  (when (not-in name _HOME-OF)
    (raise (AttributeError f"qo has no {name !r}")))
  (hy.I.quasiopt/shell/watching.watch-on-terminal)
  (setv home (get _HOME-OF name)
        value (getattr (importlib.import-module (+ "quasiopt." home)) name))
  (when (and (isinstance value FunctionType) (not-in home _UNTIMED))
    (setv value ((timed f"The call of {(hy.unmangle name)}") value)
          value.__module__ __name__))
  (setv (get (globals) name) value)
  value)


(defn #^ (get list str) __dir__ []
  __all__)
