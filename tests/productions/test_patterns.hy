"The pattern compiler, against a slow matcher that tries every way, and against garbage."

(import random [Random]
        re
        pytest
        qo [QoError load-rules]
        quasiopt.productions.rewriting [rewrite]
        quasiopt.productions.terms [as-term])


(defn [pytest.fixture] rules [tmp-path]
  (fn [text]
    (.write-text (/ tmp-path "mine.hy") text)
    (load-rules (/ tmp-path "mine.hy"))))


(defn term [text]
  (as-term (hy.read text)))


(defn [(pytest.mark.parametrize "rule, before, after"
         [["(t ?a ?b) => (u ?b ?a)" "(t 1 x)" "(u x 1)"]
          ["(t ?a ?a) => ?a" "(t (1 2) (1 2))" "(1 2)"]
          ["(t ?a ?a) => ?a" "(t 1 2)" "(t 1 2)"]
          ["(t ??x ??x) => (u ??x)" "(t 1 2 1 2)" "(u 1 2)"]
          ["(t ?? 0 ?next ??) => (u ?next)" "(t 5 0 7 0 8)" "(u 7)"]
          ["(t _ _) => two" "(t 1 2)" "two"]
          ["(t (?n :if number?)) => (u ~(+ ?n 1))" "(t a)" "(t a)"]
          ["(t (??ns :if number?) stop ??) => (u ~(sum ??ns))" "(t 1 2 stop 4)" "(u 3)"]
          ["(t (?all :as (p ?x))) => (u ?x ?all)" "(t (p 1))" "(u 1 (p 1))"]
          ["(t ?a ~(* 2 ?a)) => double" "(t 4 8)" "double"]
          ["(t \"a b\" :key True None 1.5) => yes" "(t \"a b\" :key True None 1.5)" "yes"]
          ["(t True) => yes" "(t 1)" "(t 1)"]
          ["(t ??xs) :setv ?n (len ??xs) :when (> ?n 1) => (u ?n ~@(reversed ??xs))" "(t a b)" "(u 2 b a)"]
          ["(t ?x) :setv (?q ?r) (divmod ?x 3) => (u ?q ?r)" "(t 7)" "(u 2 1)"]
          ["(t ?? ?x ??) => ~(if (> ?x 1) (- ?x 2) DECLINE)" "(t 1 2 3)" "0"]
          ["(t ?x) => ()" "(t 1)" "()"]
          ["(t ??l ?a ?b ??r) :when (> ?a ?b) => (t ??l ?b ?a ??r)" "(t 4 2 3 1)" "(t 1 2 3 4)"]
          ["(t ??l ?a ??r) => (t ??l ~(round ?a) ??r)" "(t 1.2 2 2.7)" "(t 1 2 3)"]
          ["(t ??l (??run :if number? :chain (fn [a b] (= b (+ a 1)))) ??r) :when (< (len ??run) 3) => (t ??l (??run) ??r)"
           "(t 1 2 3 5 7 8 x 9)" "(t 1 2 3 5 (7 8) x 9)"]])]
  test-the-language [rules rule before after]
  (assert (= (. (rewrite (rules f"(defrule r :on merge {rule})") "merge" (term before)) term) (term after))))


(defn slow-matches [patterns items bound]
  "Yield each way in which `patterns` match `items`, shortest segments first."
  (match patterns
    [] (when (not items) (yield bound))
    [(str) :as name #* rest] :if (.startswith name "?")
      (for [size (if (.startswith name "??") (range (+ (len items) 1)) (cut [1] (len items)))
            :setv value (if (.startswith name "??") (cut items size) (get items 0))
            :if (= (.get bound name value) value)]
        (yield :from (slow-matches rest (cut items size None) (| bound {name value}))))
    [(tuple) :as inner #* rest]
      (when (and items (isinstance (get items 0) tuple))
        (for [found (slow-matches inner (get items 0) bound)]
          (yield :from (slow-matches rest (cut items 1 None) found))))
    [atom #* rest] (when (= (cut items 1) #(atom))
                     (yield :from (slow-matches rest (cut items 1 None) bound)))))


(defn random-form [rng atoms [depth 2]]
  (tuple (gfor _ (range (.randint rng 0 4))
               (if (and depth (< (.random rng) 0.2)) (random-form rng atoms (- depth 1)) (.choice rng atoms)))))


(defn text [form]
  (if (isinstance form tuple) f"({(.join " " (map text form))})" (str form)))


(defn [(pytest.mark.parametrize "seed" (range 25))] test-matching-agrees-with-brute-force [rules seed]
  (setv rng (Random seed)
        pattern #("t" #* (random-form rng ["?a" "?b" "??x" "??y" "??z" 0]))
        compiled (rules f"(defrule r :on merge {(text pattern)} => done)"))
  (for [_ (range 100)]
    (setv subject #("t" #* (random-form rng [0 1])))
    (assert (= (lfor firing (. (rewrite compiled "merge" subject) firings) firing.bindings)
               (cut (list (slow-matches pattern subject {})) 1)))))


(defn [(pytest.mark.parametrize "seed" (range 15))] test-a-window-ends-where-no-way-of-matching-is-left [rules seed]
  (setv rng (Random seed)
        window #((.choice rng ["?a" 0 1]) #* (random-form rng ["?a" "?b" "??x" 0 1] 0))
        pattern #("t" "??l" #* window "??r")
        compiled (rules f"(defrule r :on merge {(text pattern)} => (t ??l {(cut (text (cut window 1 None)) 1 -1)} ??r))"))
  (assert (. compiled rules [0] reach))
  (for [_ (range 30)]
    (setv subject #("t" #* (.choices rng [0 1 2] :k 8))
          done (rewrite compiled "merge" subject))
    (assert (not (list (slow-matches pattern done.term {}))))
    (assert (= (len done.term) (- (len subject) (len done.firings))))))


(setv SCRAPS (.split "?a ??b ?? _ t 1 \"s\" :if :as :chain :when :setv :on :priority :example => ~?a ~@??b ~ len
                      with {} {a} #{1} ?a.b None merge () (unquote) 1j b\"x\" f\"{?a}\" #*"))


(defn [(pytest.mark.parametrize "seed" (range 80))] test-garbage-gives-a-rule-or-a-located-error [rules seed]
  (setv rng (Random seed)
        words ["r" ":on" "merge" (text (random-form rng SCRAPS)) "=>" (text (random-form rng SCRAPS))])
  (when (% seed 2)
    (setv (cut words (setx at (.randrange rng 7)) (+ at (.randrange rng 2))) (map text (random-form rng SCRAPS))))
  (try
    (setv compiled (rules f"\n(defrule {(.join " " words)})"))
    (for [_ (range 10)]
      (rewrite compiled "merge" (random-form rng ["t" 1])))
    (except [error QoError]
      (assert (re.search r"mine\.hy:2\b" (str error)))
      (assert (not-in "Traceback" (str error))))))


(defn [(pytest.mark.parametrize "pattern" [(* "?a " 200) (* "?? " 20) (+ (* "(" 500) (* ")" 500))] :ids len)]
  test-a-huge-pattern-is-refused [rules pattern]
  (with [(pytest.raises QoError :match r"mine\.hy:1:")]
    (rules f"(defrule r :on merge (t {pattern}) => t)")))
