"Sets of one variable's values, with one algebra for all four kinds.

An ordered variable uses the interval (low, high], where a rank's values count 0, 1, 2...
A one-of uses bit i + 1 for its value i. If it is open, the next bit is for all unlisted values.
Bit 0 is the missing value, for every kind.
A box is a tuple of spans, one for each variable in the space's order."

(import collections.abc [Iterable Iterator]
        math [isnan]
        typing [NamedTuple])

(setv MISSING-BIT 1)


(defclass Span [NamedTuple]
  "An interval and a set of bits. An empty interval is always (0, 0]. An empty span is false."
  #^ float low
  #^ float high
  #^ int bits

  (defn #^ bool __bool__ [self]
    (or (< self.low self.high) (!= self.bits 0))))


(setv Box (get tuple #(Span ...))
      NOTHING (Span 0 0 0)
      ONLY-MISSING (Span 0 0 MISSING-BIT))


(defn #^ Span interval [#^ float low #^ float high #^ int [bits 0]]
  "Return the span (`low`, `high`], which may be empty."
  (if (< low high) (Span low high bits) (Span 0 0 bits)))


(defn #^ Span meet [#^ Span a #^ Span b]
  "Return the values in both `a` and `b`."
  ;; Every walk calls this, and spelling it out is much quicker than max, min and `interval`.
  (setv [low high bits] a
        [other-low other-high other-bits] b
        low (if (> other-low low) other-low low)
        high (if (< other-high high) other-high high))
  (tuple.__new__ Span (if (< low high) #(low high (& bits other-bits)) #(0 0 (& bits other-bits)))))


(defn #^ Span hull [#^ Span a #^ Span b]
  "Return the least span that holds `a` and `b`."
  (cond
    (= a.low a.high) (Span b.low b.high (| a.bits b.bits))
    (= b.low b.high) (Span a.low a.high (| a.bits b.bits))
    True (Span (min a.low b.low) (max a.high b.high) (| a.bits b.bits))))


(defn #^ bool has-present? [#^ Span span]
  "Tell whether `span` holds any value but the missing one."
  (or (< span.low span.high) (> span.bits MISSING-BIT)))


(defn #^ bool holds? [#^ Span span #^ float code]
  "Tell whether `span` holds the value with this `code`, which is NaN for the missing one."
  (cond
    (isnan code) (bool (& span.bits MISSING-BIT))
    (> span.bits MISSING-BIT) (bool (& span.bits (<< 2 (int code))))
    True (and (< span.low code) (<= code span.high))))


(defn #^ (get Iterator int) bit-positions [#^ int bits]
  "Yield the position of each of `bits`, rising."
  (while bits
    (yield (- (.bit-length (& bits (- bits))) 1))
    (&= bits (- bits 1))))


(defn #^ (get Iterator int) members [#^ Span span]
  "Yield the codes of the values that a one-of's `span` holds."
  (bit-positions (>> span.bits 1)))


(defn #^ tuple inner-points [#^ (get Iterable Span) spans]
  "Return the demarcation points between the rising `spans`. A one-of has none."
  (tuple (cut (lfor span spans :if (< span.low span.high) span.high) -1)))


(defn #^ Box narrowed [#^ Box box #^ int position #^ Span span]
  "Return `box` with `span` at `position`."
  (+ (cut box position) #(span) (cut box (+ position 1) None)))
