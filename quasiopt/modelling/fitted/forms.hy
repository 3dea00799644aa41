"The plain form that each library's model is read into, and its trees as nodes."

(import collections.abc [Mapping Sequence]
        math [inf isnan nan]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.trees.nodes [Node reduced-split split-over]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span interval meet]
        quasiopt.trees.variables [Variable])

;; Libraries put a point this far out to part missing values from all others.
(setv FAR 1e30)


(defclass Feature [NamedTuple]
  "One input of a model. `labels` are its categories by code: None if it has none, and empty if they are lost.

  `range` and `seen` are the ends or the codes of its training data, where the library keeps those.
  `points` and `grouped` are the numbers and the codes that its splits name. The library takes a value
  that has no label as the code `unlisted`, or refuses it if that is None, and a missing one as `absent`."
  #^ str name
  (setv #^ bool categorical False
        #^ (| Mapping None) labels None
        #^ (| tuple None) range None
        #^ frozenset seen (frozenset)
        #^ Sequence points #()
        #^ frozenset grouped (frozenset)
        #^ (| float None) unlisted None
        #^ float absent nan)

  (defn [property] #^ (get list int) codes [self]
    "The codes that the model knows of."
    (sorted (| self.seen self.grouped))))


(defclass Tree [NamedTuple]
  "A binary tree as one list for each field of its nodes, with the root first. A leaf's `low` is -1.

  A value goes low if it is at most the node's point, or if its code is in the node's entry in `groups`.
  A value within the two ends of a node's entry in `holes` counts as missing."
  #^ (get list int) low
  #^ (get list int) high
  #^ (get list int) feature
  #^ (get list float) point
  #^ (get list Any) missing-low
  #^ (get list Any) value
  (setv #^ (get Mapping #(int set)) groups {}
        #^ (get Mapping #(int tuple)) holes {}))


(defclass Model [NamedTuple]
  "A fitted model. `options` are those of its combiner, and `deciding` replaces some to give a class.

  `exceptions` replace some, or the combiner's name, for another output. `lists` are the labels of
  some of its inputs, in order, where the library does not say of which."
  #^ str name
  #^ (get list Feature) features
  #^ (get list Tree) trees
  #^ str combiner
  #^ dict options
  (setv #^ (| dict None) deciding None
        #^ bool takes-missing True
        #^ (get Mapping #(str dict)) exceptions {}
        #^ list lists []))


(defn #^ (get list Feature) split-features [#^ Model model]
  "Return the inputs of `model`, each with the points and codes that its splits name."
  (setv #^ list points (lfor _ model.features [])
        #^ list codes (lfor _ model.features (set)))
  (for [tree model.trees
        [node [low column point]] (enumerate (zip tree.low tree.feature tree.point))
        :if (>= low 0)]
    (if (in node tree.groups)
        (.update (get codes column) (get tree.groups node))
        (.append (get points column) point)))
  (lfor [one own grouped] (zip model.features points codes)
        (._replace one :points own :grouped (frozenset grouped) :categorical (or one.categorical (bool grouped)))))


(defn #^ np.ndarray float32-points [#^ Any points]
  "Return for each of `points` the greatest double that is at most it after a cast to float32."
  (with [(np.errstate :over "ignore" :invalid "ignore")]
    (setv near (np.array points np.float32)
          under (np.where (> near (np.asarray points float)) (np.nextafter near (np.float32 (- inf))) near)
          middle (/ (+ (.astype under float) (np.nextafter under (np.float32 inf))) 2))
    (return (np.where (= (.astype middle np.float32) under) middle (np.nextafter middle (- inf))))))


(defn #^ (get set int) set-bits [#^ Any words]
  "Return the places of the bits that are set in `words`, of 32 bits each."
  (set (.tolist (np.flatnonzero (np.unpackbits (.view (np.array words "<u4") np.uint8) :bitorder "little")))))


(defn #^ (get list int) from-the-root [#^ Tree tree]
  "Return the nodes of `tree` that can be reached, each before its children."
  (setv order [0])
  (for [node order]
    (when (>= (get tree.low node) 0)
      (.extend order #((get tree.low node) (get tree.high node))))
    (when (or (< node 0) (> (len order) (len tree.low)))
      (raise (ValueError "its nodes do not form a tree"))))
  order)


(defn #^ Node tree-node [#^ Tree tree #^ Space space #^ (get Sequence Feature) features #^ Any leaf-of]
  "Return `tree` as a node over `space`, with the leaf `(leaf-of value)` for each of its values."
  (setv #^ dict nodes {}
        [lows highs columns points missing-lows values groups holes] tree)
  (for [i (reversed (from-the-root tree))]
    (if (< (get lows i) 0)
        (setv (get nodes i) (leaf-of (get values i)))
        (setv variable (get space.variables (get columns i))
              children #((get nodes (get lows i)) (get nodes (get highs i)))
              bits (& variable.whole.bits MISSING-BIT)
              low-bits (if (get missing-lows i) bits 0)
              [bottom top _] variable.whole
              (get nodes i)
              (if (and (= variable.kind "real") (< bottom (get points i) top) (not-in i holes) (not-in i groups))
                  (split-over variable #((Span bottom (get points i) low-bits) (Span (get points i) top (- bits low-bits)))
                              children)
                  (general-split variable (get features (get columns i)) tree i children)))))
  (get nodes 0))


(defn #^ Node general-split [#^ Variable variable #^ Feature feature #^ Tree tree #^ int node #^ tuple children]
  "Return the split at `node` of `tree`, on any kind of `variable`."
  (setv group (.get tree.groups node)
        hole (.get tree.holes node #(inf inf))
        point (get tree.point node))
  (defn #^ Node child [#^ Any code]
    (cond
      (or (isnan code) (<= (get hole 0) code (get hole 1))) (get children (not (get tree.missing-low node)))
      (is group None) (get children (> code point))
      True (get children (not-in code group))))
  (setv codes (dfor [code label] (.items (or feature.labels {})) label code)
        ends (sorted (sfor end [(np.nextafter (get hole 0) (- inf)) (get hole 1)
                                #* (if (is group None) [point] (gfor code group step [-1 0] (+ code step)))]
                           :if (< (abs end) 1e300)
                           (.point variable end)))
        branches (if variable.values
                     (lfor [place value] (enumerate variable.values)
                           #((if variable.ordered (Span (- place 1) place 0) (Span 0 0 (<< 2 place)))
                             (child (.get codes value feature.unlisted))))
                     (lfor [low high] (zip [(- inf) #* ends] [#* ends inf])
                           #((meet (interval low high) variable.whole) (child (min high 1e300))))))
  (reduced-split variable [#* branches
                           #* (if variable.other [#(variable.other (child feature.unlisted))] [])
                           #((meet ONLY-MISSING variable.whole) (child feature.absent))]))
