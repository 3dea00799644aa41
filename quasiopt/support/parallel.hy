"Work shared among processes by joblib."

(import collections.abc [Callable Sequence]
        sys
        quasiopt.support.errors [QoError])


(defn #^ list parallel-map [#^ (get Callable #([Sequence] list)) work #^ Sequence items #^ (| int None) jobs]
  "Return `(work items)`, made by `jobs` workers from one run of the items each.

  -1 uses every core. None is one process, unless `joblib.parallel_config` says otherwise."
  (when (not (or (is jobs None) (and (isinstance jobs int) jobs)))
    (raise (QoError f":jobs must be a number of processes, or -1 for one a core, not {jobs !r :.60}.")))
  (when (or (= jobs 1) (and (is jobs None) (not-in "joblib" sys.modules)))
    (return (work items)))
  ;; The hy command puts itself in place of the interpreter, which joblib needs to start workers.
  (setv launcher sys.executable
        sys.executable (getattr hy "sys_executable" launcher))
  (try
    (import joblib [Parallel delayed effective-n-jobs])
    (setv size (max 1 (- (// (- (len items)) (effective-n-jobs jobs)))))
    (lfor part ((Parallel jobs) (gfor at (range 0 (len items) size) ((delayed work) (cut items at (+ at size)))))
          result part
          result)
    (finally
      (setv sys.executable launcher))))
