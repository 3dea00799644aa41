"Hot loops, written in Hy and compiled by numba on first need."

(import collections.abc [Callable]
        functools [cache]
        typing [Any])


(defn [cache] #^ Any compiled [#^ Callable function #^ Any [signature None]]
  "Return `function` as machine code that frees the GIL. It also serves as a decorator.

  Loading numba takes a good part of a second, so run the plain function on small inputs.
  A recursive kernel needs a `signature`."
  (import numba [njit])
  (try
    ((njit signature :cache True :nogil True) function)
    ;; numba refuses to cache where no folder is writable.
    (except [RuntimeError]
      ((njit signature :nogil True) function))))
