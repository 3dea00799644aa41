"The errors that are the user's to mend, as against faults in qo."

(import collections.abc [Iterable]
        importlib
        re
        types [ModuleType]
        unicodedata [normalize])


(defclass QoError [ValueError]
  "Bad input. The message names the thing, where it is, and what to do about it.")


(defclass LimitError [QoError]
  "A step would pass a limit on size or time. The message names the ways out.")


(defn #^ str listing [#^ Iterable things #^ int [most 8]]
  "Return `things` as a short list for a message."
  (setv shown (lfor thing things (repr thing)))
  (.join ", " (if (> (len shown) most)
                  [#* (cut shown most) f"and {(- (len shown) most)} more"]
                  shown)))


(defn #^ str glimpse [#^ object thing]
  "Return the start of how `thing` prints, on one line."
  (setv text (.join " " (.split (repr thing))))
  (if (> (len text) 60) f"{text :.57}..." text))


(defn #^ str suggestion [#^ object wrong #^ Iterable known]
  "Return a sentence that offers the nearest of the `known` names, or else lists them."
  (import difflib [get-close-matches])
  (setv names (list known)
        by-text (dfor name names (.casefold (str name)) name)
        near (get-close-matches (.casefold (str wrong)) by-text 1))
  (if near
      f"Did you mean {(get by-text (get near 0)) !r}?"
      f"The choices are {(listing names)}."))


(defn #^ bool misspelt? [#^ str word #^ str known]
  "Tell whether `word` is likely a slip for `known`: in case or spacing, or by a letter or an -ed. Other digits are no slip."
  (import difflib [SequenceMatcher])
  (setv [a b] (gfor text [word known] (re.sub r"[\s_]+|(?<=[^\W\d])-" "" (.casefold (normalize "NFKC" text))))
        matcher (SequenceMatcher None a b))
  (or (= a b)
      (and (>= (min (len a) (len b)) 3)
           (= (re.findall r"[-.\d]+" a) (re.findall r"[-.\d]+" b))
           (or (>= (.ratio matcher) 0.9) (= a (+ b "ed")) (= b (+ a "ed"))
               (<= (- (max (len a) (len b)) (sum (gfor block (.get-matching-blocks matcher) block.size))) 1)))))


(defn #^ ModuleType import-extra [#^ str module #^ str extra]
  "Import `module`, or say how to install the `extra` that brings it."
  (try
    (importlib.import-module module)
    (except [error ModuleNotFoundError]
      (raise (QoError f"This needs {error.name}. In qo's checkout, run: pip install \".[{extra}]\"")
             :from error))))
