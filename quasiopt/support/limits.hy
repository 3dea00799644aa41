"Budgets of nodes and time for the steps that can explode."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        contextvars [ContextVar]
        numbers [Real]
        time [monotonic]
        typing [NamedTuple]
        quasiopt.support.errors [LimitError QoError])


(defclass Limits [NamedTuple]
  "How many nodes one step may make or visit, and how long one call may take if the user has said."
  (setv #^ float nodes 2_000_000
        #^ (| float None) seconds None))


;; What a step that can explode may take, if the user has not said.
(setv USUAL-SECONDS 600
      IN-FORCE (ContextVar "limits" :default (Limits)))

;; The meter of the call under way, whose time all its steps share.
(setv #^ (get ContextVar "Meter | None") CALL (ContextVar "call" :default None))


(defn [contextmanager] #^ (get Iterator Limits) limits [* #^ (| float None) [nodes None]
                                                        #^ (| float None) [seconds None]]
  "Run the body with another budget for each call in it: (with [(limits :nodes 1e7)] ...)."
  (setv given (dfor [name value] [#("nodes" nodes) #("seconds" seconds)]
                    :if (is-not value None)
                    name value))
  (for [[name value] (.items given)]
    (when (not (and (isinstance value Real) (> value 0)))
      (raise (QoError f"The limit on {name} must be a positive number, not {value !r}."))))
  (setv token (.set IN-FORCE (._replace (.get IN-FORCE) #** given)))
  (try
    (yield (.get IN-FORCE))
    (finally (.reset IN-FORCE token))))


(defclass Meter []
  "What one step has spent of the limits in force.

  `step` names it, as in \"The exact merge\". `way-out` is a sentence of advice."

  (defn #^ None __init__ [self #^ str step #^ str [way-out ""]]
    (setv self.step step
          self.way-out way-out
          self.limits (.get IN-FORCE)
          self.seconds (or self.limits.seconds USUAL-SECONDS)
          self.deadline (+ (monotonic) self.seconds)
          self.spent 0.0)
    (when (and (setx call (.get CALL)) (< call.deadline self.deadline))
      (setv [self.seconds self.deadline] [call.seconds call.deadline])))

  (defn #^ None spend [self #^ float [nodes 1]]
    "Count `nodes` more, and stop the step if it is past either limit."
    (+= self.spent nodes)
    (cond
      (> self.spent self.limits.nodes) (.stop self "nodes" self.limits.nodes)
      (> (monotonic) self.deadline) (.stop self "seconds" self.seconds)))

  (defn #^ None stop [self #^ str unit #^ float limit]
    "Raise the error that names the limit and the ways out."
    (raise (LimitError
             (.join " " (filter None
                                [f"{self.step} passed its limit of {limit :,.10g} {unit}."
                                 self.way-out
                                 f"To allow more, use (with [(limits :{unit} {(* 10 limit) :.10g})] ...)."]))))))


(defn [contextmanager] #^ (get Iterator None) timed [#^ str name]
  "Let all the steps of the body share the seconds that the user has allowed, if any. It also serves as a decorator."
  (setv token (.set CALL (when (. IN-FORCE (get) seconds) (Meter name))))
  (try
    (yield)
    (finally (.reset CALL token))))


(defn #^ None check-time []
  "Stop the `timed` call under way, if there is one and its time is up."
  (when (setx call (.get CALL))
    (.spend call 0)))
