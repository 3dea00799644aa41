"Memoised recursion that no depth can overflow."

(import collections.abc [Callable Generator Hashable]
        gc
        typing [Any]
        quasiopt.support.collector [uncollected]
        quasiopt.support.limits [Meter])


(defn #^ Any unwind [#^ (get Callable #(... Generator)) step
                     #^ Hashable problem
                     #^ (| Meter None) [meter None]
                     #^ (| dict None) [memo None]]
  "Return the answer to `problem`, solving each distinct subproblem once.

  `step` is a generator function of one problem. Where it would call itself it
  yields the subproblem and is sent the answer. It ends with an explicit `return`.
  Each distinct problem costs `meter` one node."
  (setv answers (if (is memo None) {} memo))
  (when (in problem answers)
    (return (get answers problem)))
  (if (gc.isenabled)
      (with [(uncollected)] (solved step problem meter answers))
      (solved step problem meter answers)))


(defn #^ Any solved [#^ (get Callable #(... Generator)) step #^ Hashable problem #^ (| Meter None) meter #^ dict answers]
  "Do the work of `unwind`, adding to the `answers` known."
  (setv #^ list waiting []
        running (step problem)
        answer None)
  (while True
    (try
      (setv part (.send running answer))
      (except [finished StopIteration]
        (setv answer finished.value
              (get answers problem) answer)
        (when (not waiting)
          (return answer))
        (setv [problem running] (.pop waiting)))
      (else
        (setv answer (.get answers part answers))
        (when (is answer answers)
          (when meter
            (.spend meter))
          (.append waiting #(problem running))
          (setv problem part
                running (step part)
                answer None))))))


(defn #^ (get Generator #(Any Any list)) each [#^ Any problems]
  "Inside a step, `(yield :from (each problems))` is the list of their answers."
  (setv answers [])
  (for [problem problems]
    (.append answers (yield problem)))
  (return answers))
