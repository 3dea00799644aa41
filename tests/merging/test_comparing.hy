(import json
        random [Random]
        pytest [approx mark raises]
        qo [QoError decide limits load-decision-table observe read-strategy vote]
        quasiopt.formulas.printing [region]
        quasiopt.merging.checking [check]
        quasiopt.merging.comparing [compare]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.strategies [Strategy]
        tests.brute [all-situations random-strategy slow-decide weighted-situations])

(setv seeds (mark.parametrize "seed" (range 30)))


(defn over-x [declared tree]
  (read-strategy f"(strategy s (space {declared}) {tree})"))


(defn [seeds] test-differences-match-brute-force [seed]
  (setv rng (Random seed)
        a (random-strategy rng)
        b (random-strategy rng a.space)
        found (compare a b)
        expected {})
  (for [[situation weight] (weighted-situations a.space)]
    (setv pair #((slow-decide a situation) (slow-decide b situation)))
    (assert (= (in situation found.where) (!= #* pair)))
    (when (!= #* pair)
      (setv (get expected pair) (+ weight (.get expected pair 0)))))
  (assert (= (dfor kind found.differences kind.actions kind.share) (approx expected)))
  (assert (= found.equivalent (not expected)))
  (assert (not (^ found.where (region found.region a))))
  (for [[kind example] (zip found.differences found.examples)]
    (assert (= #((decide a example) (decide b example)) kind.actions)))
  (assert (in "s and s-2" (repr found)))
  (assert (= (get (json.loads (json.dumps (.as-data found))) "share") found.share)))


(defn [seeds] test-another-shape-of-one-function-is-equivalent [seed]
  (setv s (random-strategy (Random seed) :depth 4))
  (assert (. (compare s (Strategy "t" s.space (canonical s.root s.space))) equivalent)))


(defn test-a-difference-of-no-volume-is-still-found []
  (setv found (compare (over-x "(x real 0 1)" "(split x (0 (act a)) (1 (act b)))") (over-x "(x real 0 1)" "(act b)")))
  (assert (= [found.equivalent found.share found.examples] [False 0 [{"x" 0}]])))


(defn test-tolerance-mixes-and-real-situations []
  (setv [a b] (lfor price ["10" "10.004"] (over-x "(x int 0 9)" f"(split x (0 (act {price})) (9 (act 1)))")))
  (assert (= (. (compare a b) share) (approx 0.1)))
  (assert (. (compare a b :tolerance 0.005) equivalent))
  (assert (= (. (compare a b :situations {"x" [0 0 0 5]}) share) 0.75))
  (assert (not (. (compare (over-x "" "(act (mix (a 3) (b 1)))") (over-x "" "(act a)")) equivalent))))


(defn test-a-wider-range-is-a-difference []
  (assert (= (. (compare (over-x "(x int 0 9)" "(act a)") (over-x "(x int 0 19)" "(act a)")) where text) "x in [10, 19]")))


(defn [seeds] test-check-matches-brute-force [seed]
  (setv rng (Random seed)
        s (random-strategy rng)
        scope (. (compare s (random-strategy rng s.space)) where)
        taken (sfor situation (all-situations s.space) :if (in situation scope) (slow-decide s situation))
        verdict (check s :never "raise" :when scope.text))
  (assert (= verdict.holds (not-in "raise" taken)))
  (assert (= (bool (check s :always "fold" :when scope)) (<= taken #{"fold"})))
  (assert (or verdict (and (in verdict.counterexample scope) (= (decide s verdict.counterexample) "raise"))))
  (assert (in "never takes raise" (repr verdict))))


(defn test-check-sees-rare-actions-and-slips []
  (setv s (over-x "(x int 0 9)" "(act (mix (fold 99) (raise 1)))"))
  (assert (not (check s :never "raise")))
  (with [(raises QoError :match "Did you mean 'raise'")]
    (check s :never "Raise"))
  (with [(raises QoError :match "one property")]
    (check s)))


(setv SPEC (read-strategy "(strategy spec (space (amount int 0 100)) (split amount (49 (act accept)) (100 (act raise))))"))


(defn test-agreement-within-a-declared-range-is-not-equivalence []
  (setv amounts (* (list (range 200)) 3)
        model (observe {"amount" amounts "action" (lfor a amounts (if (<= 50 a 100) "raise" "accept"))})
        found (compare SPEC model))
  (assert (and found.compatible (not found.equivalent)))
  (assert (and (in {"amount" 150} found.where) (in {"amount" None} found.where) (not-in {"amount" 100} found.where)))
  (assert (in "Only observed acts" (repr found)))
  (assert (= ((vote [SPEC model model]) {"amount" 150}) "accept")))


(defn test-taking-fractions-is-a-difference []
  (setv found (compare SPEC (read-strategy (.replace (.as-data SPEC) "100)" "100 :open)"))))
  (assert (and found.compatible (not found.equivalent) (in "fractions of 'amount'" (repr found)))))


(defn [(mark.parametrize "taken, wanted"
         [#("raise" "rase") #("raise" "Raise ") #("raise" "riase") #("all-in" "all_in") #("1" "1") #("True" "true")
          #("0.30000001192092896" 0.3) #("(vector up 1)" #("Up" 1.0)) #("(vector a b)" (frozenset "ab"))])]
  test-a-near-miss-is-an-error [taken wanted]
  (with [(raises QoError :match "Did you mean")]
    (check (read-strategy f"(strategy s (space) (act {taken}))") :never wanted)))


(defn [(mark.parametrize "taken, wanted" [#("raise" "fold") #("tier-1" "tier-2") #("a" "b") #("1" True) #("-10" "10")])]
  test-an-action-that-no-leaf-has-is-said-to-be-absent [taken wanted]
  (setv verdict (check (read-strategy f"(strategy s (space) (act {taken}))") :never wanted))
  (assert (and verdict verdict.absent (in "absent" (repr verdict)))))


(defn test-a-condition-may-name-an-unlisted-value []
  (setv s (read-strategy "(strategy s (space (c one-of US :open)) (split c ((US) (act allow)) (:other (act deny))))"))
  (assert (check s :always "deny" :when "c = FR"))
  (assert (= (. (check s :never "deny" :when "c in {US, FR}") counterexample) {"c" "FR"}))
  (assert (= (s (. (check s :never "deny" :when "c != other") counterexample)) "deny")))


(defn [(mark.parametrize "a, b, tolerance, same"
         [#("(any raise call)" "fold" 1 False) #("(mix (10 1) (20 1))" "1000" 5 False) #("(any a b c)" "(any d e f)" 0.5 False)
          #("(mix (10 1) (20 1))" "(mix (11 1) (19 1))" 1 True) #("(mix (a 0.5) (b 0.5))" "(mix (a 0.6) (b 0.4))" 0.11 True)])]
  test-a-tolerance-does-not-make-unlike-choices-equal [a b tolerance same]
  (assert (= (. (compare (over-x "" f"(act {a})") (over-x "" f"(act {b})") :tolerance tolerance) equivalent) same)))


(defn test-a-proof-covers-the-fractions-that-an-open-int-takes []
  (setv s (over-x "(age int 0 99 :open)" "(split age (17 (act child)) (99 (act adult)))")
        verdict (check s :never "adult" :when "age < 18"))
  (assert (and (not verdict) (< 17 (get verdict.counterexample "age") 18) (= (s verdict.counterexample) "adult")))
  (assert (and (check s :never "adult" :when "age <= 17") (check s :always "adult" :when "age >= 18")))
  (assert (in {"age" -0.25} (. (compare s (over-x "(age real -0.5 99)" "(split age (17 (act child)) (99 (act adult)))")) where))))


(defn [(mark.parametrize "taken, wanted" [#("raise" ["raise" "fold"]) #("raise" #{"raise"}) #("2.5" "2.50") #("reject" "rejected")
                                          #("café" "cafe\u0301")])]
  test-other-slips-in-naming-an-action-are-errors [taken wanted]
  (with [(raises QoError :match "a function that tests")]
    (check (over-x "" f"(act {taken})") :never wanted)))


(defn test-lookup-tables-with-other-keys-compare-in-work-that-follows-their-rows []
  (setv pairs (lfor seed [1 2] (lfor n (.sample (Random seed) (range 3600) 400) #(f"a{(// n 60)}" f"b{(% n 60)}")))
        [old new] (lfor [rows names] (zip pairs ["ab" "ba"])
                        (load-decision-table (lfor [a b] [#* rows #("-" "-")]
                                                   (| (dfor name names name (get {"a" a "b" b} name)) {"action" (!= a "-")}))
                                             :hit "first")))
  (with [(limits :nodes 50_000)]
    (setv found (compare old new)))
  (assert (= (sfor i (range 61) j (range 61) :if (in {"a" f"a{i}" "b" f"b{j}"} found.where) #(f"a{i}" f"b{j}"))
             (^ #* (map set pairs)))))
