"Phase three (b) of the 1979 paper: fewer levels, by chunking variables that act together.

Fix some variables in every possible way, and count the distinct strategies that remain.
If there are no more than for the richest of those variables alone, they act together:
all that the rest of the tree needs to know of them is which of those few cases holds."

(import collections [Counter]
        collections.abc [Callable Mapping Sequence]
        dataclasses [dataclass]
        functools [cache]
        itertools [combinations]
        math [prod]
        quasiopt.formulas.actions [action-region]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Grid Report]
        quasiopt.trees.complexity [complexity]
        quasiopt.trees.joins [canonical lifter]
        quasiopt.trees.nodes [Node leaf reduced-split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy checked-strategy distinct-names]
        quasiopt.trees.variables [Variable variable]
        quasiopt.trees.walks [SMALLER-TREE pathway-count uses])

(setv Group (get tuple #(Variable ...))
      BEAM 3)


(defclass [(dataclass :frozen True :repr False)] Chunking [Report]
  "`definitions` holds a strategy for each derived variable, whose action is that variable's value.

  Each of `levels`, `leaves` and `complexity` is a pair: before and after, in the papers' form."
  #^ (get list Strategy) definitions
  #^ (get list str) dropped
  #^ (get tuple #(str ...)) order
  #^ (get tuple #(int int)) levels
  #^ (get tuple #(int int)) leaves
  #^ (get tuple #(float float)) complexity
  #^ Space _space

  (defn #^ dict derive [self #^ Mapping situation]
    "Return `situation` with its derived variables, as the chunked strategy needs it."
    (| (dict situation) (dfor definition self.definitions definition.name (definition situation))))

  (defn [property] #^ dict regions [self]
    "For each derived variable, the region of each of its values."
    (dfor definition self.definitions
          definition.name (dfor value (. self _space [definition.name] values) value (action-region definition value))))

  (defn #^ list describe [self]
    [#* (gfor [name regions] (.items self.regions)
              (Grid "" [name "where"] (lfor [value region] (.items regions) [value (.join "\nor " (.outline region 4))])))
     (when (not self.definitions) "No variables act together.")
     (when self.dropped f"Dropped, as they have no effect: {(.join ", " self.dropped)}.")
     f"Level order: {(or (.join ", " self.order) "none")}."
     (Grid "" ["" "before" "after"]
           [["levels" #* self.levels] ["leaves" #* self.leaves] ["level-complexity" #* self.complexity]])]))


(defn #^ (get Callable #([Group] (get list Node))) remainders [#^ Node root #^ Callable lift]
  "Return a function that lists the distinct trees left of the canonical `root` once a group is fixed."
  (defn [cache] #^ (get list Node) left [#^ Group group]
    (if group
        (list (dict.fromkeys (gfor node (left (cut group -1)) [_ child] (lift node (get group -1)) child)))
        [root]))
  left)


(defn #^ (| Group None) best-chunk [#^ (get Sequence Variable) free #^ Callable left #^ int most]
  "Return the group of up to `most` of the `free` variables that acts together best, if any does."
  (defn #^ float crowding [#^ Group group]
    "The cases that `group` has, as a share of those that it would have if its variables acted apart."
    (/ (len (left group)) (prod (gfor v group (len (left #(v)))))))
  (setv #^ list groups (if (> most 1) (list (combinations free 2)) [])
        tried (list groups))
  (for [_ (range 2 most)]
    (setv groups (list (dict.fromkeys (gfor group (cut (sorted groups :key crowding) (len free))
                                            extra free
                                            :if (not-in extra group)
                                            (tuple (gfor v free :if (or (in v group) (is v extra)) v))))))
    (.extend tried groups))
  (min (gfor group tried :if (<= (len (left group)) (max (gfor v group (len (left #(v)))))) group)
       :key crowding :default None))


(defn #^ Node definition-tree [#^ Node root #^ Group group #^ Callable lift #^ dict names]
  "Return the tree over `group` that gives the name of what is left of `root`."
  (defn [cache] #^ Node below [#^ Node node #^ Group rest]
    (if rest
        (reduced-split (get rest 0) (gfor [span child] (lift node (get rest 0)) #(span (below child (cut rest 1 None)))))
        (leaf (get names node))))
  (below root group))


(defn #^ (get list Variable) level-order [#^ Node root #^ (get list Variable) variables #^ Callable lift]
  "Return an order of `variables` that gives few leaves, and no more than their present order does."
  (setv size (cache pathway-count)
        weight (fn [state] (sum (gfor [node count] (.items (get state 1)) (* count (size node)))))
        #^ list beam [#([] (Counter [root]))])
  (defn #^ Counter deeper [#^ Counter level #^ Variable v]
    (setv #^ Counter below (Counter))
    (for [[node count] (.items level)
          [_ child] (lift node v)]
      (+= (get below child) count))
    below)
  (for [_ variables]
    (setv beam (cut (sorted (gfor [order level] beam v variables :if (not-in v order) #([#* order v] (deeper level v)))
                            :key weight)
                    BEAM)))
  (get beam 0 0))


(defn [(uncollected)] #^ Strategy chunk [#^ Strategy strategy * #^ int [most 3]]
  "Return `strategy` on fewer levels, in a good order. It acts the same, given `(.derive result.report situation)`.

  Up to `most` variables that act together become one derived variable, and idle ones are dropped."
  (when (not (and (isinstance most int) (>= most 1)))
    (raise (QoError f":most is the number of variables in one chunk, 1 or more, not {most !r}.")))
  (setv root (canonical (. (checked-strategy strategy) tree) strategy.space)
        lift (lifter (Meter "Chunking" SMALLER-TREE) :reduce True)
        active (lfor v strategy.space :if (in v (uses root)) v)
        #^ list derived []
        free active
        #^ list definitions [])
  ;; A chunk of all the variables would only rename the strategy.
  (while (setx group (best-chunk free (setx left (remainders root lift)) (min most (- (len active) 1))))
    (setv cases (dfor [i node] (enumerate (left group)) node f"case-{(+ i 1)}")
          name (get (distinct-names [#* strategy.space.names #* (gfor v derived v.name)
                                     (.join "+" (gfor v group v.name))])
                    -1)
          new (variable name "one-of" (.values cases)))
    (.append definitions (Strategy name (Space group) (definition-tree root group lift cases)))
    (setv derived [new #* derived]
          free (lfor v free :if (not-in v group) v)
          root (reduced-split new (gfor [node value] (.items cases) #((.group new [value]) node)))))
  (setv space (Space (level-order root [#* derived #* free] lift))
        result (Strategy strategy.name space (canonical root space))
        [before after] (map complexity [strategy result]))
  (Strategy result.name space result.root
            (Chunking definitions (lfor v strategy.space :if (not-in v active) v.name) space.names
                      #((len strategy.space) (len space))
                      #((get before.sizes -1) (get after.sizes -1))
                      #(before.level-complexity after.level-complexity)
                      space)))
