"Long work tells how far it is. Whoever shows that is passed in from above."

(import collections.abc [Callable Iterator]
        contextlib [AbstractContextManager contextmanager]
        quasiopt.support.limits [check-time])

(setv Advance (get Callable #([float] None))
      Watcher (get Callable #([str (| float None)] (get AbstractContextManager Advance))))

(setv #^ (get list Watcher) WATCHERS [])


(defn #^ None watch-progress [#^ Watcher watcher]
  "Have `watcher`, a function like `task`, follow all long work from now on."
  (setv (cut WATCHERS) [watcher]))


(defn [contextmanager] #^ (get Iterator Advance) task [#^ str label #^ (| float None) total]
  "Give a function to call with each amount done, which also checks the time: (with [advance (task \"Probing\" n)] ...)."
  (if WATCHERS
      (with [advance ((get WATCHERS 0) label total)]
        (yield (fn [amount] (advance amount) (check-time))))
      (yield (fn [amount] (check-time)))))
