"Running one command: its output, its errors and its exit code."

(import argparse
        importlib
        sys
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [inert])


(defn #^ int run-command [#^ (get list str) words]
  "Run the command that `words` spell, and return its exit code."
  (setv parser (argparse.ArgumentParser :prog "qo")
        demo (.add-parser (.add-subparsers parser :required True) "demo"))
  (.add-argument parser "--version" :action "version" :version f"qo {(hy.I.importlib/metadata.version "qo")}")
  (.add-argument demo "name" :nargs "?" :default "diamonds" :choices ["diamonds" "poker"])
  (try
    (.run (importlib.import-module f"quasiopt.shell.demos.{(. parser (parse-args words) name)}"))
    0
    (except [error QoError]
      (print f"qo: {(inert (str error))}" :file sys.stderr)
      2)))
