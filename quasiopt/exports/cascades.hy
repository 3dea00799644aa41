"A tree as cascades of one-sided tests, the shape that programs in any language share.

The largest child of each split carries the cascade on, and only the others nest inside it.
So a program nests no deeper than the logarithm of its leaves, however deep the tree."

(import collections [Counter]
        collections.abc [Container Iterable]
        functools [reduce]
        typing [Any NamedTuple]
        quasiopt.support.limits [check-time]
        quasiopt.trees.actions [UNDEFINED action-order likeliest spelling-key]
        quasiopt.trees.nodes [Node Split leaf reduced-split split]
        quasiopt.trees.spans [MISSING-BIT Span has-present? hull]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [fold fold-all leaves])

(setv WIDEST-SPLIT 8
      ;; A repeated subtree this small reads better spelled out than named.
      MOST-REPEATED-LEAVES 8)


(defclass Test [NamedTuple]
  "`relation` is a comparison, \"in\", \"not in\", \"present\" or \"missing\". A missing value passes only the last."
  #^ Variable variable
  #^ str relation
  #^ Any operand
  #^ bool or-missing)


(defn #^ Node acting [#^ Node root]
  "Return the tree `root` with only the action that `decide` gives at each leaf, and equal neighbours merged."
  (fold root
        (fn [old] (leaf (likeliest old.action)))
        (fn [node children] (reduced-split node.variable (zip node.spans children)))))


(defn #^ Node bisected [#^ Variable variable #^ list branches]
  "Return a tree for these `branches` in which a long run of points is searched by halves."
  (if (or (<= (len branches) WIDEST-SPLIT) (not variable.ordered))
      (split variable branches)
      (split variable (lfor half [(cut branches (// (len branches) 2)) (cut branches (// (len branches) 2) None)]
                            #((reduce hull (gfor [span _] half span)) (bisected variable half))))))


(defn #^ (get tuple #(str float)) bound [#^ Variable variable #^ float point #^ bool upper]
  "Return the comparison for at most `point`, or above it, by the shorter number: < 0.5, not <= 0.49999999999999994."
  (setv next-up (+ (.above variable point) 0.0))
  (if (and (= variable.kind "real") (< (+ (len (repr next-up)) 2) (len (repr point))))
      #((if upper "<" ">=") next-up)
      #((if upper "<=" ">") point)))


(defn #^ Test test-for [#^ Variable variable #^ Span span #^ bool upper]
  "Return the test for `span`, once the values under it (if `upper`) or over it have been ruled out."
  (setv or-missing (bool (& span.bits MISSING-BIT))
        whole variable.whole)
  (cond
    (not (has-present? span)) (Test variable "missing" None False)
    (& span.bits variable.other.bits)
      (if (setx others (.values-outside variable span))
          (Test variable "not in" others or-missing)
          (Test variable "present" None or-missing))
    variable.values (Test variable "in" (.values-in variable span) or-missing)
    (and upper (< span.high whole.high)) (Test variable #* (bound variable span.high True) or-missing)
    (> span.low whole.low) (Test variable #* (bound variable span.low False) or-missing)
    True (Test variable "present" None or-missing)))


(defclass Plan []
  "One tree, ready to be written as a program."

  (defn #^ None __init__ [self #^ Node tree]
    (setv self.root (fold (acting tree) (fn [one] one)
                          (fn [node children] (bisected node.variable (list (zip node.spans children)))))
          self.sizes (fold-all self.root (fn [_] 1) (fn [_ sizes] (sum sizes)))))

  (defn #^ (get list Node) repeated [self]
    "Return the subtrees that are worth writing only once, from the root down."
    (setv uses (Counter (gfor node self.sizes child node.children child)))
    (lfor node (reversed self.sizes)
          :if (and (> (get uses node) 1) (> (get self.sizes node) MOST-REPEATED-LEAVES))
          node))

  (defn #^ int carrier [self #^ Split node]
    "Return the place of the branch that needs no test: the last, unless another holds most of the leaves."
    (next (gfor [i child] (enumerate node.children)
                :if (> (* 2 (get self.sizes child)) (get self.sizes node))
                i)
          (- (len node.children) 1)))

  (defn #^ (get tuple #(list Node)) cascade [self #^ Any node #^ Container named]
    "Return pairs of a test and a subtree, to try in order, and the leaf or `named` subtree that remains."
    (check-time)
    (setv #^ list steps [])
    (while (and node.children (not (and steps (in node named))))
      (setv branches (list (.branches node))
            place (.carrier self node))
      (.extend steps (gfor [upper side] [#(True (cut branches place))
                                         #(False (reversed (cut branches (+ place 1) None)))]
                           [span child] side
                           #((test-for node.variable span upper) child)))
      (setv node (get node.children place)))
    #(steps node)))


(defn #^ list actions-of [#^ (get Iterable Plan) plans]
  "Return the actions of `plans`, smallest first, once for each spelling."
  (sorted (.values (dfor plan plans
                         one (leaves plan.root)
                         :if (is-not one.action UNDEFINED)
                         (spelling-key one.action) one.action))
          :key action-order))
