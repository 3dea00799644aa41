"The one place where a black box is called: within the budget, in batches, in parallel and on record."

(import collections.abc [Callable Iterable Iterator Mapping]
        functools [partial]
        inspect
        itertools [starmap]
        math [ceil]
        sys
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.modelling.experiments.journals [Journal]
        quasiopt.modelling.experiments.responses [Responses]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.support.parallel [worker-interpreter]
        quasiopt.support.progress [Advance]
        quasiopt.trees.actions [as-action]
        quasiopt.trees.sampling [situations-of]
        quasiopt.trees.spaces [Space])

;; Situations are made into dicts this many at a time, so that a large design takes little memory.
(setv MOST-AT-ONCE 20_000)


(defclass Calling [NamedTuple]
  "How to call a black box. `batch` is the most situations that one call takes, or 0 for a plain function."
  #^ Callable function
  (setv #^ int batch 0
        #^ (| int None) workers None
        #^ (| Journal None) journal None))


(defn #^ Any by-keyword [#^ Callable function #^ list names #^ dict situation]
  "Call `function` with the variables `names` of `situation`."
  (function #** (dfor name names (hy.mangle name) (get situation name))))


(defn #^ Callable by-situation [#^ Callable function #^ Space space]
  "Return `function` as one of a situation, should it take several variables of `space` as its parameters."
  (setv parameters (if (inspect.isfunction function) (. (inspect.signature function) parameters) {})
        needed (sfor [name p] (.items parameters)
                     :if (and (is p.default p.empty) (in p.kind #(p.POSITIONAL-OR-KEYWORD p.KEYWORD-ONLY)))
                     name)
        names (lfor name (if (> (len needed) 1) space.names []) :if (in (hy.mangle name) parameters) name))
  (if (and names (<= needed (set (map hy.mangle names))))
      (partial by-keyword function names)
      function))


(defclass Failure [NamedTuple]
  "What went wrong in a call. The `error` stays behind in a worker, as not every exception survives the trip."
  #^ str text
  #^ (| Exception None) error

  (defn #^ tuple __reduce__ [self]
    #(Failure #(self.text None))))


(defn #^ (get tuple #(int Any)) attempt [#^ Callable function #^ bool batched #^ int start #^ list situations]
  "Return `start` with the list of actions in `situations`, or with the failure that came instead."
  (try
    (setv copies (lfor situation situations (dict situation))
          answers (if batched (function copies) [(function #* copies)]))
    (when (and batched (or (isinstance answers #(str Mapping)) (not (isinstance answers Iterable))))
      (raise (QoError f"With :batch it must return a list of actions, not {(glimpse answers)}.")))
    (setv actions (lfor answer answers (as-action answer)))
    (when (!= (len actions) (len situations))
      (raise (QoError f"It gave {(len actions)} actions for {(len situations)} situations.")))
    #(start actions)
    (except [error Exception]
      #(start (Failure (+ f"The black box failed in {(if (> (len situations) 1) "the batch that starts with " "")}"
                          f"the situation {(get situations 0) !r}: "
                          (if (isinstance error QoError) (str error) f"{(. (type error) __name__)}: {error}"))
                       error)))))


(defn #^ int worker-count [#^ (| int None) workers]
  "Return how many workers are meant. Only a program that has loaded joblib can have configured it."
  (when (or (= workers 1) (and (is workers None) (not-in "joblib" sys.modules)))
    (return 1))
  ;; Loading joblib fixes the interpreter of its helper processes.
  (with [(worker-interpreter)]
    (return (hy.I.joblib.effective-n-jobs workers))))


(defn #^ Iterator outcomes [#^ Calling calling #^ list situations #^ dict failures]
  "Yield the outcome of each `attempt` as it ends. Once there are `failures`, no other starts."
  (setv workers (worker-count calling.workers)
        size (max 1 (min calling.batch (ceil (/ (len situations) workers))))
        calls (gfor start (range 0 (len situations) size)
                    :if (not failures)
                    #(calling.function (bool calling.batch) start (cut situations start (+ start size)))))
  (if (and situations (> workers 1))
      (with [(worker-interpreter)]
        (import joblib [Parallel delayed])
        ;; With a journal, no answer may wait in a worker for the others of its batch.
        (yield :from ((Parallel calling.workers :return-as "generator_unordered"
                                :batch-size (if calling.journal 1 "auto"))
                       (gfor call calls ((delayed attempt) #* call)))))
      (yield :from (starmap attempt calls))))


(defn #^ list keys-of [#^ np.ndarray codes]
  "Return each row of `codes` in a form that hashes."
  (setv plain (np.ascontiguousarray (np.where (np.isnan codes) np.nan (+ codes 0.0))))
  (.tolist (.ravel (.view plain f"V{(* 8 (get plain.shape 1))}"))))


(defclass Subject []
  "A black box and all that it has answered: `codes` has the situations, and `labels` the answers.

  Unless `random` is true, no situation is asked twice. None leaves open whether it is."

  (defn #^ None __init__ [self #^ Calling calling #^ Space space #^ Responses responses #^ int budget
                          #^ Advance advance #^ (| bool None) [random None]]
    (setv self.calling calling
          self.space space
          self.responses responses
          self.budget budget
          self.advance advance
          self.random random
          self.codes (np.empty #(0 (len space)))
          self.labels (np.empty 0 np.intp)
          #^ dict self.places {}
          self.recalled 0))

  (defn #^ int __len__ [self]
    (len self.labels))

  (defn [property] #^ int left [self]
    "How many queries the budget still allows."
    (- self.budget (len self)))

  (defn #^ np.ndarray unasked [self #^ np.ndarray codes]
    "Return the place of the first of each row of `codes` that has not been asked."
    (setv #^ dict firsts {})
    (for [[i key] (enumerate (keys-of codes))]
      (when (not-in key self.places)
        (.setdefault firsts key i)))
    (np.fromiter (.values firsts) np.intp))

  (defn #^ np.ndarray ask [self #^ np.ndarray codes]
    "Return the label of the answer in each row of `codes`. The caller plans within the budget."
    (setv new (if self.random codes (get codes (.unasked self codes))))
    (when (> (len new) self.left)
      (raise (RuntimeError "A design tried to pass its budget.")))
    (setv labels (np.array (lfor start (range 0 (len new) MOST-AT-ONCE)
                                 action (.consult self
                                                  (situations-of self.space (cut new start (+ start MOST-AT-ONCE))))
                                 (.label self.responses action))
                           np.intp))
    (.update self.places (zip (keys-of new) (range (len self) (+ (len self) (len new)))))
    (setv self.codes (np.concatenate [self.codes new])
          self.labels (np.concatenate [self.labels labels]))
    (if (= (len new) (len codes))
        labels
        (get self.labels (lfor key (keys-of codes) (get self.places key)))))

  (defn #^ list consult [self #^ list situations]
    "Return the action in each of `situations`, from the journal or else from the black box."
    (setv journal self.calling.journal
          found (lfor situation situations (if journal (.recall journal situation) []))
          open (lfor [i answer] (enumerate found) :if (not answer) i)
          asked (lfor i open (get situations i))
          #^ dict failures {})
    (+= self.recalled (- (len found) (len open)))
    (self.advance (- (len found) (len open)))
    (for [[start actions] (outcomes self.calling asked failures)]
      (when (isinstance actions Failure)
        (setv (get failures start) actions)
        (continue))
      (for [[i action] (enumerate actions start)]
        (.append (get found (get open i)) action)
        (when journal
          (.record journal (get asked i) action)))
      (self.advance (len actions)))
    (when failures
      (setv first (get failures (min failures)))
      (raise (QoError first.text) :from first.error))
    (lfor [action] found action)))
