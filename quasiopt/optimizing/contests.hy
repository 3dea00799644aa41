"The inputs as contestants: their Super Tree, and what each would do in given situations."

(import collections.abc [Generator Sequence]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.sampled [demarcation-points]
        quasiopt.merging.super-trees [super-tree]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.errors [LimitError]
        quasiopt.support.limits [Meter limits]
        quasiopt.support.recursion [each unwind]
        quasiopt.trees.actions [UNDEFINED Mix Offers likeliest mix shares action-key]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Leaf Node leaf split]
        quasiopt.trees.routing [decide-codes route]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box narrowed]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [SMALLER-TREE leaves map-leaves open-branches pathway-count])

;; A larger Super Tree has too few calls to a leaf to be of use, and is blurred into one leaf.
(setv MOST-LEAVES 20_000
      ;; How many of the actions offered at a blurred leaf are each tried all over it.
      MOST-OFFERS 8
      NO-MOVE -1)


(defclass Partition [NamedTuple]
  "A tree with its pathways numbered: `numbers` gives a situation's place in `boxes` and `leaves`."
  #^ Strategy numbers
  #^ (get list Box) boxes
  #^ (get list Leaf) leaves

  (defn #^ np.ndarray places [self #^ np.ndarray codes]
    "Return the number of the pathway that each coded row takes."
    (decide-codes self.numbers codes)))


(defn #^ Partition partition [#^ Space space #^ Node root]
  "Return the pathways of `root`, numbered."
  (setv #^ list boxes []
        #^ list ends [])
  (defn #^ Generator step [#^ tuple problem]
    (setv [node box] problem)
    (when (not node.children)
      (.append boxes box)
      (.append ends node)
      (return (leaf (- (len ends) 1))))
    (setv position (get space.positions node.variable)
          branches (open-branches node (get box position))
          children (yield :from (each (gfor [span child] branches #(child (narrowed box position span))))))
    (return (split node.variable (zip (gfor [span _] branches span) children))))
  (Partition (Strategy "numbers" space (unwind step #(root space.whole) (Meter "Listing the leaves" SMALLER-TREE)))
             boxes ends))


(defn #^ Any move-of [#^ Any action]
  "Return what a strategy does at a leaf that holds `action`: only a mix is left to chance."
  (if (isinstance action Mix) action (likeliest action)))


(defn #^ (get list Strategy) completed-inputs [#^ (get Sequence Strategy) inputs]
  "Return `inputs` with their names on their leaves. Where one has no action, the first that has one stands in."
  (setv signed (lfor one inputs (map-leaves (fn [old] (leaf (move-of old.action) :from #(one.name))) one.tree)))
  (defn #^ Node first-defined [#^ tuple ends]
    (next (gfor end ends :if (is-not end.action UNDEFINED) end) (leaf UNDEFINED)))
  (defn #^ Node completed [#^ Node root]
    (for [other signed :if (any (gfor end (leaves root) (is end.action UNDEFINED)))]
      (setv root (overlay [root other] first-defined (Meter "Filling the inputs' gaps" SMALLER-TREE))))
    root)
  (lfor [one root] (zip inputs signed) (Strategy one.name one.space (completed root))))


(defn #^ Node exact-super-tree [#^ (get Sequence Strategy) inputs]
  "Return a Super Tree that blurs nothing, in the inputs' own order of variables, which keeps it small."
  (setv offered (lfor one inputs (map-leaves (fn [old] (leaf (mix [#(old.action 1)]))) one.tree)))
  (with [(limits :nodes (* 5 MOST-LEAVES))]
    (overlay offered
             (fn [ends] (leaf (Offers (tuple (gfor [one end] (zip inputs ends) #(one.name end.action))))))
             (Meter "Joining the inputs"))))


(defn #^ (| Node None) joined [#^ (get Sequence Strategy) inputs #^ RuleSet rules]
  "Return the Super Tree of `inputs` by `rules`, or None if it is too large."
  (setv root (if (or (.on rules "merge") (.on rules "prune"))
                 (. (super-tree inputs :rules rules) tree)
                 (try (exact-super-tree inputs)
                      (except [LimitError] None))))
  (when (and root (<= (pathway-count root) MOST-LEAVES))
    root))


(defn #^ Leaf one-leaf [#^ (get Sequence Strategy) inputs]
  "Return the Super Tree that blurs everything. It offers the inputs' actions if they are few and leave no gap."
  (setv whole (leaf (Offers (tuple (gfor one inputs #(one.name (mix (gfor end (leaves one.tree) #(end.action 1)))))))))
  (if (or (> (len (shares whole.action)) MOST-OFFERS)
          (any (gfor end (leaves (. inputs [0] tree)) (is end.action UNDEFINED))))
      (leaf UNDEFINED)
      whole))


(defn #^ list sole-actions [#^ Any offers #^ (get Sequence str) names]
  "Return, for each input, its one action at a leaf that holds `offers` in a list, or else an empty list."
  (setv by-name (if (isinstance offers Offers) (dict offers.inputs) {}))
  (lfor name names
        (match (and (in name by-name) (. by-name [name] shares))
          [[action _]] [action]
          _ [])))


(defn #^ list further-actions [#^ Any offers #^ (get Sequence str) names]
  "Return the actions in `offers` that no input takes all over the leaf, likeliest first."
  (setv sole (sole-actions offers names)
        taken (sfor own sole action own (action-key action)))
  (if (or (all sole) (not (isinstance offers Offers)))
      []
      (cut (lfor [action _] (shares offers) :if (not (or (is action UNDEFINED) (in (action-key action) taken))) action)
           MOST-OFFERS)))


(defclass Contest []
  "Strategies over one space, and the arms that compete at each leaf of their Super Tree.

  The first arms are the inputs. The rest are a leaf's `further` actions, if `tries-actions`."

  (defn #^ None __init__ [self #^ (get Sequence Strategy) inputs #^ RuleSet rules #^ bool tries-actions]
    (setv root (joined inputs rules)
          self.space (. inputs [0] space)
          self.names (lfor one inputs one.name)
          self.inputs (completed-inputs inputs)
          self.joined? (is-not root None)
          self.super-tree (partition self.space (or root (one-leaf self.inputs)))
          self.further (lfor end self.super-tree.leaves (if tries-actions (further-actions end.action self.names) []))
          #^ list self.moves []
          #^ dict self.numbers {}
          self.landmarks (demarcation-points (gfor one inputs one.tree))))

  (defn #^ int number [self #^ Any move]
    "Return the place of `move` in `moves`, so that equal moves have equal numbers."
    (when (is move UNDEFINED)
      (return NO-MOVE))
    (setv number (.setdefault self.numbers (action-key move) (len self.moves)))
    (when (= number (len self.moves))
      (.append self.moves move))
    number)

  (defn #^ np.ndarray moves-of [self #^ (get Sequence Strategy) strategies #^ np.ndarray codes]
    "Return the number of the move of each of `strategies`, a column each, in each coded row."
    (np.column-stack (lfor one strategies
                           :setv [ends places] (route one codes)
                           (.take (np.array (lfor end ends (.number self end.action))) places))))

  (defn #^ np.ndarray labels [self #^ bool by-action]
    "Return, for each leaf and arm, the number of its one move if `by-action`, or else a mark of its own."
    (setv width (+ (len self.inputs) (max (map len self.further)))
          found (np.tile (- -2 (np.arange width)) #((len self.further) 1)))
    (for [[row end further] (zip found self.super-tree.leaves self.further)
          [arm actions] (enumerate [#* (if by-action (sole-actions end.action self.names) (* [[]] (len self.inputs)))
                                    #* (gfor action further [action])])
          action actions :if (is-not action UNDEFINED)]
      (setv (get row arm) (.number self action)))
    found)

  (defn #^ np.ndarray arms [self #^ np.ndarray codes]
    "Return the number of each arm's move in each coded row, or NO-MOVE."
    (setv further (np.full #((len self.further) (max (map len self.further))) NO-MOVE))
    (for [[row actions] (zip further self.further)]
      (setv (cut row (len actions)) (list (map self.number actions))))
    (np.hstack [(.moves-of self self.inputs codes) (get further (.places self.super-tree codes))])))


(defclass Sample [NamedTuple]
  "Situations that were judged: each arm's move and its score, and how much of the population each row stands for."
  #^ np.ndarray codes
  #^ np.ndarray moves
  #^ np.ndarray scores
  #^ np.ndarray weights

  (defn #^ np.ndarray means [self]
    "Return the mean score of each arm."
    (/ (@ self.weights self.scores) (or (.sum self.weights) 1)))

  (defn #^ np.ndarray leads [self #^ int best]
    "Return each arm's lead over `best` in the population, where all agree in what the rows do not stand for."
    (@ self.weights (- self.scores (get self.scores #(... [best]))))))


(defn #^ np.ndarray as-column [#^ np.ndarray values]
  "Return `values` upright, so that each applies to a whole row of a matrix."
  (np.expand-dims values 1))


(defn #^ np.ndarray first-alike [#^ np.ndarray moves]
  "Return, for each arm in each row, the first arm that makes the same move there."
  (np.column-stack (lfor column moves.T (np.argmax (= moves (as-column column)) 1))))


(defn #^ np.ndarray contested [#^ np.ndarray moves]
  "Tell in which rows the arms do not all make the same move."
  (.any (& (!= moves (get moves #(... [0]))) (!= moves NO-MOVE)) 1))
