"The `qo` REPL: Hy's own, with all of qo at hand. Each name loads when first used, so the prompt comes at once."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        signal
        sys
        traceback
        types [CodeType ModuleType]
        typing [Any]
        hy.completer [Completer]
        qo
        quasiopt.shell.helping [Help call-text]
        quasiopt.shell.watching [watch-on-terminal]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.reports [inert])


(defn #^ (get Iterator str) mentions [#^ CodeType code]
  "Yield each name that `code` may look up, even through a quoted symbol."
  (yield :from code.co-names)
  (for [constant code.co-consts]
    (match constant
      (CodeType) (yield :from (mentions constant))
      (str) (yield (.replace constant "-" "_")))))


(defn [contextmanager] #^ (get Iterator None) uninterrupted []
  "Put off Ctrl-C until the body is done: a library stopped halfway through loading stays broken."
  (setv pressed []
        usual (signal.signal signal.SIGINT (fn [#* _] (.append pressed True))))
  (try
    (yield)
    (finally (signal.signal signal.SIGINT usual)))
  (when pressed
    (raise KeyboardInterrupt)))


(defn #^ str value-text [#^ Any value]
  "Return `value` as the REPL shows it: a formula in range notation, and anything else as Hy would."
  (setv logic (.get sys.modules "sympy.logic.boolalg"))
  (cond
    (and logic (isinstance value logic.BooleanAtom)) (str value)
    (and logic (isinstance value logic.Boolean) (not (getattr value "is_Symbol" False)))
      (try
        (qo.range-text value)
        (except [QoError] (str value)))
    (and (in (type value) [list tuple]) value (all (gfor item value (isinstance item qo.Strategy))))
      (+ "[" (.join "\n " (gfor item value (.replace (repr item) "\n" "\n "))) "]")
    True (hy.repr value)))


(defn #^ str error-text [#^ BaseException error #^ list names]
  "Return `error` as one message. `names` are those that a slip of the hand may have meant."
  (setv text (.rstrip (.join "" (traceback.format-exception-only error))))
  (match error
    (QoError) f"{(. (type error) __name__)}: {error}"
    (NameError) :if error.name
      (let [name (hy.unmangle error.name)
            advice (suggestion name names)]
        f"NameError: {name} is not defined. {(if (.startswith advice "Did") advice "(help) lists the main verbs.")}")
    (TypeError) :if (in (setx called (get (.partition (str error) "() ") 0)) qo.__all__)
      f"{text}\nCall it as {(call-text (getattr qo called))}."
    (SyntaxError) text
    _ f"{text}\n(traceback) shows where."))


(defclass Repl [hy.REPL]
  "A Hy REPL whose module is a fresh `__main__`, so that joblib can send the functions defined in it."

  (defn #^ None __init__ [self]
    (setv self.outer-main (.get sys.modules "__main__")
          (get sys.modules "__main__") (ModuleType "__main__"))
    (.__init__ (super) :output-fn (fn [value] (inert (value-text value)))
               :locals {"__name__" "__main__" "qo" qo "help" (Help qo) "traceback" self.show-last-traceback})
    (hy.macros.require qo self.module "ALL")
    None)

  (defn #^ str banner [self]
    f"qo, the Quasi-Optimizer, on Hy {hy.__version__}. Try (help).")

  (defn #^ None interact [self #^ Any [banner None] #^ Any [exitmsg ""]]
    (setv completer (Completer self.locals))
    (.append completer.path (dict.fromkeys qo.__all__))
    (when (setx readline (.get sys.modules "readline"))
      (.set-completer readline completer.complete))
    (.interact (super) banner exitmsg))

  (defn #^ None runcode [self #^ Any code]
    (setv wanted (lfor part code name (mentions part) :if (and (in name qo.__all__) (not-in name self.locals)) name))
    (try
      (with [(uninterrupted)]
        (.update self.locals (gfor name wanted #(name (getattr qo name)))))
      (.runcode (super) code)
      (except [[KeyboardInterrupt Exception]]
        (.showtraceback self))))

  (defn #^ None showtraceback [self]
    (setv error (sys.exception)
          self.print-last-value False
          (get self.locals (hy.mangle "*e")) error
          sys.last-value error
          sys.last-traceback (getattr error "__traceback__" None))
    (print (if (isinstance error #(KeyboardInterrupt (type None)))
               "\nStopped. Everything defined before is as it was."
               (inert (error-text error (list (map hy.unmangle [#* qo.__all__ #* self.locals])))))
           :file sys.stderr))

  (defn #^ None showsyntaxerror [self #^ Any [filename None] #^ Any #** details]
    (.showtraceback self))

  (defn #^ None show-last-traceback [self]
    "Print the traceback of the last error."
    (setv error (.get self.locals (hy.mangle "*e")))
    (print (if error (inert (.rstrip (.join "" (traceback.format-exception error)))) "There has been no error.")
           :file sys.stderr)))


(defn #^ int run-repl []
  "Run the REPL until the user leaves, and return the exit code."
  (watch-on-terminal)
  ;; As in Hy and Python, modules in the working folder can be imported.
  (when (not-in "" sys.path)
    (.insert sys.path 0 ""))
  (.run (Repl)))
