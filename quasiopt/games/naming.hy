"Users' names for a game's variables and actions, and the space of the situations seen in it."

(import collections.abc [Callable Iterable Mapping Sequence]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError listing glimpse]
        quasiopt.trees.actions [as-action]
        quasiopt.trees.spaces [Space optional space unbounded])


(defn #^ tuple checked-names [#^ str option #^ Any names #^ Sequence usual]
  "Return `names` if there is a different one for each of the `usual` ones, or those if it is None."
  (setv given (as-action (cond
                           (is names None) (list usual)
                           (and (isinstance names Iterable) (not (isinstance names str))) (list names)
                           True [names])))
  (when (not (= (len given) (len (set given)) (len usual)))
    (raise (QoError f":{option} needs {(len usual)} different names, for {(listing usual)}, not [{(listing given)}].")))
  given)


(defclass Situating []
  "A user's function from a game's state to a situation, made to give dicts in the order of `names`."

  (defn #^ None __init__ [self #^ Callable function #^ (| Sequence None) names]
    (when (not (callable function))
      (raise (QoError f":situation must be a function from a state to a dict, not {(glimpse function)}.")))
    (setv self.function function
          self.names (if (is names None) None (checked-names "names" names names))))

  (defn #^ dict __call__ [self #^ Any state]
    (setv given (self.function state))
    (when (not (isinstance given Mapping))
      (setv values (if (isinstance given #(tuple list)) given (.tolist (np.ravel given)))
            given (dict (zip (checked-names "names" self.names (lfor i (range (len values)) f"x{i}")) values))))
    (when (is self.names None)
      (setv self.names (tuple given)))
    (try
      (dfor name self.names
            :setv value (get given name)
            name (if (in (type value) #(int str bool)) value (plain-value name value)))
      (except [error KeyError]
        (raise (QoError (+ f"A situation has no {error}. It has {(listing given)}. "
                           "Give each variable every time, with None where it has no value."))
               :from None)))))


(defn #^ Any plain-value [#^ str name #^ Any value]
  "Return `value` as text, a number or None."
  (setv plain (if (and (isinstance value float) (!= value value)) None (as-action value)))
  (when (not (isinstance plain #(str int float (type None))))
    (raise (QoError f"{name !r} is {(glimpse value)}, but a variable holds text, a number, True, False or None.")))
  plain)


(defn #^ Space seen-space [#^ Any names #^ (get Sequence tuple) views]
  "Return a space for the values in `views`. Numbers may leave the range seen, but named values may not."
  (defn #^ Any domain [#^ set values]
    (setv present (- values #{None})
          kinds (sfor value present (type value))
          spec (cond
                 (= kinds #{int}) (unbounded (range (min present) (+ (max present) 1)))
                 (and kinds (<= kinds #{int float})) (unbounded #((min present) (max present)))
                 True (or (sorted present :key str) ["none"])))
    (if (in None values) (optional spec (/ 1 (len (| values #{0 1})))) spec))
  (space (dfor [name values] (zip names (zip #* views)) name (domain (set values)))))
