"Checking and naming what users pass."

(import typing [Any]
        quasiopt.support.errors [QoError glimpse])


(defn #^ int whole-number [#^ str name #^ Any value #^ int least]
  "Return the option `name` as an int, if `value` is whole and at least `least`."
  (when (or (not (hasattr value "__float__")) (isinstance value bool) (not (<= least value 1e30)) (% value 1))
    (raise (QoError f":{name} must be a whole number, {least :,} or more, not {(glimpse value)}.")))
  (int value))


(defn #^ (| str None) function-name [#^ Any function]
  "Return the name of `function` as Hy spells it, unless it is anonymous."
  (setv name (getattr function "__name__" "<lambda>"))
  (when (not (.startswith name #("<" "_hy_")))
    (hy.unmangle name)))
