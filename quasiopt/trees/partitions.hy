"Finding one's way among the spans of splits, in time that does not grow with how many values a variable has."

(import bisect [bisect-left bisect-right]
        collections.abc [Iterator Sequence]
        functools [cached-property]
        quasiopt.trees.spans [Span bit-positions])


(defn #^ tuple shape-key [#^ (get Sequence Span) spans]
  "Return a key for `spans` that hashes well. Python gives all the powers of two just 61 hashes."
  #(#* spans #* (lfor span spans (.bit-length span.bits))))


(defn #^ int widest [#^ (get Sequence Span) spans]
  "Return the place of the first of `spans` that has the most bits."
  (setv counts (lfor span spans (.bit-count span.bits)))
  (.index counts (max counts)))


(defn #^ (get Iterator (get tuple #(int int))) outlying-bits [#^ (get Sequence Span) spans #^ int rest]
  "Yield each bit of `spans` with the place of its span, but for the span at the place `rest`."
  (gfor [i span] (enumerate spans) :if (!= i rest) bit (bit-positions span.bits) #(bit i)))


(defclass SpanIndex []
  "The `spans` of a split, which cover a variable, indexed by their points and bits."

  (defn #^ None __init__ [self #^ (get Sequence Span) spans]
    (setv self.spans spans
          self.highs (lfor span spans :if (< span.low span.high) span.high)))

  (defn [cached-property] #^ int rest [self] (widest self.spans))
  (defn [cached-property] #^ dict places [self] (dict (outlying-bits self.spans self.rest)))

  (defn #^ (get Sequence int) overlapping [self #^ Span span]
    "Return the rising places of the spans that share a value with `span`."
    (setv [low high bits] span
          run (if (< low high)
                  (range (bisect-right self.highs low) (min (+ (bisect-left self.highs high) 1) (len self.highs)))
                  #()))
    (cond
      (not bits) run
      (< (* 8 (.bit-count bits)) (len self.spans))
        (sorted #{#* run #* (gfor bit (bit-positions bits) (.get self.places bit self.rest))})
      True (lfor [i other] (enumerate self.spans) :if (or (& bits other.bits) (in i run)) i))))


(defn #^ (get list (get tuple #(Span tuple))) value-groups [#^ (get Sequence (get Sequence Span)) shapes]
  "Return the groups of a one-of's values that none of `shapes` parts, sorted by their places in the shapes.

  With each come the pairs (shape, place) of the spans that hold it, leaving out each shape's `widest`."
  (setv rests (list (map widest shapes))
        #^ dict holders {}
        #^ dict groups {})
  (for [[which shape] (enumerate shapes)
        [bit i] (outlying-bits shape (get rests which))]
    (.append (.setdefault holders bit []) #(which i)))
  (for [[bit pairs] (.items holders)]
    (setv key (tuple pairs)
          (get groups key) (| (.get groups key 0) (<< 1 bit))))
  (when (setx left (- (sum (gfor span (get shapes 0) span.bits)) (sum (.values groups))))
    (setv (get groups #()) left))
  (defn #^ list order [#^ tuple pairs]
    [#* (gfor [which i] pairs (if (< i (get rests which)) #(-1 which i) #(1 (- which) i))) #(0)])
  (lfor pairs (sorted groups :key order) #((Span 0 0 (get groups pairs)) pairs)))
