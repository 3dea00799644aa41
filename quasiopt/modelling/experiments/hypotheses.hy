"A hypothesis is a small tree that fits every answer so far."

(import functools [cached-property]
        typing [Any]
        numpy :as np
        quasiopt.modelling.experiments.clusters [Hulls hulls-of regrouped renumbered]
        quasiopt.modelling.experiments.features [Feature features-of measured sides]
        quasiopt.modelling.experiments.growing [Sketch grow]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.subjects [Subject]
        quasiopt.trees.nodes [Node Split leaf reduced-split]
        quasiopt.trees.spans [ONLY-MISSING Span meet]
        quasiopt.trees.variables [Variable])


(defn #^ np.ndarray ranges-of [#^ (get list Feature) features]
  "Return the width of each of `features`."
  (np.array (lfor feature features
                  :setv v feature.levels.variable
                  (if feature.group 1 (or (- v.high v.low) 1)))
            float))


(defn #^ Node flat-split [#^ Variable variable #^ Any branches]
  "Return the split with these `branches`, which takes in any child that splits `variable` again."
  (reduced-split variable
                 (sorted (gfor [span child] branches
                               [inner below] (if (and (isinstance child Split) (is child.variable variable))
                                                 (.branches child)
                                                 [#(span child)])
                               :setv part (meet span inner)
                               :if part
                               #(part below))
                         :key (fn [branch] (. branch [0] high)))))


(defclass Hypothesis []
  "The tree `sketch`, over `features`, of the first answers of `subject`. Its leaves count from the left."

  (defn #^ None __init__ [self #^ Subject subject #^ (get list Feature) features #^ np.ndarray values #^ Sketch sketch]
    (setv self.responses subject.responses
          self.labels subject.labels
          self.features features
          self.values values
          self.sketch sketch
          sizes (.astype (= sketch.low 0) np.intp)
          self.first-leaf (np.zeros (len sizes) np.intp))
    (for [splits (reversed sketch.levels)]
      (setv low (get sketch.low splits)
            (get sizes splits) (+ (get sizes low) (get sizes (+ low 1)))))
    (for [splits sketch.levels]
      (setv low (get sketch.low splits)
            (get self.first-leaf low) (get self.first-leaf splits)
            (get self.first-leaf (+ low 1)) (+ (get self.first-leaf splits) (get sizes low))))
    (setv self.size (int (get sizes 0))
          self.clusters (get self.first-leaf sketch.reached)
          self.points (/ (+ sketch.below sketch.above) 2)))

  (defn [cached-property] #^ Hulls hulls [self]
    "The hull of the answers in each leaf."
    (hulls-of self.clusters self.values (get self.responses.profiles self.labels)))

  (defn #^ np.ndarray route [self #^ np.ndarray values]
    "Return the node at which each column of `values` ends."
    (setv sketch self.sketch
          count (get values.shape 1)
          at (np.zeros count np.intp)
          rows (np.arange count)
          ends (= sketch.low 0)
          onward (np.where ends (np.arange (len ends)) sketch.low)
          points (np.where ends Inf self.points)
          starts (* count sketch.feature)
          node at)
    (for [depth (range (len sketch.levels))]
      (setv node (+ (.take onward node) (> (.take values (+ (.take starts node) rows)) (.take points node))))
      (when (= (% depth 4) 3)
        (setv (get at rows) node
              going (bnot (.take ends node))
              rows (get rows going)
              node (get node going))))
    (setv (get at rows) node)
    at)

  (defn #^ Node tree [self #^ bool [proved False]]
    "Return the hypothesis as splits and leaves."
    (setv sketch self.sketch
          hulls (hulls-of self.clusters self.values (get self.responses.profiles self.labels))
          samples (np.zeros self.size np.intp)
          (get samples self.clusters) self.labels
          #^ dict nodes {})
    (for [[i low] (reversed (list (enumerate (.tolist sketch.low))))]
      (setv place (get self.first-leaf i)
            feature (get self.features (get sketch.feature i))
            (get nodes i)
            (if low
                (flat-split feature.levels.variable
                            (zip (sides feature (float (get sketch.below i)) (float (get sketch.above i)))
                                 [(.pop nodes low) (.pop nodes (+ low 1))]))
                (leaf (.standing-for self.responses (get samples place) (get hulls.least place) (get hulls.most place))))))
    (get nodes 0)))


(defn #^ Hypothesis fit [#^ Laboratory laboratory #^ Subject subject #^ np.random.Generator rng
                         #^ (| Hypothesis None) [earlier None]]
  "Return a hypothesis for all the answers of `subject`, which builds on an `earlier` one."
  (setv features (features-of laboratory)
        ranges (ranges-of features)
        values (measured features subject.codes)
        responses subject.responses
        clusters None)
  (when earlier
    (setv known (len earlier.labels)
          places (get earlier.first-leaf (.route earlier (measured earlier.features (cut subject.codes known None))))
          profiles (get responses.profiles (cut subject.labels known None))
          hulls (hulls-of earlier.clusters earlier.values (get responses.profiles earlier.labels))
          expected (.close? responses (np.minimum profiles (get hulls.least places)) (np.maximum profiles (get hulls.most places)))
          room (+ 2 (len places))
          clusters (regrouped (np.concatenate [(* room earlier.clusters)
                                               (+ (* room places) (np.where expected 0 (+ 1 (np.arange (len places)))))])
                              values ranges subject.labels responses rng)))
  (Hypothesis subject features values (grow values ranges subject.labels responses clusters rng)))
