"Terms: nested sequences of plain values, which rules match and make."

(import collections.abc [Sequence]
        enum [Enum]
        itertools [islice]
        typing [Any]
        hy.models :as models
        quasiopt.support.errors [glimpse])

(setv CONSTANTS {"True" True "False" False "None" None}
      SHOWN-ITEMS 16
      SHOWN-DEPTH 4)


(defclass Decline [Enum]
  "What an action returns to say that its rule does not apply after all."
  (setv DECLINE "decline"))

(setv DECLINE Decline.DECLINE)


(defn #^ bool number? [#^ Any item]
  "Tell whether `item` is a number."
  (isinstance item #(int float)))


(defn #^ (| tuple None) items-of [#^ Any term]
  "Return the items of `term`, or None if it is an atom."
  (cond
    (is (type term) tuple) term
    (isinstance term #(int float str bytes)) None
    (isinstance term Sequence) (tuple term)))


(defn #^ Any as-term [#^ Any form]
  "Return a quoted Hy `form` as plain values, with symbols as text. Anything else is left alone."
  (match form
    (models.Symbol) (.get CONSTANTS (str form) (str form))
    (models.String) (str form)
    (models.Integer) (int form)
    (models.Float) (float form)
    (models.Sequence) (tuple (map as-term form))
    _ form))


(defn #^ str term-text [#^ Any term #^ int [depth SHOWN-DEPTH]]
  "Return `term` as an s-expression, abridged where it is long or deep."
  (setv items (items-of term))
  (cond
    (isinstance term str) (if (.isidentifier (.replace term "-" "_")) term (hy.repr term))
    (isinstance term models.Keyword) (str term)
    (isinstance term float) (hy.repr (float term))
    (is items None) (glimpse (if (hasattr term "tolist") (.tolist term) term))
    (= depth 0) "(...)"
    True (+ "("
            (.join " " (gfor item (islice items SHOWN-ITEMS) (term-text item (- depth 1))))
            (if (> (len items) SHOWN-ITEMS) f" ... {(- (len items) SHOWN-ITEMS) :,} more)" ")"))))


(defn #^ str bindings-text [#^ dict bindings]
  "Return `bindings` as ?a = 50, ?b = 60."
  (.join ", " (gfor [name value] (.items bindings) f"{name} = {(term-text value)}")))
