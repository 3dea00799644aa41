"The prune stage: each subtree, from the leaves up, is a term for rules to rewrite."

(import collections [Counter deque]
        collections.abc [Generator Iterator Mapping]
        dataclasses [dataclass]
        typing [Any]
        hy.models [Keyword]
        quasiopt.merging.losses [acts-otherwise? differ]
        quasiopt.merging.places [pathway-text taking]
        quasiopt.productions.explaining [Occasion]
        quasiopt.productions.loading [as-rules]
        quasiopt.productions.rewriting [Rewriting rewrite]
        quasiopt.productions.rules [RuleSet]
        quasiopt.productions.terms [items-of term-text]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [each unwind]
        quasiopt.support.reports [Grid Report]
        quasiopt.trees.branches [read-spans uncovered]
        quasiopt.trees.nodes [Leaf Node leaf rebuilt split-over]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [meet]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.syntax [Form]
        quasiopt.trees.walks [SMALLER-TREE descend leaf-volumes pathway-count respelt trim])


(defn #^ Any as-form [#^ Any item]
  "Return `item` as the reader of .qo files would have it."
  (when (is (items-of item) None)
    (return item))
  (setv form (Form item)
        form.at 0)
  form)


(defn #^ Node as-node [#^ Any term #^ Space space #^ dict open]
  "Return the tree that `term` spells. Its splits must cover what `open` leaves of each variable."
  (match term
    (Node) term
    ["act" action #* notes] :if (and (= (% (len notes) 2) 0)
                                     (all (gfor key (cut notes None None 2) (isinstance key Keyword))))
      (leaf action #** (dfor [key value] (zip (cut notes None None 2) (cut notes 1 None 2)) key.name value))
    ["split" (str) :as name #* branches]
      :if (and branches (all (gfor one branches (> (len (or (items-of one) [])) 1))))
      (let [variable (get space name)
            labels (lfor one branches (as-form [#* (map as-form (cut one -1)) (Form)]))
            [_ spans holes] (read-spans variable (as-form ["split" name #* labels]))
            own (.get open variable variable.whole)]
        (for [hole holes :if (meet hole own)]
          (raise (QoError (uncovered variable (meet hole own)))))
        (split-over variable spans (tuple (gfor [span one] (zip spans branches)
                                                (as-node (get one -1) space (| open {variable (meet span own)}))))))
    _ (raise (QoError f"expected (act action) or (split variable (point tree) ...), not {(term-text term)}."))))


(defclass Pruning []
  "What the prune rules of `rules` make of the tree `start`: its new `root`."

  (defn #^ None __init__ [self #^ RuleSet rules #^ Space space #^ Node start]
    (setv self.rules rules
          self.space space
          self.start start
          #^ (get dict #(tuple Rewriting)) self.done {})
    (setv pruned (unwind self.step #(start (frozenset)) (Meter "Pruning" SMALLER-TREE))
          ;; A rule may have made branches that no situation takes.
          self.root (trim pruned space :reduce False)))

  (defn #^ Generator step [self #^ tuple problem]
    (setv [node context] problem
          open (dict context)
          box (tuple (gfor v self.space (.get open v v.whole)))
          children (if node.children (yield :from (each (gfor [_ part] (descend node context) part))) []))
    (defn #^ list leaves [#^ Any tree]
      (sorted (.items (leaf-volumes (as-node tree self.space open) self.space box))
              :key (fn [pair] (- (get pair 1)))))
    (setv done (rewrite self.rules "prune" (rebuilt node children)
                        {"leaves" leaves "size" (fn [tree] (pathway-count (as-node tree self.space open)))}
                        :check (fn [term] (as-node term self.space open)))
          (get self.done problem) done)
    (return done.term))

  (defn #^ (get Iterator Occasion) rewritings [self #^ Mapping situation]
    "Yield the rewriting of each distinct subtree that `situation`, which may be partial, can reach."
    (setv takes? (taking self.space situation)
          #^ tuple top #(self.start (frozenset))
          #^ deque waiting (deque [#([] [] top)])
          seen #{top})
    (while waiting
      (setv [variables spans problem] (.popleft waiting)
            node (get problem 0))
      (yield (Occasion f"the subtree {(pathway-text variables spans)}" (get self.done problem)))
      (for [[span part] (if (isinstance node Leaf) [] (descend #* problem))]
        (when (and (not-in part seen) (takes? node.variable span))
          (.add seen part)
          (.append waiting #([#* variables node.variable] [#* spans span] part)))))))


(defclass [(dataclass :frozen True :repr False)] PruneReport [Report]
  "What pruning did: the leaves before and after, the firings of each rule, and the share that acts otherwise."
  #^ str rules
  #^ int before
  #^ int after
  #^ (get dict #(str int)) firings
  #^ float changed
  #^ Any _pruning

  (defn #^ (get Iterator Occasion) rewritings [self #^ Any #* where]
    (setv [situation #* rest] (or where [{}]))
    (when (or rest (not (isinstance situation Mapping)))
      (raise (QoError "Ask about a pruning as a whole, or about a situation: (why pruned {\"x\" 47}).")))
    (if self._pruning (.rewritings self._pruning situation) (iter [])))

  (defn #^ list describe [self]
    [(+ f"Pruned by {self.rules} from {self.before :,} leaves to {self.after :,}. "
        f"The action changed in {(* 100 self.changed) :.3g}% of the volume.")
     (when self.firings (Grid "" ["rule" "firings"] (list (.items self.firings))))])

  (defn #^ tuple __reduce__ [self]
    #(PruneReport #(self.rules self.before self.after self.firings self.changed None))))


(defn #^ Strategy prune [#^ Strategy strategy #^ Any [rules "tidy"]]
  "Return `strategy` with each subtree, from the leaves up, rewritten by the prune rules of `rules`.

  The default loses nothing. `.report` says how much other rules changed."
  (setv space (. (checked-strategy strategy) space)
        pruning (Pruning (as-rules rules) space (trim (respelt strategy.tree) space :reduce False))
        meter (Meter "Measuring what pruning changed" SMALLER-TREE))
  (Strategy strategy.name space pruning.root
            (PruneReport pruning.rules.name (pathway-count strategy.tree) (pathway-count pruning.root)
                         (dict (Counter (gfor done (.values pruning.done) firing done.firings firing.rule)))
                         (round ((differ space acts-otherwise? meter) pruning.start pruning.root) 14)
                         pruning)))
