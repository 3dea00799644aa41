"quasi-optimize with a critic that has no noise, against brute force."

(import pickle
        random [Random]
        pytest
        qo [QoError UNDEFINED decide leaf-at leaf-count load-rules load-strategies quasi-optimize read-strategy
            super-tree why]
        quasiopt.optimizing.contests :as contests
        quasiopt.modelling.probing :as probing
        quasiopt.trees.walks [leaves]
        tests.brute [DATA all-situations random-space random-strategy weighted-situations])
(require qo [defrule])

(setv LINE {"x" (range 100)}
      PRIZE {"fold" 1 "call" 2 "raise" 3})


(defn on-line [name tree [declared "(x int 0 99)"]]
  (read-strategy f"(strategy {name} (space {declared}) {tree})"))

(setv TIMID (on-line "timid" "(split x (69 (act fold)) (99 (act call)))")
      BOLD (on-line "bold" "(split x (19 (act call)) (99 (act raise)))"))


(defn by-strength [situation action]
  (- (abs (- (get PRIZE action) 1 (/ (get situation "x") 49.5)))))


(defn finite-contest [seed]
  "Return three random inputs on a space without reals, and a critic with a random score for everything."
  (setv rng (Random seed)
        domain (next (gfor _ (range 99) :setv one (random-space rng)
                           :if (not (any (gfor v one (or v.unbounded (= v.kind "real"))))) one)))
  #((lfor name "abc" (random-strategy rng domain name))
    (fn [situation action] (.randrange (Random (repr #(seed situation action))) 9))))


(defn worth [strategy critic]
  (sum (gfor [situation weight] (weighted-situations strategy.space) (* weight (critic situation (decide strategy situation))))))


(defn [(pytest.mark.parametrize "seed" (range 25))] test-on-a-small-space-it-takes-the-best-offer-everywhere [seed]
  (setv [inputs critic] (finite-contest seed)
        best (quasi-optimize inputs :critic critic)
        named (dfor one inputs one.name one))
  (for [situation (all-situations best.space)]
    (setv end (leaf-at best situation)
          sources (.note end "from"))
    (assert (= (critic situation end.action) (max (gfor one inputs (critic situation (one situation))))))
    (assert (in end.action (gfor name (if (isinstance sources str) [sources] sources) ((get named name) situation)))))
  (assert (= best.report.basis "every situation"))
  (assert (= best.report.quality (pytest.approx (worth best critic))))
  (assert (= best.report.gain (pytest.approx (- (worth best critic) (max (gfor one inputs (worth one critic)))))))
  (assert (= (sum (gfor part (.values best.report.parts) part.share)) (pytest.approx 1))))


(defn [(pytest.mark.parametrize "seed" (range 25))] test-no-blurring-makes-it-worse-than-an-input [seed]
  (setv [inputs critic] (finite-contest seed)
        best (quasi-optimize inputs :critic critic :rules (load-rules "findler-1979" :fuzz 2.0)))
  (for [situation (all-situations best.space)]
    (assert (in (best situation) PRIZE)))
  (assert (>= (+ (worth best critic) 1e-9) (max (gfor one inputs (worth one critic))))))


(defn [(pytest.mark.parametrize "seed" (range 12))] test-every-kind-of-variable-can-hold-a-boundary [seed]
  (setv rng (Random seed)
        truth (random-strategy rng :depth 2)
        critic (fn [situation action] (= action (truth situation)))
        inputs (lfor action PRIZE (random-strategy rng truth.space action :depth 0 :actions [action])))
  (assert (> (worth (quasi-optimize inputs :critic critic :budget 2000) critic) 0.97)))


(defn test-a-blurred-leaf-takes-one-action-or-keeps-a-subtree []
  (setv inputs [(on-line "a" "(split x (45 (act fold)) (99 (act call)))")
                (on-line "b" "(split x (55 (act fold)) (99 (act call)))")]
        like-b (quasi-optimize inputs :critic (fn [s action] (= action ((get inputs 1) s))) :rules "findler-1979")
        calling (quasi-optimize inputs :critic (fn [s action] (get PRIZE action)) :rules "findler-1979"))
  (assert (= (leaf-count (super-tree inputs)) 2))
  (assert (= (lfor x (range 100) (like-b {"x" x})) (+ (* ["fold"] 56) (* ["call"] 44))))
  (assert (= (sfor x (range 100) (calling {"x" x})) #{"call"})))


(defn test-the-result-is-simplified-and-signed []
  (setv best (quasi-optimize [TIMID BOLD] :critic by-strength))
  (assert (= (lfor x [0 49 50 69 70 74 75] (tuple (leaf-at best {"x" x})))
             (lfor [action name] [["fold" "timid"] ["fold" "timid"] ["raise" "bold"] ["raise" "bold"] ["call" "timid"]
                                  ["call" "timid"] ["raise" "bold"]]
                   #("act" action :from name))))
  (assert (= (leaf-count best) 4))
  (assert (= (. best report parts ["bold"] where text) "x in [50, 69] or [75, 99]"))
  (assert (.subs (. best report parts ["timid"] region) {"x" 72}))
  (assert (in "over timid, the best input" (repr best.report)))
  (assert (= (get (.as-data best.report) "parts" "bold" "share") (pytest.approx 0.45)))
  (assert (= (repr (. (pickle.loads (pickle.dumps best)) report)) (repr best.report))))


(defn test-each-leaf-of-the-papers-join-gets-its-best-action []
  (setv inputs (load-strategies (/ DATA "findler-1979.qo"))
        best (quasi-optimize inputs :critic (fn [_ action] (get PRIZE action)) :budget 3000)
        rng (Random 0))
  (assert (<= best.report.calls 3000))
  (for [situation (gfor _ (range 500) (dfor name best.space.names name (.randint rng 0 100)))]
    (assert (= (best situation) (max (gfor one inputs (one situation)) :key PRIZE.get)))))


(defn test-plain-functions-are-probed []
  (defn low-roller [situation] (if (< (get situation "x") 70) "fold" "call"))
  (setv best (quasi-optimize [low-roller (fn [situation] (BOLD situation))] :critic by-strength :space LINE))
  (assert (= (list best.report.parts) ["low-roller" "input-2"]))
  (assert (= (worth best by-strength) (worth (quasi-optimize {"a" TIMID "b" BOLD} :critic by-strength) by-strength))))


(defn test-the-critic-sees-an-action-as-its-function-spelt-it []
  (setv best (quasi-optimize [(fn [_] :fold) (fn [_] 'call)] :space LINE
                             :critic (fn [s action] (= action (if (< (get s "x") 30) :fold 'call)))))
  (assert (= [best.report.quality (best {"x" 29}) (best {"x" 30})] [(pytest.approx 1) "fold" "call"])))


(defn test-an-input-competes-only-where-it-has-an-action []
  (setv narrow (on-line "narrow" "(act raise)" "(x int 0 29)")
        gapped (on-line "gapped" "(split x (59 (act fold)) (99 (act :undefined)))")
        best (quasi-optimize [narrow gapped] :critic (fn [_ action] (get PRIZE action))))
  (assert (= (lfor x [29 30 60] (tuple (leaf-at best {"x" x})))
             [#("act" "raise" :from "narrow") #("act" "fold" :from "gapped") #("act" UNDEFINED)])))


(defn test-a-mix-scores-its-mean []
  (setv best (quasi-optimize [(on-line "coin" "(act (mix (fold 0.5) (raise 0.5)))") TIMID]
                             :critic (fn [_ action] (get PRIZE action))))
  (assert (= (. best report parts ["coin"] quality) (pytest.approx 2)))
  (assert (= (lfor end (leaves best.tree) end.action) ["raise"])))


(defn test-goals-are-weighted []
  (setv critic (fn [_ action] {"prize" (get PRIZE action) "safety" (- (get PRIZE action))}))
  (for [[goal action] [["prize" "raise"] ["safety" "fold"]]]
    (assert (= ((quasi-optimize [TIMID BOLD] :critic critic :weights {goal 1}) {"x" 50}) action))))


(defn test-the-critic-sees-whole-rows-and-no-input-does-better-on-them []
  (for [seed (range 8)]
    (setv rng (Random seed)
          rows (lfor _ (range (.choice rng [8 150])) {"x" (.randrange rng 100) "wanted" (.choice rng (list PRIZE))})
          critic (fn [row action] (= action (get row "wanted")))
          total (fn [strategy] (sum (gfor row rows (critic row (strategy row))))))
    (assert (>= (total (quasi-optimize [TIMID BOLD] :critic critic :situations rows :seed seed))
                (max (total TIMID) (total BOLD))))))


(defn test-real-situations-decide-which-input-is-best []
  (setv best (quasi-optimize [TIMID BOLD] :critic by-strength :situations {"x" (* [90 95 3] 50)}))
  (assert (= [best.report.best-input best.report.basis] ["bold" "held-out rows"]))
  (assert (= [(best {"x" 3}) (best {"x" 90})] ["fold" "raise"])))


(defn test-a-select-rule-chooses-and-why-names-it []
  (defrule never-raise-early :on select
    (choices ??before (choice _ raise _ _) ??after)
    :when (and (< (get example "x") 70) (> share 0) (> support 0))
    => (choices ??before ??after))
  (setv best (quasi-optimize [TIMID BOLD] :critic by-strength :rules (get (globals) "never_raise_early")))
  (assert (= [(best {"x" 60}) (best {"x" 90})] ["fold" "raise"]))
  (assert (in "never-raise-early" (repr (why best {"x" 60}))))
  (assert (not-in "never-raise-early" (repr (why best {"x" 90})))))


(defn test-a-select-rule-cannot-invent-a-choice []
  (defrule invent :on select (choices _ _) => (choices (choice me check 9 0)))
  (with [(pytest.raises QoError :match "(?s)invent.*may drop and reorder")]
    (quasi-optimize [TIMID BOLD] :critic by-strength :rules (get (globals) "invent"))))


(defn test-past-the-largest-super-tree-actions-compete-unless-there-are-gaps [monkeypatch]
  (.setattr monkeypatch contests "MOST_LEAVES" 1)
  (setv best (quasi-optimize [TIMID BOLD] :critic by-strength))
  (assert (in "where no input does" (repr best.report)))
  (for [situation (all-situations best.space)]
    (assert (>= (by-strength situation (best situation))
                (max (gfor one [TIMID BOLD] (by-strength situation (one situation)))))))
  (assert (= (best {"x" 50}) "call"))
  (setv gapped (on-line "gapped" "(split x (9 (act call)) (59 (act fold)) (99 (act :undefined)))"))
  (assert (is (. (leaf-at (quasi-optimize [gapped gapped] by-strength) {"x" 70}) action) UNDEFINED)))


(defn test-the-gain-is-over-a-function-itself-and-not-its-model [monkeypatch]
  (.setattr monkeypatch probing "USUAL_BUDGET" 100)
  (defn ideal [situation] (get situation "x"))
  (setv report (. (quasi-optimize [ideal] (fn [s action] (- (abs (- action (ideal s))))) :space {"x" #(0.0 1.0)} :budget 300)
                  report))
  (assert (= [report.best-input (. report parts ["ideal"] quality)] ["ideal" (pytest.approx 0)]))
  (assert (< (get report.interval 1) 0))
  (assert (in "less than the function ideal" (repr report))))


(defn test-inputs-that-agree-come-back-as-they-are []
  (for [declared ["(x int 0 99)" "(x real 0 99)"]
        count [1 2]]
    (setv one (on-line "one" "(split x (69 (act fold)) (99 (act call)))" declared)
          best (quasi-optimize (* [one] count) :critic by-strength))
    (assert (= [(leaf-count best) best.report.gain (best {"x" 69})] [2 0 "fold"]))))


(defn [(pytest.mark.parametrize
         ["inputs" "options" "words"]
         [[[TIMID] {} "Give one of :critic"]
          [[TIMID] {"critic" max "outcomes" {}} "not :critic and :outcomes"]
          [[TIMID] {"critc" max} "None of them is 'critc'"]
          [[] {"critic" max} "empty"]
          [TIMID {"critic" max} "list of strategies"]
          [[TIMID 3] {"critic" max} "Expected a strategy"]
          [[len] {"critic" max} "give the :space"]
          [[TIMID BOLD] {"critic" 3} "A critic is a function"]
          [[TIMID BOLD] {"critic" by-strength "budget" 5} "at least 20"]
          [[TIMID BOLD] {"critic" by-strength "bugdet" 5} "no use for 'bugdet'"]
          [[TIMID BOLD] {"critic" (fn [s a] None)} "gave None"]
          [[TIMID BOLD] {"critic" by-strength "situations" {"y" [1]}} "no column 'x'"]
          [[(on-line "idle" "(act :undefined)")] {"critic" by-strength} "no action"]])]
  test-bad-input-is-named [inputs options words]
  (with [(pytest.raises QoError :match words)]
    (quasi-optimize inputs #** options)))
