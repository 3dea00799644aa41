"The terms of the merge stage, (points 30 50) and (groups (group calm) (group wild)), to and from spans."

(import collections [Counter]
        collections.abc [Iterable Sequence]
        itertools [pairwise]
        numbers [Real]
        typing [Any]
        quasiopt.productions.terms [items-of term-text]
        quasiopt.support.errors [QoError listing]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Span has-present?]
        quasiopt.trees.variables [OTHER Variable])


(defn #^ tuple groups-term [#^ Variable variable #^ (get Iterable Span) spans]
  "Return the term of a one-of's `spans`, where :other is the unlisted values and None the missing one."
  #("groups" #* (gfor span spans
                      #("group" #* (.values-in variable span) #* (if (& span.bits variable.other.bits) [OTHER] [])
                        #* (if (& span.bits MISSING-BIT) [None] [])))))


(defn #^ tuple body [#^ Any term #^ str head]
  "Return the items of `term` after its `head`."
  (setv items (items-of term))
  (when (not (and items (isinstance (get items 0) str) (= (get items 0) head)))
    (raise (QoError f"expected ({head} ...), not {(term-text term)}.")))
  (cut items 1 None))


(defn #^ bool real? [#^ Any item]
  "Tell whether `item` is a number, which may be one of numpy's."
  (isinstance item #(int float Real)))


(defn #^ list term-points [#^ Any term #^ float low #^ float high]
  "Return the points of `term`, which must rise from `low` to `high`. A (group ...) counts as its middle one."
  (setv #^ list groups (lfor item (body term "points") (if (real? item) #(item) (body item "group")))
        points (lfor group groups point group point))
  (for [point points]
    (cond
      (or (not (real? point)) (!= point point))
        (raise (QoError f"the point {(term-text point)} is not a number."))
      (not (<= low point high))
        (raise (QoError f"the point {point} is outside the range {low} to {high}."))))
  (for [[a b] (pairwise points) :if (> a b)]
    (raise (QoError f"the points {a} and {b} are out of order.")))
  (lfor group groups :if group (get group (// (- (len group) 1) 2))))


(defn #^ (get list Span) point-spans [#^ Variable variable #^ (get Sequence float) points #^ Span missing]
  "Return the spans that the rising `points` mark off. The missing value stays with the top of `missing`."
  (setv whole variable.whole
        ends [whole.low #* (dict.fromkeys (gfor point (map variable.point points) :if (< point whole.high) point))
              whole.high]
        joined (has-present? missing))
  (+ (lfor [low high] (pairwise ends)
           (Span low high (if (and joined (< low missing.high) (<= missing.high high)) MISSING-BIT 0)))
     (if (= missing ONLY-MISSING) [missing] [])))


(defn #^ (get list Span) group-spans [#^ Variable variable #^ Any term]
  "Return the spans of the groups of `term`, which must hold each value of `variable` once."
  (setv groups (lfor item (body term "groups") (body item "group"))
        spans (lfor group groups :if group (.group variable group))
        counts (Counter (gfor group groups value group value))
        wrong (lfor value (cut (get (groups-term variable [variable.whole]) 1) 1 None)
                    :if (!= (get counts value) 1)
                    value))
  (when wrong
    (raise (QoError f"each value of {variable.name !r} must be in just one group, and {(listing wrong)} is not.")))
  (sorted spans :key (fn [span] (= span ONLY-MISSING))))
