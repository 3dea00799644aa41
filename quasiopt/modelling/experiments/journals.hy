"A file of every answer so far, from which an interrupted probe resumes. Each line is JSON."

(import collections [defaultdict deque]
        json
        pathlib [Path]
        typing [Any]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.files [PathLike read-text]
        quasiopt.trees.actions [UNDEFINED AnyOf Mix action-order any-of as-action mix]
        quasiopt.trees.spaces [Space])

(setv HEADING "{\"qo-journal\": 1}")


(defn #^ dict as-json [#^ Any action]
  "Return what stands in the file for an action that JSON has no word for."
  (match action
    (frozenset) {"set" (sorted action :key action-order)}
    (Mix) {"mix" action.shares}
    (AnyOf) {"any-of" action.actions}
    _ {"undefined" None}))


(defn #^ Any from-json [#^ Any data]
  "Return the action that `data` stands for."
  (match data
    {"set" items} (frozenset (map from-json items))
    {"mix" pairs} (mix (map from-json pairs))
    {"any-of" items} (any-of (map from-json items))
    {"undefined" None} UNDEFINED
    (list) (tuple (map from-json data))
    _ (as-action data)))


(defclass Journal []
  "The answers in the file at `path`, by situation, and the means to add to them."

  (defn #^ None __init__ [self #^ PathLike path #^ Space space]
    (setv self.path (.expanduser (Path path))
          self.space space
          #^ defaultdict self.answers (defaultdict deque)
          text (if (.exists self.path) (read-text path) "")
          [first #* lines] (.split text "\n"))
    (when (and text (!= (.strip first) HEADING))
      (raise (QoError f"{path} is not a journal of probe. Give the name of a new file.")))
    (for [[number line] (enumerate lines 2)]
      (.read self number line))
    (try
      (setv self.file (open self.path "a" :encoding "utf-8" :buffering 1))  ; noqa: SIM115
      (except [error OSError]
        (raise (QoError f"Cannot write {path}: {error.strerror}.") :from None)))
    (when (not (.endswith text "\n"))
      (.write self.file (if text "\n" (+ HEADING "\n"))))
    None)

  (defn #^ None read [self #^ int number #^ str line]
    "Take in one line. One that a crash cut short holds no answer, so its situation is asked again."
    (match (try (json.loads line) (except [[ValueError RecursionError]] None))
      None None
      {"situation" (dict) :as situation "action" action} :if (= (set situation) (set self.space.names))
        (try
          (.append (get self.answers (.key self situation)) (from-json action))
          (except [error [TypeError ValueError]]
            (raise (QoError f"{self.path}:{number}: this is no answer. {error}") :from None)))
      _ (raise (QoError (+ f"{self.path}:{number}: expected an answer for the variables "
                           f"{(listing self.space.names)}. Give each black box a journal of its own.")))))

  (defn #^ tuple key [self #^ dict situation]
    "Return `situation` in a form that hashes."
    (tuple (gfor name self.space.names (get situation name))))

  (defn #^ list recall [self #^ dict situation]
    "Return a list of the next unused answer in `situation`, or an empty one."
    (setv left (.get self.answers (.key self situation)))
    (if left [(.popleft left)] []))

  (defn #^ None record [self #^ dict situation #^ Any action]
    "Add an answer, and hand it to the operating system at once."
    (.write self.file (+ (json.dumps {"situation" situation "action" action} :default as-json) "\n")))

  (defn #^ None close [self]
    (.close self.file)))
