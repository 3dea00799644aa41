"Boxes as comparisons: the terms of a formula, their length, and their s-expression.

A formula's s-expression is True, False, or a tuple: (and ...), (or ...), (not f),
(<= x 5), (< 1 x 5), (= x 3), (in x value ...) or (missing x). A comparison is false
of a missing value."

(import collections.abc [Iterable Sequence]
        typing [Any]
        quasiopt.support.limits [check-time]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span has-present? hull]
        quasiopt.trees.variables [Variable])

;; A term is an AND over the variables. Each has one or more spans, and lies in any of them.
(setv Term (get tuple #((get tuple #(Span ...)) ...)))


(defn #^ (get tuple #(str float)) lower-bound [#^ Variable variable #^ float low]
  "Return the comparison that x > `low` is, as an operator and a number, in its shorter spelling."
  (setv first (.above variable low))
  (if (or (!= variable.kind "real") (< (len (repr first)) (len (repr low)))) #(">=" first) #(">" low)))


(defn #^ (get tuple #(str float)) upper-bound [#^ Variable variable #^ float high]
  "Like `lower-bound`, for x <= `high`."
  (setv beyond (.above variable high))
  (if (and (= variable.kind "real") (< (len (repr beyond)) (len (repr high)))) #("<" beyond) #("<=" high)))


(defn #^ list present-parts [#^ Variable variable #^ Span span]
  "Return the comparisons that together pick out the values of `span` that are not missing."
  (setv name variable.name
        whole variable.whole
        bounds (cond
                 (and (= (cut span 2) (cut whole 2)) (= (| span.bits MISSING-BIT) (| whole.bits MISSING-BIT))) []
                 (& span.bits variable.other.bits) [#("not" #("in" name #* (.values-outside variable span)))]
                 variable.values [#("in" name #* (.values-in variable span))]
                 True (+ (lfor [op number] [(lower-bound variable span.low)] :if (> span.low whole.low) #(op name number))
                         (lfor [op number] [(upper-bound variable span.high)] :if (< span.high whole.high) #(op name number)))))
  (if (and (= (len bounds) 2) (= (.above variable span.low) span.high)) [#("=" name span.high)] bounds))


(defn #^ Any joined [#^ str word #^ Iterable parts]
  "Return the AND or OR of `parts`, flattened."
  (setv neutral (= word "and")
        flat (lfor part parts
                   :if (is-not part neutral)
                   item (if (and (isinstance part tuple) (= (get part 0) word)) (cut part 1 None) [part])
                   item))
  (match flat
    [] neutral
    [only] only
    _ #(word #* flat)))


(defn #^ Any condition [#^ Variable variable #^ (get Sequence Span) spans]
  "Return the formula that `variable` lies in one of `spans`."
  (setv missing #("missing" variable.name)
        optional (any (gfor span spans (& span.bits MISSING-BIT)))
        present (joined "or" (gfor span spans :if (has-present? span) (joined "and" (present-parts variable span)))))
  (cond
    (= (list spans) [variable.whole]) True
    (is present True) #("not" missing)
    ;; A missing value is in no list, so it passes the test that the unlisted values pass.
    (any (gfor span spans (& span.bits variable.other.bits)))
      (if (or optional (is variable.missing None)) present (joined "and" [present #("not" missing)]))
    optional (joined "or" [present missing])
    True present))


(defn #^ Any terms-sexp [#^ Space space #^ (get Sequence Term) terms]
  "Return the s-expression of the OR of `terms`."
  (joined "or" (gfor term terms (joined "and" (map condition space term)))))


(defn #^ list comparisons-in [#^ Any sexp]
  "Return the comparisons in the formula `sexp`, with repeats."
  (cond
    (not (and (isinstance sexp tuple) sexp)) []
    (in (get sexp 0) #("and" "or" "not")) (lfor part (cut sexp 1 None) found (comparisons-in part) found)
    True [sexp]))


(defn #^ int comparison-count [#^ Any sexp]
  "Return the number of comparisons in the formula `sexp`."
  (len (comparisons-in sexp)))


(defn #^ int box-comparisons [#^ Space space #^ Box box]
  "Return the number of comparisons that it takes to state `box`."
  (sum (gfor [variable span] (zip space box)
             :if (!= span variable.whole)
             (comparison-count (condition variable [span])))))


(defn #^ (get tuple #(Span ...)) united [#^ (get Iterable Span) spans]
  "Return the union of `spans` as the fewest spans, rising."
  (setv #^ list merged []
        missing 0)
  (for [span (sorted spans)]
    (|= missing (& span.bits MISSING-BIT))
    (when (has-present? span)
      (setv present (._replace span :bits (& span.bits (bnot MISSING-BIT))))
      (if (and merged (<= span.low (. merged [-1] high)))
          (setv (get merged -1) (hull (get merged -1) present))
          (.append merged present))))
  (tuple (if merged
             [#* (cut merged -1) (hull (get merged -1) (Span 0 0 missing))]
             [(Span 0 0 missing)])))


(defn #^ (get list Term) factored [#^ Space space #^ (get Sequence Box) boxes]
  "Return `boxes` as terms, where those that differ in one variable alone share a term."
  (setv #^ list terms (lfor box boxes (tuple (gfor span box #(span))))
        before None)
  (while (!= (len terms) before)
    (setv before (len terms))
    (for [axis (range (len space))]
      (check-time)
      (setv #^ dict groups {})
      (for [term terms]
        (.append (.setdefault groups #((cut term axis) (cut term (+ axis 1) None)) []) (get term axis)))
      (when (< (len groups) (len terms))
        (setv terms (lfor [[left right] parts] (.items groups)
                          #(#* left (united (gfor part parts span part span)) #* right))))))
  terms)
