"For a black box that is no small tree: a committee of hypotheses knows more than any one of them."

(import numpy :as np
        quasiopt.modelling.experiments.hypotheses [Hypothesis fit]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.subjects [Subject])

(setv WILD-LUCK 2.0
      ;; A tree that has this many answers for each leaf explains them well enough.
      ANSWERS-FOR-A-LEAF 8
      ;; Where there is a small tree to be found, clusters find one well under this share of a rival's size.
      SIZE-BESIDE-A-RIVAL 0.75
      RIVALS 8
      REFITS 3
      VOTES-FOR-EACH-ANSWER 6
      MOST-VOTES 60_000)


(defn #^ Hypothesis rival [#^ Hypothesis hypothesis #^ Laboratory laboratory #^ np.random.Generator rng]
  "Return another fit of the same answers, from nothing and with much left to luck."
  (fit laboratory hypothesis.codes hypothesis.labels hypothesis.responses rng :luck WILD-LUCK))


(defn #^ bool cramped? [#^ Hypothesis hypothesis]
  "Tell whether `hypothesis`, of actions that can be voted on, has few answers in each leaf."
  (setv count (len hypothesis.labels))
  (and (> (* ANSWERS-FOR-A-LEAF hypothesis.size) count 100) (not (.smooth? hypothesis.responses count))))


(defn #^ bool no-better? [#^ Hypothesis hypothesis #^ Hypothesis other]
  "Tell whether `hypothesis` is about as large as its rival `other`."
  (> hypothesis.size (* SIZE-BESIDE-A-RIVAL other.size)))


(defn #^ (get tuple #(np.ndarray np.ndarray)) voted [#^ (get list Hypothesis) committee #^ np.ndarray codes]
  "Return the label that most of `committee` give to each row of `codes`, and how many give it."
  (setv ballots (np.array (lfor member committee (get member.labels (get member.latest (.route member codes)))))
        support (np.array (lfor ballot ballots (.sum (= ballots ballot) 0))))
  #((get ballots #((.argmax support 0) (np.arange (len codes)))) (.max support 0)))


(defn #^ np.ndarray disputed [#^ (get list Hypothesis) committee #^ np.ndarray pool #^ int count]
  "Return the `count` situations of `pool` on which `committee` is most divided."
  (get pool (cut (.argsort (get (voted committee pool) 1) :kind "stable") count)))


(defn #^ Hypothesis distilled [#^ Hypothesis hypothesis #^ Subject subject #^ Laboratory laboratory
                               #^ np.random.Generator rng]
  "Return one tree that fits every answer, and the vote of a committee in many more situations."
  (setv committee [hypothesis])
  (for [_ (range REFITS)]
    (.append committee (fit laboratory subject.codes subject.labels subject.responses rng (get committee -1)
                            :luck WILD-LUCK)))
  (.extend committee (lfor _ (range RIVALS) (rival hypothesis laboratory rng)))
  (setv drawn (.draw laboratory (min MOST-VOTES (* VOTES-FOR-EACH-ANSWER (len subject))) rng)
        codes (get drawn (.unasked subject drawn)))
  (fit laboratory (np.concatenate [subject.codes codes])
       (np.concatenate [subject.labels (get (voted committee codes) 0)])
       subject.responses rng :luck 0))
