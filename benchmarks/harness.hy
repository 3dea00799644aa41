"What the benchmarks share: options, CPU time, peak memory, and tables for docs/benchmarks/."

(import argparse [ArgumentParser BooleanOptionalAction Namespace]
        collections.abc [Callable Iterable Sequence]
        gc
        importlib
        secrets
        time [process-time]
        tracemalloc
        typing [Any NamedTuple]
        quasiopt.support.reports [cell-text])


(defn #^ Namespace options [#^ str description #^ Any #** defaults]
  "Read the command line. Each default gives an option of its type: `:rows 1000` is `--rows`.

  A list takes several values, and None takes text. `--seed` is always there, and is fresh unless given."
  (setv parser (ArgumentParser :description description))
  (for [[name default] (.items {"seed" (secrets.randbelow 1_000_000) #** defaults})]
    (.add-argument parser (+ "--" (.replace name "_" "-")) :default default :help "default: %(default)s"
                   #** (match default
                         (bool) {"action" BooleanOptionalAction}
                         [first #* _rest] {"nargs" "+" "type" (type first)}
                         None {}
                         _ {"type" (type default)})))
  (setv given (.parse-args parser))
  (print f"Seed {given.seed}.")
  given)


(defclass Timed [NamedTuple]
  #^ Any value
  #^ float seconds)


(defn #^ Timed timed [#^ Callable work #^ int [repeats 1]]
  "Return the value of `(work)` and its least CPU time in `repeats` runs."
  (defn #^ Timed once []
    (gc.collect)
    (setv start (process-time))
    (Timed (work) (- (process-time) start)))
  (min (gfor _ (range repeats) (once)) :key (fn [run] run.seconds)))


(defn #^ float peak-megabytes [#^ Callable work]
  "Return the most memory that Python and numpy held for `(work)`. Tracing is slow, so time it apart."
  (tracemalloc.start)
  (try
    (work)
    (/ (get (tracemalloc.get-traced-memory) 1) 1e6)
    (finally (tracemalloc.stop))))


(defn #^ Any peer [#^ str module]
  "Return the peer's `module`, or None with a remark if it is not installed."
  (try
    (importlib.import-module module)
    (except [ImportError]
      (print f"{module} is not installed, so it is left out."))))


(defn #^ str verdict [#^ bool met]
  "Return the word for a target that was or was not `met`."
  (if met "met" "MISSED"))


(defn #^ None print-table [#^ str title #^ (get Sequence str) headers #^ (get Iterable Sequence) rows]
  "Print a Markdown table, each row as soon as it is ready."
  (defn #^ None print-row [#^ Iterable cells]
    (print "|" (.join " | " (map cell-text cells)) "|" :flush True))
  (print f"\n{title}\n")
  (print-row headers)
  (print (+ (* "|---" (len headers)) "|"))
  (for [row rows]
    (print-row row)))
