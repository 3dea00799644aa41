"The edge between strategies and Hy's own models."

(import typing [Any]
        hy.models :as models
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [as-action]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.syntax [CONSTANTS SYMBOL Form atom-text read-forms]
        quasiopt.trees.writing [strategy-text])


(defn #^ models.Expression to-sexp [#^ Strategy strategy]
  "Return `strategy` as a quoted Hy form, which `read-strategy` takes back."
  (setv forms [(get (read-forms (strategy-text (checked-strategy strategy))) 0)])
  (for [form forms]
    (.extend forms (gfor item form :if (isinstance item Form) item)))
  (for [form (reversed forms)]
    (setv form.built (models.Expression (map as-model form))))
  (. forms [0] built))


(defn #^ models.Object as-model [#^ Any item]
  "Return the Hy model of an atom, or of a form whose model is built."
  (cond
    (isinstance item Form) item.built
    (and (isinstance item str) (.fullmatch SYMBOL item) (not-in item CONSTANTS)) (models.Symbol item :from-parser True)
    True (hy.as-model item)))


(defn #^ str model-text [#^ Any model]
  "Return the .qo text of the quoted form `model`, with each part on the line where Hy read it."
  (setv out []
        line 1
        stack [model])
  (while stack
    (setv item (.pop stack)
          lines (max 0 (- (getattr item "start_line" 1) line)))
    (+= line lines)
    (.append out (or (* "\n" lines) " "))
    (match item
      (| (models.Dict) (models.Set) (models.FString))
        (raise (QoError f"A strategy is plain data in parentheses, so {(hy.repr item)} has no place in one."))
      (tuple) (do (.append out "(")
                  (.extend stack [CLOSE #* (reversed item)]))
      (models.Keyword) (.append out (str item))
      _ (.append out (if (is item CLOSE) ")" (atom-text (as-action item))))))
  (.join "" out))

(setv CLOSE (object))
