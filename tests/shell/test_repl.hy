"The real REPL, driven through a pseudo-terminal."

(import os
        shutil
        pexpect
        pytest
        quasiopt.support.files [shipped]
        tests.brute [DATA])

(setv START "from quasiopt.shell.commands import main; raise SystemExit(main([]))"
      PYTHON (getattr hy "sys_executable" hy.I.sys.executable))


(defn open-repl [folder]
  (setv child (pexpect.spawn PYTHON ["-c" START] :cwd (str folder) :encoding "utf-8" :timeout 60 :dimensions #(50 200)
                             :env (| (dict os.environ) {"HY_HISTORY" (str (/ folder "history")) "TERM" "xterm"
                                                        "PYTHONPATH" (str DATA.parent.parent)}))
        child.delaybeforesend None)
  (answer child)
  child)


(defn answer [child]
  "Return what `child` prints up to its next prompt."
  (.expect child r"\n(\x1b\[[?\w]*|\r)*=> ")
  child.before)


(defn ask [child line]
  (.sendline child line)
  (get (.partition (answer child) "\n") 2))


(defn [pytest.fixture] repl [tmp-path]
  (with [child (open-repl tmp-path)]
    (yield child)))


(defn test-load-edit-reload-and-why [repl tmp-path]
  (setv file (/ tmp-path "mine.hy")
        text (.read-text (/ (shipped "rules") "findler-1979.hy")))
  (shutil.copy (/ DATA "findler-1979.qo") tmp-path)
  (.write-text file text)
  (assert (in "False" (ask repl "(in \"numpy\" hy.I.sys.modules)")))
  (ask repl "(setv ss (load-strategies \"findler-1979.qo\") mine (load-rules \"mine.hy\"))")
  (assert (in "average-group: (group 40 50) => 47" (ask repl "(why (super-tree ss mine) \"x2\" 47)")))

  (.write-text file (.replace text "(group ??run) ??after)\n  :example" "(group ??walk) ??after)\n  :example"))
  (setv refusal (ask repl "(setv mine (reload-rules mine))"))
  (assert (in "mine.hy:21: rule chain-close-points: ??walk is unbound" refusal))
  (assert (not-in "Traceback" refusal))
  (assert (in "Traceback" (ask repl "(traceback)")))
  (assert (in "34" (ask repl "(leaf-count (super-tree ss mine))")))

  (.write-text file (.replace text "fuzz 0.25" "fuzz 0.1"))
  (ask repl "(setv mine (reload-rules mine) merged (super-tree ss mine))")
  (assert (in "mor 6" (ask repl "(why merged \"x1\" 50)")))
  (assert (in "did not match (30 50)" (ask repl "(why-not merged \"chain-close-points\" \"x1\")")))
  (ask repl "(defrule drop-50 :on merge (points ??l 50 ??r) => (points ??l ??r))")
  (assert (in "drop-50: 50 => nothing" (ask repl "(why (super-tree ss [mine drop-50]) \"x1\" 50)")))
  (assert (in "x3 in [21, 40]" (ask repl "(formula (get ss 0) \"fold\")"))))


(defn test-help-completion-errors-and-history [repl tmp-path]
  (assert (in "quasi-optimize" (ask repl "(help)")))
  (assert (in "(load-rules sources ... :drop #() :name value ...)" (ask repl "(help load-ru\t)")))
  (assert (in "Define a production" (ask repl "(help \"defrule\")")))
  (assert (in "Did you mean 'super-tree'?" (ask repl "(super-tre [])")))
  (assert (in "Call it as (rank " (ask repl "(rank :of 2)")))
  (assert (in "ZeroDivisionError" (ask repl "(/ 1 0)")))
  (assert (in "LexException" (ask repl "(]")))
  (ask repl "(* 111 3)")
  (.sendeof repl)
  (.expect repl pexpect.EOF)
  (assert (= (.wait repl) 0))
  (with [again (open-repl tmp-path)]
    (assert (in "333" (ask again "\x10")))))


(defn test-long-work-shows-progress-and-ctrl-c-keeps-all-state [repl]
  (ask repl "(import quasiopt.support.progress [task] quasiopt.shell [watching]) (setv kept 4321 watching.PATIENCE 0)")
  (.sendline repl "(with [advance (task (.upper \"[toil]\") 1e9)] (while True (advance 1) (hy.I.time.sleep 0.01)))")
  (.expect-exact repl "[TOIL]")
  (.sendintr repl)
  (assert (in "Stopped" (answer repl)))
  (assert (in "4321" (ask repl "kept"))))
