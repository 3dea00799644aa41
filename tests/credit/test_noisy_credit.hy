"Findings on noisy rows, held against what was planted."

(import itertools [combinations-with-replacement]
        json
        runpy
        numpy :as np
        pytest
        pytest [approx]
        benchmarks.credit [columns overlap planted-rows planted-boxes]
        quasiopt.credit.assigning [assign-credit]
        quasiopt.credit.confirming [Suggestion tested :as sorted-out]
        quasiopt.credit.contrasting [contrast]
        quasiopt.credit.evidence [student wilson]
        quasiopt.credit.pooling [pool-credit posterior]
        quasiopt.credit.scales [Scale]
        quasiopt.credit.steering [meta-strategy]
        quasiopt.support.errors [QoError]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.variables [variable]
        tests.brute [DATA])

(setv SPACE "(space (x real 0 1) (y real 0 1))"
      HALVES (read-strategy f"(strategy halves {SPACE} (split x (0.4375 (act left)) (1 (act right))))")
      LEFTY (read-strategy f"(strategy lefty {SPACE} (act left))"))


(defn generator [[seed 0]]
  (np.random.default-rng seed))


(defn square [count effect [seed 0]]
  "Return a table of x and y, whose quality is `(effect x y)` with noise of deviation 1."
  (setv rng (generator seed)
        [x y] (.random rng #(2 count)))
  {"x" x "y" y "quality" (+ (effect x y) (.normal rng 0 1 count))})


(defn agreement [part truth]
  "Return the share of the unit square on which `part` and `(truth x y)` agree."
  (setv codes (.random (generator 99) #(5000 2)))
  (.mean (= (.contains part.area codes) (truth #* codes.T))))


(defn [(pytest.mark.parametrize "count, depth" [#(1 25) #(2 25) #(3 25) #(2 -25)])] test-planted-boxes [count depth]
  (setv rng (generator count)
        boxes (planted-boxes count rng)
        credit (assign-credit (columns #* (planted-rows boxes 12_000 rng depth)))
        part (if (> depth 0) credit.bad credit.good))
  (assert (> (overlap (fn [rows] (.contains part.area rows)) boxes rng) 0.97))
  (assert (= #((len part.area.terms) part.area.comparisons) #(count (* 4 count))))
  (assert (= part.quality (approx (- 50 depth) :abs 1.5))))


(defn test-a-finding-states-the-facts-of-its-rows []
  (setv table (square 2000 (fn [x y] (- (* 3 (& (> x 0.7) (> y 0.5))) (* 3 (< x 0.2)))))
        credit (assign-credit table))
  (assert (= (lfor part credit.parts (len part.findings)) [1 0 1]))
  (for [finding credit.findings]
    (setv rows (.contains finding.area (np.column-stack [(get table "x") (get table "y")])))
    (assert (= #(finding.support finding.probability) #((.sum rows) (.mean rows))))
    (assert (= finding.quality (approx (.mean (get table "quality" rows)))))
    (assert (<= (get finding.interval 0) finding.quality (get finding.interval 1))))
  (assert (= (sum (gfor part credit.parts part.contribution)) (approx credit.quality)))
  (assert (= (get (json.loads (json.dumps (.as-data credit))) "bad" "support") credit.bad.support)))


(defn test-noise-gives-no-finding []
  (setv alarms (lfor seed (range 40)
                     :setv rng (generator seed)
                     :setv noise (get [(.normal rng 0 1 400) (.lognormal rng 0 2 400) (< (.random rng 400) 0.05)] (% seed 3))
                     (bool (. (assign-credit (columns (.random rng #(400 4)) noise)) findings))))
  (assert (<= (sum alarms) 2)))


(defn test-a-pattern-that-held-out-rows-lack-is-neutral []
  (setv table (square 2000 (fn [x _] 0))
        held (. (assign-credit table) evidence held))
  (-= (get table "quality") (* 5 (& (bnot held) (< (get table "x") 0.2))))
  (assert (not (. (assign-credit table) findings))))


(defn test-smooth-quality-gives-a-short-answer []
  (setv credit (assign-credit (square 20_000 (fn [x y] (* 4 (+ x y))))))
  (assert (<= 2 (len credit.findings) 6))
  (assert (< credit.bad.quality (get credit.boundaries 0) credit.quality (get credit.boundaries 1) credit.good.quality))
  (assert (> credit.neutral.probability 0.15)))


(defn test-named-and-missing-values-and-idle-columns []
  (setv rng (generator)
        city (.choice rng (list "abcdefgh") 4000)
        age (np.where (< (.random rng 4000) 0.1) np.nan (.integers rng 18 80 4000))
        passed (> (.random rng 4000) (+ 0.1 (* 0.6 (| (np.isin city ["b" "g"]) (np.isnan age)))))
        credit (assign-credit {"id" (lfor i (range 4000) f"u{i}") "city" city "age" age "passed" passed} :quality "passed"))
  (assert (= (sorted credit.bad.area.lines) ["age is missing" "city in {b, g}"]))
  (assert (in "'id'" (repr credit))))


(defn test-boundaries-move-and-ignored-variables-are-split []
  (defn credit-with-edge [edge]
    (setv rng (generator))
    (assign-credit HALVES :budget 3000
                   :critic (fn [s _] (+ (.normal rng) (* -4 (and (<= (get s "x") edge) (> (get s "y") 0.5)))))))
  (setv moved (credit-with-edge 0.3)
        [move] moved.moves)
  (assert (= #(move.variable move.old move.new) #("x" 0.4375 (approx 0.3 :abs 0.01))))
  (assert (= moved.ignored #("y")))
  (assert (= moved.misplaced (approx 0.15 :abs 0.03)))
  (assert (= (lfor one moved.components one.bad.probability) (approx [0.15 0] :abs 0.02)))
  (assert (= (. (credit-with-edge 0.4375) moves) #())))


(defn [(pytest.mark.parametrize "budget" [1 3 50 700])] test-the-budget-holds-and-a-seed-repeats [budget]
  (setv calls [])
  (for [_ (range 2)]
    (assign-credit HALVES (fn [s _] (.append calls s) (get s "y")) :budget budget :seed 4))
  (assert (= (cut calls budget) (cut calls budget None))))


(defn test-a-critic-sees-whole-rows []
  (setv table (square 1500 (fn [x y] (* -4 (> y 0.8))))
        credit (assign-credit HALVES :situations table :critic (fn [row _] (get row "quality"))))
  (assert (= credit.quality (approx (.mean (get table "quality")))))
  (assert (> (agreement credit.bad (fn [_ y] (> y 0.8))) 0.99)))


(defn test-where-a-strategy-has-no-action-is-in-no-part []
  (setv partial (read-strategy f"(strategy s {SPACE} (split x (0.5 (act :undefined)) (1 (act go))))")
        credit (assign-credit partial (fn [s _] (> (get s "y") 0.5)) :budget 1000))
  (assert (> (agreement credit.bad (fn [x y] (& (> x 0.5) (<= y 0.5)))) 0.99))
  (assert (= (sum (gfor part credit.parts part.area.share)) (approx 0.5))))


(defn test-given-boundaries-are-the-edges []
  (setv credit (assign-credit (square 8000 (fn [x _] (* 20 x))) :boundaries #(4 12)))
  (assert (> (agreement credit.bad (fn [x _] (< x 0.2))) 0.97))
  (assert (> (agreement credit.good (fn [x _] (> x 0.6))) 0.97)))


(defn test-a-cap-tells-precision-and-recall []
  (setv credit (assign-credit (square 4000 (fn [x y] (* -5 (| (< x 0.2) (& (> x 0.7) (> y 0.8)))))) :max-terms 1))
  (assert (= (len credit.bad.area.terms) 1))
  (assert (= [credit.bad.precision credit.bad.recall] (approx [1 (/ 0.2 0.26)] :abs 0.04)))
  (assert (in "recall" (repr credit))))


(defn test-vector-quality []
  (setv credit (assign-credit HALVES :budget 2000 :weights {"speed" 2}
                              :critic (fn [s _] {"speed" (> (get s "x") 0.2) "safety" (< (get s "y") 0.7)})))
  (assert (= credit.quality (approx (* 2 (. credit goals ["speed"] quality)))))
  (assert (> (agreement credit.bad (fn [x _] (<= x 0.2))) 0.99))
  (assert (> (agreement (. credit goals ["safety"] bad) (fn [_ y] (>= y 0.7))) 0.99)))


(defn test-two-strategies-contrast []
  (setv rng (generator)
        duel (contrast HALVES LEFTY :budget 6000
                       :critic (fn [s action] (+ (.normal rng) (* 4 (= (= action "right") (> (get s "y") 0.3)))))))
  (assert (> (agreement duel.better (fn [x y] (& (> x 0.4375) (> y 0.3)))) 0.98))
  (assert (> (agreement duel.worse (fn [x y] (& (> x 0.4375) (<= y 0.3)))) 0.98))
  (assert (= (list duel) [duel.better.region duel.worse.region])))


(defn test-steering-is-valued-where-situations-land []
  (setv sharp (meta-strategy (assign-credit (square 6000 (fn [x _] (* -10 (< x 0.3))))) {"x" 0.1})
        smooth (meta-strategy (assign-credit (square 6000 (fn [x _] (* 30 x)))) {"x" 0.05}))
  (assert (= sharp.gain (approx (* 10 0.1) :rel 0.15)))
  (assert (= smooth.gain (approx (* 30 0.05 smooth.moved) :rel 0.35))))


(defn test-pooling-finds-what-no-strategy-shows-alone []
  (setv credits (dfor seed (range 16)
                      f"s{seed}" (assign-credit (square 60 (fn [x _] (- seed (* 0.9 (< x 0.3)))) seed)))
        pooled (pool-credit credits)
        beliefs (lfor name credits (.belief-at pooled name {"x" 0.1 "y" 0.5}))
        truth (- (np.arange 16) 0.9))
  (assert (<= (sum (gfor one (.values credits) (bool one.findings))) 2))
  (assert (> (agreement pooled.shared.bad (fn [x _] (< x 0.3))) 0.9))
  (assert (< (np.std (- truth (lfor one beliefs one.quality))) (np.std (- truth (lfor one beliefs one.own)))))
  (assert (all (gfor one beliefs (> one.chance-bad 0.9)))))


(defn test-pooling-spares-a-strategy-that-is-surely-unlike-the-others []
  (setv draws (posterior (np.array [-5.0 -5 -5 5 0]) (np.array [0.2 0.2 0.2 0.2 Inf]) 1.0 (generator)))
  (assert (= (cut (.mean draws 0) 4) (approx [-5 -5 -5 5] :abs 0.1)))
  (assert (> (.std (get draws.T 4)) 3)))


(defn test-intervals-match-published-values []
  (assert (= (lfor freedom [1 2 5 30] (student 0.975 freedom)) (approx [12.706 4.303 2.571 2.042] :abs 0.002)))
  (assert (= (wilson 1.0 10) (approx #(0.7225 1.0) :abs 0.0001))))


(defn [(pytest.mark.parametrize "seed" (range 20))] test-the-best-range-against-brute-force [seed]
  (setv scale (Scale (variable "x" "int" #(0 5) False 0.1) (np.array [0 1 2 3 4 5 np.nan]))
        scores (.normal (generator seed) 0 1 7)
        worth (fn [allowed] (if (or (is allowed None) (.all allowed))
                                (.sum scores)
                                (- (@ scores allowed) (* 0.4 (.comparisons scale allowed)))))
        options (lfor [low high] (combinations-with-replacement (range 7) 2)
                      missing [False True]
                      :if (or missing (< low high))
                      (np.array [#* (gfor i (range 6) (<= low i (- high 1))) missing])))
  (assert (>= (worth (.best-condition scale scores 0.4)) (- (max (map worth options)) 1e-9))))


(defn [(pytest.mark.parametrize
         "subject, options, message"
         [#(HALVES {} "no :quality")
          #(HALVES {"critic" (fn [s _] (get s "z"))} "KeyError.*action '.*' in the situation {'x'")
          #(HALVES {"critic" (fn [_ action] (if (= action "left") 1 None))} "gave None for the action 'right'")
          #(HALVES {"critic" (fn [_ action] (* [1] (len action)))} "the same goals")
          #(HALVES {"critic" max "budget" 0} "budget must be")
          #(HALVES {"critic" (fn [_s _a] [1 2]) "budget" 9 "weights" [1]} "one number for each goal")
          #(HALVES {"boundaries" #(5 1)} "B and then G")
          #(HALVES {"seed" -1} "seed must be")
          #((fn [s] (get s "z")) {"critic" max "space" {"x" (range 3)}} "function raised KeyError")
          #({"x" [1] "won" [1.5]} {"quality" (np.array [1.5])} "name of a column")
          #(HALVES {"quality" "q"} "no table")
          #({"x" [1] "won" [1]} {} "Say which column")
          #({"x" [1] "won" [1]} {"quality" "wno"} "Did you mean 'won'")
          #({"x" [1 2] "won" [1 "yes!"]} {"quality" "won"} "Row 2")
          #({"x" [#* (range 60) "about 7"] "quality" (range 61)} {} "Row 61.*about 7")
          #({"x" [1] "won" [1]} {"quality" "won" "budget" 9} "no meaning")])]
  test-bad-input-is-named [subject options message]
  (with [(pytest.raises QoError :match message)]
    (assign-credit subject #** options)))


(defn test-a-small-space-gives-the-exact-mean []
  (setv steps (read-strategy "(strategy steps (space (x int 0 59)) (split x (9 (act a)) (59 (act b))))"))
  (assert (= (. (assign-credit steps (fn [s _] (get s "x")) :budget 100) quality) 29.5)))


(defn test-a-finding-inside-another-is-dropped []
  (setv [core whole apart] (gfor rows [[1 0 0] [1 1 0] [0 0 1]] (Suggestion -1 #() (np.array rows bool))))
  (assert (= (list (map id (. (sorted-out [core whole apart] (fn [#* _] True)) confirmed))) [(id whole) (id apart)])))


(defn test-the-classifier-findings-hold-on-unseen-rows []
  (setv [credit overall accuracies] ((get (runpy.run-path (str (/ DATA.parent "classifier_errors.hy"))) "audit")))
  (assert credit.bad.findings)
  (for [[finding accuracy] (zip credit.findings accuracies)]
    (assert (= (< accuracy overall) (in finding credit.bad.findings)))
    (assert (= accuracy (approx finding.quality :abs 0.12)))))
