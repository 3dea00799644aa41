"Black boxes that answer at random: noticing one, and modelling how often it takes each action."

(import numpy :as np
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.subjects [Subject]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.routing [FlatTree]
        quasiopt.trees.walks [map-leaves])

(setv FINE-LEVELS 64
      ;; Pairs of twins are asked in stages. Each stage has its total, and how many must differ to go on.
      TWIN-STAGES [#(12 1) #(30 3) #(60 8)]
      ROUNDS 4
      NEAR 0.05)


(defn #^ np.ndarray nudged [#^ Laboratory laboratory #^ np.ndarray codes #^ np.ndarray columns #^ np.ndarray steps]
  "Return `codes` with the matching one of `columns` in each row moved by that many `steps`."
  (setv moved (.copy codes))
  (for [[i levels] (enumerate laboratory.levels)]
    (setv rows (= columns i)
          (get moved #(rows i)) (.at levels (+ (.place levels (get codes #(rows i))) (get steps rows)))))
  moved)


(defn #^ bool looks-random? [#^ Subject subject #^ Laboratory laboratory #^ int room #^ np.random.Generator rng]
  "Tell, with no question asked twice, whether the least step in every fine variable often changes the action."
  (setv responses subject.responses
        fine (lfor [i levels] (enumerate laboratory.levels)
                   :if (and levels.variable.ordered (>= levels.count FINE-LEVELS))
                   i)
        #^ list blamed []
        asked 0)
  (when (or (not fine) (.smooth? responses (len subject)) (< room (* 2 (get TWIN-STAGES -1 0))))
    (return False))
  (for [[total least] TWIN-STAGES]
    ;; The first answers are spread evenly, as later ones are not, and their twins cost one query each.
    (setv codes (if (= asked 0) (cut subject.codes total) (.draw laboratory (- total asked) rng))
          columns (np.resize (.permutation rng fine) (len codes))
          twins (nudged laboratory codes columns (.choice rng [-1 1] (len codes)))
          legal (.allows laboratory twins)
          [these those] (np.split (.ask subject (np.concatenate [(get codes legal) (get twins legal)])) 2)
          [these those] (gfor labels [these those] (get responses.profiles labels))
          asked total)
    (.extend blamed (get columns legal (bnot (.close? responses (np.minimum these those) (np.maximum these those)))))
    (when (< (len blamed) least)
      (return False)))
  (>= (len (set blamed)) (min 3 (len fine))))


(defn #^ Node frequency-tree [#^ Subject subject #^ int first #^ np.random.Generator rng]
  "Return the tree of action frequencies, or of mean numbers, that the answers from the `first` on bear out."
  (import quasiopt.modelling.logs.learning [learn]
          quasiopt.tables.columns [Labels])
  (setv responses subject.responses)
  (setv learnt (learn subject.space (cut subject.codes first None)
                      (Labels responses.actions (cut subject.labels first None))
                      :random True :average (and responses.numeric (.smooth? responses (len subject)))
                      :seed (int (.integers rng (** 2 31)))))
  ;; The design, not the world, chose how many queries each leaf got.
  (map-leaves (fn [old] (.noting old :probability None)) learnt.root))


(defn #^ np.ndarray near-boundaries [#^ Node root #^ Laboratory laboratory #^ int count #^ float reach
                                     #^ np.random.Generator rng]
  "Return `count` situations, of which up to half are within `reach` of each range from another leaf of `root`."
  (setv flat (FlatTree laboratory.space root)
        pool (.draw laboratory (min 200_000 (* 20 count)) rng)
        columns (.integers rng (len laboratory.space) :size (len pool))
        spans (np.array (lfor levels laboratory.levels (* levels.variable.ordered (np.ceil (* reach levels.count)))))
        moved (nudged laboratory pool columns (* (get spans columns) (.choice rng [-1 1] (len pool))))
        near (cut (get pool (!= (.route-by-levels flat pool) (.route-by-levels flat moved))) (// count 2)))
  (np.concatenate [near (.draw laboratory (- count (len near)) rng)]))


(defn #^ Node sample-frequencies [#^ Subject subject #^ Laboratory laboratory #^ int room #^ np.random.Generator rng]
  "Return the frequency tree after `room` more queries: a balanced design, then rounds ever nearer its boundaries."
  ;; Any earlier queries chased the very answers that were flukes, so they would bias the frequencies.
  (setv first (len subject)
        batch (// room (* 2 ROUNDS)))
  (.ask subject (.balanced laboratory (- room (* ROUNDS batch)) rng))
  (for [round (range (if batch ROUNDS 0))]
    (.ask subject (near-boundaries (frequency-tree subject first rng) laboratory batch (/ NEAR (** 2 round)) rng)))
  (frequency-tree subject first rng))
