"The values that a leaf can hold.

A plain action is text, a number, True, False, None, or a tuple or frozenset of those.
`Mix`, `AnyOf` and `Offers` hold several plain actions."

(import collections.abc [Iterable Mapping]
        dataclasses [dataclass]
        enum [Enum]
        math [fsum isnan]
        typing [Any]
        hy.models :as models
        quasiopt.support.errors [QoError])

(setv DEEPEST-ACTION 32)


(defclass Undefined [Enum]
  "The action of a strategy where it has none."
  (setv UNDEFINED "undefined")
  (defn #^ str __repr__ [self] ":undefined")
  (setv __str__ __repr__))

(setv UNDEFINED Undefined.UNDEFINED)


(defclass [(dataclass :frozen True :slots True)] Mix []
  "A random choice: pairs of an action and its share, likeliest first. Make one with `mix`."
  #^ (get tuple #((get tuple #(Any float)) ...)) shares)


(defclass [(dataclass :frozen True :slots True)] AnyOf []
  "Several permitted actions, any of which will do. Make one with `any-of`."
  #^ tuple actions)


(defclass [(dataclass :frozen True :slots True)] Offers []
  "A leaf of the Super Tree: pairs of an input's name and the `Mix` of what it does there."
  #^ (get tuple #((get tuple #(str Mix)) ...)) inputs)


(defn #^ Any as-action [#^ Any value #^ int [depth 0]]
  "Return `value`, which may come from numpy or Hy, as an immutable plain value."
  (when (> depth DEEPEST-ACTION)
    (raise (QoError f"An action may nest at most {DEEPEST-ACTION} deep.")))
  (match value
    (float) (if (isnan value)
                (raise (QoError "NaN cannot be an action, as it does not equal itself. Use None."))
                (+ (float value) 0.0))
    (| None (bool) (Mix) (AnyOf) (Offers) (Undefined)) value
    (Enum) value.name
    (models.Symbol) (.get {"True" True "False" False "None" None} (str value) (str value))
    (str) (str value)
    (int) (int value)
    (models.Keyword) value.name
    (| (list) (tuple)) (tuple (gfor item value (as-action item (+ depth 1))))
    (| (set) (frozenset)) (frozenset (gfor item value (as-action item (+ depth 1))))
    _ (if (hasattr value "tolist")
          (as-action (.tolist value) (+ depth 1))
          (raise (QoError (+ f"{value !r} cannot be an action. Use text, a number, True, False, None, "
                             "or a list or set of those."))))))


(defn #^ Any action-key [#^ Any action]
  "Return a key that is equal for two actions just when they are the same action.

  Equal numbers are one action, inside vectors too. True is not 1. A mix of one action is that action."
  (match action
    (str) action
    (bool) #(bool action)
    (tuple) #(tuple #* (map action-key action))
    (frozenset) (frozenset (map action-key action))
    (Mix) (if (= (len action.shares) 1)
              (action-key (get action.shares 0 0))
              #(Mix (action-key action.shares)))
    (AnyOf) #(AnyOf (action-key action.actions))
    (Offers) #(Offers (action-key action.inputs))
    _ action))


(defn #^ Any spelling-key [#^ Any value]
  "Return a key that is equal for two values just when they are written alike, so that 1 and 1.0 differ."
  (match value
    (str) value
    (tuple) #(tuple #* (map spelling-key value))
    (frozenset) (frozenset (map spelling-key value))
    (Mix) #(Mix (spelling-key value.shares))
    (AnyOf) #(AnyOf (spelling-key value.actions))
    (Offers) #(Offers (spelling-key value.inputs))
    _ #((type value) value)))


(defn #^ list distinct-actions [#^ Iterable actions]
  "Return each of `actions` once, as it is first spelt, in the order of `action-order`."
  (setv #^ dict found {})
  (for [action actions]
    (.setdefault found (action-key action) action))
  (sorted (.values found) :key action-order))


(defn #^ tuple action-order [#^ Any action]
  "Return a key that sorts any actions: numbers by size, then text, then the rest."
  (match action
    (| (int) (float)) #(0 action (not (isinstance action bool)))
    (str) #(1 action)
    (tuple) #(2 (tuple (map action-order action)))
    (frozenset) #(3 (sorted (map action-order action)))
    _ #(4 (repr action))))


(defn #^ Mix mix [#^ (| Mapping Iterable) weights]
  "Return the random choice among actions with these `weights`, a dict or pairs."
  (setv #^ dict pooled {})
  (for [[given weight] (if (isinstance weights Mapping) (.items weights) weights)
        [action share] (shares (as-action given))]
    (when (not (and (isinstance (as-action weight) #(int float)) (<= 0 weight 1e300)))
      (raise (QoError f"The share of {action !r} must be a number, 0 or more, not {weight !r}.")))
    (when (> weight 0)
      (.append (get (.setdefault pooled (action-key action) #(action [])) 1) (* weight share))))
  (when (not pooled)
    (raise (QoError "A mix needs an action with a share above 0.")))
  (setv pairs (lfor [action parts] (.values pooled) #(action (fsum parts)))
        total (fsum (gfor pair pairs (get pair 1)))
        ;; Shares that already sum to one are left alone, so that they read back exactly.
        scale (if (< (abs (- total 1)) 1e-9) 1.0 total))
  (Mix (tuple (sorted (gfor [action weight] pairs #(action (/ weight scale)))
                      :key (fn [pair] #((- (get pair 1)) (action-order (get pair 0))))))))


(defn #^ Any any-of [#^ Iterable actions]
  "Return the free choice among `actions`, or the action itself if there is only one."
  (match (distinct-actions (map as-action actions))
    [] (raise (QoError "A choice of permitted actions cannot be empty."))
    [only] only
    several (AnyOf (tuple several))))


(defn #^ (get tuple #((get tuple #(Any float)) ...)) shares [#^ Any action]
  "Return each plain action in `action` with its share, likeliest first."
  (match action
    (Mix) action.shares
    (AnyOf) (tuple (gfor one action.actions #(one (/ 1 (len action.actions)))))
    (Offers) (. (mix (or (lfor [_ offer] action.inputs
                               pair offer.shares
                               :if (is-not (get pair 0) UNDEFINED)
                               pair)
                         {UNDEFINED 1}))
                shares)
    _ #(#(action 1.0))))


(defn #^ dict shares-by-key [#^ Any action]
  "Return the share of each plain action in `action`, by its `action-key`."
  (dfor [one share] (shares action) (action-key one) share))


(defn #^ Any likeliest [#^ Any action]
  "Return the plain action that stands for `action`. A tie goes to the smallest."
  (if (isinstance action #(Mix AnyOf Offers))
      (get (shares action) 0 0)
      action))
