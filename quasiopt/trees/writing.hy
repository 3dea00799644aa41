"Strategies as .qo text, whole or abridged."

(import collections [Counter]
        collections.abc [Iterable]
        typing [Any]
        quasiopt.support.files [PathLike write-text]
        quasiopt.trees.actions [AnyOf Mix Offers action-order]
        quasiopt.trees.nodes [Ensemble Leaf Node Split label]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Span has-present? meet]
        quasiopt.trees.strategies [Strategy checked-strategies]
        quasiopt.trees.syntax [atom-text]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [fold-all postorder])

(setv SCREEN-LINES 40
      WIDTH 100
      ;; Indenting without limit would make a deep tree's text grow as the square of its depth.
      DEEPEST-INDENT 60
      MOST-PLAIN-LEAVES 10_000)


(defn #^ str form-text [#^ (get Iterable str) parts]
  "Return `parts` in parentheses."
  (+ "(" (.join " " parts) ")"))


(defn #^ str value-text [#^ Any value #^ bool [abridged False]]
  "Return an action, or the value of a note, as it is written. `abridged` shares have three figures."
  (defn #^ list pairs [#^ Mix choice]
    (lfor [action share] choice.shares (form-text [(value-text action) (if abridged f"{share :.3g}" (str share))])))
  (defn #^ list offered [#^ Mix choice]
    (match choice.shares
      [[only 1.0]] :if (not (isinstance only #(tuple frozenset))) [(value-text only)]
      _ (pairs choice)))
  (match value
    (tuple) (form-text ["vector" #* (map value-text value)])
    (frozenset) (form-text ["set" #* (map value-text (sorted value :key action-order))])
    (AnyOf) (form-text ["any" #* (map value-text value.actions)])
    (Mix) (form-text ["mix" #* (pairs value)])
    (Offers) (form-text ["inputs" #* (gfor [name offer] value.inputs (form-text [(atom-text name) #* (offered offer)]))])
    _ (atom-text value)))


(defn #^ (get list str) option-texts [#^ Iterable options #^ bool [abridged False]]
  "Return pairs of a name and a value as :name value."
  (lfor [name value] options f":{name} {(value-text value abridged)}"))


(defn #^ str variable-text [#^ Variable v]
  "Return the declaration of `v`."
  (form-text [(atom-text v.name) v.kind #* (map atom-text (.domain v))
              #* (if v.unbounded [":unbounded"] [])
              #* (if v.open [":open"] [])
              #* (if (is v.missing None) [] [f":missing {v.missing}"])]))


(defn #^ str space-text [#^ Space space #^ int [indent 0]]
  "Return `space` as it is written, wrapped between variables."
  (setv lines ["(space"])
  (for [text (map variable-text space)]
    (when (and (> (+ indent (len (get lines -1)) (len text)) WIDTH) (!= lines ["(space"]))
      (.append lines (* " " (+ indent 6))))
    (+= (get lines -1) (+ " " text)))
  (+ (.join "\n" lines) ")"))


(defn #^ (get list str) label-texts [#^ Split node #^ Span open]
  "Return the label of each branch. The last omits what a pathway that leaves `open` cannot bring."
  (setv spans (list node.spans)
        last (if (has-present? (get spans -1)) -1 -2)
        reached (meet (get spans last) open))
  (when (has-present? reached)
    (setv (get spans last) reached))
  (lfor span spans
        (.join " " (gfor item (label node.variable span)
                         (if (isinstance item tuple) (form-text (map atom-text item)) (atom-text item))))))


(defclass Writer []
  "Writes trees. `brief` holds the text of nodes that are not spelled out: leaves and shared trees."

  (defn #^ None __init__ [self #^ Node root #^ (| int None) most-lines]
    (setv self.sizes (fold-all root (fn [_] 1) (fn [_ sizes] (sum sizes)))
          self.depth (if most-lines (depth-that-fits root most-lines) Inf)
          self.abridged (bool most-lines)
          self.most-branches (or most-lines None)
          #^ dict self.brief {}))

  (defn #^ str short [self #^ Node node #^ int depth]
    "Return the text of `node` if it is not spelled out at this `depth`, or else nothing."
    (cond
      (in node self.brief) (get self.brief node)
      (isinstance node Leaf)
        (.setdefault self.brief node (form-text ["act" (value-text node.action self.abridged)
                                                 #* (option-texts node.notes self.abridged)]))
      (>= depth self.depth) f"(... {(get self.sizes node) :,} leaves)"
      True ""))

  (defn #^ tuple parts [self #^ Any node #^ dict open]
    "Return the head of `node`, and for each child the text before and after it, and what it leaves open."
    (if (isinstance node Ensemble)
        #((+ "(ensemble " (if node.combiner.options
                              (form-text [node.combiner.name #* (option-texts node.combiner.options)])
                              node.combiner.name))
          (lfor child node.children #("" child "" open)))
        (do (setv reach (.get open node.variable node.variable.whole))
            #(f"(split {(atom-text node.variable.name)}"
              (lfor [text span child] (zip (label-texts node reach) node.spans node.children)
                    #(f"({text} " child ")" (if child.children (| open {node.variable (meet reach span)}) open)))))))

  (defn #^ str text [self #^ Node root #^ int indent]
    "Return `root` as it is written from column `indent`."
    (setv out []
          #^ list stack [#(root 0 {})])
    (while stack
      (setv job (.pop stack))
      (when (isinstance job str)
        (.append out job)
        (continue))
      (setv [node depth open] job
            short (.short self node depth))
      (when short
        (.append out short)
        (continue))
      (setv [head parts] (.parts self node open)
            shown (cut parts self.most-branches)
            shorts (lfor part shown (.short self (get part 1) (+ depth 1)))
            column (min (+ indent 2 (* 2 depth)) DEEPEST-INDENT)
            flat (and (all shorts)
                      (< (+ column (len head) (sum (gfor [part text] (zip shown shorts) (+ (len (get part 0)) (len text) 2))))
                         WIDTH))
            gap (if flat " " (+ "\n" (* " " column))))
      (.append out head)
      (.append stack (if (< (len shown) (len parts)) f"{gap}... {(- (len parts) (len shown)) :,} more)" ")"))
      (for [[before child after below] (reversed shown)]
        (.extend stack [after #(child (+ depth 1) below) (+ gap before)])))
    (.join "" out))

  (defn #^ (get list str) definitions [self #^ Node root]
    "Return a (shared ...) form for each repeated subtree, if the plain tree would be too large."
    (setv parents (Counter (gfor node self.sizes child node.children child)))
    (when (<= (get self.sizes root) (max MOST-PLAIN-LEAVES (* 2 (.total parents))))
      (return []))
    (setv #^ list forms [])
    (for [node (postorder root)]
      (when (and node.children (> (get parents node) 1))
        (setv name f"t{(+ (len forms) 1)}")
        (.append forms f"(shared {name} {(.text self node 2)})")
        (setv (get self.brief node) f"(ref {name})")))
    forms))


(defn #^ int depth-that-fits [#^ Node root #^ int most-lines]
  "Return how many levels of `root` can be spelled out in about `most-lines`."
  (setv depth 0
        lines 0
        level [root])
  (while level
    (+= lines (sum (gfor node level :if (any (gfor child node.children child.children)) (len node.children))))
    (setv level (lfor node level child node.children child))
    (when (and depth (or (> lines most-lines) (> (len level) (* 2 most-lines))))
      (break))
    (+= depth 1))
  depth)


(defn #^ str node-text [#^ Node root]
  "Return `root` as text, abridged to fit a screen."
  (.text (Writer root SCREEN-LINES) root 0))


(defn #^ str strategy-text [#^ Strategy strategy #^ (| int None) [most-lines None]]
  "Return `strategy` as .qo text. Given `most-lines`, deep subtrees show only their size."
  (setv writer (Writer strategy.root most-lines))
  (+ (.join "\n  " [f"(strategy {(atom-text strategy.name)}"
                    (space-text strategy.space 2)
                    #* (if most-lines [] (.definitions writer strategy.root))
                    (.text writer strategy.root 2)])
     ")"))


(defn #^ int format-of [#^ (get list Strategy) strategies]
  "Return the earliest format that can hold `strategies`."
  (if (any (gfor one strategies (or (any (gfor v one.space v.open))
                                    (and (isinstance one.root Ensemble) (.option one.root.combiner "probability")))))
      2
      1))


(defn #^ str file-text [#^ (get list Strategy) strategies]
  "Return the text of a .qo file. Format 1 needs no mark."
  (+ (if (> (setx number (format-of strategies)) 1) f"(format {number})\n" "")
     (.join "\n" (gfor one strategies (+ (strategy-text one) "\n")))))


(defn #^ None save-strategy [#^ (| Strategy Iterable) strategy #^ PathLike path]
  "Write `strategy`, or a list of them, to the .qo file at `path`: whole or not at all."
  (write-text path (file-text (checked-strategies strategy))))
