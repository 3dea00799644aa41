"The design that evolves with its results (QO-3)."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.checking [Check Examiner]
        quasiopt.modelling.experiments.doubts [Cells Queries Survey outposts]
        quasiopt.modelling.experiments.hypotheses [Hypothesis fit polished]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.randomness [looks-random?]
        quasiopt.modelling.experiments.subjects [Subject])

(setv FIRST-DESIGN 40
      LEAST-BATCH 8
      ;; A batch is this share of the answers so far, so that all the fitting costs a multiple of the last fit.
      GROWTH 0.04
      POOL-FOR-EACH-ANSWER 5
      POOL-SIZES #(2000 30_000)
      ;; With no doubt left, a model is put on trial for this fidelity unless the user states one.
      USUAL-PRECISION 0.999
      ;; A trial of a model that still has doubts allows this many misses.
      FEW-MISSES 8)


(defclass Batch [NamedTuple]
  "The next queries, the share of situations in `doubt`, and whether every doubt however small is `settled`."
  #^ np.ndarray codes
  #^ float doubt
  #^ bool settled)


(defn #^ np.ndarray best-of [#^ (get list Queries) offers #^ int count #^ Subject subject #^ Laboratory laboratory]
  "Return the `count` unasked queries of most worth. An illegal one gives way to the situation that it came from."
  (setv [codes worth sources] (map np.concatenate (zip #* offers))
        best (cut (.argsort (- worth) :kind "stable") (* 3 count))
        legal (np.where (get (.allows laboratory (get codes best)) #(... None)) (get codes best) (get sources best)))
  (get legal (cut (.unasked subject legal) count)))


(defn #^ Batch next-batch [#^ Hypothesis hypothesis #^ np.ndarray pool #^ int count #^ Subject subject
                           #^ Laboratory laboratory #^ np.random.Generator rng]
  "Return up to `count` queries that put `hypothesis` to the hardest test."
  (setv cells (Cells hypothesis laboratory)
        survey (Survey hypothesis cells laboratory pool)
        doubts [(.gaps survey) (.shells survey)]
        corners [(.corners survey rng)]
        doubt (/ (sum (gfor queries doubts (.sum queries.worth))) (len pool)))
  (when (< (sum (gfor queries doubts (len queries.codes))) count)
    (setv survey (Survey hypothesis cells laboratory (outposts hypothesis cells laboratory rng)))
    (.extend doubts (gfor queries [(.gaps survey) (.shells survey)]
                          (._replace queries :worth (np.full (len queries.codes) 0.5)))))
  (setv codes (np.concatenate [(best-of (+ doubts corners) count subject laboratory) (cut pool (* 4 count))]))
  (Batch (get codes (cut (.unasked subject codes) count)) doubt
         (not (len (best-of doubts count subject laboratory)))))


(defn #^ (| (get tuple #(Hypothesis Check)) None) adapt [#^ Subject subject #^ Laboratory laboratory #^ Examiner examiner
                                                         #^ (| float None) precision #^ np.random.Generator rng]
  "Return the last hypothesis and its check, or None if the black box turns out to be random."
  (setv room (fn [] (- subject.left examiner.reserve))
        plenty (.draw laboratory (* 2 (int (np.clip (* POOL-FOR-EACH-ANSWER subject.budget) #* POOL-SIZES))) rng)
        hypothesis None
        screened (is subject.random False)
        calm 0
        next-trial (/ 2 (- 1 (or precision USUAL-PRECISION))))
  (.ask subject (.balanced laboratory (max 0 (min FIRST-DESIGN (- (// (room) -4)))) rng))
  (while True
    (setv hypothesis (fit laboratory subject.codes subject.labels subject.responses rng hypothesis))
    (when (and (not screened) (> (len subject) (min 1000 (/ subject.budget 3))) (> (* 7 hypothesis.size) (len subject)))
      (setv screened True)
      (when (looks-random? subject laboratory (room) rng)
        (return None))
      (continue))
    (setv size (int (np.clip (* POOL-FOR-EACH-ANSWER (len subject)) #* POOL-SIZES))
          start (.integers rng (- (len plenty) size -1))
          count (max 0 (min (room) (max LEAST-BATCH (int (* GROWTH (len subject))))))
          batch (next-batch hypothesis (cut plenty start (+ start size)) count subject laboratory rng)
          calm (if batch.settled (+ calm 1) 0))
    (when (not count)
      (setv hypothesis (polished laboratory hypothesis rng 2))
      (return #(hypothesis (.last examiner (.tree hypothesis)))))
    (if (or (> calm 2) (not (len batch.codes)) (and precision (>= (len subject) next-trial)))
        (do (setv hypothesis (polished laboratory hypothesis rng 2)
                  check (.trial examiner (.tree hypothesis) (or precision USUAL-PRECISION) (if calm 0 FEW-MISSES))
                  next-trial (* 1.5 (len subject))
                  calm 0)
            (when check
              (return #(hypothesis check))))
        (.ask subject batch.codes))))
