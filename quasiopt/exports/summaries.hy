"A strategy in words: its size, and where it takes each action."

(import dataclasses [dataclass]
        math [fsum]
        typing [Any]
        quasiopt.exports.cascades [acting]
        quasiopt.exports.labels [action-label counted share-label]
        quasiopt.formulas.regions [MISSING-LEFT-OUT Region region-of-boxes region-where]
        quasiopt.support.reports [Grid Report plain-data]
        quasiopt.trees.actions [action-key action-order likeliest]
        quasiopt.trees.nodes [Ensemble]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [bare leaves pathway-count pathways row-shares])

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
        tree (acting (bare (acting strategy.tree)))
        ends (sorted (leaves tree) :key (fn [end] (action-order end.action)))
        #^ dict boxes (dfor end ends end [])
        #^ dict shares {})
  (for [[end share] (.items (row-shares strategy.tree))]
    (.append (.setdefault shares (action-key (likeliest end.action)) []) share))
  (when (> (len ends) MOST-SEPARATE-PASSES)
    (for [[box end] (pathways tree space)]
      (.append (get boxes end) box)))
  (lfor end ends
        :setv region (if (> (len ends) MOST-SEPARATE-PASSES)
                         (region-of-boxes space (get boxes end))
                         (region-where space tree (fn [other] (is other end))))  ; noqa: B023
        :do (setv region.row-share (when shares (min 1.0 (fsum (get shares (action-key end.action))))))
        :if region
        #(end.action region)))


(defclass [(dataclass :frozen True :repr False)] Formulas [Report]
  "Where `strategy` takes each action."
  #^ Strategy strategy

  (defn #^ list describe [self]
    (setv regions (action-regions self.strategy))
    [(Grid f"Where {self.strategy.name} takes each action" ["action" f"share of {(. regions [0] [1] basis)}" "where"]
           (lfor [action region] regions
                 [(action-label action) (share-label region.share)
                  (.join "\nor " (.outline region MOST-TERMS-SHOWN :abridged True))]))
     (when (any (gfor [_ region] regions (.abridged? region))) MISSING-LEFT-OUT)])

  (defn #^ Any as-data [self]
    (lfor [action region] (action-regions self.strategy) (| {"action" (plain-data action)} (.as-data region)))))
