"Syntax for writing a strategy in a Hy program."

(defmacro defstrategy [_hy-compiler name #* body]
  "Bind `name` to the strategy whose space and tree follow, just as in a .qo file.

  (defstrategy timid (space (x int 0 9)) (split x (4 (act fold)) (9 (act call))))"
  `(setv ~name (get (hy.I.quasiopt/trees/reading.read-strategies
                      ~(hy.I.quasiopt/trees/models.model-text `(strategy ~(str name) ~@body))
                      ~(str _hy-compiler.filename))
                    0)))
