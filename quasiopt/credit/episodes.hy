"Delayed outcomes: one result for an episode, shared out among its decisions.

A decision's quality is the mean result, plus how far its episode did better than was to be expected
before the decision. So a bad situation, which lowers both alike, brings no blame."

(import collections.abc [Mapping]
        typing [NamedTuple]
        numpy :as np
        quasiopt.credit.confirming [Suggestion Verdict beyond? suggestions tested]
        quasiopt.credit.evidence [Evidence held-out]
        quasiopt.credit.outlooks [outlook]
        quasiopt.credit.searching [BAD GOOD Bounds]
        quasiopt.support.errors [QoError]
        quasiopt.tables.columns [Table]
        quasiopt.trees.sampling [in-box]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Span narrowed])

(setv ;; An action taken in less than this share of like situations is no real alternative.
      RARE 0.02
      ;; A credit under this share of the spread of expectations could be an error in them.
      RESOLUTION 0.1)


(defclass Episodes [NamedTuple]
  "Each row's episode, the row `before` it there (itself, if first), and which episodes are `held` out."
  #^ np.ndarray numbers
  #^ np.ndarray before
  #^ np.ndarray held)


(defn #^ Episodes read-episodes [#^ Table table #^ str name #^ np.random.Generator rng]
  "Return the episodes that the column `name` tells. Their rows may interleave, but each runs down the table."
  (setv [values places] (. table (column name) labels)
        blank (np.isin places (lfor [i value] (enumerate values) :if (is value None) i)))
  (when (.any blank)
    (raise (QoError f"{(.where table (.argmax blank))}: column {name !r} is empty, so the row is in no episode.")))
  (setv [firsts inverse] (cut (np.unique places :return-index True :return-inverse True) 1 None)
        ;; Numbered by a shuffle of their order in the table, so that folds are random and names do not matter.
        numbers (get (.permutation rng (len firsts)) (get (np.argsort (np.argsort firsts)) inverse))
        order (np.argsort numbers :kind "stable")
        before (np.empty-like order)
        (get before order) (np.roll order 1)
        (get before firsts) firsts)
  (Episodes numbers before (held-out (len firsts) rng)))


(defn #^ np.ndarray results [#^ Table table #^ str name #^ np.ndarray cells #^ Episodes episodes]
  "Return the result of each row's episode, from the `cells` of the column `name`.

  It stands in every row, or in one with the others empty, or in the last with 0 before."
  (setv numbers episodes.numbers
        filled (bnot (np.isnan cells))
        final (np.full (len episodes.held) np.nan)
        (get final (get numbers filled)) (get cells filled)
        found (get final numbers)
        clash (& filled (!= cells found) (!= cells 0)))
  (when (.any (np.isnan found))
    (raise (QoError f"{(.where table (.argmax (np.isnan found)))}: this row's episode has no result in {name !r}.")))
  (when (.any clash)
    (setv row (.argmax clash))
    (raise (QoError (+ f"{(.where table row)}: {name !r} is {(get cells row) :g} here and {(get found row) :g} later "
                       "in the same episode. Give one result for each episode."))))
  found)


(defn #^ np.ndarray foretold [#^ Space space #^ np.ndarray codes #^ int action #^ np.ndarray target #^ np.ndarray episodes]
  "Return what each row's situation foretells of `target`, without the variable at the position `action`."
  (outlook (Space (gfor [i variable] (enumerate space) :if (!= i action) variable)) (np.delete codes action 1)
           (.astype target float) episodes))


(defn #^ bool choices-vary? [#^ Space space #^ np.ndarray codes #^ int action #^ Episodes episodes]
  "Tell whether like situations meet different actions, which are the variable at the position `action`."
  (setv column (np.nan-to-num (get codes #((slice None) action)) :nan -1)
        [values counts] (np.unique column :return-counts True)
        halves (if (. space [action] ordered)
                   (gfor point (np.unique (np.quantile column [0.25 0.5 0.75] :method "lower")) (<= column point))
                   (gfor value (get values (cut (np.argsort (- counts)) (min 3 (- (len values) 1)))) (= column value))))
  (any (gfor half halves
             :setv chances (foretold space codes action half episodes.numbers)
             (> (.mean (!= (> chances 0.5) half)) (* RARE (min (.mean half) (- 1 (.mean half))) 2)))))


(defn #^ (get tuple #(Evidence Verdict)) delayed-credit [#^ Space space #^ np.ndarray codes #^ np.ndarray result
                                                         #^ Episodes episodes #^ (| int None) action #^ Mapping points]
  "Return the quality of each decision and what is confirmed of it.

  With the position of an `action` that varies, a decision is held against what its own situation promised.
  With None it is held against what the situation before it promised."
  (setv expected (if (is action None)
                     (get (outlook space codes result episodes.numbers) episodes.before)
                     (foretold space codes action result episodes.numbers))
        mean (float (.mean (/ (np.bincount episodes.numbers result) (np.bincount episodes.numbers))))
        surprise (- result expected)
        evidence (Evidence space codes (+ mean (- surprise (.mean surprise)))
                           (get episodes.held episodes.numbers) episodes.numbers)
        slack (* RESOLUTION (float (.std expected)))
        suggested (suggestions evidence (Bounds mean mean False) points))
  #(evidence
    (if (is action None)
        (tested suggested (fn [one rows risk]
                            (beyond? evidence rows one.side (Bounds (- mean slack) (+ mean slack) False) risk)))
        (tested (with-mirrors evidence (lfor one suggested :if (!= (get one.box action) (get space.whole action)) one)
                              action)
                (fn [one rows risk] (outdone? evidence one rows action slack risk))))))


(defn #^ list with-mirrors [#^ Evidence evidence #^ (get list Suggestion) suggested #^ int action]
  "Return `suggested`, and for each good choice in certain situations, the other choices there as bad.

  A flaw that is nearly always made sets the expectation, so that only the rare right choice stands out."
  (setv space evidence.space
        whole (get space.whole action)
        blamed (np.logical-or.reduce [(bnot evidence.everywhere)
                                      #* (gfor one suggested :if (= one.side BAD) one.inside)]))
  (+ suggested
     (lfor one suggested
           :if (and (= one.side GOOD) (!= (narrowed one.box action whole) space.whole))
           :setv taken (get one.box action)
           other [(Span whole.low taken.low 0) (Span taken.high whole.high 0) (Span 0 0 (- whole.bits taken.bits))]
           :if (or other.bits (and (< taken.low taken.high) (< other.low other.high)))
           :setv box (narrowed one.box action other)
           :setv inside (in-box space box evidence.codes)
           :if (< (* 2 (np.count-nonzero (& inside blamed))) (np.count-nonzero inside))
           (Suggestion BAD box inside))))


(defn #^ bool outdone? [#^ Evidence evidence #^ Suggestion one #^ np.ndarray rows #^ int action
                        #^ float slack #^ float risk]
  "Tell whether the actions of `one` do worse, or better, than others in like situations, on held-out episodes.

  Both the choice and the result are taken less what the situation foretells of them (Robinson's
  partialling out), so that an error in either expectation alone makes no finding."
  (setv space evidence.space
        alike (& (in-box space (narrowed one.box action (get space.whole action)) evidence.codes)
                 (| rows (bnot one.inside)))
        chances (np.zeros (len rows)))
  (when (not (.any rows))
    (return False))
  (setv (get chances alike) (foretold space (get evidence.codes alike) action (get rows alike) (get evidence.episodes alike))
        open (& alike evidence.held (< (/ RARE 2) chances) (< chances (- 1 (/ RARE 2))))
        choice (- rows chances)
        effect (.estimate evidence open (* choice (- (* one.side (- evidence.quality (.mean evidence.quality)))
                                                     (* slack choice)))))
  (> effect.mean (.margin effect risk)))
