"The picture of a tree: the root on the left, and one leaf a row."

(import dataclasses [dataclass field]
        heapq [heappop heappush]
        itertools [count]
        typing [Any]
        quasiopt.exports.labels [branch-label counted leaf-lines share-label]
        quasiopt.exports.pictures.colours [action-palette paler]
        quasiopt.exports.pictures.svg [FAINT MARGIN RULE TOP Picture clipped element hint line picture rect text
                                       text-width]
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [action-order likeliest]
        quasiopt.trees.nodes [Ensemble Leaf Split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box narrowed]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.walks [fold-all leaf-volumes leaves noted-probabilities open-branches])

(setv ROW 26
      BOX 20
      ELBOW 12
      BAR 64
      DEEPEST 10
      ;; Measuring what is inside the folded subtrees of a larger tree would keep the reader waiting.
      MOST-MEASURED-LEAVES 30_000)


(defclass [(dataclass :eq False)] Twig []
  "A node on one pathway. With no `twigs` it is a leaf or is folded. With no `node` it stands for more branches."
  #^ Any node
  #^ Box box
  #^ str label
  #^ int depth
  (setv #^ list twigs (field :default-factory list)))


(defn #^ Twig sprout [#^ Any node #^ Space space #^ Box box #^ str label #^ int depth]
  "Return the twig for `node`, passing over splits that send all of `box` one way."
  (while (isinstance node Split)
    (match (open-branches node (get box (get space.positions node.variable)))
      [#(_ only)] (setv node only)
      _ (break)))
  (Twig node box label depth))


(defn #^ (get list Twig) shoots [#^ Twig twig #^ Space space]
  "Return a twig for each branch of `twig` that some situation takes."
  (setv node twig.node)
  (if (isinstance node Ensemble)
      (lfor [i member] (enumerate node.children 1) (sprout member space twig.box f"tree {i}" 1))
      (do (setv position (get space.positions node.variable)
                open (get twig.box position))
          (lfor [span child] (open-branches node open)
                (sprout child space (narrowed twig.box position span) (branch-label node.variable span open)
                        (+ twig.depth 1))))))


(defclass Shares []
  "The share of each twig of a strategy: of the rows that it was made from, or else of the volume."

  (defn #^ None __init__ [self #^ Strategy strategy]
    (setv self.space strategy.space
          self.rows (if strategy.decider.learned
                        (fold-all strategy.root (fn [end] (.note end "probability")) (fn [_ parts] (sum parts)))
                        {})))

  (defn #^ float of [self #^ Twig twig]
    (if self.rows (get self.rows twig.node) (.volume self.space twig.box)))

  (defn #^ (get dict #(Leaf float)) within [self #^ Twig twig]
    "Return the share of `twig` at each of its leaves."
    (if (and self.rows (.of self twig))
        (dfor [end share] (.items (noted-probabilities twig.node)) end (/ share (.of self twig)))
        (leaf-volumes twig.node self.space twig.box))))


(defn #^ Twig unfolded [#^ Strategy strategy #^ Shares shares #^ int most-rows]
  "Return the root twig, with the subtrees of the greatest `shares` unfolded as far as `most-rows` allow."
  (setv root (sprout strategy.root strategy.space strategy.space.whole "" 0)
        spare (- most-rows 1)
        order (count 1)
        waiting [#(0.0 0 root)])
  (while waiting
    (setv twig (get (heappop waiting) 2)
          twigs (if (and twig.node.children (< twig.depth DEEPEST)) (shoots twig strategy.space) [])
          ;; A few members of an ensemble, unfolded, tell more than many folded.
          room (if (isinstance twig.node Ensemble) (max 2 (// most-rows 6)) (+ spare 1)))
    (when (and (> (len twigs) room) (or (is twig root) (> room (max 1 (// most-rows 3)))))
      (setv (cut twigs (- room 1) None) [(Twig None twig.box f"{(- (len twigs) room -1) :,} more" twig.depth)]))
    (when (<= 1 (len twigs) room)
      (setv twig.twigs twigs)
      (-= spare (- (len twigs) 1))
      (for [shoot twigs :if shoot.node]
        (heappush waiting #((- (.of shares shoot)) (next order) shoot)))))
  root)


(defclass Drawing []
  "The shapes of one tree, laid out from the top row down."

  (defn #^ None __init__ [self #^ Strategy strategy]
    (setv self.shares (Shares strategy)
          self.sizes (fold-all strategy.root (fn [_] 1) (fn [_ sizes] (sum sizes)))
          self.size (get self.sizes strategy.root)
          self.palette (action-palette (gfor one (leaves strategy.root) (likeliest one.action)))
          #^ list self.shapes []
          self.bottom (+ TOP (/ BOX 2) (- ROW))
          self.right 0.0
          self.folded False
          self.barred False))

  (defn #^ float box [self #^ float x #^ float y #^ str words #^ str fill #^ str stroke #^ Any #** looks]
    "Draw `words` in a box that starts at `x`, and return where it ends."
    (setv shown (clipped words)
          width (+ (text-width shown) 14))
    (.append self.shapes (element "g" (+ (hint (if (= shown words) "" words))
                                         (rect x (- y (/ BOX 2)) width BOX fill :stroke stroke #** looks)
                                         (text (+ x (/ width 2)) y shown "middle"))))
    (+ x width))

  (defn #^ float bar [self #^ Twig twig #^ float x #^ float y]
    "Draw the shares of the actions inside the folded `twig`, and return where they end."
    (setv #^ dict shares {}
          self.barred True)
    (for [[one share] (sorted (.items (.within self.shares twig))
                              :key (fn [pair] (action-order (likeliest (. pair [0] action)))))]
      (setv colour (.colour self.palette (likeliest one.action))
            (get shares colour) (+ (.get shares colour 0) share)))
    (for [[colour share] (.items shares)]
      (.append self.shapes (rect x (- y 5) (* BAR share) 10 colour))
      (+= x (* BAR share)))
    x)

  (defn #^ float tip [self #^ Twig twig #^ float x]
    "Draw a leaf or a folded subtree on the next row, and return that row's height."
    (+= self.bottom ROW)
    (setv y self.bottom
          notes (if twig.node [(share-label (.of self.shares twig))] []))
    (match twig.node
      None (setv end (.box self x y "…" "white" RULE :stroke-dasharray "3 2"))
      (Leaf) (setv colour (.colour self.palette (likeliest twig.node.action))
                   [action #* more] (leaf-lines twig.node)
                   end (.box self x y action (paler colour) colour :rx 10)
                   notes (+ notes more))
      _ (do (setv end (.box self x y (counted (get self.sizes twig.node) "leaf" "leaves") "white" RULE
                            :stroke-dasharray "3 2"))
            (when (<= self.size MOST-MEASURED-LEAVES)
              (setv end (.bar self twig (+ end 6) y)))))
    (setv words (clipped (.join ", " notes) 48)
          self.folded (or self.folded (not (isinstance twig.node Leaf)))
          self.right (max self.right (+ end 6 (text-width words 11))))
    (.append self.shapes (text (+ end 6) y words :fill FAINT :font-size 11))
    y)

  (defn #^ float draw [self #^ Twig twig #^ float x]
    "Draw `twig` and all under it from `x`, and return the height of its own box."
    (when (not twig.twigs)
      (return (.tip self twig x)))
    (setv name (if (isinstance twig.node Ensemble) twig.node.combiner.name twig.node.variable.name)
          fork (+ x (text-width (clipped name)) 14 ELBOW)
          labels (lfor shoot twig.twigs (clipped shoot.label 28))
          start (+ fork 14 (max (gfor label labels (text-width label 11))))
          heights (lfor shoot twig.twigs (.draw self shoot start))
          y (/ (+ (get heights 0) (get heights -1)) 2))
    (.append self.shapes (line [#((.box self x y name "#f5f7fa" FAINT :rx 2) y) #(fork y)]))
    (for [[shoot label height] (zip twig.twigs labels heights)]
      (.extend self.shapes [(line [#(fork y) #(fork height) #(start height)])
                            (element "g" (+ (hint (if (= label shoot.label) "" shoot.label))
                                            (text (+ fork 6) (- height 8) label :font-size 11)))]))
    y))


(defn #^ Picture draw-tree [#^ Strategy strategy * #^ int [rows 40]]
  "Return a picture of the tree of `strategy`, with each leaf's share of the rows that it was made from, or of the volume.

  At most `rows` rows are drawn. In a larger tree, the subtrees of least share are folded."
  (when (not (and (isinstance rows int) (<= 2 rows 5000)))
    (raise (QoError f":rows must be a whole number from 2 to 5,000, not {rows !r}.")))
  (setv drawing (Drawing (checked-strategy strategy)))
  (.draw drawing (unfolded strategy drawing.shares rows) MARGIN)
  (setv [key key-width] (if drawing.barred (.key drawing.palette (+ drawing.right MARGIN) (- TOP 7)) #([] 0)))
  (picture strategy.name
           (+ f"{(counted drawing.size "leaf" "leaves")}. "
              f"Percentages are shares of {(if drawing.shares.rows "the rows" "volume")}."
              (if drawing.folded " Dashed boxes are folded." ""))
           (+ drawing.right MARGIN (and key-width (+ key-width MARGIN)))
           (+ (max (+ drawing.bottom (/ BOX 2)) (if key (+ TOP drawing.palette.height) 0)) MARGIN)
           [#* drawing.shapes #* key]))
