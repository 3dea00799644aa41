"Measuring a finished model on fresh situations, with intervals that hold however often it is tried."

(import math [ceil log]
        typing [NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.subjects [Subject]
        quasiopt.trees.actions [action-key likeliest]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.routing [FlatTree])

;; An interval is wrong with a chance of at most 5%: this much in the check at the end of the budget,
;; and this much in all the trials before it together, any of which may end the probe.
(setv LAST-RISK 0.04
      TRIALS-RISK 0.01)


(defclass Check [NamedTuple]
  "How `root` did in `size` fresh situations. `misses` has each in which it was wrong, with both actions."
  #^ Node root
  #^ int size
  #^ list misses
  #^ (get tuple #(float float)) interval
  #^ (| float None) error)


(defn #^ float most-error [#^ int misses #^ int size #^ float risk]
  "Return the greatest rate of error under which so few `misses` have a chance of `risk` (Clopper and Pearson)."
  (setv counts (np.arange (+ misses 1))
        ways (np.cumsum (np.log (np.append 1 (/ (- size (cut counts -1)) (cut counts 1 None)))))
        [low high] [0.0 1.0])
  (for [_ (range (if (< misses size) 45 0))]
    (setv rate (/ (+ low high) 2))
    (if (> (.sum (np.exp (+ ways (* counts (log rate)) (* (- size counts) (log (- 1 rate)))))) risk)
        (setv low rate)
        (setv high rate)))
  high)


(defn #^ (get tuple #(float float)) fidelity-interval [#^ int misses #^ int size #^ float risk]
  "Return an interval that misses the true share of agreement with a chance of at most `risk`."
  #((- 1 (most-error misses size (/ risk 2))) (most-error (- size misses) size (/ risk 2))))


(defclass Examiner []
  "Puts models to the test on `subject`."

  (defn #^ None __init__ [self #^ Subject subject #^ Laboratory laboratory #^ np.random.Generator rng]
    (setv self.subject subject
          self.laboratory laboratory
          self.rng rng
          self.trials 0))

  (defn [property] #^ int reserve [self]
    "How much of the budget is kept for the last check: a twentieth of a small one, rising to an eighth."
    (min 2000 (max (min 20 (// self.subject.budget 5)) (// self.subject.budget 20) (// (- self.subject.budget 500) 8))))

  (defn #^ Check last [self #^ Node root]
    "Return the check of `root` with all that is left of the budget."
    (.examine self root self.subject.left LAST-RISK))

  (defn #^ float next-risk [self]
    "Return the share of the risk that one more trial may take."
    (+= self.trials 1)
    (/ TRIALS-RISK (* self.trials (+ self.trials 1))))

  (defn #^ (| Check None) trial [self #^ Node root #^ float precision #^ int allowed]
    "Return a check that shows a fidelity of `precision`, or that ends the budget. Give up past `allowed` misses."
    (setv risk (.next-risk self)
          size (ceil (/ (log (/ risk 2)) (log precision))))
    (while (> (most-error allowed size (/ risk 2)) (- 1 precision))
      (setv size (ceil (* 1.05 size))))
    (setv size (min size self.subject.left)
          check (.examine self root size risk allowed))
    (when (and (= check.size size) (or (<= (len check.misses) allowed) (< self.subject.left self.reserve)))
      check))

  (defn #^ Check examine [self #^ Node root #^ int size #^ float risk #^ float [allowed Inf]
                          * #^ bool [anywhere True]]
    "Return how `root` does in `size` fresh situations. Past `allowed` misses, stop while it is worth going back."
    (setv subject self.subject
          responses subject.responses
          flat (FlatTree subject.space root)
          ;; A random black box is matched with a leaf's likeliest action. One that answers with a mix is matched with the mix.
          actions (lfor one flat.leaves (if (in (action-key one.action) responses.labels) one.action (likeliest one.action)))
          #^ list misses []
          #^ list errors []
          done 0)
    (while (and (< done size) (or (<= (len misses) allowed) (< subject.left self.reserve)))
      (setv count (min (- size done) (if (= allowed Inf) size (max 16 (// done 4))))
            drawn (.draw self.laboratory count self.rng :anywhere True)
            codes (if anywhere drawn (.snapped self.laboratory drawn))
            labels (.ask subject codes)
            places (.route-by-levels flat codes)
            [expected got] (.beside responses actions places labels))
      (.extend misses (gfor i (np.flatnonzero (bnot (.near? responses expected got)))
                            #((.decode subject.space (get codes i)) (get responses.actions (get labels i))
                              (get actions (get places i)))))
      (when responses.numeric
        (.extend errors (.tolist (.max (cut (. (np.abs (- expected got)) T) 1 None) 0))))
      (+= done (len codes)))
    (Check root done misses (fidelity-interval (len misses) done risk)
           (if (and errors responses.numeric) (float (np.mean errors)) None))))
