"A strategy in words: its size, and where it takes each action."

(import dataclasses [dataclass]
        typing [Any]
        quasiopt.exports.cascades [acting]
        quasiopt.exports.labels [action-label counted share-label]
        quasiopt.formulas.regions [Region region-of-boxes region-where]
        quasiopt.support.reports [Grid Report plain-data]
        quasiopt.trees.actions [action-order]
        quasiopt.trees.nodes [Ensemble]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [leaves pathway-count pathways])

;; Past this many actions, one pass over the pathways serves them all.
(setv MOST-SEPARATE-PASSES 12
      MOST-TERMS-SHOWN 12)


(defn #^ int drawn-leaves [#^ Strategy strategy]
  "Return the number of leaves of `strategy` as it stands, without expanding an ensemble."
  (pathway-count strategy.root))


(defn #^ str size-sentence [#^ Strategy strategy]
  "Return the name and size of `strategy`."
  (setv root strategy.root)
  (+ f"{strategy.name}: "
     (if (isinstance root Ensemble)
         f"a {root.combiner.name} of {(counted (len root.children) "tree" "trees")} with "
         "")
     f"{(counted (drawn-leaves strategy) "leaf" "leaves")} "
     f"over {(counted (len strategy.space) "variable" "variables")}."))


(defn #^ (get list (get tuple #(Any Region))) action-regions [#^ Strategy strategy]
  "Return each action of `strategy`, smallest first, with the region where `decide` gives it."
  (setv space strategy.space
        tree (acting strategy.tree)
        ends (sorted (leaves tree) :key (fn [end] (action-order end.action)))
        #^ dict boxes (dfor end ends end []))
  (when (> (len ends) MOST-SEPARATE-PASSES)
    (for [[box end] (pathways tree space)]
      (.append (get boxes end) box)))
  (lfor end ends
        :setv region (if (> (len ends) MOST-SEPARATE-PASSES)
                         (region-of-boxes space (get boxes end))
                         (region-where space tree (fn [other] (is other end))))  ; noqa: B023
        :if region
        #(end.action region)))


(defclass [(dataclass :frozen True :repr False)] Formulas [Report]
  "Where `strategy` takes each action."
  #^ Strategy strategy

  (defn #^ list describe [self]
    [(Grid f"Where {self.strategy.name} takes each action" ["action" "share" "where"]
           (lfor [action region] (action-regions self.strategy)
                 [(action-label action) (share-label region.share)
                  (.join "\nor " (.outline region MOST-TERMS-SHOWN))]))])

  (defn #^ Any as-data [self]
    (lfor [action region] (action-regions self.strategy) (| {"action" (plain-data action)} (.as-data region)))))
