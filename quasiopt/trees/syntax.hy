"The lexical layer of .qo files: text to nested forms, and values to text. Nothing is evaluated."

(import itertools [islice]
        json
        math [inf]
        re
        typing [Any]
        hy.models [Keyword]
        quasiopt.support.errors [QoError])

;; A list of plain atoms that starts with `act` is one token, so that equal leaves are read once.
(setv TOKEN (re.compile #[=[(\(act [^()";]*\)|[()]|[^\s()";]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|;.*|")\s*]=])
      INTEGER (re.compile r"[-+]?[0-9]+")
      DECIMAL (re.compile r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
      ;; Only what Hy too would read as a plain symbol is written without quotes.
      SYMBOL (re.compile r"(?!NaN\Z)[^\W\d][\w?!*/<>=+-]*")
      CONSTANTS {"True" True "False" False "None" None "Inf" inf "-Inf" (- inf)})


(defclass Form [list]
  "A parenthesised list. `at` counts the tokens before it, and `built` is for the reader's use."
  (setv __slots__ #("at" "built"))
  #^ int at
  #^ Any built)


(defclass FormError [QoError]
  "A fault at the token numbered `at`, which `located` turns into a line."
  (defn #^ None __init__ [self #^ int at #^ str cause]
    (.__init__ (super) cause)
    (setv self.at at)))


(defn #^ QoError located [#^ FormError error #^ str text #^ str source]
  "Return `error` with the name of its `source` and its line in `text`."
  (setv token (next (islice (.finditer TOKEN text) error.at None) None)
        line (+ 1 (.count text "\n" 0 (if token (.start token) 0))))
  (QoError f"{source}:{line}: {error}"))


(defn #^ Form read-forms [#^ str text]
  "Return the forms of `text`, inside one more."
  (setv top (Form)
        top.at 0
        form top
        #^ list outer []
        #^ dict atoms {})
  (for [[at token] (enumerate (.findall TOKEN text))]
    (cond
      (= token "(") (do (.append outer form)
                        (setv form (Form)
                              form.at at))
      (= token ")") (do (when (not outer)
                          (raise (FormError at "this ) closes nothing.")))
                        (.append (get outer -1) form)
                        (setv form (.pop outer)))
      (in token atoms) (.append form (get atoms token))
      (!= (get token 0) ";") (.append form (.setdefault atoms token (read-atom token at)))))
  (when outer
    (raise (FormError form.at "this ( is never closed.")))
  top)


(defn #^ Any read-atom [#^ str token #^ int at]
  "Return the value of `token`. Symbols and strings are both text."
  (try
    (match (get token 0)
      "(" (do (setv form (Form (gfor word (.split (cut token 1 -1)) (read-atom word at)))
                    form.at at)
              form)
      "\"" (json.loads token :strict False)
      ":" (Keyword (cut token 1 None) :from-parser True)
      _ (cond
          (.fullmatch INTEGER token) (int token)
          (.fullmatch DECIMAL token) (float token)
          True (.get CONSTANTS token token)))
    (except [error ValueError]
      (raise (FormError at (cond
                             (= token "\"") "this string is never closed."
                             (= (get token 0) "\"") f"the string {token :.60} has a bad escape. Write \\\\ for a backslash."
                             True f"the number {token :.20}... is too long."))
             :from error))))


(defn #^ str atom-text [#^ Any value]
  "Return the token that reads back as `value` exactly."
  (cond
    (not (isinstance value str)) (if (in value #(inf (- inf))) (.replace (str value) "inf" "Inf") (str value))
    (and (.fullmatch SYMBOL value) (not-in value CONSTANTS)) value
    True (json.dumps value :ensure-ascii (not (.isprintable value)))))
