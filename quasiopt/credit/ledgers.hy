"A tree's pathways with the probability and quality of each: Table 1 of the 1983 report."

(import dataclasses [dataclass]
        functools [cached-property]
        math [prod]
        typing [Any]
        numpy :as np
        quasiopt.credit.evidence [Measure]
        quasiopt.formulas.regions [Region region-of-boxes]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.trees.actions [UNDEFINED likeliest action-key]
        quasiopt.trees.nodes [Leaf]
        quasiopt.trees.sampling [in-span sample]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [fold-all pathways trim])

(setv MODELS {"volume" "by volume" "observed" "as observed" "equal" "equally"})


(defclass [(dataclass :frozen True :eq False)] Ledger []
  "The `boxes` and `leaves` of the pathways, from the left. A `quality` is NaN where it is not known."
  #^ Space space
  #^ (get tuple #(Box ...)) boxes
  #^ (get tuple #(Leaf ...)) leaves
  #^ str model
  #^ np.ndarray probabilities
  (setv #^ Any quality None)

  (defn [cached-property] #^ (get dict #(Any list)) by-response [self]
    "The places of the pathways that give each response, by its key."
    (setv #^ dict places {})
    (for [[place one] (enumerate self.leaves)]
      (.append (.setdefault places (action-key (likeliest one.action)) []) place))
    places)

  (defn #^ np.ndarray giving [self #^ tuple responses]
    "Return the places of the pathways that give one of `responses`."
    (np.array (sorted (gfor one responses place (.get self.by-response (action-key one) []) place)) np.intp))

  (defn #^ Region area [self #^ np.ndarray places]
    "Return the region of the pathways at `places`."
    (Region self.space :pieces (lfor place places (get self.boxes place))))

  (defn #^ Measure measure-rows [self #^ np.ndarray rows #^ Any [shares 1.0]]
    "Return the measure of the pathways at the places `rows`, or of these `shares` of them."
    (setv weights (* shares (get self.probabilities rows))
          values (get self.quality rows)
          known (bnot (np.isnan values))
          counted (if (.any (get weights known)) weights (* shares (np.ones (len values))))
          quality (when (.any (get counted known))
                    (float (np.clip (np.average (get values known) :weights (get counted known))
                                    (np.nanmin values) (np.nanmax values)))))
    (Measure (float (.sum weights)) quality None (if (is quality None) None #(quality quality))))

  (defn #^ Measure measure [self #^ Region area]
    "Return the measure of `area`, taking situations to be spread evenly within each pathway."
    (.measure-rows self (np.arange (len self.boxes))
                   (np.array (lfor box self.boxes
                                   :setv own (region-of-boxes self.space [box])
                                   (if own.share (/ (. (& own area) share) own.share) (float (not (- own area))))))))

  (defn #^ np.ndarray draw [self #^ int count #^ np.random.Generator rng]
    "Return at most `count` coded rows that stand for the situations, each as often as it occurs."
    (when (= self.model "volume")
      (return (spread self.space count rng)))
    (.permutation rng (np.concatenate (lfor [box size] (zip self.boxes (.multinomial rng count self.probabilities))
                                            :if size
                                            (sample self.space size rng box))))))


(defn #^ np.ndarray spread [#^ Space space #^ int count #^ np.random.Generator rng]
  "Return at most `count` coded rows by volume. If the space has no more situations, each comes equally often."
  (setv sizes (lfor v space (if (or (= v.kind "real") v.missing) Inf (+ 1 (- v.high v.low)))))
  (when (or (not sizes) (> (prod sizes) count))
    (return (sample space count rng)))
  (setv cells (+ (. (np.indices (list (map int sizes))) (reshape (len sizes) -1) T) (lfor v space (float v.low))))
  (.permutation rng (np.tile cells #((// count (len cells)) 1))))


(defn #^ Ledger ledger-of [#^ Strategy strategy #^ (| str None) model]
  "Return the pathways of `strategy`, weighted by `model`.

  None means as observed if every leaf tells its probability, and otherwise by volume."
  (when (not-in model [None #* MODELS])
    (raise (QoError f"There is no probability model {model !r}. {(suggestion model MODELS)}")))
  (setv [boxes leaves] (zip #* (pathways strategy.tree strategy.space))
        acts (np.array (lfor one leaves (is-not (likeliest one.action) UNDEFINED)))
        noted (lfor [one active] (zip leaves acts) (if active (.note one "probability") 0))
        chosen (or model (if (in None noted) "volume" "observed")))
  (when (and (= chosen "observed") (in None noted))
    (raise (QoError (+ f"Not every leaf of {strategy.name !r} has a :probability. Give :situations to observe "
                       "them, or weight by \"volume\"."))))
  (setv weights (* acts (np.array (match chosen
                                    "volume" (lfor box boxes (.volume strategy.space box))
                                    "observed" noted
                                    _ 1)
                                  float)))
  (when (not (.any weights))
    (raise (QoError f"{strategy.name !r} has no action in any situation that occurs.")))
  (Ledger strategy.space boxes leaves chosen (/ weights (.sum weights))))


(defn #^ np.ndarray pathway-places [#^ Strategy strategy #^ np.ndarray codes]
  "Return the place, counted from the left, of the pathway that each row of `codes` takes."
  (setv root (trim strategy.tree strategy.space :reduce False)
        counts (fold-all root (fn [_] 1) (fn [_ parts] (sum parts)))
        places (np.zeros (len codes) np.intp)
        #^ list stack [#(root (np.arange (len codes)) 0)])
  (while stack
    (setv [node rows start] (.pop stack))
    (if (and node.children (len rows))
        (do (setv column (get codes #(rows (get strategy.space.positions node.variable))))
            (for [[span child] (.branches node)]
              (.append stack #(child (get rows (in-span span column)) start))
              (+= start (get counts child))))
        (setv (get places rows) start)))
  places)
