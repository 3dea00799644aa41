"A hypothesis is a small tree that fits every answer so far."

(import typing [Any]
        numpy :as np
        quasiopt.modelling.experiments.clusters [Hulls hulls-of regrouped]
        quasiopt.modelling.experiments.features [Feature features-of measured sides widths]
        quasiopt.modelling.experiments.growing [Sketch grow]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.responses [Responses]
        quasiopt.support.collector [uncollected]
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Node leaf])


(defn #^ np.ndarray first-leaves [#^ Sketch sketch]
  "Return, for each node of `sketch`, how many leaves are to the left of it."
  (setv sizes (.astype (= sketch.low 0) np.intp)
        firsts (np.zeros-like sizes))
  (for [splits (reversed sketch.levels)]
    (setv low (get sketch.low splits)
          (get sizes splits) (+ (get sizes low) (get sizes (+ low 1)))))
  (for [splits sketch.levels]
    (setv low (get sketch.low splits)
          (get firsts low) (get firsts splits)
          (get firsts (+ low 1)) (+ (get firsts splits) (get sizes low))))
  firsts)


(defclass Hypothesis []
  "The tree `sketch`, over `features`, of the answers `labels` in the situations `codes`.

  Its `size` leaves count from the left, and `leaves` has the one that each answer is in."

  (defn #^ None __init__ [self #^ np.ndarray codes #^ np.ndarray labels #^ Responses responses
                          #^ (get list Feature) features #^ Sketch sketch]
    (setv self.codes codes
          self.labels labels
          self.responses responses
          self.features features
          self.sketch sketch
          self.first-leaf (first-leaves sketch)
          self.size (// (+ (len sketch.low) 1) 2)
          self.leaves (get self.first-leaf sketch.reached)
          self.latest (np.zeros self.size np.intp)
          (get self.latest self.leaves) (np.arange (len labels))
          #^ Any self.known None))

  (defn [property] #^ Hulls hulls [self]
    "The hull of the answers in each leaf."
    ;; A later answer with more numbers in it widens every profile.
    (when (not (and self.known (= (get self.known.least.shape 1) (get self.responses.profiles.shape 1))))
      (setv self.known (hulls-of self.leaves self.codes (get self.responses.profiles self.labels))))
    self.known)

  (defn #^ np.ndarray route [self #^ np.ndarray codes]
    "Return the leaf of each row of `codes`."
    (setv sketch self.sketch
          values (measured self.features codes)
          ends (= sketch.low 0)
          onward (np.where ends (np.arange (len ends)) sketch.low)
          points (np.where ends Inf (/ (+ sketch.below sketch.above) 2))
          starts (* (len codes) sketch.feature)
          rows (np.arange (len codes))
          reached (np.zeros-like rows)
          node (np.zeros-like rows))
    (while (len rows)
      (for [_ (range 4)]
        (setv node (+ (.take onward node) (> (.take values (+ (.take starts node) rows)) (.take points node)))))
      (setv (get reached rows) node
            going (bnot (.take ends node))
            rows (get rows going)
            node (get node going)))
    (get self.first-leaf reached))

  (defn #^ np.ndarray admits [self #^ np.ndarray leaves #^ np.ndarray least #^ np.ndarray most]
    "Return which of `leaves` could take in the matching range of profiles."
    (.close? self.responses (np.minimum least (get self.hulls.least leaves))
             (np.maximum most (get self.hulls.most leaves))))

  (defn #^ np.ndarray surprises [self #^ np.ndarray codes #^ np.ndarray labels]
    "Return, for each answer after its own that falls in the hull of a leaf, whether it goes against that leaf."
    (setv later (cut codes (len self.labels) None)
          profiles (get self.responses.profiles (cut labels (len self.labels) None))
          leaves (.route self later)
          outside (.any (| (< later (get self.hulls.low leaves)) (> later (get self.hulls.high leaves))) 1))
    (bnot (get (.admits self leaves profiles profiles) (bnot outside))))

  (defn #^ Node tree [self]
    "Return the hypothesis as splits and leaves."
    (setv sketch self.sketch
          #^ dict nodes {})
    (with [(uncollected)]
      (for [i (reversed (range (len sketch.low)))]
        (setv low (int (get sketch.low i))
              place (get self.first-leaf i)
              feature (get self.features (get sketch.feature i))
              (get nodes i)
              (if low
                  (flat-split feature.levels.variable
                              (list (zip (sides feature (float (get sketch.below i)) (float (get sketch.above i)))
                                         [(.pop nodes low) (.pop nodes (+ low 1))])))
                  (leaf (.standing-for self.responses (get self.labels (get self.latest place))
                                       (get self.hulls.least place) (get self.hulls.most place)))))))
    (get nodes 0)))


(defn #^ np.ndarray clusters-after [#^ Hypothesis earlier #^ np.ndarray codes #^ np.ndarray labels]
  "Return a cluster for each answer: its leaf in `earlier`, or one of its own beside that if it is a surprise."
  (setv known (len earlier.labels)
        places (.route earlier (cut codes known None))
        profiles (get earlier.responses.profiles (cut labels known None))
        room (+ (len places) 1))
  (np.concatenate [(* room earlier.leaves)
                   (+ (* room places) (np.where (.admits earlier places profiles profiles) 0 (np.arange 1 room)))]))


(defn #^ Hypothesis fit [#^ Laboratory laboratory #^ np.ndarray codes #^ np.ndarray labels #^ Responses responses
                         #^ np.random.Generator rng #^ (| Hypothesis None) [earlier None] * #^ float [luck 0.3]]
  "Return a hypothesis for the answers `labels` in `codes`. An `earlier` one, of the first of them, is built on."
  (setv clusters (if earlier (clusters-after earlier codes labels) None)
        features (features-of laboratory codes labels clusters)
        values (measured features codes))
  (when (is-not clusters None)
    (setv clusters (regrouped clusters values (widths features) labels responses rng))
    (when (any (gfor feature features (is-not feature.scale None)))
      (setv features (features-of laboratory codes labels clusters)
            values (measured features codes))))
  (Hypothesis codes labels responses features (grow values (widths features) labels responses clusters luck rng)))


(defn #^ Hypothesis polished [#^ Laboratory laboratory #^ Hypothesis first #^ np.random.Generator rng #^ int tries]
  "Return the smallest hypothesis met in refitting the answers of `first` up to `tries` times."
  (setv best first
        latest first)
  (for [_ (range (if (> first.size 2) tries 0))]
    (setv latest (fit laboratory first.codes first.labels first.responses rng latest))
    (when (<= latest.size best.size)
      (setv best latest)))
  best)
