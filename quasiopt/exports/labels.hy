"Branches and actions in a few words, for pictures and summaries."

(import math [log10]
        typing [Any]
        quasiopt.exports.cascades [bound]
        quasiopt.support.reports [inert]
        quasiopt.trees.actions [UNDEFINED AnyOf Mix Offers action-order shares]
        quasiopt.trees.nodes [Leaf]
        quasiopt.trees.spans [MISSING-BIT Span has-present?]
        quasiopt.trees.variables [Variable])

(setv SIGNS {"<=" "≤" ">=" "≥" "<" "<" ">" ">"}
      MOST-LISTED 12)


(defn #^ str one-line [#^ object thing]
  "Return the text of `thing` with line ends and control characters spelled out."
  (.replace (inert (str thing)) "\n" "\\n"))


(defn #^ str number-label [#^ float number]
  "Return `number` exactly, without a needless .0."
  (.removesuffix (repr number) ".0"))


(defn #^ str share-label [#^ float share]
  "Return `share` as a short percentage."
  (if (< 0 share 0.001) "<0.1%" (format share (if (< 0 share 0.0995) ".1%" ".0%"))))


(defn #^ str counted [#^ int count #^ str one #^ str several]
  "Return `count` with its noun: in full, or as a power of ten if it is vast."
  (+ (if (< count (** 10 12)) f"{count :,} " f"about 1e{(round (log10 count))} ") (if (= count 1) one several)))


(defn #^ str listed [#^ list texts]
  "Return `texts` with commas, and a count in place of the end of a long list."
  (.join ", " (if (> (len texts) MOST-LISTED)
                  [#* (cut texts MOST-LISTED) f"{(- (len texts) MOST-LISTED) :,} more"]
                  texts)))


(defn #^ str range-label [#^ Variable variable #^ Span span #^ Span open]
  "Return the numbers of `span` by those of its ends that lie inside `open`."
  (setv [over low] (bound variable span.low False)
        [under high] (bound variable span.high True)
        low-text (number-label low)
        high-text (number-label high))
  (cond
    (= (.above variable span.low) span.high) f"= {(number-label span.high)}"
    (and (<= span.low open.low) (>= span.high open.high)) "any"
    (<= span.low open.low) f"{(get SIGNS under)} {high-text}"
    (>= span.high open.high) f"{(get SIGNS over)} {low-text}"
    (= variable.kind "int") f"{(+ low 1)} to {high-text}"
    True f"{(if (= over ">") "(" "[")}{low-text}, {high-text}{(if (= under "<") ")" "]")}"))


(defn #^ str branch-label [#^ Variable variable #^ Span span #^ Span open]
  "Return the values of `span`, on a pathway that has left `open`."
  (.join " or " [#* (cond
                      (not (has-present? (.listed variable span))) []
                      variable.values [(listed (list (map one-line (.values-in variable span))))]
                      True [(range-label variable span open)])
                 #* (if (& span.bits variable.other.bits) ["unlisted"] [])
                 #* (if (& span.bits MISSING-BIT) ["missing"] [])]))


(defn #^ str action-label [#^ Any action]
  "Return `action` in words."
  (match action
    (tuple) f"({(listed (list (map action-label action)))})"
    (frozenset) (+ "{" (listed (list (map action-label (sorted action :key action-order)))) "}")
    (AnyOf) (.join " or " (map action-label action.actions))
    (| (Mix) (Offers)) (listed (lfor [one share] (shares action) f"{(action-label one)} {share :.0%}"))
    _ (if (is action UNDEFINED) "no action" (one-line action))))


(defn #^ (get list str) leaf-lines [#^ Leaf node]
  "Return the action of `node`, and its quality and source if it has them."
  (setv quality (.note node "quality"))
  [(action-label node.action)
   #* (if (is (.note node "from") None) [] [f"from {(action-label (.note node "from"))}"])
   #* (if (is quality None)
          []
          [(+ "quality "
              (.join ", " (gfor goal (if (isinstance quality tuple) quality [quality]) f"{goal :.4g}")))])])
