"The design that evolves with its results (QO-3)."

(import collections [deque]
        typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.checking [Check Examiner]
        quasiopt.modelling.experiments.committees [cramped? disputed distilled no-better? rival]
        quasiopt.modelling.experiments.doubts [Cells Queries Survey outposts]
        quasiopt.modelling.experiments.growing [upright]
        quasiopt.modelling.experiments.hypotheses [Hypothesis fit polished]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.randomness [looks-random?]
        quasiopt.modelling.experiments.subjects [Subject])

(setv FIRST-DESIGN 32
      ;; A batch is this share of the answers so far, so that all the fitting costs a multiple of the last fit.
      GROWTH 0.04
      LEAST-BATCH 6
      USUAL-WIDTH 7
      POOL-FOR-EACH-ANSWER 5
      POOL-SIZES #(5000 30_000)
      ;; A share of each batch goes where rival trees disagree, if this many answers show no small tree,
      ;; or if this share of the recent answers inside hulls were surprises.
      TIME-TO-FIND-A-TREE 450
      CURVED 0.2
      RECENT 60
      DISPUTED-SHARE 0.6
      ;; With no doubt left, each leaf is tried at this many corners, this many times over.
      CALM-CORNERS 4
      CALM-ROUNDS 3
      ;; Then the model is put on trial for this fidelity, unless the user states one.
      USUAL-PRECISION 0.999
      ;; A trial of a model that still has doubts allows this many misses.
      FEW-MISSES 8)


(defclass Adapted [NamedTuple]
  "The check of the last model, and its numbers of demarcation points and of exact ones, if it is a small tree."
  #^ Check check
  #^ (| (get tuple #(int int)) None) points)


(defclass Adapter []
  "The state of the design: the latest hypothesis, some rivals, and for how many rounds there has been no doubt."

  (defn #^ None __init__ [self #^ Subject subject #^ Laboratory laboratory #^ Examiner examiner
                          #^ np.random.Generator rng]
    (setv self.subject subject
          self.laboratory laboratory
          self.examiner examiner
          self.rng rng
          self.calm 0
          self.surprises (deque [False] RECENT)
          #^ (get list Hypothesis) self.rivals []
          self.plenty (.draw laboratory (* 2 (pool-size subject.budget)) rng))
    (.ask subject (.balanced laboratory (max 0 (min FIRST-DESIGN (// (+ self.room 3) 4))) rng))
    (setv self.hypothesis (fit laboratory subject.codes subject.labels subject.responses rng)))

  (defn [property] #^ int room [self]
    "How many queries are left before the last check."
    (- self.subject.left self.examiner.reserve))

  (defn #^ None refit [self]
    "Bring the hypothesis and its rivals up to date with the answers."
    (.extend self.surprises (.surprises self.hypothesis self.subject.codes self.subject.labels))
    (setv subject self.subject
          self.hypothesis (fit self.laboratory subject.codes subject.labels subject.responses self.rng self.hypothesis)
          curved (and (= (len self.surprises) RECENT) (> (np.mean self.surprises) CURVED))
          cramped (and (> (len subject) TIME-TO-FIND-A-TREE) (cramped? self.hypothesis))
          fresh (and (or curved cramped) (not (.smooth? subject.responses (len subject)))
                     (rival self.hypothesis self.laboratory self.rng))
          self.rivals (if (and fresh (or curved (no-better? self.hypothesis fresh)))
                          [#* (cut self.rivals -3 None) fresh] [])))

  (defn #^ np.ndarray best-of [self #^ (get list Queries) offers #^ int count]
    "Return the `count` unasked queries of most worth. An illegal one gives way to the situation that it came from."
    (setv [codes worth sources] (map np.concatenate (zip #* offers))
          best (cut (.argsort (- worth) :kind "stable") (* 4 count))
          legal (np.where (upright (.allows self.laboratory (get codes best))) (get codes best) (get sources best)))
    (get legal (cut (.unasked self.subject legal) count)))

  (defn #^ int batch-size [self]
    "Return how many queries to ask before the next fit: more where a fit costs more, or teaches less."
    (setv wide (> (len self.laboratory.space) USUAL-WIDTH)
          crowded (> (* 5 self.hypothesis.size) (len self.subject) (/ TIME-TO-FIND-A-TREE (if wide 2 1)))
          cost (* (max 1 (/ (len self.hypothesis.features) USUAL-WIDTH))
                  (cond (not (or self.rivals crowded)) 1 wide 3.5 True 2)))
    (int (* (min cost 12) (max LEAST-BATCH (* GROWTH (len self.subject))))))

  (defn #^ np.ndarray next-batch [self]
    "Return the queries that put the hypothesis to the hardest test."
    (setv [hypothesis laboratory rng] #(self.hypothesis self.laboratory self.rng)
          count (min self.room (.batch-size self))
          size (pool-size (len self.subject))
          start (.integers rng (- (len self.plenty) size -1))
          pool (cut self.plenty start (+ start size))
          cells (Cells hypothesis laboratory)
          survey (Survey hypothesis cells laboratory pool rng)
          doubts [(.gaps survey) (.shells survey)]
          argued (if self.rivals (int (* DISPUTED-SHARE count)) 0))
    (when (< (len (.best-of self doubts count)) count)
      (setv afar (Survey hypothesis cells laboratory (outposts hypothesis cells laboratory rng) rng))
      (.extend doubts (gfor queries [(.gaps afar) (.shells afar)]
                            (._replace queries :worth (np.full (len queries.codes) 0.5)))))
    (setv self.calm (if (len (.best-of self doubts (len pool))) 0 (+ self.calm 1)))
    (when self.calm
      (setv inside (Survey hypothesis cells laboratory (.permutation rng hypothesis.codes) rng))
      (return (.best-of self [(.hollows inside) #* (gfor _ (range CALM-CORNERS) (.corners inside 0))] self.room)))
    ;; A lone bisection must not wait while full batches use up a small budget.
    (when (and (<= self.hypothesis.size 4) (not argued))
      (setv count (min count (max self.hypothesis.size (int (* GROWTH (len self.subject)))))))
    (setv codes (np.concatenate [(.best-of self [#* doubts (.hollows survey)
                                                       (.corners survey (float (np.mean self.surprises)))]
                                           (- count argued))
                                 (disputed [hypothesis #* self.rivals] (cut pool (* 30 argued)) argued)
                                 (cut pool (* 2 count))]))
    (get codes (cut (.unasked self.subject codes) count)))

  (defn #^ tuple model [self]
    "Return the best tree that the answers so far give, and the counts of its demarcation points."
    (setv [laboratory rng] #(self.laboratory self.rng)
          best (polished laboratory self.hypothesis rng (if self.rivals 0 2)))
    (if (and (cramped? best) (no-better? best (rival best laboratory rng)))
        #((.tree (distilled best self.subject laboratory rng)) None)
        #((.tree best) (.closed (Cells best laboratory))))))


(defn #^ int pool-size [#^ int answers]
  (int (np.clip (* POOL-FOR-EACH-ANSWER answers) #* POOL-SIZES)))


(defn #^ (| Adapted None) adapt [#^ Subject subject #^ Laboratory laboratory #^ Examiner examiner
                                 #^ (| float None) precision #^ np.random.Generator rng]
  "Ask until the budget is spent or a trial shows `precision`. Return None if the black box turns out to be random."
  (setv adapter (Adapter subject laboratory examiner rng)
        screening (if (is subject.random None) (min 1000 (/ subject.budget 3)) Inf)
        next-trial (if precision (/ 2 (- 1 precision)) Inf))
  (while (> adapter.room 0)
    (setv batch (.next-batch adapter))
    (cond
      (< screening (len subject) (* 7 adapter.hypothesis.size))
        (if (looks-random? subject laboratory adapter.room rng)
            (return None)
            (setv screening Inf))
      (or (> adapter.calm CALM-ROUNDS) (not (len batch)) (>= (len subject) next-trial))
        (do (setv [root points] (.model adapter)
                  check (.trial examiner root (or precision USUAL-PRECISION) (if adapter.calm 0 FEW-MISSES))
                  next-trial (max next-trial (* 1.5 (len subject)))
                  adapter.calm 0)
            (when check
              (return (Adapted check points))))
      True (.ask subject batch))
    (.refit adapter))
  (setv [root points] (.model adapter))
  (Adapted (.last examiner root) points))
