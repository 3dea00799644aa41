"Work shared among processes by joblib."

(import collections.abc [Callable Iterator Sequence]
        contextlib [contextmanager]
        sys
        quasiopt.support.errors [QoError glimpse])


(defn [contextmanager] #^ (get Iterator None) worker-interpreter []
  "Let the body import joblib and start workers. The hy command puts itself in place of the interpreter they need."
  (setv launcher sys.executable
        sys.executable (getattr hy "sys_executable" launcher))
  (try
    (yield)
    (finally (setv sys.executable launcher))))


(defn #^ list parallel-map [#^ (get Callable #([Sequence] list)) work #^ Sequence items #^ (| int None) workers]
  "Return `(work items)`, made by `workers` processes from one run of the items each.

  -1 uses every core. None is one process, unless `joblib.parallel_config` says otherwise."
  (when (not (or (is workers None) (and (isinstance workers int) workers)))
    (raise (QoError f":workers must be a number of processes, or -1 for one a core, not {(glimpse workers)}.")))
  (when (or (= workers 1) (and (is workers None) (not-in "joblib" sys.modules)))
    (return (work items)))
  (with [(worker-interpreter)]
    (import joblib [Parallel delayed effective-n-jobs])
    (setv size (max 1 (- (// (- (len items)) (effective-n-jobs workers))))
          parts ((Parallel workers) (gfor at (range 0 (len items) size) ((delayed work) (cut items at (+ at size)))))))
  (lfor part parts result part result))
