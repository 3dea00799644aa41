(import json
        random [Random]
        pytest [approx mark raises]
        qo [QoError decide read-strategy]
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
