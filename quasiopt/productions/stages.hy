"The stages at which rules run, and the names of the facts that each offers them."

(import functools [cache]
        quasiopt.support.errors [QoError suggestion])

;; Loading refuses a rule that uses a name which is not here and not otherwise defined.
(setv STAGES
  {"merge" "variable kind level low high inputs nodes level-nodes repeats sources weight probability reach
            change difference quality-change"
   "select" "best-input share support votes example"
   "prune" "leaves size"
   "credit" "tolerance view variable members overall cuts classes"})


(defn [cache] #^ (get frozenset str) facts-of [#^ str stage]
  "Return the Python names of the facts of `stage`. Every stage offers `term`, as it first stood."
  (when (not-in stage STAGES)
    (raise (QoError f"There is no stage {stage !r}. {(suggestion stage STAGES)}")))
  (frozenset (map hy.mangle ["term" #* (.split (get STAGES stage))])))
