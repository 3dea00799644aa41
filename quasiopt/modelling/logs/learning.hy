"From coded rows and what was done in each, to a tree whose leaves say how well they are supported."

(import math [sqrt]
        typing [NamedTuple]
        numpy :as np
        quasiopt.support.collector [uncollected]
        quasiopt.tables.columns [Labels combinations factorised first-rows]
        quasiopt.trees.actions [mix shares]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.rows [closed supported]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box]
        quasiopt.modelling.logs.building [as-tree]
        quasiopt.modelling.logs.growing [Grower]
        quasiopt.modelling.logs.pruning [at-most fit]
        quasiopt.modelling.logs.sweeps [Target]
        quasiopt.modelling.logs.unseen [Coverage])

(setv NO-OFFSETS (np.empty 0 np.int64))


(defclass Learnt [NamedTuple]
  "A tree, whether it was `pruned`, the share of rows that it repeats, and the share of space `unseen`.

  Its `error` on `checked` held-out rows is the share of wrong actions, or for means a share of their deviation."
  #^ Node root
  (setv #^ bool pruned False
        #^ (| float None) agreement 1.0
        #^ float unseen 0.0
        #^ (| float None) error None
        #^ int checked 0))


(defn #^ np.ndarray situation-numbers [#^ np.ndarray codes]
  "Return a number from 0 for each row of `codes`, equal for equal rows."
  (combinations (gfor column codes.T (np.asarray (np.searchsorted (np.unique column) column))) (len codes)))


(defn #^ bool counts? [#^ np.ndarray codes #^ Labels actions #^ np.ndarray weights]
  "Tell whether `weights` tally a log: whole numbers, one for each action of a situation, of which some has two."
  (when (or (.any (% weights 1)) (not (< 1 (.max weights) 1e15)))
    (return False))
  (setv situations (situation-numbers codes))
  (bool (< (.max situations) (- (len codes) 1) (+ (.max (combinations [situations actions.places] (len codes))) 1))))


(defn #^ Learnt learn [#^ Space space #^ np.ndarray codes #^ Labels actions #^ (| np.ndarray None) [weights None] *
                       #^ bool [average False] #^ bool [random False] #^ bool [unseen False]
                       #^ (| int None) [max-leaves None] #^ int [seed 0]]
  "Return the tree that the rows `codes` with these `actions` and positive `weights` bear out.

  A leaf takes its commonest action; with `random` the mix of them all; with `average` their mean.
  With `unseen`, the parts that no row reached are leaves of their own. Unlisted and missing values
  that no row holds go the way of most rows."
  (setv given (if (is weights None) (np.ones (len codes)) weights)
        counts (counts? codes actions given)
        ;; Other weights tell only which rows matter more, so they sum to the effective number of rows.
        relative (/ given (.max given))
        scaled (if counts given (* relative (/ (.sum relative) (np.dot relative relative))))
        values (if average
                   (.take (.reshape (np.array actions.values float) (len actions.values) -1) actions.places :axis 0)
                   (np.empty #((len codes) 0)))
        spread (- values (.mean values :axis 0))
        target (Target (.astype actions.places np.int32) scaled
                       (/ spread (np.maximum (.std spread :axis 0) 1e-300)) NO-OFFSETS)
        known (closed space codes)
        [grown error checked] (fit (Grower known codes) target counts seed)
        coverage (and unseen (not max-leaves) (Coverage known codes))
        #^ (get list float) missed [])
  (when (and max-leaves (> (len (.parts grown)) max-leaves))
    (setv [grown error checked] #((at-most grown max-leaves) None 0)))
  (defn #^ Node at-leaf [#^ np.ndarray rows #^ Box box]
    (setv own (get given rows)
          places (get actions.places rows)
          seen (cond
                 (.all (= places (get places 0))) (leaf (get actions.values (get places 0)))
                 average (mean-leaf (get values rows) own (isinstance (get actions.values 0) tuple))
                 True (frequency-leaf actions.values places own random)))
    (.append missed (* (.sum own) (- 1 (get (shares (.note seen "frequencies" seen.action)) 0 1))))
    (if coverage (.marked coverage seen rows box) seen))
  (with [(uncollected)]
    (setv root (supported (as-tree grown known codes at-leaf) space codes given)))
  (Learnt root (bool grown.prices) (if (and average grown.prices) None (float (- 1 (/ (sum missed) (.sum given)))))
          (if coverage coverage.unseen 0.0) (if (and average error) (sqrt (/ error (get values.shape 1))) error) checked))


(defn #^ Leaf mean-leaf [#^ np.ndarray values #^ np.ndarray weights #^ bool vector]
  "Return the leaf that takes the mean of `values`."
  (setv mean (np.average values :axis 0 :weights weights))
  (leaf (if vector mean (get mean 0))))


(defn #^ Leaf frequency-leaf [#^ list values #^ np.ndarray places #^ np.ndarray weights #^ bool random]
  "Return the leaf of rows that took several of `values`."
  (setv [taken which] (factorised places)
        seen (mix (zip (gfor i taken (get values i)) (.tolist (np.bincount which weights)))))
  (if random (leaf seen) (leaf (get seen.shares 0 0) :frequencies seen)))


(defn #^ Learnt learn-permitted [#^ Space space #^ np.ndarray codes #^ Labels actions
                                 #^ (| np.ndarray None) [weights None]]
  "Return a small tree that takes, in each situation of `codes`, one of the `actions` listed with it."
  (setv numbers (situation-numbers codes)
        count (+ (int (.max numbers)) 1)
        kinds (len actions.values)
        pairs (get (factorised (+ (* numbers kinds) actions.places)) 0)
        situations (get codes (first-rows numbers count))
        heavy (if (is weights None) (np.ones count) (np.bincount numbers weights))
        labels (.astype (% pairs kinds) np.int32)
        offsets (np.searchsorted pairs (* kinds (np.arange (+ count 1))))
        target (Target labels (np.ones count) (np.empty #(count 0)) offsets)
        known (closed space codes)
        grower (Grower known situations)
        popularity (np.bincount labels))
  (defn #^ Node at-leaf [#^ np.ndarray rows #^ Box _box]
    (setv choices (cut labels (get offsets (get rows 0)) (get offsets (+ (get rows 0) 1)))
          shared (gfor label (sorted (.tolist choices) :key (fn [label] (- (get popularity label))))
                       :setv wanted (+ (* (np.int64 kinds) rows) label)
                       :if (or (= (len choices) 1) (.all (= (.take pairs (np.searchsorted pairs wanted) :mode "clip") wanted)))
                       label))
    (leaf (get actions.values (next shared))))
  (with [(uncollected)]
    (setv root (as-tree (.improved grower (.grown grower target) target) known situations at-leaf))
    (Learnt (supported root space situations heavy))))
