"A file of every answer so far, from which an interrupted probe resumes. Each line is JSON."

(import collections.abc [Iterator]
        json
        pathlib [Path]
        typing [Any]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.files [PathLike]
        quasiopt.trees.actions [UNDEFINED AnyOf Mix Offers action-order any-of as-action mix]
        quasiopt.trees.spaces [Space])

(setv HEADING b"{\"qo-journal\": 1}\n")


(defn #^ dict as-json [#^ Any action]
  "Return what stands in the file for an action that JSON has no word for."
  (match action
    (frozenset) {"set" (sorted action :key action-order)}
    (Mix) {"mix" action.shares}
    (AnyOf) {"any-of" action.actions}
    (Offers) {"offers" action.inputs}
    _ {"undefined" None}))


(defn #^ Any from-json [#^ Any data]
  "Return the action that `data` stands for."
  (match data
    {"set" items} (frozenset (map from-json items))
    {"mix" pairs} (mix (map from-json pairs))
    {"any-of" items} (any-of (map from-json items))
    {"offers" pairs} (Offers (from-json pairs))
    {"undefined" None} UNDEFINED
    (list) (tuple (map from-json data))
    _ (as-action data)))


(defclass Journal []
  "The answers in the file at `path`, by situation, and the means to add to them.

  The file is read only as far as the answers asked for, so a replay takes little memory at any size."

  (defn #^ None __init__ [self #^ PathLike path #^ Space space]
    (setv self.path (.expanduser (Path path))
          self.space space
          #^ dict self.unused {})
    (try
      (setv self.file (open self.path "a+b"))  ; noqa: SIM115
      (except [error OSError]
        (raise (QoError f"Cannot write {path}: {error.strerror}.") :from None)))
    (.seek self.file 0)
    (setv first (.readline self.file (* 2 (len HEADING))))
    (cond
      ;; The file is new, or a crash cut its heading short.
      (.startswith HEADING first) (.write self (.removeprefix HEADING first))
      (!= (.split first) (.split HEADING))
        (do (.close self)
            (raise (QoError f"{path} is not a journal of probe. Give the name of a new file."))))
    (setv self.unread (.answers self)))

  (defn #^ (get Iterator tuple) answers [self]
    "Yield the key and action of each line. One that a crash cut short is ended, and its situation is asked again."
    (setv line b"\n")
    (for [[number line] (enumerate self.file 2)]
      (match (try (json.loads line) (except [[ValueError RecursionError]] None))
        None None
        {"situation" (dict) :as situation "action" action} :if (= (set situation) (set self.space.names))
          (try
            (yield #((.key self situation) (from-json action)))
            (except [error [TypeError ValueError]]
              (raise (QoError f"{self.path}:{number}: this is no answer. {error}") :from None)))
        _ (raise (QoError (+ f"{self.path}:{number}: expected an answer for the variables "
                             f"{(listing self.space.names)}. Give each black box a journal of its own.")))))
    (when (not (.endswith line b"\n"))
      (.write self b"\n")))

  (defn #^ tuple key [self #^ dict situation]
    "Return `situation` in a form that hashes."
    (as-action (lfor name self.space.names (get situation name))))

  (defn #^ list recall [self #^ dict situation]
    "Return a list of the next unused answer in `situation`, or an empty one."
    (setv wanted (.key self situation))
    (when (setx left (.get self.unused wanted))
      (return [(.pop left 0)]))
    (for [[key action] self.unread]
      (when (= key wanted)
        (return [action]))
      (.append (.setdefault self.unused key []) action))
    [])

  (defn #^ None record [self #^ dict situation #^ Any action]
    "Add an answer."
    (.write self (.encode (+ (json.dumps {"situation" situation "action" action} :default as-json) "\n"))))

  (defn #^ None write [self #^ bytes text]
    "Add `text` to the file, and hand it to the operating system at once."
    (.write self.file text)
    (.flush self.file))

  (defn #^ None close [self]
    (.close self.file)))
