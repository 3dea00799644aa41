"Forests in the text format of Born-Again Trees (Vidal, Pacheco and Schiffer), as strategies."

(import pathlib [Path]
        quasiopt.trees.nodes [binary-split leaf]
        quasiopt.trees.spaces [space unbounded]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [trim])


(defn read-tree [rows variables]
  "Return the tree of `rows`: id, IN or LN, left, right, feature, threshold, depth, class."
  (setv nodes {})
  (for [[number kind left right feature threshold _ label] (reversed rows)]
    (setv (get nodes number)
          (if (= kind "LN")
              (leaf (int label))
              (binary-split (get variables (int feature)) (float threshold) (get nodes left) (get nodes right)))))
  (trim (get nodes "0") variables :reduce False))


(defn read-forest [path]
  "Return the trees at `path` as strategies over reals x0, x1..., each ranging half a unit past its thresholds."
  (setv [header #* blocks] (.split (.read-text (Path path)) "[TREE")
        trees (lfor block blocks (lfor row (map str.split (.splitlines block)) :if (= (len row) 8) row))
        width (int (get (.split (get (.split header "NB_FEATURES:") 1)) 0))
        variables (space (dfor i (range width)
                               :setv points (lfor rows trees row rows :if (= (get row 4) (str i)) (float (get row 5)))
                               f"x{i}" (unbounded #((- (min points :default 0.5) 0.5)
                                                    (+ (max points :default 0.5) 0.5))))))
  (lfor [i rows] (enumerate trees) (Strategy f"tree-{i}" variables (read-tree rows variables))))


(defn read-forests [folder]
  "Return the trees of each forest in `folder`, by a name such as \"Seeds\" or \"Seeds.d4\"."
  (dfor path (sorted (.glob (Path folder) "*.RF1.txt")) (.removesuffix path.name ".RF1.txt") (read-forest path)))
