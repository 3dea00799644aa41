"The pattern compiler: a rule's pattern, guards and template become one function of nested tests.

The function is `(match items start watch)`. It returns None, or the first way in which the rule
applies, as `#(start end bindings replacement)`. It calls `watch`, if any, at each test that fails."

(import collections.abc [Callable Iterator Sequence]
        typing [Any NamedTuple]
        hy.models :as models
        hy.models [Expression Keyword Symbol]
        quasiopt.productions.terms [CONSTANTS]
        quasiopt.support.errors [QoError])

(setv MOST-STEPS 80
      ;; Python nests at most 20 loops.
      MOST-SEGMENTS 12
      ANONYMOUS #("_" "?" "??")
      OPTIONS #("if" "as" "chain"))


(defclass Element [NamedTuple]
  "A pattern variable with its options."
  #^ str name
  #^ dict options

  (defn [property] #^ bool segment [self]
    (.startswith self.name "??")))


(defn #^ str form-text [#^ Any form]
  "Return `form` as its author wrote it."
  (.removeprefix (hy.repr form) "'"))


(defn #^ bool headed? [#^ Any form #^ str head]
  "Tell whether `form` is an expression that starts with the symbol `head`."
  (and (isinstance form Expression) (> (len form) 0) (= (get form 0) (Symbol head))))


(defn #^ (get Iterator str) symbols [#^ Any form]
  "Yield the name of each symbol in `form`."
  (match form
    (Symbol) (yield (str form))
    (models.Sequence) (for [part form] (yield :from (symbols part)))))


(defn #^ (| Element None) element [#^ Any form]
  "Return the variable that `form` is, plain or as (?x :if test), or else None."
  (match form
    (Symbol) :if (or (.startswith form "?") (= (str form) "_"))
      (Element (str form) {})
    (Expression) :if (and (> (len form) 1) (isinstance (get form 0) Symbol) (element (get form 0))
                          (isinstance (get form 1) Keyword) (in (. form [1] name) OPTIONS))
      (Element (str (get form 0)) (element-options form))
    _ None))


(defn #^ dict element-options [#^ Expression form]
  "Return the options of the variable `form` by name."
  (setv allowed (if (.startswith (get form 0) "??") #(:if :chain) #(:if :as))
        keys (cut form 1 None 2))
  (when (or (= (% (len form) 2) 0) (not (all (gfor key keys (in key allowed)))))
    (raise (QoError f"in {(form-text form)}, expected {(get allowed 0)} or {(get allowed 1)}, each with a value.")))
  (dfor [key value] (zip keys (cut form 2 None 2)) key.name value))


(defn #^ bool segment? [#^ Any form]
  "Tell whether `form` stands for any number of items."
  (setv variable (element form))
  (and (is-not variable None) variable.segment))


(defn #^ bool compound? [#^ Any form]
  "Tell whether `form` stands for a sequence."
  (and (isinstance form #(Expression models.List models.Tuple))
       (not (or (element form) (headed? form "unquote") (headed? form "unquote-splice")))))


(defn #^ Any literal [#^ Any form]
  "Return code for the one value that `form` stands for. A symbol stands for its text."
  (match form
    (Symbol) (if (in (str form) CONSTANTS) form (str form))
    (| (models.String) (models.Integer) (models.Float) (Keyword)) form
    _ (if (and (headed? form "unquote") (= (len form) 2))
          (get form 1)
          (raise (QoError f"{(form-text form)} has no place here. Put ~ before a value to compute.")))))


(defn #^ bool window? [#^ Any pattern #^ Sequence clauses #^ Any template]
  "Tell whether a rule rewrites a few neighbours: (head ??before ... ??after) on both sides."
  (setv names (lfor form [pattern #* clauses template] name (symbols form) name))
  (and (compound? pattern) (compound? template) (> (len pattern) 3) (> (len template) 2)
       (isinstance (get pattern 0) Symbol)
       (not (element (get pattern 0)))
       (= (get pattern 0) (get template 0))
       (all (gfor i [1 -1]
                  :setv end (get pattern i)
                  (and (isinstance end Symbol) (segment? end) (not-in (str end) ANONYMOUS)
                       (= end (get template i)) (= (.count names (str end)) 2))))))


(defclass Compiler []
  "The steps of one matcher. Each is a function from the code after it to the code with it."

  (defn #^ None __init__ [self]
    (setv #^ (get list Callable) self.steps []
          #^ (get list str) self.bound []
          ;; Segments are cut out only when first needed, or each attempt would copy the term.
          #^ dict self.uncut {}
          self.loops 0))

  (defn #^ None add [self #^ Callable step]
    (when (>= (len self.steps) MOST-STEPS)
      (raise (QoError f"it takes more than {MOST-STEPS} tests to match. Split it, or move some to a guard.")))
    (.append self.steps step))

  (defn #^ Any assign [self #^ Any code #^ Any [name None]]
    "Compute `code` once, and return the name of its value."
    (.ready self code)
    (setv target (or name (Symbol f"_v{(len self.steps)}")))
    (.add self (fn [rest] `(do (setv ~target ~code) ~rest)))
    target)

  (defn #^ None ready [self #^ Any code]
    "Cut out the segments that `code` uses."
    (for [name (symbols (hy.as-model code))]
      (when (in name self.uncut)
        (.assign self (.pop self.uncut name) (Symbol name)))))

  (defn #^ Any bindings [self]
    "Return code for the dict of the variables bound so far."
    (models.Dict (gfor name self.bound part [name (.get self.uncut name (Symbol name))] part)))

  (defn #^ None test [self #^ Any code #^ str kind #^ Any form #^ Any [value None]]
    "Go on only if `code` is true. It checks `form`, a subpattern, guard or action, on `value`."
    (.ready self code)
    (setv failure `(_watch ~(len self.steps) ~kind ~(form-text form) ~value ~(.bindings self)))
    (.add self (fn [rest] `(if ~code ~rest (when _watch ~failure)))))

  (defn #^ Symbol loop [self #^ Any positions]
    "Try each of `positions`, and return the name of the one in hand."
    (+= self.loops 1)
    (when (> self.loops MOST-SEGMENTS)
      (raise (QoError f"it has more than {MOST-SEGMENTS} segments of free length.")))
    (setv position (Symbol f"_i{self.loops}"))
    (.add self (fn [rest] `(for [~position ~positions] ~rest)))
    position)

  (defn #^ None bind [self #^ str name #^ Any code]
    "Bind the variable `name`. A repeated variable must have the same value again."
    (cond
      (in name ANONYMOUS) None
      (in name self.bound) (.test self `(= ~(Symbol name) ~code) "repeated variable" (Symbol name) code)
      True (do (if (headed? code "tuple")
                   (setv (get self.uncut name) code)
                   (.assign self code (Symbol name)))
               (.append self.bound name))))

  (defn #^ None match-item [self #^ Any form #^ Any value]
    "Match `form` against one `value`."
    (setv variable (element form))
    (cond
      (segment? form) (raise (QoError f"the segment {(form-text form)} must stand inside parentheses."))
      variable (do (.bind self variable.name value)
                   (when (in "if" variable.options)
                     (.test self `(~(get variable.options "if") ~value) "subpattern" form value))
                   (when (in "as" variable.options)
                     (.match-item self (get variable.options "as") value)))
      (compound? form) (.match-sequence self form value)
      True (.test self `(~(if (and (isinstance form Symbol) (in (str form) CONSTANTS)) 'is '=) ~value ~(literal form))
                  "subpattern" form value)))

  (defn #^ None match-sequence [self #^ Any form #^ Any value]
    "Match the compound `form` against all the items of `value`."
    (setv items (.assign self `(_items-of ~value))
          fixed (sum (gfor part form (not (segment? part)))))
    (.test self `(and (is-not ~items None) (~(if (= fixed (len form)) '= '>=) (len ~items) ~fixed))
           "subpattern" form value)
    (.match-items self form items 0 True))

  (defn #^ Any match-items [self #^ Sequence forms #^ Symbol items #^ Any start #^ bool to-end]
    "Match `forms` against `items` from `start`, and return code for where they end."
    (setv offset 0)
    (defn #^ Any here []
      (cond (isinstance start int) (+ start offset) offset `(+ ~start ~offset) True start))
    (for [[i form] (enumerate forms)]
      (setv rest (lfor later (cut forms (+ i 1) None) (segment? later)))
      (if (segment? form)
          (setv start (.match-segment self form items (here) (.count rest False) (and to-end (not (any rest))))
                offset 0)
          (do (.match-item self form `(get ~items ~(here)))
              (+= offset 1))))
    (here))

  (defn #^ Any match-segment [self #^ Any form #^ Symbol items #^ Any start #^ int spare #^ bool last]
    "Match a segment that leaves at least `spare` items, or just so many if it is the `last`."
    (setv #^ Any variable (element form)
          [test link] (map variable.options.get ["if" "chain"])
          most `(- (len ~items) ~spare)
          end (cond
                (is-not link None) (.assign self `(_run-end ~items ~start ~test ~link))
                last most
                True (.loop self `(_lengths ~start ~most _tries)))
          segment `(tuple (cut ~items ~start ~end)))
    (cond
      (is-not link None) (.test self `(and ~end (~(if last '= '<=) ~end ~most))
                                "subpattern" form `(cut ~items ~start (+ ~start 2)))
      (is-not test None) (.test self `(all (map ~test ~segment)) "subpattern" form segment))
    (.bind self variable.name segment)
    end)

  (defn #^ None clause [self #^ Any clause]
    "Add a guard, (:when test), or a binding, (:setv pattern value)."
    (if (= (get clause 0) :when)
        (.test self (get clause 1) "guard" (get clause 1))
        (let [[_ target code] clause]
          (if (and (isinstance target Symbol) (segment? target))
              (.bind self (str target) (.assign self `(tuple ~code)))
              (.match-item self target (.assign self code))))))

  (defn #^ Any computed [self #^ Any form]
    "Return the name of the value of the action ~x or ~@x, which may decline."
    (when (!= (len form) 2)
      (raise (QoError f"{(form-text form)} must hold one expression.")))
    (setv value (.assign self (get form 1)))
    (.test self `(is-not ~value DECLINE) "action" form)
    value)

  (defn #^ Any build [self #^ Any form]
    "Return code that makes the template `form`."
    (setv variable (element form))
    (cond
      (and variable (or variable.options (in variable.name ANONYMOUS)))
        (raise (QoError f"{(form-text form)} can be matched, but not made."))
      (or (segment? form) (headed? form "unquote-splice"))
        (raise (QoError f"the segment {(form-text form)} must stand inside parentheses."))
      variable form
      (headed? form "unquote") (.computed self form)
      (compound? form) (.build-items self form)
      True (literal form)))

  (defn #^ Any build-items [self #^ Sequence forms]
    "Return code for the tuple of the templates `forms`, with segments spliced in."
    (models.Tuple (lfor form forms
                        (cond
                          (headed? form "unquote-splice") `(unpack-iterable ~(.computed self form))
                          (and (isinstance form Symbol) (segment? form) (not-in (str form) ANONYMOUS))
                            `(unpack-iterable ~form)
                          True (.build self form)))))

  (defn #^ Any function [self #^ Any start #^ Any end #^ Any old #^ Any new]
    "Return the whole matcher. A rule that would change nothing does not apply."
    (setv made (.assign self new))
    (.test self `(_changes? ~old ~made) "result" '=> made)
    (setv code `(return #(~start ~end ~(.bindings self) ~made)))
    (for [step (reversed self.steps)]
      (setv code (step code)))
    `(fn [_term _start _watch] (setv _tries [0]) ~code None)))


(defn #^ Any compile-rule [#^ Any pattern #^ Sequence clauses #^ Any template]
  "Return the code of a rule's matcher. That of a `window?` takes a list, and looks from `start` on."
  (setv compiler (Compiler)
        window (window? pattern clauses template)
        [start end] [None None])
  (if window
      (setv inner (cut pattern 2 -1)
            fixed (sum (gfor form inner (not (segment? form))))
            start (.loop compiler `(range _start (- (len _term) ~(- fixed 1))))
            end (.match-items compiler inner '_term start False))
      (.match-item compiler pattern '_term))
  (for [clause clauses]
    (.clause compiler clause))
  (if window
      (.function compiler start end `(tuple (cut _term ~start ~end)) (.build-items compiler (cut template 2 -1)))
      (.function compiler start end '_term (.build compiler template))))
