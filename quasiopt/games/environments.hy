"A Gymnasium environment as an arena."

(import collections.abc [Callable Sequence]
        itertools [compress]
        typing [Any]
        gymnasium [spaces]
        numpy :as np
        quasiopt.games.naming [checked-names]
        quasiopt.optimizing.episodes [Arena]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.trees.spaces [space unbounded])

;; A bound beyond this only stands for "none". The usual range of such a number is taken to be ±1.
(setv VAST 1e15
      MOST-NUMBERS 1000)


(defn #^ (get list (get tuple #(str Any))) described [#^ Any observed #^ str [name ""]]
  "Return a name and a domain for each number in the Gymnasium space `observed`."
  (defn #^ list each [#^ Any domains]
    (lfor [i domain] (enumerate domains) #((if (and name (= (len domains) 1)) name f"{(or name "x")}{i}") domain)))
  (match observed
    (spaces.Discrete) [#((or name "state") (range (int observed.start) (int (+ observed.start observed.n))))]
    (spaces.MultiBinary) (each (* [(range 2)] (int (np.prod observed.shape))))
    (spaces.MultiDiscrete) (each (lfor [start n] (zip observed.start.flat observed.nvec.flat) (range start (+ start n))))
    (spaces.Box) (each (lfor [low high] (zip observed.low.flat observed.high.flat) (box-domain (.item low) (.item high))))
    (spaces.Tuple) (lfor [i part] (enumerate observed) pair (described part f"{(or name "x")}{i}") pair)
    (spaces.Dict) (lfor [key part] (.items observed) pair (described part (.strip f"{name} {key}")) pair)
    _ (raise (QoError (+ f"qo cannot make variables of the observations {(glimpse observed)}. "
                         "Give :situation, a function from an observation to a dict.")))))


(defn #^ Any box-domain [#^ float low #^ float high]
  "Return the domain of one number of a Box. Environments overstep their bounds, so these only weight volume."
  (setv bottom (if (> low (- VAST)) low (min -1 (- high 1)))
        top (if (< high VAST) high (max 1 (+ bottom 1))))
  (unbounded (if (isinstance low int) (range (int bottom) (+ (int top) 1)) #(bottom top))))


(defn #^ list flattened [#^ Any observed #^ Any observation]
  "Return the plain numbers in `observation`, in the order in which `observed` is `described`."
  (cond
    (is (type observation) int) [observation]
    (isinstance observation tuple) (lfor [part item] (zip observed.spaces observation)
                                         number (flattened part item)
                                         number)
    (isinstance observation dict) (lfor [key part] (.items observed.spaces)
                                        number (flattened part (get observation key))
                                        number)
    True (.tolist (* 1 (np.ravel observation)))))


(defclass Environment [Arena]
  "A Gymnasium environment with discrete actions. An `action_mask` in its info gives the legal ones."

  (defn #^ None __init__ [self #^ Any env #^ (| Callable None) situation #^ (| Sequence None) names
                          #^ (| Sequence None) actions]
    (setv moves env.action-space
          self.env env
          self.name (if env.spec env.spec.id (. (type env.unwrapped) __name__))
          self.situation situation)
    (when (not (isinstance moves spaces.Discrete))
      (raise (QoError f"{self.name} takes actions from {(glimpse moves)}, but an arena needs Discrete actions.")))
    (setv numbers (range (int moves.start) (int (+ moves.start moves.n)))
          self.actions (checked-names "actions" actions numbers)
          self.numbers (dict (zip self.actions numbers)))
    (when (is situation None)
      (when (> (np.prod (or env.observation-space.shape 1)) MOST-NUMBERS)
        (raise (QoError f"{self.name} shows over {MOST-NUMBERS :,} numbers at once. Give :situation to sum them up.")))
      (setv [usual domains] (zip #* (described env.observation-space))
            self.space (space (dict (zip (checked-names "names" names usual) domains))))))

  (defn #^ float play [self #^ Callable choose #^ int deal #^ int seat]
    (setv env self.env
          observed env.observation-space
          [observation info] (.reset env :seed deal)
          total 0.0
          over False)
    (while (not over)
      (setv mask (.get info "action_mask")
            action (choose (if self.situation
                               (self.situation observation)
                               (dict (zip self.space.names (flattened observed observation))))
                           (if (is mask None) self.actions (tuple (compress self.actions mask))))
            [observation reward ended cut-short info] (.step env (get self.numbers action))
            over (or ended cut-short))
      (+= total (float reward)))
    total))
