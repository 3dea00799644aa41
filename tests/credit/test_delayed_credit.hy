"One result for an episode, shared among its decisions."

(import runpy
        numpy :as np
        pytest
        quasiopt.credit.assigning [assign-credit]
        quasiopt.support.errors [QoError]
        tests.brute [DATA])


(defn episodes [choose cost [count 1500]]
  "Return three-step episodes. A handicap lowers the result, and so does `(cost step x action)`, which leaves a wound."
  (setv rng (np.random.default-rng 0)
        rows [])
  (for [episode (range count)]
    (setv handicap (int (.integers rng 2))
          lost 0
          own [])
    (for [step (range 3)]
      (setv x (.random rng)
            action (choose step x handicap rng))
      (.append own {"episode" episode "step" step "x" x "handicap" handicap "wounded" (> lost 0) "action" action})
      (+= lost (cost step x action)))
    (setv result (- (.normal rng) lost (* 8 handicap)))
    (.extend rows (gfor row own (| row {"result" result}))))
  rows)


(defn blamed [rows #** options]
  "Return which of `rows` are in the bad region."
  (setv credit (assign-credit rows :quality "result" :episode "episode" #** options))
  (np.array (lfor row rows (in row credit.bad.area))))


(defn overlap [found truth]
  (/ (.sum (& found truth)) (.sum (| found truth))))


(defn flaw [step x action]
  (* 4 (and (= step 1) (> x 0.6) (= action "b"))))


(defn [(pytest.mark.parametrize "chance" [0.5 0.9])] test-the-flaw-is-blamed-and-not-the-handicap-or-the-wound [chance]
  (setv rows (episodes (fn [_step _x _handicap rng] (if (< (.random rng) chance) "b" "a")) flaw))
  (assert (> (overlap (blamed rows) (np.array (lfor row rows (> (flaw (get row "step") (get row "x") (get row "action")) 0))))
             0.85)))


(defn test-an-action-taken-mostly-in-bad-situations-is-not-blamed []
  (setv rows (episodes (fn [_step _x handicap rng] (if (< (.random rng) (if handicap 0.9 0.1)) "b" "a")) (fn [#* _] 0)))
  (assert (not (.any (blamed rows)))))


(defn test-a-fixed-strategy-shows-where-episodes-turned []
  (setv rows (episodes (fn [_step x _handicap _rng] (if (> x 0.3) "b" "a")) flaw))
  (assert (> (overlap (blamed rows) (np.array (lfor row rows (and (= (get row "step") 1) (> (get row "x") 0.6))))) 0.9)))


(defn test-a-result-may-stand-in-every-row-or-one []
  (for [results [[3 5 3 5 5] [None None 3 None 5] [3 5 None None None] [0 0 3 0 5]]]
    (assert (= (. (assign-credit {"game" (list "ababb") "x" [1 2 3 4 5] "quality" results} :episode "game") quality) 4))))


(defn [(pytest.mark.parametrize "games, results, message" [#([1 1 2] [1 2 2] "one result for each episode")
                                                         #([1 1 2] [1 1 None] "Row 3.*no result")
                                                         #([1 None 2] [1 1 1] "Row 2.*in no episode")])]
  test-unclear-results-are-refused [games results message]
  (with [(pytest.raises QoError :match message)]
    (assign-credit {"game" games "x" [1 2 3] "quality" results} :episode "game")))


(defn test-the-example-recovers-its-flaw []
  (setv log ((get (runpy.run-path (str (/ DATA.parent "delayed_credit.hy"))) "log_of") 4000)
        credit (assign-credit log :quality "result" :episode "game"))
  (assert (= credit.bad.text "round = 3 and roll >= 15 and action = reroll")))
