"What `(help)` says at the REPL."

(import inspect
        typing [Any]
        quasiopt.support.errors [QoError suggestion])

(setv OVERVIEW #[[model     What does each strategy do?
  (probe f space)   (observe table :action "column")   (from-model model)   (load-strategy path)
  (space {"x" (range 128) "mood" ["calm" "wild"]})     (decide s situation)
merge     How do they fit together?
  (super-tree ss :rules "findler-1979")   (vote ss)   (simplify s)   (compare a b)
credit    Where is each one good or bad?
  (assign-credit s :critic f)   (formula s action)
combine   What beats all of them?
  (quasi-optimize ss :critic f)
rules     Which heuristic is best, and why did it do that?
  (load-rules "mine.hy")   (defrule ...)   (compare-rules ss)   (why merged "x" 47)   (why-not merged "rule")
keep      (save-strategy s "s.qo")   (export-strategy s "s.py")

What builds a strategy says how in its .report. *1 is the last value, and (traceback) shows where the
last error arose. Tab completes, Ctrl-C stops the work in hand, and Ctrl-D leaves.
(help probe) explains one name, (help "defrule") a macro, and (help "all") lists them all.]])


(defn #^ str parameter-text [#^ inspect.Parameter parameter]
  "Return `parameter` as a call would give it."
  (setv name (hy.unmangle parameter.name))
  (cond
    (= parameter.kind parameter.VAR-POSITIONAL) f"{name} ..."
    (= parameter.kind parameter.VAR-KEYWORD) ":name value ..."
    (is parameter.default parameter.empty) (if (= parameter.kind parameter.KEYWORD-ONLY) f":{name} {name}" name)
    True f":{name} {(hy.repr parameter.default)}"))


(defn #^ str call-text [#^ Any function]
  "Return how to call `function` from Hy."
  (setv parameters (gfor one (.values (. (inspect.signature function) parameters))
                         :if (!= one.name "_hy_compiler")
                         (parameter-text one)))
  f"({(.join " " [(hy.unmangle function.__name__) #* parameters])})")


(defn #^ str entry [#^ Any function]
  "Return how to call `function` from Hy, and its docstring."
  f"{(call-text function)}\n\n{(or (inspect.getdoc function) "")}")


(defclass Help []
  "The REPL's `help`, for the names and macros of the front `door`."

  (defn #^ None __init__ [self #^ Any door]
    (setv self.door door))

  (defn #^ str __repr__ [self]
    OVERVIEW)

  (defn #^ None __call__ [self #^ Any [topic None]]
    (setv macros self.door._hy-macros
          names (sorted (map hy.unmangle [#* self.door.__all__ #* macros])))
    (cond
      (is topic None) (print OVERVIEW)
      (not (isinstance topic str))
        (if (and (inspect.isfunction topic) (.startswith (. (inspect.unwrap topic) __module__) "quasiopt."))
            (print (entry topic))
            (hy.I.pydoc.help topic))
      (= (str topic) "all") (print (hy.I.textwrap.fill (.join " " names) 100 :break-on-hyphens False))
      (in (hy.mangle (or topic "_")) macros) (print (entry (get macros (hy.mangle topic))))
      (in (hy.mangle (or topic "_")) self.door.__all__) (self (getattr self.door (hy.mangle topic)))
      True (raise (QoError f"qo has no {(str topic) !r}. {(suggestion topic names)}")))))
