"Building many objects that form no cycles."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        gc)


(defn [contextmanager] #^ (get Iterator None) uncollected []
  "Pause the cycle collector, which would otherwise rescan a growing tree again and again."
  (setv was-on (gc.isenabled))
  (gc.disable)
  (try
    (yield)
    (finally (when was-on (gc.enable)))))
