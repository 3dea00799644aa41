"The 1979 merge: the paper's values, and brute force on small random spaces."

(import collections [Counter defaultdict]
        gc
        itertools [pairwise]
        json
        pickle
        random [Random]
        re
        weakref
        pytest [approx]
        pytest
        qo *
        quasiopt.trees.complexity [level-complexities]
        quasiopt.trees.nodes [leaf split]
        quasiopt.trees.spans [Span]
        quasiopt.trees.writing [strategy-text]
        tests.brute [DATA all-situations random-strategy slow-decide weighted-situations])

(setv PAPER (load-strategies (/ DATA "findler-1979.qo"))
      HEURISTICS ["findler-1979" "level-resolution" "fixed-resolution" "consensus" "by-probability" "by-action"]
      seeds (pytest.mark.parametrize "seed" (range 28)))


(defn [pytest.fixture] rules [tmp-path]
  (fn [text]
    (.write-text (/ tmp-path "mine.hy") text)
    (/ tmp-path "mine.hy")))


(defn random-inputs [seed]
  (setv rng (Random seed)
        first (random-strategy rng))
  [first #* (gfor name "tu" (random-strategy rng first.space name))])


(defn offers [merged situation]
  (lfor [_ offer] (. (leaf-at merged situation) action inputs) offer.shares))


(defn test-table-one []
  (assert (= (dfor row (.table (. (super-tree PAPER) report))
                   (.join " " row.pathway) #((get row.facts "mir") #* row.points))
             {"" #(30 30 60)  "30" #(30 47 70)  "60" #(40 45)  "100" #(30 36 63)
              "30 47" #(15 30 43 60)  "30 70" #(15 30 45 60)  "30 100" #(30 30 53)
              "60 45" #(15 20 30 45 60)  "60 100" #(15 20 30 45 60)
              "100 36" #(30 46)  "100 63" #(20 20 30 40 50 60)  "100 100" #(20 20 40 50 60)})))


(defn test-the-printed-table-reads-as-the-paper-does []
  (setv report (. (super-tree PAPER) report))
  (assert (re.search r"100 +\(100\) +\(70\) \(100\) +\(100\) +30 35 40×2 60" (repr report)))
  (assert (= (. report (table 2) [1] join) {40 1 50 2 70 1}))
  (assert (= (get (json.loads (json.dumps (.as-data report))) "leaves") 34)))


(defn test-the-measures-of-the-paper []
  (setv crude (crude-join PAPER)
        merged (super-tree PAPER))
  (for [[tree leaves by-level total entropy]
        (zip [#* PAPER crude merged]
             [11 17 11 78 34]
             [[1 1 1.439] [1.585 1.390 1.021] [1 1.293 1.117] [2.322 1.951 1.931] [1.585 1.390 2.017]]
             [3.439 3.996 3.410 6.204 4.992]
             [3.479 4.180 3.532 6.337 5.148])]
    (assert (= [(leaf-count tree) #* (level-complexities tree) (level-complexity tree) (path-entropy tree)]
               (approx [leaves #* by-level total entropy] :abs 6e-4))))
  (assert (= (complexity-estimate PAPER) (approx 10.844 :abs 6e-4)))
  (assert (= (power crude merged) merged.report.power (approx 0.195 :abs 6e-4))))


(defn test-the-prose-keeps-30-in-row-100-36 []
  (setv [row] (lfor row (.table (. (super-tree PAPER (load-rules "level-resolution" "findler-1979"
                                                                  (.rule (load-rules "level-resolution") "average-group")))
                                   report))
                    :if (= row.pathway #("100" "36"))
                    row))
  (assert (= row.points #(30 46))))


(defn test-the-estimate-is-no-bound-on-the-join []
  (setv header "(space (x1 int 0 100) (x2 int 0 100))"
        eight (.join " " (gfor point [10 20 30 40 50 60 70 100] f"({point} (act {point}))"))
        inputs [(read-strategy f"(strategy A {header} (split x1 (50 (split x2 {eight})) (100 (act 0))))")
                (read-strategy f"(strategy B {header} (split x1 (25 (act 0)) (100 (act 1))))")])
  (assert (= [(level-complexity (crude-join inputs)) (complexity-estimate inputs)] (approx [3.585 3.5] :abs 6e-4))))


(defn levelled-inputs [seed]
  "Return two random trees in the papers' form, over three variables from 0 to 100."
  (setv rng (Random seed)
        cube (space (dfor name "xyz" name (range 101))))
  (defn tree [level]
    (if (= level 3)
        (leaf (.randrange rng 2))
        (split (get cube level) (lfor [low high] (pairwise [-1 #* (sorted (.sample rng (range 1 100) (.randint rng 0 2))) 100])
                                      #((Span low high 0) (tree (+ level 1)))))))
  (lfor name "ab" (Strategy name cube (tree 0))))


(defn slow-1979 [nodes]
  "Return the points of the Super Tree of the input `nodes`, one for each pathway, by the paper's four steps."
  (when (not (. nodes [0] children))
    (return None))
  (setv own (lfor node nodes (lfor [point _] (cut node 2 None) point))
        mir (min (gfor points own [a b] (pairwise [0 #* points]) (- b a)))
        groups [])
  (for [point (sorted (gfor points own point (cut points -1) point))]
    (if (and groups (< (* 2 (- point (get groups -1 -1))) mir))
        (.append (get groups -1) point)
        (.append groups [point])))
  (lfor [low high] (pairwise [-1 #* (gfor group groups (// (+ (* 2 (sum group)) (len group)) (* 2 (len group)))) 100])
        #(high (slow-1979 (lfor node nodes [span child] (.branches node) :if (< (max low span.low) (min high span.high))
                                child)))))


(defn shape [node]
  (when node.children
    (lfor [point child] (cut node 2 None) #(point (shape child)))))


(defn test-the-rule-file-follows-the-four-steps-and-can-have-negative-power []
  (setv merges (lfor inputs (map levelled-inputs (range 100)) #(inputs (super-tree inputs))))
  (for [[inputs merged] merges]
    (assert (= (shape merged.root) (slow-1979 (lfor one inputs one.root)))))
  (assert (any (gfor [_ merged] merges (< merged.report.power 0)))))


(defn [seeds] test-the-crude-join-holds-each-action-and-is-the-merge-by-no-rules [seed rules]
  (setv inputs (random-inputs seed)
        crude (crude-join inputs))
  (for [situation (all-situations crude.space)]
    (assert (= (offers crude situation) (lfor one inputs #(#((slow-decide one situation) 1.0))))))
  (assert (is (. (super-tree inputs (rules "")) root) crude.root))
  (assert (= crude.report.lost crude.report.power 0)))


(defn pathway [tree situation]
  "Return the position of the branch that `situation` takes at each level."
  (setv node tree.root
        codes (.encode tree.space situation))
  (tuple (gfor code codes
               :setv i (next (gfor [i span] (enumerate node.spans) :if (hy.I.quasiopt/trees/spans.holds? span code) i))
               :do (setv node (get node.children i))
               i)))


(defn [seeds] test-shares-and-loss-agree-with-brute-force [seed rules]
  (setv inputs (random-inputs seed)
        ;; Points stay on the grid of the brute force only if rules drop them.
        merged (super-tree inputs (load-rules (get (cut HEURISTICS 2 None) (% seed 4))
                                              #** (get [{"cells" 2} {} {"rare" 0.35} {"tolerance" 0.2}] (% seed 4))))
        volumes (defaultdict (fn [] (lfor _ inputs (Counter))))
        situations (weighted-situations merged.space))
  (for [[situation weight] situations
        [one volume] (zip inputs (get volumes (pathway merged situation)))]
    (+= (get volume (slow-decide one situation)) weight))
  (for [[situation weight] situations
        :if weight
        [shares volume] (zip (offers merged situation) (get volumes (pathway merged situation)))]
    (assert (= (dict shares) (approx (dfor [action part] (.items (+ volume)) action (/ part (.total volume)))))))
  (assert (= merged.report.lost
             (approx (sum (gfor [situation weight] situations
                                :if (!= (lfor shares (offers merged situation) (get shares 0 0))
                                        (lfor one inputs (slow-decide one situation)))
                                weight))))))


(defn [seeds] test-by-action-loses-nothing-anywhere [seed]
  (setv inputs (random-inputs seed)
        merged (super-tree inputs "by-action"))
  (for [situation (all-situations merged.space)]
    (assert (= (offers merged situation) (lfor one inputs #(#((slow-decide one situation) 1.0)))))))


(defn [(pytest.mark.parametrize "seed" (range 12))] test-a-merge-prints-saves-and-pickles [seed]
  (setv merged (super-tree (random-inputs seed) (get HEURISTICS (% seed 6))))
  (assert (in "Table I" (repr merged.report)))
  (assert (= merged.report.complexity (approx (level-complexity merged))))
  (assert (is (. (read-strategy (strategy-text merged)) root) (. (pickle.loads (pickle.dumps merged)) root) merged.root)))


(defn test-inputs-over-different-spaces-are-undefined-outside-their-own []
  (setv crude (crude-join [(read-strategy "(strategy a (space (x int 0 4)) (act 1))")
                           (read-strategy "(strategy a (space (x int 0 9) (y one-of p q)) (act 2))")]))
  (assert (= (offers crude {"x" 7 "y" "p"}) [#(#(UNDEFINED 1.0)) #(#(2 1.0))]))
  (assert (= (decide crude {"x" 7 "y" "p"}) 2)))


(defn test-no-depth-overflows []
  (setv wide (space (dfor i (range 1200) f"x{i}" (range 2)))
        root (leaf 0))
  (for [variable (reversed (cut wide.variables None None 100))]
    (setv root (split variable [#((Span -1 0 0) root) #((Span 0 1 0) (leaf 1))])))
  (assert (= (. (super-tree [(Strategy "deep" wide root)]) report lost) 0)))


(defn test-real-situations-weigh-points-shares-and-loss []
  (setv one (read-strategy "(strategy a (space (x int 0 99)) (split x (1 (act a)) (49 (act b)) (99 (act c))))")
        rows {"x" (+ (* [0] 60) (* [20] 38) (* [70] 2))}
        merged (super-tree [one] "by-probability" :situations rows))
  (assert (= (. (super-tree [one] "by-probability") report (table) [0] points) #(49)))
  (assert (= (. merged report (table) [0] points) #(1)))
  (assert (= (decide merged {"x" 70}) "b"))
  (assert (= merged.report.lost 0.02)))


(defn test-by-quality-keeps-only-points-that-matter []
  (setv one (read-strategy "(strategy a (space (x int 0 99))
                              (split x (29 (act a :quality 1)) (59 (act b :quality 1)) (99 (act c :quality 5))))")
        points (fn [#** options] (. (super-tree [one] "by-quality" :samples 200 #** options) report (table) [0] points)))
  (assert (= (points) #(59)))
  (assert (= (points :critic (fn [_ action] (= action "a"))) #(29)))
  (with [(pytest.raises QoError :match ":critic")]
    (super-tree PAPER "by-quality" :samples 200)))


(defn [(pytest.mark.parametrize "result, message"
         [["(points ??l ?b ?a ??r)" "the points 70 and 60 are out of order"]
          ["(points ??l ?a 101 ??r)" "the point 101 is outside the range 0 to 100"]
          ["(points ??l ?a NaN ??r)" "the point NaN is not a number"]
          ["(pints ??l ??r)" "expected (points ...)"]])]
  test-an-invalid-term-is-laid-at-the-door-of-its-rule [rules result message]
  (with [caught (pytest.raises QoError :match (re.escape f"rule bad made an invalid term: {message}"))]
    (super-tree PAPER (rules f"(defrule bad :on merge (points ??l ?a ?b ??r) :when (= [?a ?b] [60 70]) => {result})")))
  (assert (in "?a = 60, ?b = 70" (str caught.value))))


(defn test-groups-must-keep-every-value [rules]
  (with [(pytest.raises QoError :match "rule bad .* 'p' is not")]
    (super-tree [(read-strategy "(strategy a (space (y one-of p q)) (split y ((p) (act 1)) ((q) (act 2))))")]
                (rules "(defrule bad :on merge (groups _ ?kept) => (groups ?kept))"))))


(defn test-why-and-why-not []
  (setv merged (super-tree PAPER)
        made (why merged "x2" 63))
  (assert (= (lfor firing made.firings #(firing.rule firing.after))
             [#("chain-close-points" #(#("group" 60 65))) #("average-group" #(63))]))
  (assert (= (. made accounts [0] facts) {"mir" 30 "mor" 15}))
  (assert (in "50 is a point of A." (repr (why merged "x1" 50))))
  (assert (= (lfor account (. (why merged {"x1" 80 "x2" 50 "x3" 0}) accounts) account.place)
             ["x1 at the root" "x2 under x1 100" "x3 under x1 100, x2 63"]))
  (assert (in "did not match (20 30)" (repr (why-not merged "chain-close-points" {"x1" 80 "x2" 50} "x3"))))
  (assert (in "did not match (30 50)" (repr (why-not merged "chain-close-points" "x1" 30))))
  (assert (in "it did fire" (repr (why-not merged "chain-close-points" "x1" 70))))
  (for [[question message] [[(fn [] (why merged "x9")) "no variable 'x9'"]
                            [(fn [] (why merged {"x9" 1})) "no variable 'x9'"]
                            [(fn [] (why-not merged "chain")) "no rule 'chain'"]
                            [(fn [] (why (get PAPER 0))) "no trace"]]]
    (with [(pytest.raises QoError :match message)]
      (question))))


(defn test-a-merge-is-bounded-and-leaves-nothing-behind []
  (with [_ (limits :nodes 40) _ (pytest.raises LimitError :match "Super Tree")]
    (super-tree PAPER))
  (setv root (weakref.ref (. (super-tree PAPER (load-rules "findler-1979" :fuzz 0.33)) root)))
  (gc.collect)
  (assert (is (root) None)))


(defn test-measures-are-sampled-where-the-crude-join-is-too-large [monkeypatch]
  (.setattr monkeypatch "quasiopt.merging.baselines.EXACT_SHARE" 1e-5)
  (.setattr monkeypatch "quasiopt.merging.baselines.NODES_A_LEVEL" 15)
  (setv report (. (super-tree PAPER) report))
  (assert (= [report.power report.lost] (approx [0.195 0.255] :abs 0.025)))
  (assert (not report.exact))
  (assert (re.search "too large to build(.|\n)*Loss is estimated" (repr report))))


(defn test-by-probability-bounds-the-leaves []
  (for [most [1 5 20]]
    (assert (<= (leaf-count (super-tree PAPER (load-rules "by-probability" :most-leaves most))) most))))


(defn test-compare-rules-goes-on-past-a-rule-set-that-loops [rules]
  (setv table (compare-rules PAPER [(rules "(defrule more :on merge (points ??l ?a ??r) => (points ??l ?a ?a ??r))")
                                    "consensus"]))
  (assert (= (lfor trial table.trials trial.rules) ["consensus"]))
  (assert (in "mine is left out" (repr table))))


(defn test-compare-rules-marks-the-front []
  (setv table (compare-rules PAPER ["findler-1979" "level-resolution" "by-action"] :sweep {"fuzz" [0 0.25]}))
  (assert (= (lfor trial table.trials #(trial.rules (.get trial.parameters "fuzz") trial.leaves))
             [#("findler-1979" 0 78) #("findler-1979" 0.25 34) #("level-resolution" 0 78) #("level-resolution" 0.25 38)
              #("by-action" None 78)]))
  (for [trial (. (compare-rules PAPER) trials)]
    (assert (= trial.power (approx (power (crude-join PAPER) (super-tree PAPER trial.rules))))))
  (setv trials (. (compare-rules PAPER :sweep {"cells" [2 3 5]}) trials))
  (assert (= (lfor trial trials trial.front)
             (lfor a trials (not (any (gfor b trials (and (>= b.power a.power) (<= b.lost a.lost)
                                                          (!= #(b.power b.lost) #(a.power a.lost)))))))))
  (assert (= (sfor trial trials trial.front) #{True False}))
  (with [(pytest.raises QoError :match "Did you mean 'fuzz'")]
    (compare-rules PAPER :sweep {"fuz" [1]})))


(defn test-quality-lost-is-the-fall-in-the-best-action-on-offer []
  (setv rows (lfor x1 (range 0 101 9) x2 (range 0 101 13) x3 (range 0 101 17) {"x1" x1 "x2" x2 "x3" x3})
        critic (fn [situation action] (* (get situation "x1") (len action)))
        table (compare-rules PAPER ["consensus"] :critic critic :situations rows))
  (assert (= (. table trials [0] quality-lost)
             (approx (/ (sum (gfor row rows (- (max (gfor one PAPER (critic row (one row))))
                                               (max (gfor shares (offers (get table.merges 0) row)
                                                          (critic row (get shares 0 0)))))))
                        (len rows)))))
  (assert (in "quality lost" (repr table))))


(defn test-the-example-runs [capsys]
  (hy.I.runpy.run-path (str (/ DATA.parent "findler_1979.hy")))
  (assert (in "power 0.195" (. capsys (readouterr) out))))
