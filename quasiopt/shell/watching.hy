"Progress bars, shown only on a terminal and only for work that takes a while."

(import collections.abc [Iterator]
        contextlib [contextmanager]
        dataclasses [dataclass]
        sys
        threading [current-thread main-thread]
        time [monotonic]
        typing [Any]
        quasiopt.support.progress [WATCHERS Advance watch-progress]
        quasiopt.support.reports [inert])

(setv PATIENCE 1.0
      INTERVAL 0.1)


(defclass [(dataclass :eq False)] Bar []
  "One task: how much is `done`, when it is next `due` to be drawn, and its `row` once it has one."
  #^ str label
  #^ (| float None) total
  #^ float due
  (setv #^ float done 0
        #^ Any row None))


(defclass Display []
  "The bars of the tasks in hand. Nothing is loaded or drawn until one has run for `PATIENCE` seconds."

  (defn #^ None __init__ [self]
    (setv #^ Any self.progress None
          #^ (get set Bar) self.bars (set)))

  (defn #^ None draw [self #^ Bar bar]
    "Bring `bar` up to date."
    (when (is self.progress None)
      (import rich.console [Console]
              rich.progress [BarColumn Progress TaskProgressColumn TextColumn TimeRemainingColumn])
      (setv self.progress (Progress (TextColumn "{task.description}" :markup False) (BarColumn) (TaskProgressColumn)
                                    (TimeRemainingColumn)
                                    :console (Console :stderr True) :transient True :auto-refresh False
                                    :redirect-stdout (.isatty sys.stdout)))
      (.start self.progress))
    (.add self.bars bar)
    (when (is bar.row None)
      (setv bar.row (.add-task self.progress (inert bar.label) :total bar.total)))
    (.update self.progress bar.row :completed bar.done :refresh True)
    (setv bar.due (+ (monotonic) INTERVAL)))

  (defn #^ None erase [self #^ Bar bar]
    "Take `bar` away, and the display with the last one."
    (when (is-not bar.row None)
      (.remove-task self.progress bar.row))
    (.discard self.bars bar)
    (when (and self.progress (not self.bars))
      (.stop self.progress)
      (setv self.progress None)))

  (defn [contextmanager] #^ (get Iterator Advance) watch [self #^ str label #^ (| float None) total]
    "Follow one task."
    (setv shown (and sys.stderr (.isatty sys.stderr) (is (current-thread) (main-thread)))
          bar (Bar label total (if shown (+ (monotonic) PATIENCE) Inf)))
    (defn #^ None advance [#^ float amount]
      (+= bar.done amount)
      (when (and (>= (monotonic) bar.due) (is (current-thread) (main-thread)))
        (.draw self bar)))
    (try
      (yield advance)
      (finally (.erase self bar)))))


(defn #^ None watch-on-terminal []
  "Show the progress of long work from now on, unless something else already follows it."
  (when (not WATCHERS)
    (watch-progress (. (Display) watch))))
