"A space is the decision variables, in order."

(import collections.abc [Container Iterable Iterator Mapping Sequence]
        math [nan prod]
        re
        typing [Any NamedTuple]
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.trees.actions [action-order]
        quasiopt.trees.spans [Box]
        quasiopt.trees.variables [Variable variable])

(setv USUAL-MISSING-SHARE 0.05)


(defn #^ str name-key [#^ Any name]
  "Return a key on which a name agrees with LightGBM's form of it, which has _ for white space."
  (re.sub r"\s" "_" (str name)))


(defclass Space []
  "A sequence of variables. Index it by position or by name."

  (defn #^ None __init__ [self #^ (get Iterable Variable) variables]
    (setv self.variables (tuple variables)
          self.names (tuple (gfor v self.variables v.name))
          self.positions (dfor [i v] (enumerate self.variables) v i)
          self.by-name (dict (zip self.names self.variables))
          self.whole (tuple (gfor v self.variables v.whole)))
    (when (< (len self.by-name) (len self.names))
      (setv twice (next (gfor name self.names :if (> (.count self.names name) 1) name)))
      (raise (QoError f"The space names {twice !r} twice."))))

  (defn #^ (get Iterator Variable) __iter__ [self] (iter self.variables))
  (defn #^ int __len__ [self] (len self.variables))
  (defn #^ bool __contains__ [self #^ object name] (in name self.by-name))
  (defn #^ int __hash__ [self] (hash self.variables))
  (defn #^ tuple __reduce__ [self] #(Space #(self.variables)))

  (defn #^ bool __eq__ [self #^ object other]
    (and (isinstance other Space) (= self.variables other.variables)))

  (defn #^ str __repr__ [self]
    (import quasiopt.trees.writing [space-text])
    (space-text self))

  (defn #^ Variable __getitem__ [self #^ (| int str) key]
    (cond
      (not (isinstance key str)) (get self.variables key)
      (in key self.by-name) (get self.by-name key)
      True (raise (QoError f"The space has no variable {key !r}. {(suggestion key self.names)}"))))

  (defn #^ "Space" present [self]
    "Return the space without the missing values that have no volume."
    (Space (gfor v self.variables (if (= v.missing 0) (.changed v :missing None) v))))

  (defn #^ float volume [self #^ Box box]
    "Return the share of the space that `box` holds."
    (prod (gfor [v span] (zip self.variables box) :if (!= span v.whole) (.share v span)) :start 1.0))

  (defn #^ (get list float) encode [self #^ Mapping situation #^ (| Container None) [tested None]]
    "Return the codes of `situation`, a dict by name. Other keys are ignored.

    Given the variables that are `tested`, it needs only those. The code of another is then NaN,
    unless it is given and has limits to enforce."
    (when (not (hasattr situation "keys"))
      (raise (QoError f"A situation is a dict from {(listing self.names)} to values, not {(glimpse situation)}.")))
    (lfor v self.variables
          :setv needed (or (is tested None) (in v tested))
          (cond
            (and (not needed) (or v.unrestricted (not-in v.name situation))) nan
            (in v.name situation) (.code v (get situation v.name))
            True (.code v (get situation (respelt-key situation v.name))))))

  (defn #^ dict decode [self #^ (get Iterable float) codes]
    "Return the situation with these `codes`."
    (dfor [v code] (zip self.variables codes) v.name (.value v code)))

  (defn #^ dict example [self #^ Box box]
    "Return a situation in `box`."
    (.decode self (gfor [v span] (zip self.variables box) (.example v span)))))


(defn #^ Any respelt-key [#^ Mapping situation #^ str name]
  "Return the one key of `situation` that is `name` but for white space, or refuse the situation."
  (match (lfor key (.keys situation) :if (= (name-key key) (name-key name)) key)
    [key] key
    _ (raise (QoError f"The situation has no {name !r}. It has {(or (listing (.keys situation)) "nothing")}."))))


(defclass Domain [NamedTuple]
  "A variable that has no name yet."
  #^ str kind
  #^ Sequence values
  (setv #^ bool unbounded False
        #^ (| float None) missing None
        #^ bool open False))


(defn #^ Domain as-domain [#^ Any spec]
  "Return the domain that `spec` is short for."
  (match spec
    (Domain) spec
    (Variable) (Domain spec.kind (.domain spec) spec.unbounded spec.missing spec.open)
    (range) (if (= spec.step 1) (Domain "int" #(spec.start (- spec.stop 1))) (Domain "rank" (sorted spec)))
    (tuple) (Domain "real" spec)
    (list) (named-domain "one-of" spec)
    (| (set) (frozenset)) (named-domain "one-of" (sorted spec :key action-order))
    _ :if (hasattr spec "tolist") (as-domain (.tolist spec))
    _ (raise (QoError (+ f"{spec !r} does not describe a variable. Use (range 10) for an int, #(0.0 1.0) "
                         "for a real, a list for a one-of, or (rank \"low\" \"high\").")))))


(defn #^ Domain named-domain [#^ str kind #^ Sequence values]
  "Return a domain of `values`, where None lets the value be missing, as often as any other."
  (setv present (lfor value values :if (is-not value None) value))
  (Domain kind present :missing (if (< (len present) (len values)) (/ 1 (+ (len present) 1)) None)))


(defn #^ Domain rank [#^ Any #* values]
  "Describe a variable whose named `values` are in rising order: (rank \"low\" \"high\")."
  (named-domain "rank" values))


(defn #^ Domain optional [#^ Any spec #^ float [share USUAL-MISSING-SHARE]]
  "Describe a variable like `spec` that is missing (None) in this `share` of situations."
  (._replace (as-domain spec) :missing share))


(defn #^ Domain unbounded [#^ Any spec]
  "Describe a variable that can leave the range or list of values `spec`, which then only weights volume."
  (setv domain (as-domain spec))
  (if (= domain.kind "one-of") (._replace domain :open True) (._replace domain :unbounded True)))


(defn #^ Space space [#^ (| Mapping Space) specs]
  "Return a space: (space {\"x\" (range 128) \"y\" #(0.0 1.0) \"mood\" [\"calm\" \"wild\"]})."
  (match specs
    (Space) specs
    (Mapping) (Space (gfor [name spec] (.items specs) (variable name #* (as-domain spec))))
    _ (raise (QoError f"A space is made from a dict of names and ranges, not {(glimpse specs)}."))))
