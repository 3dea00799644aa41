"The errors that are the user's to mend, as against faults in qo."

(import collections.abc [Iterable]
        importlib
        types [ModuleType])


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


(defn #^ ModuleType import-extra [#^ str module #^ str extra]
  "Import `module`, or say how to install the `extra` that brings it."
  (try
    (importlib.import-module module)
    (except [error ModuleNotFoundError]
      (raise (QoError f"This needs {error.name}. In qo's checkout, run: pip install \".[{extra}]\"")
             :from error))))
