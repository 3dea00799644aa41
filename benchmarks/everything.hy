"Time every public function and command through Hy, Python and the command line, at three sizes.

With --peers, go on to the benchmarks that set qo beside its peers."

(import ast
        contextlib [chdir]
        multiprocessing
        pathlib [Path]
        resource
        subprocess
        sys
        tempfile [TemporaryDirectory]
        types [ModuleType]
        hy.compiler [hy-compile]
        qo
        benchmarks.harness [options print-table timed]
        benchmarks.workloads [CALLS COMMANDS inputs])

(setv TOPICS ["startup" "trees" "formulas" "rules" "queries" "tables" "observing" "asymptotes" "credit" "combining"
              "models" "simplifying" "games" "exports"]
      DATA-FOLDERS {"rules" "forests" "observing" "controllers" "simplifying" "forests"}
      PYTHON (getattr hy "sys_executable" sys.executable)
      RSS-UNITS-A-MEGABYTE (if (= sys.platform "darwin") 1e6 1e3)
      ;; A new process starts with its parent's peak memory, so a small one launches each command.
      LAUNCHER "
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, used.ru_utime + used.ru_stime, used.ru_maxrss)"
      ;; Times under this many seconds, and memory under this many MB, are too small for a ratio to mean much.
      FLOORS [0.005 5])


(defn python-of [form]
  "Return the Python program that does what the Hy `form` does."
  (ast.unparse (hy-compile form (ModuleType "job"))))


(defn peak-so-far []
  (/ (. (resource.getrusage resource.RUSAGE-SELF) ru-maxrss) RSS-UNITS-A-MEGABYTE))


(defn measure-call [form names answer]
  "Send the seconds that `form` takes from Hy and from Python, and the memory that it adds."
  (setv before (peak-so-far)
        source (python-of form))
  (try
    (hy.eval form names)
    (.send answer [(. (timed (fn [] (hy.eval form names :module qo) None)) seconds)
                   (. (timed (fn [] (exec source names))) seconds)
                   (- (peak-so-far) before)])
    (except [error qo.QoError]
      (print (hy.repr form) error :file sys.stderr)
      (.send answer None))))


(defn in-a-child [form names patience]
  "Return what `measure-call` finds in a process of its own, or None if it fails or outlasts `patience`."
  (setv [ours theirs] (multiprocessing.Pipe)
        child (.Process (multiprocessing.get-context "fork") :target measure-call :args [form names theirs]))
  (.start child)
  (.join child patience)
  (.kill child)
  (when (.poll ours) (.recv ours)))


(defn cold [#* command]
  "Return the CPU seconds and peak memory of `command` in a new process, once its caches are warm."
  (for [_ (range 2)]
    (setv [code seconds peak] (map float (.split (subprocess.check-output [PYTHON "-S" "-c" LAUNCHER #* command])))))
  (when (> code 1)
    (raise (RuntimeError f"{command} failed.")))
  [seconds (/ peak RSS-UNITS-A-MEGABYTE)])


(defn measure-command [line form n]
  "Return the seconds of one whole job from the command line, Hy and Python, and the command's memory."
  (setv program `(do (import qo * program) (setv n ~n) ~form)
        [seconds memory] (cold (/ (. (Path PYTHON) parent) "qo") #* (.split (.format line :budget (* 10 n)))))
  (.write-text (Path "job.hy") (cut (hy.repr program) 1 None))
  (.write-text (Path "task.py") (python-of program))
  [seconds (get (cold PYTHON "-m" "hy" "job.hy") 0) (get (cold PYTHON "task.py") 0) memory])


(defn row [label runs]
  "Return the cells of one job: each measure at each size, then the last growth of the first and of memory."
  [f"`{label}`"
   #* (gfor i (range (len (next (filter None runs) [None])))
            (.join " / " (gfor run runs (if run f"{(get run i) :.3g}" "-"))))
   (when (and (> (len runs) 1) (all (cut runs -2 None)))
     (.join ", " (gfor [i floor] (zip [0 -1] FLOORS) f"{(/ (max floor (get runs -1 i)) (max floor (get runs -2 i))) :.1f}")))])


(defn main []
  (setv given (options __doc__ :sizes [10 100 1000] :only "" :patience 300 :peers False :data None))
  (with [scratch (TemporaryDirectory)]
    (defn at-each-size [work]
      (lfor n given.sizes (with [(chdir (/ (Path scratch) (str n)))] (work n))))
    (for [n given.sizes]
      (.mkdir (/ (Path scratch) (str n))))
    (setv public (dfor name qo.__all__ name (getattr qo name))
          names (dict (at-each-size (fn [n] #(n (| public (inputs n given.seed)))))))
    (print-table f"Functions, at n = {given.sizes}" ["call" "Hy, s" "Python, s" "MB" "growth: time, memory"]
                 (gfor form CALLS
                       :setv label (cut (hy.repr form) 1 None)
                       :if (in given.only label)
                       (row label (at-each-size (fn [n] (in-a-child form (get names n) given.patience))))))
    (print-table "Whole jobs from a cold start" ["qo ..." "command, s" "Hy, s" "Python, s" "MB" "growth: time, memory"]
                 (gfor [line form] (.items COMMANDS)
                       :if (in given.only line)
                       (row line (at-each-size (fn [n] (measure-command line form n)))))))
  (for [topic (if given.peers TOPICS [])]
    (subprocess.run [PYTHON "-m" "hy" "-m" f"benchmarks.{topic}" "--seed" (str given.seed)
                     #* (if (and given.data (in topic DATA-FOLDERS)) ["--data" (/ (Path given.data) (get DATA-FOLDERS topic))] [])])))


(when (= __name__ "__main__")
  (main))
