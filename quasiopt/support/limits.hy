"Budgets of nodes and time for the steps that can explode."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        contextvars [ContextVar]
        numbers [Real]
        time [monotonic]
        typing [NamedTuple]
        quasiopt.support.errors [LimitError QoError])


(defclass Limits [NamedTuple]
  "How many nodes one step may make or visit, and how long it may take."
  (setv #^ float nodes 2_000_000
        #^ float seconds 600))


(setv IN-FORCE (ContextVar "limits" :default (Limits)))


(defn [contextmanager] #^ (get Iterator Limits) limits [* #^ (| float None) [nodes None]
                                                        #^ (| float None) [seconds None]]
  "Run the body with another budget for each step: (with [(limits :nodes 1e7)] ...)."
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
          self.deadline (+ (monotonic) self.limits.seconds)
          self.spent 0.0))

  (defn #^ None spend [self #^ float [nodes 1]]
    "Count `nodes` more, and stop the step if it is past either limit."
    (+= self.spent nodes)
    (cond
      (> self.spent self.limits.nodes) (.stop self "nodes" self.limits.nodes)
      (> (monotonic) self.deadline) (.stop self "seconds" self.limits.seconds)))

  (defn #^ None stop [self #^ str unit #^ float limit]
    "Raise the error that names the limit and the ways out."
    (raise (LimitError
             (.join " " (filter None
                                [f"{self.step} passed its limit of {limit :,.10g} {unit}."
                                 self.way-out
                                 f"To allow more, use (with [(limits :{unit} {(* 10 limit) :.10g})] ...)."]))))))
