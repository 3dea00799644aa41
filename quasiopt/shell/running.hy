"Running one command: its output, its errors and its exit code."

(import argparse [Namespace]
        contextlib [redirect-stdout]
        importlib
        io [TextIOWrapper]
        json
        os
        re
        sys
        traceback
        warnings
        quasiopt.shell.arguments [parsed]
        quasiopt.shell.watching [watch-on-terminal]
        quasiopt.support.errors [LimitError QoError]
        quasiopt.support.limits [limits timed]
        quasiopt.support.reports [inert plain-data])

(setv BAD-INPUT 2
      PAST-A-LIMIT 3
      FAULT 4
      STOPPED 130
      READER-GONE 141
      ;; What could steer a terminal, and has no place in data either.
      CONTROL (re.compile r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"))


(defn #^ None tell [#^ str message]
  "Print `message` on the standard error."
  (print f"qo: {(inert message)}" :file sys.stderr))


(defn #^ str with-flags [#^ str message #^ Namespace given]
  "Return `message`, with the flag that stands here for each keyword that it advises."
  (setv flags (dfor keyword (re.findall r"(?<![\w:]):([a-z][a-z-]*)" message)
                    :if (in (hy.mangle keyword) (vars given))
                    keyword (if (in keyword ["nodes" "seconds"]) f"--limit-{keyword}" f"--{keyword}")))
  (if flags
      f"{message}\nOn the command line, {(.join " and " (gfor [keyword flag] (.items flags) f":{keyword} is {flag}"))}."
      message))


(defn #^ int perform [#^ Namespace given]
  "Do the job that is `given`, write its files and print its result. Return its exit code."
  (import quasiopt.shell.jobs [JOBS]
          quasiopt.shell.outputs [check-outputs])
  (check-outputs given)
  (setv outputs (or (getattr given "output" None) [])
        report (getattr given "report" None)
        written [#* outputs #* (if report [report] [])])
  ;; What the user's functions print must not mix with the result.
  (with [(redirect-stdout sys.stderr)]
    (setv outcome ((get JOBS given.command) given)))
  ;; A .qo file comes first, so that the work is kept even if another format refuses it.
  (for [path (sorted outputs :key (fn [path] (not (.endswith path ".qo"))))]
    (outcome.write path))
  (when report
    (hy.I.qo.write-report outcome.parts report :title f"qo {given.command}"))
  (setv text (if given.json
                 (json.dumps (plain-data (| (outcome.data) {"written" written})) :indent 2)
                 (.sub CONTROL (fn [found] (inert (get found 0))) (outcome.text))))
  (when text
    (print text :flush True))
  (when (and written (not given.json) (.isatty sys.stderr))
    (tell f"wrote {(.join ", " written)}"))
  outcome.code)


(defn #^ int demonstrate [#^ Namespace given]
  "Run a demo."
  (.run (importlib.import-module f"quasiopt.shell.demos.{given.name}")
        #** (if (is given.seed None) {} {"seed" given.seed}))
  0)


(defn #^ int run-command [#^ (get list str) words]
  "Run the command that `words` spell, and return its exit code."
  (try
    (setv given (parsed words))
    (except [done SystemExit]
      (return (int (or done.code 0)))))
  (watch-on-terminal)
  (when (and (isinstance sys.stdout TextIOWrapper) (not (.isatty sys.stdout)))
    (.reconfigure sys.stdout :encoding "utf-8"))
  (try
    (with [_ (limits :nodes (getattr given "nodes" None) :seconds (getattr given "seconds" None))
           _ (timed "The command")
           _ (warnings.catch-warnings)]
      (setv warnings.showwarning (fn [message #* _where] (tell (str message))))
      (setv code ((if (= given.command "demo") demonstrate perform) given)))
    code
    (except [error QoError]
      (tell (with-flags (str error) given))
      (if (isinstance error LimitError) PAST-A-LIMIT BAD-INPUT))
    (except [KeyboardInterrupt]
      (tell "stopped")
      STOPPED)
    (except [BrokenPipeError]
      ;; Python flushes once more as it exits.
      (os.dup2 (os.open os.devnull os.O-WRONLY) (.fileno sys.stdout))
      READER-GONE)
    (except [[Exception SystemExit]]
      (tell (traceback.format-exc))
      FAULT)))
