"Sample situations for a merge, and the quality of the inputs' actions in them."

(import collections.abc [Callable Sequence]
        functools [cached-property]
        typing [Any]
        numpy :as np
        quasiopt.merging.critics [Cases Critic Population]
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [UNDEFINED likeliest action-key]
        quasiopt.trees.nodes [Leaf]
        quasiopt.trees.routing [route]
        quasiopt.trees.strategies [Strategy])

(setv MOST-STAKES 5_000_000)


(defclass Evidence []
  "At most `samples` situations, by volume or from the table `situations`, judged by `critic` if there is one."

  (defn #^ None __init__ [self #^ (get Sequence Strategy) inputs #^ (| Callable None) critic #^ Any situations
                          #^ int samples #^ Any seed]
    (when (not (and (isinstance samples #(int np.integer)) (> samples 0)))
      (raise (QoError f"The number of samples must be a whole number above 0, not {samples !r}.")))
    (setv self.inputs inputs
          self.population (Population (. inputs [0] space) situations)
          self.real (is-not situations None)
          self.critic (if (is critic None) None (Critic critic))
          self.samples (int samples)
          self.seed seed
          #^ dict self.scores {}
          #^ dict self.known {}))

  (defn [cached-property] #^ Cases cases [self]
    (.draw self.population self.samples (np.random.default-rng self.seed)))

  (defn [cached-property] #^ "Evidence" fresh [self]
    "Evidence from another draw, on which to judge what rules made of this one."
    (setv other (Evidence self.inputs None None self.samples [self.seed 1])
          [other.population other.real other.critic] [self.population self.real self.critic])
    other)

  (defn [cached-property] #^ (get list np.ndarray) reached [self]
    "The leaf of each input in each case."
    (lfor strategy self.inputs (leaves-at strategy self.cases.codes)))

  (defn #^ np.ndarray score [self #^ np.ndarray rows #^ Sequence actions]
    "Return the critic's quality of each of `actions` in the case at its place in `rows`, asking only once."
    (assert self.critic)
    (setv keys (list (zip (.tolist rows) (map action-key actions)))
          fresh (dfor [key action] (zip keys actions) :if (not-in key self.scores) key action))
    (when fresh
      (.update self.scores (zip fresh (.score self.critic (get self.cases (np.array (lfor [row _] fresh row)))
                                              (list (.values fresh))))))
    (np.array (lfor key keys (get self.scores key)) float))

  (defn #^ np.ndarray quality [self #^ np.ndarray rows #^ np.ndarray leaves]
    "Return the quality of each of `leaves` in its row: by the critic, or else as the leaf notes it."
    (when self.critic
      (return (.score self rows (lfor one leaves (likeliest one.action)))))
    (setv noted (lfor one leaves (.note one "quality")))
    (when (not (all (gfor value noted (isinstance value #(int float)))))
      (raise (QoError "quality is unknown. Give the merge a :critic, or inputs whose leaves have a :quality.")))
    (np.array noted float))

  (defn #^ np.ndarray stakes [self #^ int source #^ int level #^ float point]
    "Return how much each case's quality would change if input `source` acted there as across `point`."
    (when (not-in #(source level point) self.known)
      (when (> (* (len self.known) (len self.cases)) MOST-STAKES)
        (.clear self.known))
      (setv codes (.copy self.cases.codes)
            column (get self.cases.codes #((slice None) level))
            sides #(point (.above (get self.cases.space level) point))
            below (<= column point)
            own (get self.reached source)
            [near far] (gfor [low high] [sides (reversed sides)]
                             :do (setv (get codes #((slice None) level)) (np.where below low high))
                             (leaves-at (get self.inputs source) codes))
            rows (np.array (lfor row (.tolist (np.flatnonzero (& (= own near) (!= near far) (= column column))))
                                 :if (and (acts? (get near row)) (acts? (get far row)))
                                 row)
                           int)
            stakes (np.zeros (len codes))
            (get stakes rows) (abs (- (.quality self rows (get near rows)) (.quality self rows (get far rows))))
            (get self.known #(source level point)) stakes))
    (get self.known #(source level point))))


(defn #^ bool acts? [#^ Leaf leaf]
  "Tell whether `leaf` has an action."
  (is-not (likeliest leaf.action) UNDEFINED))


(defn #^ np.ndarray leaves-at [#^ Strategy strategy #^ np.ndarray codes]
  "Return the array of the leaf that each row of `codes` reaches."
  (setv [leaves places] (route strategy codes))
  (get (np.fromiter leaves object (len leaves)) places))
