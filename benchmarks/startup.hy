"Time by the clock what a newcomer first waits for. --venv is an environment where a wheel is installed."

(import pathlib [Path]
        subprocess
        sys
        tempfile [gettempdir]
        time [perf-counter]
        pexpect
        benchmarks.harness [options print-table verdict]
        quasiopt.support.files [shipped])


(defn seconds [work]
  (setv start (perf-counter))
  (work)
  (- (perf-counter) start))


(defn main []
  (setv programs (/ (.absolute (Path (. (options __doc__ :venv sys.prefix) venv))) "bin")
        run (fn [program #* arguments]
              (fn [] (subprocess.run [(/ programs program) #* arguments] :cwd (gettempdir) :check True :capture-output True)))
        repl [])
  (defn prompt []
    (.append repl (pexpect.spawn (str (/ programs "qo")) :cwd (gettempdir)))
    (.expect (get repl -1) "=> "))
  (print-table "The first run of each" ["what" "seconds" "target" ""]
               (gfor [label work target] [["the prompt" prompt 0.3]
                                          ["the 1979 example" (run "hy" (/ (shipped "examples") "findler_1979.hy")) 1]
                                          ["the 1983 example" (run "hy" (/ (shipped "examples") "findler_1983.hy")) 1]
                                          ["`qo demo`" (run "qo" "demo") 10]
                                          ["`qo demo poker`" (run "qo" "demo" "poker") 60]]
                     :setv taken (seconds work)
                     [label taken target (verdict (< taken target))])))


(when (= __name__ "__main__")
  (main))
