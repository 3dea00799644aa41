"The same behaviour in few leaves, or nearly the same in fewer."

(import collections.abc [Sequence]
        contextlib [suppress]
        dataclasses [dataclass]
        numbers [Integral Real]
        typing [Any]
        quasiopt.merging.comparing [compare]
        quasiopt.merging.distilling [distil]
        quasiopt.merging.shrinking [minimise shrink]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [LimitError QoError suggestion]
        quasiopt.support.progress [task]
        quasiopt.support.reports [Report percent]
        quasiopt.tables.coding [encode]
        quasiopt.trees.actions [AnyOf]
        quasiopt.trees.ensembles [expand expand-if-small]
        quasiopt.trees.nodes [NOTES Ensemble Node Split]
        quasiopt.trees.rows [supported]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [leaves map-leaves pathway-count postorder respelt])

;; Before it gives anything up, :max-leaves tries for an exact tree if the strategy has no more nodes than this.
(setv NODES-WORTH-TRYING 5000
      NODES-IN-ANY-ORDER 20_000
      USUAL-SECONDS 60)


(defclass [(dataclass :frozen True :repr False)] Simplification [Report]
  "What `simplify` did. `before` counts the leaves of the input, or of all its members.

  No exact tree has fewer leaves than `bound`, if one is known. Where the result is not `exact`, it has the
  `agreement` with the input (give or take `margin`), or for amounts the root mean squared
  `error`, on so many `rows` of the user's or else by volume. If it is `narrowed`, it gave up only
  some of the actions that leaves permitted."
  #^ int before
  #^ int leaves
  #^ (get tuple #(str ...)) dropped
  (setv #^ bool exact True
        #^ bool optimal False
        #^ (| int None) bound None
        #^ (| float None) agreement 1.0
        #^ float margin 0.0
        #^ (| float None) error None
        #^ (| int None) rows None
        #^ bool narrowed False)

  (defn #^ list describe [self]
    (setv where (if self.rows f"on the {self.rows :,} rows given" "by volume"))
    [(+ f"From {self.before :,} leaves to {self.leaves :,}, "
        (cond
          self.exact "with the same behaviour."
          self.narrowed "always with a permitted action, but with fewer to choose from. To keep them all, use :narrow False."
          True "with some loss."))
     (cond
       self.optimal "No tree does that with fewer."
       self.bound f"That is the best found within the limits, and is not proved. No tree can have fewer than {self.bound :,}."
       (is self.agreement None) f"The root mean squared error is {self.error :.4g} {where}."
       (not (or self.exact self.narrowed))
         f"It agrees {(percent self.agreement 4)}{(if self.margin f" ± {self.margin :.2%}" "")} {where}.")
     (when self.dropped
       f"The leaves lost their {(.join ", " (gfor name self.dropped f":{name}"))}. To keep notes, use :notes.")]))


(defn #^ Strategy simplify [#^ Strategy strategy * #^ bool [optimal False] #^ (| int None) [max-leaves None]
                            #^ Any [situations None] #^ (| float None) [seconds None] #^ float [effort 1]
                            #^ (| (get Sequence str) bool) [notes False] #^ bool [narrow True] #^ int [seed 0]]
  "Return a strategy that acts as `strategy` does in every situation, in few leaves and never more than it has.

  `effort` scales the search, and 0 does little more than merge equal neighbours. With `optimal` the
  result has the fewest leaves possible, or the fewest found in so many `seconds` (60), with a bound.
  With `max-leaves` it gives up what it must, and its `.report` has the agreement. That weighs
  situations by volume, or by the rows of the table `situations`, and works on an ensemble of any size.

  A leaf that permits several actions keeps those that make the tree smallest, or all without `narrow`.
  Notes on leaves are dropped, but for the `notes` named (True is all), which then count as behaviour."
  (check-options optimal max-leaves situations seconds effort)
  (setv space (. (checked-strategy strategy) space)
        real (when (is-not situations None) (encode situations space strategy.decider.tested)))
  (when (and (is-not real None) (not (len real)))
    (raise (QoError "The table of situations has no rows.")))
  (with [_ (task "Simplifying" None)
         _ (uncollected)]
    (setv [order whole] (if max-leaves #(space strategy.root) (one-tree strategy))
          [source dropped] (stripped (respelt whole) (note-names notes))
          dropped (tuple (gfor name dropped :if (or (is real None) (not-in name ["probability" "support"])) name))
          before (pathway-count source)
          tree (if max-leaves (small-tree source strategy (int max-leaves)) source)
          exact (when tree
                  (if optimal
                      (minimise order tree narrow (or seconds USUAL-SECONDS))
                      (shrink order tree narrow effort)))
          count (if exact (pathway-count exact.root) Inf))
    (if (and exact (<= count (or max-leaves Inf)))
        (setv root exact.root
              narrowed (and narrow (narrowed? space (or tree source) root))
              report (Simplification before (int count) dropped :exact (not narrowed) :narrowed narrowed
                                     :optimal (= count exact.bound)
                                     :bound (when (or optimal (= count exact.bound)) exact.bound)))
        (setv close (distil (if (is source strategy.root) strategy (Strategy strategy.name space source))
                            (int (or max-leaves 1)) real narrow seed)
              root (. (shrink space close.root False) root)
              report (Simplification before (pathway-count root) dropped :exact False :agreement close.agreement
                                     :margin close.margin :error close.error
                                     :rows (when (is-not real None) (len real))))))
  (Strategy strategy.name space (if (is real None) root (supported root space real)) report))


(defn #^ bool narrowed? [#^ Space space #^ Node tree #^ Node result]
  "Tell whether `result` permits fewer actions than `tree` somewhere."
  (and (any (gfor end (leaves tree) (isinstance end.action AnyOf)))
       (not (. (compare (Strategy "" space tree) (Strategy "" space result)) equivalent))))


(defn #^ None check-options [#^ bool optimal #^ Any max-leaves #^ Any situations #^ Any seconds #^ Any effort]
  "Refuse options that make no sense, alone or together."
  (cond
    (not (or (is max-leaves None) (and (isinstance max-leaves Integral) (is-not max-leaves True) (>= (int max-leaves) 1))))
      (raise (QoError f":max-leaves must be a whole number, 1 or more, not {max-leaves !r}."))
    (not (or (is seconds None) (and (isinstance seconds Real) (> (float seconds) 0))))
      (raise (QoError f":seconds must be a positive number, not {seconds !r}."))
    (not (and (isinstance effort Real) (>= (float effort) 0)))
      (raise (QoError f":effort must be a number, 0 or more, not {effort !r}."))
    (and seconds (not optimal))
      (raise (QoError ":seconds bounds the search of :optimal True. Give that too, or leave :seconds out."))
    (and (is-not situations None) (is max-leaves None))
      (raise (QoError ":situations weighs what :max-leaves gives up. Give that too, or leave :situations out."))))


(defn #^ (get Sequence str) note-names [#^ (| (get Sequence str) bool) notes]
  "Return the names of the `notes` to keep."
  (setv names (match notes
                (bool) (if notes NOTES #())
                (str) [notes]
                _ (lfor note notes (.lstrip (str note) ":"))))
  (for [name names]
    (when (not-in name NOTES)
      (raise (QoError f"A leaf has no note {name !r}. {(suggestion name NOTES)}"))))
  names)


(defn #^ (get tuple #(Node tuple)) stripped [#^ Node root #^ (get Sequence str) kept]
  "Return `root` with only the notes that are `kept`, and the names of those that it lost."
  (setv found (sfor one (leaves root) [name _] one.notes name)
        dropped (tuple (gfor name NOTES :if (and (in name found) (not-in name kept)) name)))
  #((if dropped (map-leaves (fn [old] (.noting old #** (dict.fromkeys dropped))) root) root) dropped))


(defn #^ (get tuple #(Space Node)) one-tree [#^ Strategy strategy]
  "Return an order of the variables in which to search, and `strategy` as one tree.

  A large ensemble is merged with its most tested variables first, which takes far fewer nodes as a rule."
  (setv [space root] #(strategy.space strategy.root))
  (when (isinstance root Ensemble)
    (when (setx tree (expand-if-small root space NODES-IN-ANY-ORDER))
      (return #(space tree)))
    (with [(suppress LimitError)]
      (setv order (most-tested-first root space))
      (return #(order (expand root order)))))
  #(space strategy.tree))


(defn #^ Space most-tested-first [#^ Ensemble root #^ Space space]
  "Return `space` in order of how often a walk down each member of `root`, by even chances, tests a variable."
  (setv #^ dict reach (dict.fromkeys root.children 1.0)
        #^ dict tests (dict.fromkeys space 0.0))
  (for [node (reversed (postorder root)) :if (isinstance node Split)]
    (+= (get tests node.variable) (get reach node))
    (for [child node.children]
      (setv (get reach child) (+ (.get reach child 0) (/ (get reach node) (len node.children))))))
  (Space (sorted space :key tests.__getitem__ :reverse True)))


(defn #^ (| Node None) small-tree [#^ Node root #^ Strategy strategy #^ int max-leaves]
  "Return `root` as one tree, if that is small enough for an exact tree of `max-leaves` to be likely."
  (when (<= (len (postorder root)) (+ NODES-WORTH-TRYING (* 4 max-leaves)))
    (if (isinstance root Ensemble)
        (expand-if-small root strategy.space (+ NODES-WORTH-TRYING (* 4 max-leaves)))
        root)))
