"Growing a tree that fits every answer, a whole level at a time.

Answers come in clusters, each believed to lie in one leaf of the black box. The true
first split of a tree cuts no leaf, so the best cut is one that cuts the fewest clusters."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.responses [Responses])

(setv P {"gain" 0.5 "balance" 0.3 "gap" 0.03 "soft" 0.5 "noise" 0.05})


(defclass Sketch [NamedTuple]
  "A binary tree in arrays, with parents before children. `reached` is the leaf of each answer.

  A split cuts `feature` between the values `below` and `above`. Its children are `low` and the node after.
  At a leaf `low` is 0. `levels` lists the splits at each depth."
  #^ np.ndarray feature
  #^ np.ndarray below
  #^ np.ndarray above
  #^ np.ndarray low
  #^ np.ndarray reached
  #^ (get list np.ndarray) levels)


(defn #^ np.ndarray narrow [#^ np.ndarray keys]
  "Return the whole numbers `keys` in a type that numpy sorts by radix, if they fit."
  (.astype keys (np.min-scalar-type (.max keys :initial 0))))


(defn #^ (get tuple #(np.ndarray np.ndarray)) runs [#^ np.ndarray keys]
  "Return the start and the length of each run of equal `keys`."
  (setv edges (.nonzero (np.concatenate [[True] (!= (cut keys 1 None) (cut keys -1)) [True]])))
  #((cut (get edges 0) -1) (- (cut (get edges 0) 1 None) (cut (get edges 0) -1))))


(defn #^ np.ndarray rows-taken [#^ np.ndarray matrix #^ np.ndarray places]
  "Return, from each row of `matrix`, the items at that row of `places`."
  (.take matrix (+ places (* (get matrix.shape 1) (get (np.arange (len matrix)) #(... None))))))


(defclass Tally []
  "The classes of the answers in each node, as a cut sweeps along each row of `order`."

  (defn #^ None __init__ [self #^ np.ndarray order #^ np.ndarray node #^ np.ndarray classes]
    (setv keys (.take classes order)
          by-class (np.argsort keys :kind "stable")
          first (get by-class 0)
          [starts sizes] (runs (+ (* (.astype (.take (get keys 0) first) np.int64) (len node)) (.take node first)))
          self.places (+ by-class (* (len node) (get (np.arange (len order)) #(... None))))
          self.size (np.repeat sizes sizes)
          self.passed (- (np.arange (len node)) (np.repeat starts sizes))))

  (defn #^ np.ndarray swept [self #^ np.ndarray steps]
    "Return the running sum, at each cut, of `steps`, which has one item for each answer in order of class."
    (setv spread (np.empty self.places.size)
          (get spread self.places) steps)
    (.cumsum (.reshape spread self.places.shape) 1)))


(defn #^ np.ndarray information [#^ np.ndarray xlogx #^ np.ndarray part #^ np.ndarray whole]
  "Return the information in dividing `whole` things into `part` and the rest."
  (- (.take xlogx whole) (.take xlogx part) (.take xlogx (- whole part))))


(defn #^ np.ndarray information-steps [#^ np.ndarray xlogx #^ Tally tally]
  (- (information xlogx (+ tally.passed 1) tally.size) (information xlogx tally.passed tally.size)))


(defn #^ np.ndarray variance-gains [#^ np.ndarray numbers #^ np.ndarray order #^ np.ndarray starts #^ np.ndarray sizes
                                    #^ np.ndarray part #^ np.ndarray whole]
  "Return the squared error of `numbers` that each cut removes."
  (setv gains (np.zeros order.shape))
  (for [column numbers.T]
    (setv means (/ (np.add.reduceat (.take column (get order 0)) starts) sizes))
    (+= gains (** (.cumsum (- (.take column order) (np.repeat means sizes)) 1) 2)))
  (* gains (/ whole (np.maximum 1 (* part (- whole part))))))


(defn #^ Sketch grow [#^ np.ndarray values #^ np.ndarray ranges #^ np.ndarray labels #^ Responses responses
                      #^ (| np.ndarray None) clusters #^ np.random.Generator rng]
  "Return a tree with close answers in each leaf. `values` has a row for each feature, which spans `ranges`."
  (setv count (len labels)
        profiles (get responses.profiles labels)
        smooth (and (> (get profiles.shape 1) 1) (> (len responses.actions) (max 16 (/ count 20))))
        xlogx (* (np.arange (+ count 2)) (np.log (np.maximum 1 (np.arange (+ count 2)))))
        classes (narrow labels)
        clusters (if (is clusters None) None (narrow clusters))
        order (np.argsort values :kind "stable")
        feature (np.zeros (* 2 count) np.intp)
        low (np.zeros (* 2 count) np.intp)
        below (np.zeros (* 2 count))
        above (np.zeros (* 2 count))
        reached (np.zeros count np.intp)
        made 1
        levels [])
  (while True
    (setv node (.take reached (get order 0))
          [starts sizes] (runs node)
          here (.take profiles (get order 0) 0)
          mixed (bnot (.close? responses (np.minimum.reduceat here starts) (np.maximum.reduceat here starts))))
    (when (not (.any mixed))
      (break))
    (when (not (.all mixed))
      (setv keep (np.repeat mixed sizes)
            order (.compress order keep 1)
            node (get node keep)
            [starts sizes] (runs node)))
    (setv whole (np.repeat sizes sizes)
          part (+ 1 (- (np.arange (len node)) (np.repeat starts sizes)))
          seen (rows-taken values order)
          gaps (np.zeros order.shape))
    (with [(np.errstate :invalid "ignore")]
      (np.subtract (get seen #(... (slice 1 None))) (get seen #(... (slice -1))) :out (get gaps #(... (slice -1)))))
    (setv (get gaps #(... (+ starts sizes -1))) 0
          valid (> gaps 0))
    (&= (get valid #(... (slice -1))) (< (get seen #(... (slice 1 None))) Inf))
    (if smooth
        (setv gains (variance-gains (get profiles #(... (slice 1 None))) order starts sizes part whole))
        (setv tally (Tally order node classes)
              gains (- (information xlogx part whole) (.swept tally (information-steps xlogx tally)))))
    (*= gains valid)
    (setv best (np.maximum.reduceat (.max gains 0) starts)
          scores (* gains (np.repeat (/ (get P "gain") (np.maximum best 1e-300)) sizes)))
    (when (is-not clusters None)
      (setv tally (Tally order node clusters)
            opened (- (.astype (= tally.passed 0) float) (= (+ tally.passed 1) tally.size))
            soft (get P "soft")
            cuts (.swept tally (+ (* (- 1 soft) opened) (/ (* soft (information-steps xlogx tally)) (* 0.69 tally.size))))
            passed (.swept tally (/ 1 tally.size))
            ends (get passed 0 (+ starts sizes -1))
            before (np.append 0 (cut ends -1))
            share (/ (- passed (np.repeat before sizes)) (np.repeat (- ends before) sizes)))
      (+= scores (- (* 4 (get P "balance") share (- 1 share)) cuts)))
    (+= scores (* (get P "gap") (np.log (np.clip (/ gaps (get ranges #(... None))) 1e-2 1))))
    (+= scores (np.repeat (* (get P "noise") (.random rng #((len order) (len starts)))) sizes 1))
    (when (> (len levels) 30)
      (+= scores (* (/ (len levels) 10) (/ part whole) (- 1 (/ part whole)))))
    (setv (get scores (bnot valid)) (- Inf)
          tops (.max scores 0)
          hits (np.flatnonzero (= tops (np.repeat (np.maximum.reduceat tops starts) sizes)))
          cut-at (get hits (np.searchsorted hits starts))
          chosen (.argmax (.take scores cut-at 1) 0)
          splits (get node starts)
          (get feature splits) chosen
          (get below splits) (get seen #(chosen cut-at))
          (get above splits) (get seen #(chosen (+ cut-at 1)))
          (get low splits) (+ made (* 2 (np.arange (len splits))))
          members (get order 0)
          (get reached members) (+ (.take low node) (> (get values #((.take feature node) members)) (.take below node)))
          order (rows-taken order (np.argsort (.take (narrow (np.maximum 0 (- reached made))) order) :kind "stable")))
    (+= made (* 2 (len splits)))
    (.append levels splits))
  (Sketch (cut feature made) (cut below made) (cut above made) (cut low made) reached levels))
