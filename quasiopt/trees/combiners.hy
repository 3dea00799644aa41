"How an ensemble makes one action of its members' actions."

(import collections [Counter]
        collections.abc [Sequence]
        typing [Any NamedTuple]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.trees.actions [UNDEFINED action-order likeliest tagged])


(defclass Combiner [NamedTuple]
  "Written `name`, or `(name :option value ...)`. Make one with `combiner`."
  #^ str name
  #^ (get tuple #((get tuple #(str Any)) ...)) options)


(defn #^ Combiner combiner [#^ str name / #^ Any #** options]
  "Return the combiner `name`, or refuse one that is not known."
  (when (or (!= name "vote") options)
    (raise (QoError f"There is no combiner {name !r} with those options. {(suggestion name ["vote"])}")))
  (Combiner name (tuple (sorted (.items options)))))


(defn #^ Any combine [#^ Combiner how #^ Sequence actions]
  "Return the action of an ensemble whose members take `actions`."
  (setv cast (lfor action (map likeliest actions) :if (is-not action UNDEFINED) action)
        votes (Counter (map tagged cast)))
  (min cast :default UNDEFINED :key (fn [action] #((- (get votes (tagged action))) (action-order action)))))
