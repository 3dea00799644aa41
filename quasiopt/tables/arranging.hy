"Rules, each a condition on some variables and an action, as one tree."

(import bisect [bisect-left bisect-right]
        collections [Counter]
        collections.abc [Generator Iterable Iterator]
        functools [reduce]
        heapq [merge]
        itertools [pairwise]
        math [inf]
        operator [or_]
        typing [NamedTuple]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [unwind]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Leaf Node Split leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span has-present? interval meet narrowed]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [box-context descend]
        quasiopt.formulas.conditions [united]
        quasiopt.tables.conditions [complement])

;; The note tells a leaf where no rule holds from one whose rule says :undefined.
(setv GAP (leaf UNDEFINED :from #())
      MOST-GROUPS-TRIED 16
      MANY-TESTS 256)


(defclass Rule [NamedTuple]
  "A rule's `number`, its `outcome`, and the tests still to pass: pairs of a variable's position and its spans."
  #^ int number
  #^ Leaf outcome
  #^ tuple tests)


(defclass Conflict [QoError]
  "Two rules both hold in some situation, and their actions differ.")


(defn #^ (get tuple #(Node (get set int))) arrange [#^ (get list Rule) rules #^ Space space #^ bool first-wins
                                                    #^ Meter meter]
  "Return the tree of `rules`, and the numbers of those that decide some situation.

  Where several hold the first may win. Otherwise they must agree, and a rule decides only where it holds alone."
  (setv #^ (get set int) deciding (set))
  (defn #^ tuple problem [#^ Iterable candidates #^ Box box]
    ;; Only what the rules still test is kept of the box, so that pathways meet in the memo.
    (setv live (tuple (if first-wins (until-sure candidates) candidates))
          tested (sfor rule live [position _] rule.tests position))
    (.spend meter (/ (len live) 8))
    #(live (tuple (gfor [i span] (enumerate box) (if (in i tested) span (get space.whole i))))))
  (defn #^ Generator step [#^ tuple given]
    (setv [live box] given)
    (when (not live)
      (return GAP))
    (when (or first-wins (= (len live) 1))
      (.add deciding (. live [0] number)))
    (when (and (not first-wins) (setx pair (clashing live)))
      (raise (conflict (lfor rule rules :if (in rule.number pair) rule) space)))
    (setv found ((if first-wins first-outcome agreed-outcome) live deciding))
    (when found
      (return found))
    (setv [position halves] (best-cut live space box)
          v (get space position)
          #^ list branches [])
    (for [[spans part] (or (disjoint-parts live position v (get box position))
                           (gfor span halves #([span] (within live position span))))]
      (setv child (yield (problem part (narrowed box position (get spans 0)))))
      (.extend branches (gfor span spans #(span child))))
    (return (flat-split v branches)))
  #((unwind step (problem rules space.whole) meter) deciding))


(defn #^ (| dict None) gap-example [#^ Node root #^ Space space #^ Box box #^ Meter meter]
  "Return a situation in `box` where no rule holds, if there is one."
  (defn #^ Generator step [#^ tuple problem]
    (setv [node context] problem)
    (when (not (isinstance node Split))
      (return (if (is node GAP) {} None)))
    (for [[span part] (descend node context)]
      (setv found (yield part))
      (when (is-not found None)
        (return (| {node.variable span} found))))
    (return None))
  (setv spans (unwind step #(root (box-context root space box)) meter))
  (when (is-not spans None)
    (.example space (tuple (map spans.get space box)))))


(defn #^ (get Iterator Rule) until-sure [#^ (get Iterable Rule) rules]
  "Yield `rules` as far as the first that has no test left."
  (for [rule rules]
    (yield rule)
    (when (not rule.tests)
      (return))))


(defn #^ (| Leaf None) first-outcome [#^ tuple rules #^ set deciding]
  "Return the leaf of the first of `rules` to hold, if no test could change it or show that another rule is `deciding`."
  (setv last (get rules -1))
  (when (and (not last.tests) (all (gfor rule rules (and (is rule.outcome last.outcome) (in rule.number deciding)))))
    last.outcome))


(defn #^ (| Leaf None) agreed-outcome [#^ tuple rules #^ set deciding]
  "Like `first-outcome` for `rules` that are not `clashing`."
  (setv sure (lfor rule rules :if (not rule.tests) rule))
  (when (and sure (or (> (len sure) 1) (in (. sure [0] number) deciding)))
    (. sure [0] outcome)))


(defn #^ (| tuple None) clashing [#^ tuple rules]
  "Return the numbers of a rule that has no test left and of one with another outcome, if `rules` has such a pair."
  (setv sure (next (gfor rule rules :if (not rule.tests) rule) None))
  (when sure
    (next (gfor rule rules :if (is-not rule.outcome sure.outcome) #(sure.number rule.number)) None)))


(defn #^ Conflict conflict [#^ (get list Rule) pair #^ Space space]
  "Return the error for a `pair` of rules that overlap, with a situation in both."
  (setv [one other] pair
        box (gfor [i whole] (enumerate space.whole)
                  :setv [ours theirs] (gfor rule pair (.get (dict rule.tests) i [whole]))
                  (max (gfor span ours part (inside theirs span) part) :key has-present?)))
  (Conflict (+ f"rules {one.number} and {other.number} conflict, as both hold in {(.example space (tuple box))} "
               "and their actions differ.")))


(defn #^ (get tuple #(Span ...)) inside [#^ (get Iterable Span) spans #^ Span open]
  "Return the parts of `spans` that are in `open`."
  (tuple (filter None (united (gfor span spans (meet span open))))))


(defn #^ (get Iterator Rule) within [#^ tuple rules #^ int position #^ Span open]
  "Yield the `rules` that can hold where the variable at `position` is in `open`, with what is left to test."
  (for [rule rules]
    (setv tests (dict rule.tests))
    (when (in position tests)
      (setv spans (inside (get tests position) open))
      (cond
        (not spans) (continue)
        (= spans #(open)) (del (get tests position))
        True (setv (get tests position) spans)))
    (yield (Rule rule.number rule.outcome (tuple (.items tests))))))


(defn #^ list disjoint-parts [#^ tuple rules #^ int position #^ Variable v #^ Span open]
  "Return the spans of each distinct test of `v`, then the rest of `open`, each with the `rules` that can hold there.

  That divides a lookup table in one step. If two tests overlap, or they are few beside the rules that
  every part would copy, return nothing."
  (setv #^ dict groups {})
  (for [rule rules]
    (setv tests (dict rule.tests)
          own (.pop tests position None))
    (.append (.setdefault groups own []) (Rule rule.number rule.outcome (tuple (.items tests)))))
  (setv free (.pop groups None [])
        spans (sorted (gfor own groups span own span))
        bits (lfor span spans span.bits))
  (when (or (< (len groups) (min (len free) MANY-TESTS))
            (!= (sum bits) (reduce or_ bits))
            (any (gfor [one other] (pairwise (gfor span spans :if (< span.low span.high) span)) (> one.high other.low))))
    (return []))
  (setv rest (inside (complement (united spans) v) open))
  [#* (gfor [own group] (.items groups) #(own (merge group free))) #* (if rest [#(rest free)] [])])


(defn #^ tuple best-cut [#^ tuple rules #^ Space space #^ Box box]
  "Return the position of a variable and two spans of it: the cut that copies the fewest rules, and then the evenest.

  Taking off one rule at a time is quadratic, so among many tests, or with one variable left, only even cuts are tried."
  (setv #^ dict tests {})
  (for [rule rules
        [position spans] rule.tests]
    (.append (.setdefault tests position []) spans))
  (setv [_ _ position spans] (min (gfor [position conditions] (.items tests)
                                        :setv free (- (len rules) (len conditions))
                                        [low high spans] ((if (. space [position] ordered) point-cuts group-cuts)
                                                          conditions (get box position)
                                                          (or (= (len tests) 1) (> (len conditions) MANY-TESTS)))
                                        #((+ low high (* 2 free)) (abs (- low high)) position spans))))
  #(position spans))


(defn #^ Generator point-cuts [#^ list conditions #^ Span open #^ bool even]
  "Yield each cut of `open` at an end of `conditions`: how many reach each side, and the two spans."
  (setv reaches (lfor spans conditions
                      :setv present (< (. spans [0] low) (. spans [0] high))
                      #((if present (. spans [0] low) inf) (if present (. spans [-1] high) (- inf)) (. spans [-1] bits)))
        points (sorted (sfor spans conditions span spans :if (< span.low span.high) end [span.low span.high] end))
        margin (if even (// (max 0 (- (len points) 2)) 3) 0))
  (for [[below above] (if open.bits [#(0 MISSING-BIT) #(MISSING-BIT 0)] [#(0 0)])]
    (setv lows (sorted (gfor [low _ bit] reaches (if (& bit below) (- inf) low)))
          highs (sorted (gfor [_ high bit] reaches (if (& bit above) inf high))))
    (for [point #{#* (cut points margin (- (len points) margin)) open.high}]
      (when (or (< open.low point open.high) (and above (= point open.high)))
        (yield #((bisect-left lows point)
                 (if (= point open.high) (sum (gfor reach reaches (get reach 2))) (- (len highs) (bisect-right highs point)))
                 #((interval open.low point below) (interval point open.high above))))))))


(defn #^ Generator group-cuts [#^ list conditions #^ Span open #^ bool even]
  "Like `point-cuts` for a one-of: the commonest groups of values, half of all the groups together, or half the values."
  (setv groups (Counter (gfor [span] conditions span.bits))
        half 0)
  (for [bits (cut (sorted groups) (// (len groups) 2))]
    (|= half bits))
  (setv common (lfor [bits count] (.most-common groups MOST-GROUPS-TRIED)
                     :if (or (not even) (>= (* count MOST-GROUPS-TRIED) (len conditions)))
                     bits))
  (for [bits [half #* common #* (if even [(lower-half open.bits)] [])] :if (< 0 bits open.bits)]
    (yield #((sum (gfor [own count] (.items groups) :if (& own bits) count))
             (sum (gfor [own count] (.items groups) :if (& own (bnot bits)) count))
             #((Span 0 0 bits) (Span 0 0 (- open.bits bits)))))))


(defn #^ int lower-half [#^ int bits]
  "Return those of `bits` that are under the middle of the lowest and the highest."
  (& bits (- (<< 1 (// (+ (.bit-length (& bits (- bits))) (.bit-length bits)) 2)) 1)))
