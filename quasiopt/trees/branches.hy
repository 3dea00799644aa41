"Checking the labels on the branches of one split as it is read."

(import typing [Any]
        hy.models [Keyword]
        quasiopt.support.errors [QoError listing]
        quasiopt.trees.nodes [MISSING completed]
        quasiopt.trees.spans [MISSING-BIT NOTHING ONLY-MISSING Span has-present? interval]
        quasiopt.trees.syntax [Form FormError]
        quasiopt.trees.variables [Variable])


(defn #^ tuple read-spans [#^ Variable variable #^ Form split]
  "Return the spans that the branches of `split` state, the same completed, and the spans that they leave out."
  (for [branch (cut split 2 None)]
    (when (not (and (isinstance branch Form) (> (len branch) 1) (isinstance (get branch -1) Form)))
      (raise (FormError (. (if (isinstance branch Form) branch split) at)
                        "expected a branch: a point or a list of values, then a tree, as in (40 (act fold))."))))
  (with-gaps variable (stated-spans variable (cut split 2 None))))


(defn #^ tuple with-gaps [#^ Variable variable #^ (get list Span) given]
  "Return the spans `given`, the same completed, and the spans of `variable` that they leave out."
  (setv whole variable.whole
        top (max (gfor span given :if (< span.low span.high) span.high) :default whole.low)
        holes [(interval top whole.high) (Span 0 0 (- whole.bits (sum (gfor span given span.bits))))])
  #(given (completed variable given) (list (filter None holes))))


(defn #^ (| tuple None) read-plain-spans [#^ Variable variable #^ (get list Form) branches]
  "Do as `read-spans` does, but quickly, if the labels are rising numbers within the range, and one may have :missing.

  That is nearly every split in a large file. For any other, return None."
  (setv [low top missing] variable.whole
        real (= variable.kind "real")
        given [])
  (when variable.values
    (return None))
  (for [branch branches]
    (when (not (and (is (type branch) Form)
                    (or (= (len branch) 2) (and missing (= (len branch) 3) (= (get branch 1) MISSING)))
                    (is (type (get branch -1)) Form)
                    (or (is (type (setx point (get branch 0))) int) (and (is (type point) float) (or real (= point top Inf))))
                    (< low point) (<= point top) (or (< -1e15 point 1e15) (= point top))))
      (return None))
    (.append given (tuple.__new__ Span #(low (setx low (if real (+ point 0.0) point)) (- (len branch) 2))))
    (-= missing (- (len branch) 2)))
  (cond
    missing (with-gaps variable given)
    (= low top) #(given (tuple given) #())
    True #(given #(#* (cut given -1) (tuple.__new__ Span #((get given -1 0) top (get given -1 2))))
           #((tuple.__new__ Span #(low top 0))))))


(defn #^ (get list Span) stated-spans [#^ Variable variable #^ (get list Form) branches]
  "Return the span of each branch, and refuse those that overlap or are out of order."
  (setv spans []
        low variable.whole.low
        taken 0)
  (for [branch branches]
    (try
      (setv span (stated-span variable (cut branch -1) low))
      (when (& span.bits taken)
        (raise (QoError f"overlap: {(named variable (Span 0 0 (& span.bits taken)))} is in two branches.")))
      (when (and (= span ONLY-MISSING) (is-not branch (get branches -1)))
        (raise (QoError "a branch for :missing alone must come last.")))
      (except [error QoError]
        (raise (FormError branch.at (str error)) :from None)))
    (.append spans span)
    (|= taken span.bits)
    (setv low span.high))
  spans)


(defn #^ Span stated-span [#^ Variable variable #^ list label #^ float low]
  "Return the span that `label` states, for a branch that starts above `low`."
  (setv end (next (gfor [i item] (enumerate label) :if (isinstance item Keyword) i) (len label))
        bits (sum (sfor mark (cut label end None) (marked-bit variable mark)))
        span (match (cut label end)
               [] NOTHING
               [(Form) :as values] :if (and values (not variable.ordered)) (stated-group variable values)
               [point] :if (and variable.ordered (not (isinstance point Form)))
                 (Span low (stated-point variable point low) 0)
               _ (raise (QoError (if variable.ordered
                                     f"a branch of {variable.name !r} starts with one value, its upper point."
                                     f"a branch of {variable.name !r} starts with a list of values, such as ({(get variable.values 0)}).")))))
  (Span span.low span.high (| span.bits bits)))


(defn #^ int marked-bit [#^ Variable variable #^ Any mark]
  "Return the bit of the values that `mark`, :missing or :other, gives to a branch."
  (match mark
    :missing :if (is-not variable.missing None) MISSING-BIT
    :other :if variable.other variable.other.bits
    _ (raise (QoError (+ f"{mark} has no place here. A branch may be marked :missing if the space gives "
                         f"{variable.name !r} :missing, and :other if it is an :open one-of.")))))


(defn #^ Span stated-group [#^ Variable variable #^ Form values]
  "Return the span of a one-of's `values`."
  (when (not (all (gfor value values (isinstance value #(str int float)))))
    (raise (QoError f"expected a flat list of values of {variable.name !r}. :missing and :other stand after the list.")))
  (.group variable values))


(defn #^ float stated-point [#^ Variable variable #^ Any point #^ float low]
  "Return the code of the demarcation point `point`, which must be above `low`."
  (when (not (isinstance point #(str int float)))
    (raise (QoError f"{point} is not a value of {variable.name !r}.")))
  (when (and variable.open (isinstance point float) (< point Inf) (% point 1))
    (raise (QoError f"a point of {variable.name !r} must be a whole number, not {point !r}.")))
  (setv code (if (and variable.unbounded (= point Inf)) point (.point variable (.code variable point))))
  (when (<= code low)
    (raise (QoError (+ f"{(if (= code low) "overlap" "out of order")}: the point {point !r} of {variable.name !r} "
                       f"must be above the {(.value variable low) !r} before it."))))
  code)


(defn #^ str named [#^ Variable variable #^ Span span]
  "Return the values of `span` in words."
  (cond
    (not (has-present? span)) f"a missing {variable.name !r}"
    (not (has-present? (.listed variable span))) f"the unlisted values of {variable.name !r}, which :other marks"
    variable.values f"{variable.name !r} = {(listing (.values-in variable span))}"
    (= span.low variable.whole.low) f"{variable.name !r} up to {span.high}"
    True f"{variable.name !r} above {span.low} and up to {span.high}"))


(defn #^ str uncovered [#^ Variable variable #^ Span span]
  "Return the message for a gap."
  f"gap: this split has no branch for {(named variable span)}.")
