"Trees as interned s-expressions: equal subtrees are one object, so `is` compares them.

Every node is a total function on its space, whatever pathway leads to it: the
branches of a split cover all the values of its variable. So a walk can be
memoised on the node alone."

(import collections.abc [Iterable Iterator Sequence]
        typing [Any]
        weakref [WeakValueDictionary]
        hy.models [Keyword]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.limits [check-time]
        quasiopt.trees.actions [as-action spelling-key]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span has-present? hull interval]
        quasiopt.trees.variables [OTHER Variable])

;; What a leaf may say beside its action, in the order written. docs/trees.md explains each.
(setv NOTES #("quality" "probability" "interval" "support" "frequencies" "from" "unseen" "proved")
      MISSING (Keyword "missing"))

(setv #^ (get WeakValueDictionary #(tuple Any)) INTERNED (WeakValueDictionary))


(defclass Node []
  "An immutable sequence that reads and pattern-matches as the s-expression of a tree."

  (setv __slots__ #("children" "_uses" "__weakref__"))
  #^ (get tuple #("Node" ...)) children
  #^ (| (get frozenset Variable) None) _uses

  (defn #^ tuple items [self]
    "Return the items of the s-expression."
    (raise NotImplementedError))

  (defn #^ int __len__ [self] (len (.items self)))
  (defn #^ Iterator __iter__ [self] (iter (.items self)))
  (defn #^ Any __getitem__ [self #^ Any index] (get (.items self) index))
  (defn #^ bool __bool__ [self] True)

  (defn #^ str __repr__ [self]
    (import quasiopt.trees.writing [node-text])
    (node-text self))

  (defn #^ tuple __reduce__ [self]
    (import quasiopt.trees.walks [packed unpacked])
    #(unpacked #((packed self)))))

(.register Sequence Node)


(defclass Leaf [Node]
  "(act action :note value ...). Make one with `leaf`."

  (setv __slots__ #("action" "notes"))
  #^ Any action
  #^ (get tuple #((get tuple #(str Any)) ...)) notes

  (defn #^ tuple items [self]
    #("act" self.action #* (gfor [name value] self.notes item #((Keyword name) value) item)))

  (defn #^ Any note [self #^ str name #^ Any [default None]]
    "Return the note `name`, such as \"quality\"."
    (.get (dict self.notes) name default))

  (defn #^ "Leaf" noting [self #^ Any #** notes]
    "Return this leaf with these `notes` added, or removed where they are None."
    (leaf self.action #** (| (dict self.notes) notes))))


(defclass Split [Node]
  "(split variable (point child) ...). Make one with `split`, `reduced-split` or `binary-split`."

  (setv __slots__ #("variable" "spans"))
  #^ Variable variable
  #^ (get tuple #(Span ...)) spans

  (defn #^ (get Iterator (get tuple #(Span Node))) branches [self]
    "Return the pairs of a span and its child."
    (zip self.spans self.children))

  (defn #^ tuple items [self]
    #("split" self.variable.name
      #* (gfor [span child] (.branches self) #(#* (label self.variable span) child)))))


(defclass Ensemble [Node]
  "(ensemble combiner tree ...), only ever at the root. Make one with `ensemble`."

  (setv __slots__ #("combiner"))
  #^ Any combiner

  (defn #^ tuple items [self]
    #("ensemble" self.combiner #* self.children)))


(setv Branches (get Iterable (get tuple #(Span Node))))


(defn #^ tuple label [#^ Variable variable #^ Span span]
  "Return what stands before the child in a branch: its point or values, :other and :missing."
  #(#* (cond
         (not (has-present? (.listed variable span))) []
         variable.ordered [(.value variable span.high)]
         True [(tuple (.values-in variable span))])
    #* (if (& span.bits variable.other.bits) [OTHER] [])
    #* (if (& span.bits MISSING-BIT) [MISSING] [])))


(defn #^ Leaf leaf [#^ Any action #^ Any #** notes]
  "Return the leaf that takes `action`, with any of the `NOTES`."
  (for [name notes]
    (when (not-in name NOTES)
      (raise (QoError f"A leaf has no note {name !r}. {(suggestion name NOTES)}"))))
  (setv plain (as-action action)
        kept (if notes
                 (tuple (gfor name NOTES
                              :if (is-not (.get notes name) None)
                              #(name (as-action (get notes name)))))
                 #())
        key #((spelling-key plain) (and kept (spelling-key kept)))
        node (.get INTERNED key))
  (when (is node None)
    (check-time)
    (setv node (Leaf)
          node.action plain
          node.notes kept
          node.children #()
          node._uses NO-VARIABLES
          (get INTERNED key) node))
  node)

(setv #^ (get frozenset Variable) NO-VARIABLES (frozenset))


(defn #^ Split split-over [#^ Variable variable #^ (get tuple #(Span ...)) spans
                           #^ (get tuple #(Node ...)) children]
  "Return the split with these `spans`, which are those of another split or come from `completed`."
  (setv key #(variable spans children)
        node (.get INTERNED key))
  (when (is node None)
    (check-time)
    (setv node (Split)
          node.variable variable
          node.spans spans
          node.children children
          node._uses None
          (get INTERNED key) node))
  node)


(defn #^ (get tuple #(Span ...)) completed [#^ Variable variable #^ (get Sequence Span) spans]
  "Return the disjoint, rising `spans`, stretched to cover all of `variable`.

  Each interval reaches down to the one before. All else falls to the last branch with values."
  (setv whole variable.whole
        last (next (gfor i (reversed (range (len spans))) :if (has-present? (get spans i)) i) 0)
        spare (- whole.bits (sum (gfor span spans span.bits)))
        low whole.low
        result [])
  (for [[i span] (enumerate spans)]
    (setv high (if (= i last) whole.high span.high))
    (.append result (if (> i last) span (Span low high (if (= i last) (| span.bits spare) span.bits))))
    (setv low high))
  (tuple result))


(defn #^ list rising [#^ Branches branches]
  "Return `branches` by their upper points, with one for the missing value alone last."
  (sorted branches :key (fn [branch] #((= (get branch 0) ONLY-MISSING) (. branch [0] high)))))


(defn #^ Split split [#^ Variable variable #^ Branches branches]
  "Return the split with these `branches`, pairs of a span and a child, in the shape given.

  The spans are disjoint and not empty. They need cover only what the pathway leaves open."
  (setv [spans children] (zip #* (rising branches)))
  (split-over variable (completed variable spans) children))


(defn #^ (get list (get tuple #(Span Any))) coalesced [#^ Variable variable
                                                       #^ (get Iterable (get tuple #(Span Any))) branches]
  "Return `branches` with equal neighbours merged, in the one form that their function has.

  The spans are disjoint and rising. Children are compared by `==`, so any hashable will do."
  (setv #^ list merged []
        #^ dict places {}
        missing [])
  (for [[span child] branches]
    (when (& span.bits MISSING-BIT)
      (setv missing [child]
            span (Span span.low span.high (- span.bits MISSING-BIT))))
    (when span
      (setv place (if variable.ordered
                      (if (and merged (= (get merged -1 1) child)) -1 None)
                      (.get places child)))
      (if (is place None)
          (do (.setdefault places child (len merged))
              (.append merged #(span child)))
          (setv (get merged place) #((hull (get merged place 0) span) child)))))
  (for [child missing]
    (if (in child places)
        (setv (get merged (get places child)) #((hull (get merged (get places child) 0) ONLY-MISSING) child))
        (.append merged #(ONLY-MISSING child))))
  (if variable.ordered
      merged
      (sorted merged :key (fn [branch] (first-value (get branch 0))))))


(defn #^ float first-value [#^ Span span]
  "Return a key that orders a one-of's groups by their first value, and the missing one last."
  (setv bits (>> span.bits 1))
  (or (& bits (- bits)) Inf))


(defn #^ Node reduced-split [#^ Variable variable #^ Branches branches]
  "Like `split` on rising `branches`, but equal neighbours merge and a lone child stands for the split."
  (setv [spans children] (zip #* (coalesced variable branches)))
  (if (= (len children) 1)
      (get children 0)
      (split-over variable (completed variable spans) children)))


(defn #^ Node binary-split [#^ Variable variable #^ float number #^ Node low #^ Node high
                            * #^ bool [missing-low False]]
  "Return the node that is `low` where the code is at most `number`, and `high` elsewhere."
  (setv whole variable.whole
        point (min (max (.point variable number) whole.low) whole.high)
        branches (lfor [span child] [#((interval whole.low point (if missing-low whole.bits 0)) low)
                                     #((interval point whole.high (if missing-low 0 whole.bits)) high)]
                       :if span
                       #(span child)))
  (if (= (len branches) 1) (get branches 0 1) (split variable branches)))


(defn #^ Ensemble ensemble [#^ Any combiner #^ (get Iterable Node) members]
  "Return the node that combines the actions of the trees `members` by `combiner`."
  (setv children (tuple members)
        key #(Ensemble (spelling-key (tuple combiner)) children #())
        node (.get INTERNED key))
  (when (is node None)
    (setv node (Ensemble)
          node.combiner combiner
          node.children children
          node._uses None
          (get INTERNED key) node))
  node)


(defn #^ Node rebuilt [#^ Node node #^ (get Iterable Node) children]
  "Return `node` in the same shape with other `children`."
  (match node
    (Split) (split-over node.variable node.spans (tuple children))
    (Ensemble) (ensemble node.combiner children)
    _ node))
