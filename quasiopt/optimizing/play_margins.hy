"Winnings and margins over duplicate deals, with their intervals."

(import collections.abc [Callable Sequence]
        dataclasses [dataclass]
        typing [Any]
        numpy :as np
        quasiopt.credit.evidence [RISK estimate]
        quasiopt.optimizing.episodes [Arena Chooser Episode borrowed-globals play-out]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Report])


(defclass [(dataclass :frozen True :repr False)] Winnings [Report]
  "A mean result for one episode, its standard `error`, and its 95% interval from `low` to `high`."
  #^ float mean
  #^ float error
  #^ float low
  #^ float high

  (defn #^ str interval [self]
    "Return the interval as text."
    f"{self.low :+.4g} to {self.high :+.4g}")

  (defn #^ list describe [self]
    [f"{self.mean :+.4g} (95% interval {(.interval self)})"]))


(defn #^ Winnings winnings [#^ Any results #^ int seats]
  "Return the mean of `results`. Each run of `seats` results is one deal, and counts once as evidence."
  (setv found (estimate (.mean (np.reshape results #(-1 seats)) 1))
        reach (.margin found (/ RISK 2)))
  (Winnings found.mean found.error (- found.mean reach) (+ found.mean reach)))


(defn #^ (get list Episode) forks [#^ Arena arena #^ str name #^ Callable player
                                   #^ (get Sequence (get tuple #(Episode int Any))) departures #^ (| int None) workers]
  "Return an episode for each (episode, step, action): the same up to the step, then the action, then `player`."
  (setv played (play-out arena name player
                         (lfor [old step action] departures
                               (._replace old.start :script #(#* (cut old.actions step) action)))
                         workers))
  (for [[[old step _] new] (zip departures played)]
    (when (!= (cut old.views step (+ step 1)) (cut new.views step (+ step 1)))
      (raise (QoError (+ f"{arena.name} did not repeat an episode from the same seed and actions. The game must take "
                         "its chance from the seed. Opponents must not change between episodes, and may draw only "
                         "on `random` or `numpy.random`, or return a mix.")))))
  played)


(defn #^ (get tuple #(np.ndarray (get list Episode))) rival-results [#^ Arena arena #^ str name #^ Callable rival
                                                                     #^ (get Sequence Episode) episodes
                                                                     #^ (| int None) workers]
  "Return what `rival` wins on the deals of `episodes`, and the further episodes that this took.

  A deal on which it would take the same actions has the same result, and is not played again."
  (setv chooser (Chooser arena rival name)
        names arena.space.names
        #^ dict departures {})
  (with [(borrowed-globals (+ (. episodes [0] start deal) (** 2 40)))]
    (for [[i episode] (enumerate episodes)]
      (for [[step view] (enumerate episode.views)]
        (setv action (.choose chooser (dict (zip names view)) (get view -1)))
        (when (!= action (get episode.actions step))
          (setv (get departures i) #(episode step action))
          (break)))))
  (setv played (forks arena name rival (list (.values departures)) workers)
        results (results-of episodes)
        (get results (list departures)) (results-of played))
  #(results played))


(defn #^ np.ndarray results-of [#^ (get Sequence Episode) episodes]
  "Return the result of each of `episodes`."
  (np.array (lfor episode episodes episode.result)))
