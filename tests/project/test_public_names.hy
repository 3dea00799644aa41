(import inspect
        re
        pytest [mark]
        qo
        benchmarks.workloads [CALLS]
        tools.translating [ROOT])

(setv NAMES (lfor name qo.__all__ (hy.unmangle name)))


(defn test-the-reference-has-every-public-name []
  (setv listed (re.findall r"`([\w-]+)`" (.read-text (/ ROOT "docs" "reference.md") "utf-8")))
  (assert (= (- (set NAMES) (set listed)) (set))))


(defn test-every-public-function-is-documented-and-timed []
  (setv functions (dfor name NAMES :setv value (getattr qo (hy.mangle name)) :if (inspect.isfunction value) name value))
  (assert (= (lfor [name function] (.items functions) :if (not function.__doc__) name) []))
  (assert (= (- (set functions) (set (re.findall r"\(([\w-]+)" (hy.repr CALLS)))) (set))))


(defn [(mark.parametrize "page" [(/ ROOT "README.md") #* (sorted (.glob ROOT "docs/**/*.md"))] :ids (fn [page] page.name))]
  test-each-link-leads-somewhere [page]
  (for [[target anchor] (re.findall r"\]\(([\w./-]*)(?:#([\w-]+))?\)" (.read-text page "utf-8"))]
    (setv file (if target (/ page.parent target) page))
    (assert (.exists file))
    (when anchor
      (assert (in anchor (lfor heading (re.findall r"(?m)^#+ (.*)" (.read-text file "utf-8"))
                               (.replace (re.sub r"[^\w -]" "" (.lower heading)) " " "-")))))))
