"Trees that were made from rows: each leaf notes how many rows reach it, and their share."

(import numpy :as np
        quasiopt.support.limits [Meter]
        quasiopt.trees.nodes [Ensemble Node Split rebuilt split-over]
        quasiopt.trees.sampling [in-span]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [SMALLER-TREE fold uses])


(defn #^ Space closed [#^ Space space #^ (| np.ndarray None) [codes None]]
  "Return `space` without the unlisted and missing values that have no volume, unless the rows `codes` hold them."
  (Space (gfor [v column] (zip space (if (is codes None) (np.empty #((len space) 0)) codes.T))
               (.changed v :open (and (bool v.other) (in (len v.values) column))
                         :missing (if (and (= v.missing 0) (not (.any (np.isnan column)))) None v.missing)))))


(defn #^ Node supported [#^ Node root #^ Space space #^ np.ndarray codes #^ (| np.ndarray None) [weights None]]
  "Return `root` with each pathway's leaf noting its rows of `codes`: their number and their share of `weights`.

  `root` may be over the `closed` form of `space`. The values that it lacks then go the way of most rows."
  (setv heavy (if (is weights None) (np.ones (len codes)) weights)
        total (.sum heavy)
        meter (Meter "Counting the rows at each leaf" SMALLER-TREE)
        #^ list visits [#(root (np.arange (len codes)))]
        #^ list masses []
        #^ list built [])
  (for [[turn [node rows]] (enumerate visits)]
    (.spend meter)
    (setv (get visits turn) #(node (len visits)))
    (.append masses (float (.sum (get heavy rows))))
    (.append built (when (not node.children)
                     (.noting node :probability (min 1.0 (/ (get masses -1) total)) :support (len rows))))
    (when node.children
      (.extend visits (zip node.children (divided node space codes rows)))))
  (for [[turn [node first]] (reversed (list (enumerate visits))) :if node.children]
    (setv below (slice first (+ first (len node.children)))
          (get built turn) (opened-split node (get space node.variable.name) (get built below) (get masses below))))
  (get built 0))


(defn #^ (get list np.ndarray) divided [#^ Split node #^ Space space #^ np.ndarray codes #^ np.ndarray rows]
  "Return those of `rows` that take each branch of `node`."
  (setv column (get codes.T (get space.positions (get space node.variable.name)) rows))
  (lfor span node.spans (np.compress (in-span span column) rows)))


(defn #^ Node opened [#^ Node root #^ Space space]
  "Return `root`, which is over the `closed` form of `space`, with the values that it lacks going the way of most volume."
  (fold root (fn [end] end)
        (fn [node children]
          (opened-split node (get space node.variable.name) children (list (map node.variable.share node.spans))))))


(defn #^ Node opened-split [#^ Split node #^ Variable v #^ list children #^ (get list float) masses]
  "Return the split `node` on `v`, whose further values take the branch of the greatest mass."
  (when (is node.variable v)
    (return (rebuilt node children)))
  (setv spans (list node.spans)
        most (.index masses (max masses))
        (get spans most) (._replace (get spans most) :bits (| (. spans [most] bits) (- v.whole.bits node.variable.whole.bits))))
  (split-over v (tuple spans) (tuple children)))


(defn #^ (get dict #(Variable np.ndarray)) tested-rows [#^ Node root #^ Space space #^ np.ndarray codes #^ dict marked]
  "Return for each variable in `marked` which of its marked rows of `codes` come to a split of it under `root`."
  (setv found (dfor v marked v (np.zeros (len codes) bool))
        #^ list waiting (lfor [v flags] (.items marked) #(v root (np.flatnonzero flags))))
  (while waiting
    (setv [v node rows] (.pop waiting)
          rows (get rows (bnot (get found v rows))))
    (cond
      (not (and (len rows) (in v (uses node)))) None
      (isinstance node Ensemble) (.extend waiting (gfor member node.children #(v member rows)))
      (is node.variable v) (setv (get found v rows) True)
      True (.extend waiting (gfor [child part] (zip node.children (divided node space codes rows)) #(v child part)))))
  found)
