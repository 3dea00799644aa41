"Loading, extending and reloading rule sets, and the bounds on rewriting."

(import pickle
        re
        pytest
        qo [LimitError QoError load-rules reload-rules why why-not]
        quasiopt.productions.loading [shipped-rules]
        quasiopt.productions.rewriting [rewrite])

(setv THIN "(defparam gap 10)
(setv twice (* 2 gap))
(defn near? [a b] (< (- b a) (/ twice 2)))
(defrule thin :on merge
  (points ??l ?a ?b ??r) :when (near? ?a ?b) => (points ??l ?a ??r)
  :example ((points 1 10 11) => (points 1 11)))
")


(defn [pytest.fixture] write [tmp-path monkeypatch]
  (.chdir monkeypatch tmp-path)
  (fn [text [name "mine.hy"]]
    (.write-text (/ tmp-path name) text "utf-8")
    name))


(defn merged [rules #* points]
  (cut (. (rewrite rules "merge" #("points" #* points)) term) 1 None))


(defn test-the-shipped-files-load-and-explain-their-rules []
  (for [name (shipped-rules)
        rule (. (load-rules name) rules)]
    (assert (and rule.doc (or rule.examples (not-in rule.stage ["merge" "prune"]))) rule)))


(defn test-parameters-reach-helpers-and-leave-examples-alone [write]
  (assert (= (merged (load-rules (write THIN)) 1 5 15) #(1 15)))
  (assert (= (merged (load-rules "mine" :gap 3) 1 5 6) #(1 5)))
  (assert (= (merged (load-rules (load-rules "mine" :gap 3) :gap 50) 1 5 15) #(1)))
  (with [(pytest.raises QoError :match "no parameter 'gapp'. Did you mean 'gap'")]
    (load-rules "mine" :gapp 3))
  (with [(pytest.raises QoError :match "gap must be a number")]
    (load-rules "mine" :gap "3")))


(defn test-a-set-extends-overrides-and-drops [write]
  (write THIN "base.hy")
  (setv last "(defrule thin :on merge (points ??l ?a ?b ??r) :when (near? ?a ?b) => (points ??l ?b ??r))")
  (assert (= (merged (load-rules (write "(extend-rules \"base\" :gap 3)")) 1 5 6) #(1 5)))
  (assert (= (merged (load-rules (write "(extend-rules \"base\") (defparam gap 3)")) 1 5 6) #(1 5)))
  (assert (= (merged (load-rules (write f"(extend-rules \"base\") {last} (extend-rules \"base\")")) 1 5) #(5)))
  (assert (= (merged (load-rules (write "(extend-rules \"base\") (drop-rules \"thin\")")) 1 5) #(1 5)))
  (assert (= (merged (load-rules "base" :drop "thin") 1 5) #(1 5))))


(defn test-unrelated-files-keep-their-own-helpers [write]
  (assert (= (merged (load-rules (write THIN) (write "(defn near? [a b] True)" "other.hy")) 1 50) #(1 50))))


(defn test-a-rule-file-is-a-hy-program [write]
  (write "\ufeff(require qo *)\r\n(defmacro big? [x] `(> ~x 5))\r\n(defrule r :on merge (points ?a) :when (big? ?a) => (points))")
  (assert (= (merged (load-rules "mine.hy") 6) #())))


(defn test-priority-beats-the-order-of-writing [write]
  (setv rules (load-rules (write "(defrule one :on merge (points 0) => (points 1))
                                  (defrule two :on merge :priority 1 (points 0) => (points 2))")))
  (assert (= (merged rules 0) #(2)))
  (assert (= (cut (. (why-not (rewrite rules "merge" #("points" 0)) "one") failures [0]) 1 3) #("outrun" "two"))))


(defn test-a-rule-typed-at-the-repl-works-like-one-in-a-file [write]
  (setv sitting (hy.I.types.ModuleType __name__))
  (hy.eval (hy.read-many "(require qo *) (defparam top 20) (deffact limit :on merge (* 2 top))
                          (defrule cap :on merge (points ??l ?a ??r) :when (> ?a limit) => (points ??l ??r)
                            :example ((points 40 41) => (points 40)))")
           (vars sitting))
  (assert (= (merged (load-rules (write THIN) sitting.cap) 1 5 30 50) #(1 30)))
  (assert (= (merged (load-rules sitting.cap :top 10) 1 5 30) #(1 5))))


(defn [(pytest.mark.parametrize "text, message"
         [["(defrule r :on merge (t ?a)\n => (t ?b))" "3: rule r: ?b is unbound"]
          ["(defrule r :on merge (t ?a)\n :when (< ?a lo) => t)" "3: rule r: lo is unbound"]
          ["(defrule r :on marge t => u)" "2: rule r: There is no stage 'marge'. Did you mean 'merge'?"]
          ["(defrule r :on merge t => u)\n(defrule r :on prune t => v)" "3: rule r is a duplicate: line 2"]
          ["(defrule r :on merge t => u\n :example (t => v))" "3: an example of rule r failed: t became u, not v"]
          ["(defrule r :on merge t)" "2: rule r: it needs one =>"]
          ["(defrule r :on merge t :wen 1 => u)" "2: rule r: :wen is unknown. Did you mean 'when'?"]
          ["(defparam low 1) (defrule r :on merge t :when low => u)" "2: rule r: low is a fact of the merge stage"]
          ["(defrule r :on merge (t" "2: Premature end of input"]
          ["\n(/ 1 0)" "3: ZeroDivisionError"]
          ["(drop-rules \"r\")" "2: The rule set has no rule 'r'"]
          ["(extend-rules \"mine\")" "2: mine.hy extends itself"]])]
  test-a-fault-is-refused-with-file-and-line [write text message]
  (with [(pytest.raises QoError :match (re.escape f"mine.hy:{message}"))]
    (load-rules (write f"\n{text}"))))


(defn test-reloading-is-atomic [write]
  (setv old (load-rules (write THIN) :gap 3))
  (write (+ THIN "(defrule broken"))
  (with [(pytest.raises QoError)]
    (reload-rules old))
  (assert (= (merged old 1 2 5) #(1 5)))
  (assert (= (merged (load-rules old :gap 5) 1 2 5) #(1)))
  (assert (= (merged (pickle.loads (pickle.dumps old)) 1 2 5) #(1 5)))
  (write "(defparam gap 10)")
  (assert (= (. (reload-rules old) rules) #()))
  (assert (= (. (reload-rules old) parameters) {"gap" 3})))


(defn [(pytest.mark.parametrize "text"
         ["(defrule up :on merge (points 1 2) => (points 3)) (defrule down :on merge (points 3) => (points 1 2))"
          "(defrule up :on merge (points ?a ?b) => (points ~(+ ?a 1) ?b))"
          "(defrule up :on merge (points ??l ?a ??r) => (points ??l ?a ?a ??r))"
          "(defrule up :on merge (points ??l ?a ?b ??r) => (points ??l ?b ?a ??r))"
          "(defrule up :on merge (points ?a ?b) => (points (?a ?a) ?b))"
          "(defrule up :on merge (points ??all) => (points ??all ??all))"])]
  test-a-loop-stops-and-names-its-rules [write text monkeypatch]
  (.setattr monkeypatch "quasiopt.productions.rewriting.MOST_COPIED" 100_000)
  (with [caught (pytest.raises QoError)]
    (merged (load-rules (write text)) 1 2))
  (for [name (re.findall r"defrule (\w+)" text)]
    (assert (in name (str caught.value))))
  (assert (in "mine.hy:1" (str caught.value))))


(defn test-a-rule-file-can-raise-the-limit-on-firings [write]
  (setv count "(defrule up :on merge (points ?a) :when (< ?a 3000) => (points ~(+ ?a 1)))")
  (with [(pytest.raises LimitError :match "most-firings")]
    (merged (load-rules (write count)) 0))
  (assert (= (merged (load-rules (write f"(defparam most-firings 5000) {count}")) 0) #(3000))))


(defn test-a-search-through-many-segments-is-bounded [write monkeypatch]
  (.setattr monkeypatch "quasiopt.productions.prelude.MOST_TRIES" 1000)
  (with [(pytest.raises QoError :match "rule r raised .* segments")]
    (merged (load-rules (write "(defrule r :on merge (points ?? ?? ?? ?? never) => t)")) #* (range 100))))


(defn test-a-rule-or-fact-that-raises-is-named [write]
  (with [(pytest.raises QoError :match r"mine.hy:1: rule r raised ZeroDivisionError.*\n  with \?a = 0, \?b = 7")]
    (merged (load-rules (write "(defrule r :on merge (points ??l ?a ?b ??r) :when (< (/ ?b ?a) 0) => (points ??l ??r))"))
            1 0 7))
  (with [(pytest.raises QoError :match "fact f depends on itself")]
    (merged (load-rules (write "(deffact f :on merge (+ f 1)) (defrule r :on merge (points) :when f => t)")))))


(defn [(pytest.mark.parametrize "points, kind, form"
         [[#(1) "subpattern" "(points ?a (pair ?b ?b))"]
          [#(1 2) "subpattern" "(pair ?b ?b)"]
          [#(1 #("pair" 2 3)) "repeated variable" "?b"]
          [#(3 #("pair" 2 2)) "guard" "(< ?a ?b)"]
          [#(0 #("pair" 2 2)) "action" "~(or ?a DECLINE)"]
          [#(1 #("pair" 2 2)) "fired" "r: (points 1 (pair 2 2)) => (done 1)"]])]
  test-why-not-names-the-furthest-test [write points kind form]
  (setv rules (load-rules (write "(defrule r :on merge (points ?a (pair ?b ?b)) :when (< ?a ?b) => (done ~(or ?a DECLINE)))"))
        diagnosis (why-not (rewrite rules "merge" #("points" #* points)) "r"))
  (assert (= (cut (get diagnosis.failures 0) 1 3) #(kind form)))
  (assert (in form (repr diagnosis))))


(defn test-why-follows-one-item-through-the-trace [write]
  (setv done (rewrite (load-rules (write THIN)) "merge" #("points" 1 2 30 31 32)))
  (assert (= (len (. (why done) firings)) 3))
  (assert (= (lfor firing (. (why done 30) firings) firing.bindings) [{"?a" 30 "?b" 31} {"?a" 30 "?b" 32}]))
  (assert (= (lfor firing (. (why done 31) firings) firing.bindings) [{"?a" 30 "?b" 31}]))
  (assert (in "thin: 1 2 => 1" (repr done))))
