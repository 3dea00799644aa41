"Binary chopping on a monotonic response (QO-1).

Monotonic means here that no action comes back along a line once it has been left. Then a box
whose corners agree is constant, and any other has an edge on which to find a demarcation point."

(import collections.abc [Generator]
        math [prod]
        typing [Any]
        numpy :as np
        quasiopt.modelling.experiments.features [Feature sides value-group]
        quasiopt.modelling.experiments.laboratories [Laboratory Levels combined]
        quasiopt.modelling.experiments.responses [Responses]
        quasiopt.modelling.experiments.subjects [Subject]
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Node leaf]
        quasiopt.trees.spans [ONLY-MISSING])

;; Work yields coded rows, and is sent the labels of their answers.
(setv Work (get Generator #(np.ndarray Any Any)))

;; A block is a tuple with the places of each variable's corners: the ends of a range, or all the
;; values left of a one-of. The place past the last level is the missing value.


(defn #^ tuple ends [#^ int low #^ int high]
  "Return the places of the corners of a range."
  (if (= low high) #(low) #(low high)))


(defn #^ tuple whole-block [#^ Laboratory laboratory]
  "Return the block of the whole space."
  (tuple (gfor levels laboratory.levels
               (+ (if levels.variable.ordered (ends 0 (- levels.count 1)) (tuple (range levels.count)))
                  (if (is levels.variable.missing None) #() #(levels.count))))))


(defn #^ np.ndarray differences [#^ np.ndarray profiles #^ int axis #^ Responses responses]
  "Return, for each edge along `axis`, 0 if its `profiles` are equal, more as they differ, and 1 more if not close."
  (setv least (.min profiles axis)
        most (.max profiles axis)
        apart (.sum (- most least) -1))
  (if responses.exact
      (> apart 0)
      (+ (bnot (.close? responses least most)) (/ apart (+ apart (.sum responses.tolerance))))))


(defn #^ Work bisected [#^ Levels levels #^ int axis #^ tuple edge #^ np.ndarray corner #^ np.ndarray profiles
                             #^ Responses responses]
  "Yield queries along the `edge` from `corner`, whose ends have `profiles`. Return the last place before a change."
  (setv [low high] edge
        [first last] profiles
        apart? (fn [a b] (not (.close? responses (np.minimum a b) (np.maximum a b)))))
  (while (> (- high low) 1)
    (setv middle (// (+ low high) 2)
          codes (np.array [corner])
          (get codes #(0 axis)) (.at levels middle)
          [label] (yield codes)
          found (get responses.profiles label)
          [first last] (gfor profile [first last] (np.append profile (np.zeros (- (len found) (len profile))))))
    (match [(apart? first found) (apart? found last)]
      [True False] (setv high middle last found)
      [False True] (setv low middle first found)
      _ (return middle)))
  (return low))


(defn #^ Work chopped [#^ tuple block #^ Laboratory laboratory #^ Responses responses]
  "Yield the queries that `block` needs. Return its leaf, or a variable's position and its spans with their corners."
  (setv codes (combined (lfor [levels places] (zip laboratory.levels block)
                              (np.where (< (np.array places) levels.count) (.at levels places) np.nan)))
        shape (lfor places block (len places))
        labels (np.reshape (yield codes) shape)
        flat (get responses.profiles (.ravel labels))
        [least most] [(.min flat 0) (.max flat 0)])
  (when (.close? responses least most)
    (return (leaf (.standing-for responses (get labels.flat 0) least most))))
  (setv profiles (get responses.profiles labels)
        scores (lfor axis (range (len shape)) (differences profiles axis responses))
        axis (int (np.argmax (lfor score scores (np.mean score))))
        levels (get laboratory.levels axis)
        places (get block axis))
  (when (not levels.variable.ordered)
    (setv #^ dict groups {})
    (for [[place layer] (zip places (np.moveaxis labels axis 0))]
      (.append (.setdefault groups (.tobytes layer) []) place))
    (return #(axis (lfor group (.values groups) #((value-group levels (np.array group)) (tuple group))))))
  (when (= (get places -1) levels.count)
    (return #(axis [#((._replace levels.variable.whole :bits 0) (cut places -1)) #(ONLY-MISSING (cut places -1 None))])))
  (setv #^ list edge (list (np.unravel-index (np.argmax (get scores axis)) (np.shape (get scores axis))))
        line (get (np.moveaxis (.reshape (np.arange (len codes)) shape) axis -1) (tuple edge))
        low (yield :from (bisected levels axis places (get codes (get line 0)) (get flat line) responses))
        spans (sides (Feature axis levels) #* (.tolist (.at levels [low (+ low 1)]))))
  (return #(axis (list (zip spans [(ends (get places 0) low) (ends (+ low 1) (get places 1))])))))


(defn #^ (| Node None) chop [#^ Subject subject #^ Laboratory laboratory #^ int room]
  "Return the tree of a monotonic black box, or None if that takes more than `room` queries.

  All the open blocks take a step together, so that their queries make one batch."
  (setv blocks [(whole-block laboratory)]
        #^ dict outcomes {}
        #^ dict waiting {})
  (when (> (prod (map len (get blocks 0))) room)
    (return None))
  (defn #^ None advance [#^ int number #^ Work work #^ (| np.ndarray None) labels]
    (try
      (setv (get waiting number) #(work (.send work labels)))
      (except [finished StopIteration]
        (setv (get outcomes number) finished.value)
        (when (isinstance finished.value tuple)
          (setv [axis branches] finished.value
                block (get blocks number)
                (get outcomes number) #(axis (lfor [i [span _]] (enumerate branches (len blocks)) #(span i))))
          (for [[_ places] branches]
            (.append blocks #(#* (cut block axis) places #* (cut block (+ axis 1) None)))
            (advance (- (len blocks) 1) (chopped (get blocks -1) laboratory subject.responses) None))))))
  (advance 0 (chopped (get blocks 0) laboratory subject.responses) None)
  (while waiting
    (setv steps (list (.items waiting))
          queries (lfor [_ [_ codes]] steps codes)
          codes (np.concatenate queries))
    (when (> (+ (len subject) (len (.unasked subject codes))) room)
      (return None))
    (.clear waiting)
    (for [[[number [work _]] labels] (zip steps (np.split (.ask subject codes) (np.cumsum (list (map len queries)))))]
      (advance number work labels)))
  (for [number (reversed (range (len blocks)))]
    (match (get outcomes number)
      [(int) :as axis branches]
        (setv (get outcomes number)
              (flat-split (get laboratory.space axis) (lfor [span i] branches #(span (.pop outcomes i)))))))
  (get outcomes 0))
