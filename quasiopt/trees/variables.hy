"Decision variables: their values, and the numeric codes that stand for them."

(import collections.abc [Iterable]
        itertools [count]
        math [ceil inf isfinite isnan nan nextafter]
        typing [Any]
        weakref [WeakValueDictionary]
        hy.models [Keyword]
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.trees.actions [as-action spelling-key]
        quasiopt.trees.spans [MISSING-BIT NOTHING Span holds? members])

(setv KINDS #("int" "real" "rank" "one-of")
      ;; Codes are doubles, which count exactly up to here.
      LARGEST-INT (- (** 2 53) 1)
      TRUTH-WORDS #("yes" "no" "true" "false")
      PLAIN-TYPES (frozenset [int float str bool (type None)])
      ;; Stands for all the values that an open one-of does not list.
      OTHER (Keyword "other"))


(defclass Variable []
  "One decision variable. They are interned, so make one with `variable`.

  `low` and `high` bound its codes. With `unbounded` they only weight volume.
  `missing` is None, or the share of volume at which the value is missing.

  An `open` one-of takes values that are not among its `values`. They share the next code and
  the span `other`, which has no volume. An open int takes a fraction as the next whole number up."

  (setv __slots__ #("name" "kind" "low" "high" "values" "unbounded" "missing" "open"
                    "ordered" "other" "whole" "codes" "numerals" "__weakref__"))

  (defn #^ None __init__ [self #^ str name #^ str kind #^ float low #^ float high #^ tuple values
                          #^ bool unbounded #^ (| float None) missing #^ bool open]
    (setv bit (if (is missing None) 0 MISSING-BIT)
          self.name name
          self.kind kind
          self.low low
          self.high high
          self.values values
          self.unbounded unbounded
          self.missing missing
          self.open open
          self.ordered (!= kind "one-of")
          self.other (if (and open values) (Span 0 0 (<< 2 (len values))) NOTHING)
          self.codes (dfor [code value] (enumerate values) value code)
          self.numerals (frozenset (gfor value values :if (not (isinstance value str)) (str value)))
          self.whole (cond
                       (not self.ordered) (Span 0 0 (| bit self.other.bits (- (<< 2 (len values)) 2)))
                       unbounded (Span (- inf) inf bit)
                       True (Span (.below self low) high bit))))

  (defn #^ str __repr__ [self]
    f"<{self.kind} variable {self.name !r}>")

  (defn #^ tuple __reduce__ [self]
    #(variable #(self.name self.kind (.domain self) self.unbounded self.missing self.open)))

  (defn #^ "Variable" changed [self #^ Any #** changes]
    "Return this variable with other values for some arguments of `variable`."
    (setv #^ (get dict #(str Any)) own {"name" self.name "kind" self.kind "domain" (.domain self)
                                        "unbounded" self.unbounded "missing" self.missing "open" self.open})
    (variable #** (| own changes)))

  (defn #^ "Variable" as-real [self]
    "Return this int as a real over the same range, which tells its fractions apart."
    (.changed self :kind "real" :open False))

  (defn #^ "Variable" listing [self #^ Iterable values]
    "Return this variable with those of `values` that it takes as unlisted ones added to its list."
    (if self.other (.changed self :domain (dict.fromkeys [#* self.values #* (filter self.other? values)])) self))

  (defn [property] #^ int code-count [self]
    "How many codes its named values have, with the one for unlisted values."
    (+ (len self.values) (bool self.other)))

  (defn [property] #^ bool unrestricted [self]
    "Whether it takes every value of its sort, and a missing one."
    (and (is-not self.missing None)
         (or self.open (= self.kind "real"))
         (or self.unbounded (bool self.values))))

  (defn #^ tuple domain [self]
    "Return the named values, or else the two ends of the range."
    (or self.values #(self.low self.high)))

  (defn #^ float below [self #^ float code]
    "Return the greatest code under `code`, so that x < code is x <= (below code)."
    (if (= self.kind "real") (nextafter code (- inf)) (- code 1)))

  (defn #^ float above [self #^ float code]
    "Return the least code over `code`."
    (if (= self.kind "real") (+ (nextafter code inf) 0.0) (+ code 1)))

  (defn #^ float code [self #^ Any value]
    "Return the code of `value`, or refuse a value outside the space."
    (when (not-in (type value) PLAIN-TYPES)
      (import quasiopt.trees.values [plain-cell])
      (try
        (setv value (plain-cell value))
        (except [QoError]
          (raise (QoError f"{self.name !r} must be text, a number, True, False or None, not {(glimpse value)}.") :from None))))
    (cond
      (and (is-not value None) (= value value)) (if self.values (.named-code self value) (.number-code self value))
      (is self.missing None) (raise (QoError f"{self.name !r} is missing, which its space does not allow."))
      True nan))

  (defn #^ int named-code [self #^ Any value]
    "Return the code of `value`, which may be unlisted if the variable is open."
    (setv plain (as-action value))
    (if (and self.open (not-in plain self.codes) (.other? self plain))
        (len self.values)
        (.listed-code self plain)))

  (defn #^ int listed-code [self #^ Any value]
    "Return the position of `value` among the named values."
    (setv plain (as-action value))
    (when (not-in plain self.codes)
      (raise (QoError f"{plain !r} is not a value of {self.name !r}. {(suggestion plain self.values)}")))
    (get self.codes plain))

  (defn #^ bool other? [self #^ Any value]
    "Tell whether the unlisted `value` is another value, and not 7 given for \"7\" or the reverse.

    Nor is it what a library or a user could mean for a listed value: its code, a code with a fraction, or True for yes."
    (match value
      (str) (not-in value self.numerals)
      (| (int) (float))
        (not (or (in (str value) self.codes)
                 (cond
                   self.numerals (and (< (abs value) inf) (in (int value) self.codes) (> (len self.values) 2))
                   (and (isinstance value bool) (any (gfor one self.values (in (.lower one) TRUTH-WORDS)))) True
                   True (and (< -1 value (len self.values)) (> (len self.values) 1) (not (any (map str.isdigit self.values)))))))
      _ False))

  (defn #^ float number-code [self #^ Any value]
    "Return `value` as an int or float within the range."
    (cond
      (not (and (isinstance value #(int float)) (< -1.7e308 value 1.7e308)))
        (raise (QoError f"{self.name !r} must be a finite number, not {value !r}."))
      (and (= self.kind "int") (not self.open) (% value 1))
        (raise (QoError f"{self.name !r} must be a whole number, not {value !r}."))
      (not (or self.unbounded (<= self.low value self.high)))
        (raise (QoError f"{self.name !r} is {value !r}, outside its range of {self.low} to {self.high}.")))
    (if (= self.kind "int") (ceil value) (float value)))

  (defn #^ Any value [self #^ float code]
    "Return the value that `code` stands for. For the unlisted values, that is one of them."
    (cond
      (isnan code) None
      (and self.other (= code (len self.values))) (.unlisted-example self)
      self.values (get self.values (int code))
      (and (= self.kind "int") (isfinite code)) (int code)
      True (float code)))

  (defn #^ Any unlisted-example [self]
    "Return a value that is not listed, of the sort that is."
    (next (gfor n (count 1)
                :setv value (cond
                              (any (gfor one self.values (isinstance one str))) (if (= n 1) "other" f"other {n}")
                              (and (= n 1) (isinstance (get self.values 0) bool)) (not (get self.values 0))
                              True (- n 1))
                :if (not-in value self.codes)
                value)))

  (defn #^ float point [self #^ float number]
    "Return the demarcation point that divides the codes as x <= `number` does."
    (if (or (= self.kind "real") (not (isfinite number)))
        (+ (float number) 0.0)
        (int (// number 1))))

  (defn #^ Span group [self #^ Iterable values]
    "Return the span of these listed `values` of a one-of. None is the missing value, and OTHER the unlisted ones."
    (Span 0 0 (sum (sfor value values
                         (cond
                           (and self.other (isinstance value Keyword) (= value OTHER)) self.other.bits
                           (and (is value None) (isnan (.code self value))) MISSING-BIT
                           True (<< 2 (.listed-code self value)))))))

  (defn #^ Span listed [self #^ Span span]
    "Return `span` without the unlisted values."
    (if self.other (Span 0 0 (& span.bits (bnot self.other.bits))) span))

  (defn #^ list values-in [self #^ Span span]
    "Return the listed values that `span` holds."
    (lfor code (if self.ordered (range (+ (int span.low) 1) (+ (int span.high) 1)) (members (.listed self span)))
          (get self.values code)))

  (defn #^ list values-outside [self #^ Span span]
    "Return the listed values of a one-of that `span` does not hold."
    (.values-in self (Span 0 0 (- self.whole.bits span.bits))))

  (defn #^ float share [self #^ Span span]
    "Return the share of this variable's volume that `span` holds."
    (setv missing (or self.missing 0.0)
          bottom (if (= self.kind "real") self.low (- self.low 1))
          present (cond
                    (not self.ordered) (/ (.bit-count (>> (. self (listed span) bits) 1)) (len self.values))
                    (= bottom self.high) (float (holds? span bottom))
                    True (/ (max 0 (- (min span.high self.high) (max span.low bottom)))
                            (- self.high bottom))))
    (+ (* (- 1 missing) present) (* missing (& span.bits MISSING-BIT))))

  (defn #^ float example [self #^ Span span]
    "Return the code of a plain-looking value in `span`, near its middle."
    (setv low (max span.low (.below self self.low))
          high (min span.high self.high))
    (cond
      (> span.bits MISSING-BIT) (next (members span))
      (= span.low span.high) nan
      (>= low high) (if (< span.high self.low)
                        span.high
                        (min span.high (max (+ span.low 1) (.above self span.low))))
      (!= self.kind "real") (// (+ low 1 high) 2)
      True (next (gfor digits (range 1 18)
                       :setv code (float (format (+ (/ low 2) (/ high 2)) f".{digits}g"))
                       :if (and (< low code) (<= code high))
                       code)
                 high))))


(setv #^ (get WeakValueDictionary #(tuple Variable)) INTERNED (WeakValueDictionary))


(defn #^ Variable variable [#^ str name #^ str kind #^ Iterable domain
                            #^ bool [unbounded False] #^ (| float None) [missing None] #^ bool [open False]]
  "Return the variable whose `domain` is its named values, or the two ends of its range."
  (when (not (and (isinstance name str) name))
    (raise (QoError f"A variable's name must be text, not {name !r}.")))
  (when (not-in kind KINDS)
    (raise (QoError f"{name !r} has the unknown kind {kind !r}. {(suggestion kind KINDS)}")))
  (when (not (or (is missing None) (and (isinstance missing #(int float)) (<= 0 missing) (< missing 1))))
    (raise (QoError f"The missing share of {name !r} must be from 0 to under 1, not {missing !r}.")))
  (setv given (as-action (list domain))
        numeric (in kind #("int" "real"))
        values (if numeric #() (checked-values name given))
        [low high] (if numeric (checked-range name kind given) #(0 (- (len values) 1)))
        share (if (is missing None) None (float missing)))
  (when (and unbounded (not numeric))
    (raise (QoError f"{name !r} has named values, so it cannot be unbounded. A one-of can be :open.")))
  (when (and open (in kind #("real" "rank")))
    (raise (QoError f"{name !r} is a {kind}, so it cannot be open. Only a one-of or an int can.")))
  (.setdefault INTERNED #((str name) kind low high (spelling-key values) unbounded share open)
               (Variable (str name) kind low high values unbounded share open)))


(defn #^ tuple checked-values [#^ str name #^ tuple values]
  "Return `values` if they can be the named values of a variable."
  (when (not (and values (all (gfor value values (isinstance value #(str int float))))))
    (raise (QoError f"{name !r} needs values that are text, numbers, True or False, not [{(listing values)}].")))
  (when (< (len (set values)) (len values))
    (raise (QoError f"{name !r} lists a value twice: {(listing values)}.")))
  values)


(defn #^ (get tuple #(float float)) checked-range [#^ str name #^ str kind #^ tuple ends]
  "Return `ends` in the type of `kind`, if they make a range."
  (setv largest (if (= kind "int") LARGEST-INT 1e300))
  (when (not (and (= (len ends) 2) (all (gfor end ends (in (type end) #(int float))))))
    (raise (QoError f"{name !r} needs a low and a high number, not [{(listing ends)}].")))
  (setv [low high] ends)
  (cond
    (> low high) (raise (QoError f"The range of {name !r} is empty: {low} is above {high}."))
    (not (<= (- largest) low high largest))
      (raise (QoError (+ f"The range of {name !r} must lie within ±{largest}. For no limit, "
                         "give its usual range and mark it unbounded.")))
    (= kind "real") #((+ low 0.0) (+ high 0.0))
    (or (% low 1) (% high 1)) (raise (QoError f"{name !r} is an int, so its range needs whole numbers."))
    True #((int low) (int high))))
