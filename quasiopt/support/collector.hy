"Building many objects that form no cycles."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        gc)

(setv MANY-OBJECTS 100_000)


(defn [contextmanager] #^ (get Iterator None) uncollected []
  "Pause the cycle collector, which would otherwise rescan a growing tree again and again, deaf to Ctrl-C."
  (setv was-on (gc.isenabled))
  (gc.disable)
  (try
    (yield)
    (finally
      (when was-on
        ;; This makes the new objects old without the scan of them all that would otherwise come next.
        (when (> (get (gc.get-count) 0) MANY-OBJECTS)
          (gc.freeze)
          (gc.unfreeze))
        (gc.enable)))))
