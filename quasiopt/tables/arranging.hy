"Rules, each a condition on some variables and an action, as one tree."

(import bisect [bisect-left bisect-right]
        collections [Counter]
        collections.abc [Generator]
        math [inf]
        typing [Any NamedTuple]
        quasiopt.support.collector [uncollected]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [unwind]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span interval meet narrowed]
        quasiopt.formulas.conditions [united])

;; A leaf with this note has no action as no rule holds. Where two clash, the note holds their numbers.
(setv GAP (leaf UNDEFINED :from #())
      MOST-GROUPS-TRIED 16)


(defclass Rule [NamedTuple]
  "A rule's `number`, its `outcome`, and the tests still to pass: pairs of a variable's position and its spans."
  #^ int number
  #^ Leaf outcome
  #^ tuple tests)


(defn #^ Node arrange [#^ (get list Rule) rules #^ Space space #^ bool first-wins]
  "Return the tree of `rules`. Where several hold the first may win, and otherwise they must agree."
  (setv meter (Meter "Turning the rules into a tree" "Rules that overlap less make a smaller one."))
  (defn #^ tuple problem [#^ list live #^ Box box]
    ;; Only what the rules still test is kept of the box, so that pathways meet in the memo.
    (setv tested (sfor rule live [position _] rule.tests position))
    #((tuple live) (tuple (gfor [i span] (enumerate box) (if (in i tested) span (get space.whole i))))))
  (defn #^ Generator step [#^ tuple given]
    (setv [live box] given
          found (outcome live first-wins))
    (when found
      (return found))
    (.spend meter (/ (len live) 8))
    (setv [position spans] (best-cut live space box)
          #^ list branches [])
    (for [span spans]
      (.append branches #(span (yield (problem (within live position span first-wins) (narrowed box position span))))))
    (return (flat-split (get space position) branches)))
  (for [[position span] (enumerate space.whole)]
    (setv rules (within rules position span first-wins)))
  (with [(uncollected)]
    (unwind step (problem rules space.whole) meter)))


(defn #^ (| Leaf None) outcome [#^ tuple rules #^ bool first-wins]
  "Return the leaf that `rules` come to without another test, if they do."
  (setv sure (lfor rule rules :if (not rule.tests) rule)
        rival (next (gfor rule sure :if (is-not rule.outcome (. sure [0] outcome)) rule) None))
  (cond
    (not rules) GAP
    (not sure) None
    (and first-wins (not (. rules [0] tests))) (. rules [0] outcome)
    (and rival (not first-wins)) (leaf UNDEFINED :from #((. sure [0] number) rival.number))
    (all (gfor rule rules (is rule.outcome (. sure [0] outcome)))) (. sure [0] outcome)
    True None))


(defn #^ (get list Rule) within [#^ Any rules #^ int position #^ Span open #^ bool first-wins]
  "Return the `rules` that can hold where the variable at `position` is in `open`, with what is left to test."
  (setv live [])
  (for [rule rules]
    (setv tests (dict rule.tests))
    (when (in position tests)
      (setv spans (tuple (filter None (united (gfor span (get tests position) (meet span open))))))
      (cond
        (not spans) (continue)
        (= spans #(open)) (del (get tests position))
        True (setv (get tests position) spans)))
    (.append live (Rule rule.number rule.outcome (tuple (.items tests))))
    (when (and first-wins (not tests))
      (break)))
  live)


(defn #^ tuple best-cut [#^ tuple rules #^ Space space #^ Box box]
  "Return the position of a variable and two spans of it: the cut that copies the fewest rules, and then the evenest."
  (setv #^ dict tests {})
  (for [rule rules
        [position spans] rule.tests]
    (.append (.setdefault tests position []) spans))
  (setv [_ _ position spans] (min (gfor [position conditions] (.items tests)
                                        :setv free (- (len rules) (len conditions))
                                        [low high spans] ((if (. space [position] ordered) point-cuts group-cuts)
                                                          conditions (get box position))
                                        #((+ low high (* 2 free)) (abs (- low high)) position spans))))
  #(position spans))


(defn #^ Generator point-cuts [#^ list conditions #^ Span open]
  "Yield each cut of `open` at an end of `conditions`: how many reach each side, and the two spans."
  (setv reaches (lfor spans conditions
                      :setv present (< (. spans [0] low) (. spans [0] high))
                      #((if present (. spans [0] low) inf) (if present (. spans [-1] high) (- inf)) (. spans [-1] bits)))
        points (sfor spans conditions span spans :if (< span.low span.high) end [span.low span.high] end))
  (for [[below above] (if open.bits [#(0 MISSING-BIT) #(MISSING-BIT 0)] [#(0 0)])]
    (setv lows (sorted (gfor [low _ bit] reaches (if (& bit below) (- inf) low)))
          highs (sorted (gfor [_ high bit] reaches (if (& bit above) inf high))))
    (for [point (| points #{open.high})]
      (when (or (< open.low point open.high) (and above (= point open.high)))
        (yield #((bisect-left lows point)
                 (if (= point open.high) (sum (gfor reach reaches (get reach 2))) (- (len highs) (bisect-right highs point)))
                 #((interval open.low point below) (interval point open.high above))))))))


(defn #^ Generator group-cuts [#^ list conditions #^ Span open]
  "Like `point-cuts` for a one-of: the commonest groups of values, and half of all the groups together."
  (setv groups (Counter (gfor [span] conditions span.bits))
        half 0)
  (for [bits (cut (sorted groups) (// (len groups) 2))]
    (|= half bits))
  (for [bits [half #* (dict (.most-common groups MOST-GROUPS-TRIED))] :if (< 0 bits open.bits)]
    (yield #((sum (gfor [own count] (.items groups) :if (& own bits) count))
             (sum (gfor [own count] (.items groups) :if (& own (bnot bits)) count))
             #((Span 0 0 bits) (Span 0 0 (- open.bits bits)))))))
