"The entry of the `qo` command. It imports little, so that the REPL's prompt comes at once."

(import collections.abc [Sequence]
        sys)


(defn #^ int main [#^ (| (get Sequence str) None) [words None]]
  "Run the command that `words` spell, or the REPL if there are none, and return the exit code."
  (setv given (list (if (is words None) (cut sys.argv 1 None) words)))
  (if given
      (hy.I.quasiopt/shell/running.run-command given)
      (or (hy.I.quasiopt/shell/repl.run-repl) 0)))
