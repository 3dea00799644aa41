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
        quasiopt.trees.sampling [in-box in-span]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box Span meet narrowed]
        quasiopt.trees.variables [Variable])

(setv ;; An action taken in less than this share of like situations is no real alternative.
      RARE 0.02
      ;; A credit under this share of the spread of expectations could be an error in them.
      RESOLUTION 0.1
      ;; A finding gives up this share of its situations, or more, if none of so many tries fell there.
      UNTRIED 0.1
      FEWEST-TRIES 40
      TURNING-POINTS (+ "so luck cannot be told from choice. Findings are the situations at which an episode's "
                        "outlook turned, and are no verdict on the action. First decisions are not judged."))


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


(defn #^ np.ndarray foretold [#^ Space space #^ np.ndarray codes #^ int action #^ np.ndarray target
                              #^ np.ndarray episodes]
  "Return what each row's situation foretells of `target`, without the variable at the position `action`."
  (outlook (Space (gfor [i variable] (enumerate space) :if (!= i action) variable)) (np.delete codes action 1)
           (.astype target float) episodes))


(defn #^ (| float None) habit-share [#^ Space space #^ np.ndarray codes #^ int action #^ Episodes episodes]
  "Return the share of decisions that their situation all but dictates, or None if it dictates them all."
  (setv column (np.nan-to-num (get codes.T action) :nan -1)
        [values counts] (np.unique column :return-counts True)
        questions (if (. space [action] ordered)
                      (lfor point (np.unique (np.quantile column [0.25 0.5 0.75] :method "lower")) (<= column point))
                      (lfor value (get values (cut (np.argsort (- counts)) 3)) (= column value)))
        surprises (lfor answers (cut questions (- (len values) 1))
                        (np.abs (- answers (foretold space codes action answers episodes.numbers)))))
  (when (any (gfor [answers surprise] (zip questions surprises)
                   (> (.mean (> surprise 0.5)) (* 2 RARE (min (.mean answers) (- 1 (.mean answers)))))))
    (float (.mean (< (np.max surprises 0) RARE)))))


(defn #^ (get tuple #(Evidence Verdict tuple)) delayed-credit [#^ Space space #^ np.ndarray codes #^ np.ndarray result
                                                               #^ Episodes episodes #^ (| int None) action
                                                               #^ Mapping points]
  "Return the quality of each decision, what is confirmed of it, and notes on what the log cannot tell.

  Where the variable at the position `action` varies in like situations, a decision is held against what
  its own situation promised. Otherwise it is held against what the situation before it promised."
  (setv habit (if (is action None) None (habit-share space codes action episodes))
        expected (if (or (is action None) (is habit None))
                     (get (outlook space codes result episodes.numbers) episodes.before)
                     (foretold space codes action result episodes.numbers))
        mean (float (.mean (/ (np.bincount episodes.numbers result) (np.bincount episodes.numbers))))
        surprise (- result expected)
        evidence (Evidence space codes (+ mean (- surprise (.mean surprise)))
                           (get episodes.held episodes.numbers) episodes.numbers)
        slack (* RESOLUTION (float (.std expected)))
        suggested (suggestions evidence (Bounds mean mean False) points))
  (when (or (is action None) (is habit None))
    (return #(evidence
              (tested suggested (fn [one rows risk]
                                  (beyond? evidence rows one.side (Bounds (- mean slack) (+ mean slack) False) risk)))
              #((+ (if (is action None) "No :action is given, " "Like situations meet the same action, ")
                   TURNING-POINTS)))))
  (setv choices (lfor one suggested
                      :if (!= (get one.box action) (get space.whole action))
                      (where-tried evidence one action)))
  #(evidence
    (tested (with-mirrors evidence choices action)
            (fn [one rows risk] (outdone? evidence one rows action slack risk)))
    (if (> habit 0.05)
        #(f"No other action was tried in situations like those of {habit :.0%} of decisions, which go unjudged.")
        #())))


(defn #^ np.ndarray alike [#^ Evidence evidence #^ Box box #^ int action]
  "Return which rows have a situation in `box`, whatever their action."
  (in-box evidence.space (narrowed box action (get evidence.space.whole action)) evidence.codes))


(defn #^ Span reached [#^ Variable variable #^ np.ndarray column #^ np.ndarray wider]
  "Return the least span that holds `column`, but with no end that leaves out little of the `wider` column."
  (setv present (get column (bnot (np.isnan column)))
        missing (int (< (len present) (len column)))
        whole variable.whole)
  (cond
    (not (len present)) whole
    (not variable.ordered) (Span 0 0 (| missing (sum (gfor code (.tolist (np.unique present)) (<< 2 (int code))))))
    True (Span (if (> (.mean (< wider (.min present))) UNTRIED)
                   (.point variable (.below variable (.min present))) whole.low)
               (if (> (.mean (> wider (.max present))) UNTRIED) (.point variable (.max present)) whole.high)
               missing)))


(defn #^ Suggestion where-tried [#^ Evidence evidence #^ Suggestion one #^ int action]
  "Return `one` without the large stretches of situations in which only its actions, or only others, were tried."
  (setv space evidence.space
        box one.box)
  (for [_ space]
    (setv rows (& (alike evidence box action) (bnot evidence.held))
          [share narrower] (min (gfor [i variable] (enumerate space)
                                      :if (!= i action)
                                      :setv column (get evidence.codes.T i)
                                      side [one.inside (bnot one.inside)]
                                      :if (>= (np.count-nonzero (& rows side)) FEWEST-TRIES)
                                      :setv span (meet (get box i)
                                                       (reached variable (get column (& rows side)) (get column rows)))
                                      #((.mean (in-span span (get column rows))) (narrowed box i span)))
                                :default #(1 box)))
    (when (> share (- 1 UNTRIED))
      (break))
    (setv box narrower))
  (Suggestion one.side box (in-box space box evidence.codes)))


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
        rivals (& (alike evidence one.box action) (| rows (bnot one.inside)))
        chances (np.zeros (len rows)))
  (when (not (.any rows))
    (return False))
  (setv (get chances rivals) (foretold space (get evidence.codes rivals) action (get rows rivals)
                                       (get evidence.episodes rivals))
        open (& rivals evidence.held (< (/ RARE 2) chances) (< chances (- 1 (/ RARE 2))))
        choice (- rows chances)
        effect (.estimate evidence open (* choice (- (* one.side (- evidence.quality (.mean evidence.quality)))
                                                     (* slack choice)))))
  (> effect.mean (.margin effect risk)))
