"Decision tables as strategies, held against reading their rules one by one."

(import itertools [product]
        random [Random]
        pytest
        qo
        quasiopt.exports.decision-tables [decision-table-text]
        quasiopt.support.errors [LimitError QoError]
        quasiopt.support.limits [limits]
        quasiopt.tables.coding [infer-space]
        quasiopt.tables.decision-tables [load-decision-table]
        quasiopt.trees.actions [UNDEFINED mix]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.nodes [leaf split]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [OTHER]
        quasiopt.trees.spaces [optional rank space unbounded]
        tests.brute [all-situations random-strategy])

(setv SPACE (space {"n" (optional (range 6)) "x" #(0.0 2.0) "seat" (rank "early" "middle" "late")
                    "mood" (optional ["calm" "wild" "a, b"])})
      ;; Each cell, and the values for which it holds.
      MEANINGS {"n" {"<= 2" #{0 1 2} "<2.5" #{0 1 2} "≥ 4" #{4 5} "[1..3)" #{1 2} "]1..3]" #{2 3} "1..2, 5" #{1 2 5} "3" #{3}
                     "null" #{None} "> 3, null" #{4 5 None} "not(<= 1, 4)" #{2 3 5 None} "!= 0" #{1 2 3 4 5 None} "> 99" #{}}
                "x" {"< 0.5" #{0 0.25} "(0.5..1]" #{0.75 1} "[0.5 .. 1.0)" #{0.5 0.75} "= 1" #{1} ">= 1.5" #{1.5 1.75 2}}
                "seat" {">= middle" #{"middle" "late"} "early, late" #{"early" "late"} "[early..late)" #{"early" "middle"}}
                "mood" {"calm, wild" #{"calm" "wild"} "\"a, b\"" #{"a, b"} "not(calm)" #{"wild" "a, b" None} "NULL" #{None}}})


(defn loaded [folder text #** options]
  (.write-text (/ folder "rules.csv") text :encoding "utf-8")
  (load-decision-table (/ folder "rules.csv") #** options))


(defn [(pytest.mark.parametrize "seed" (range 25))] test-random-tables-agree-with-their-rules [seed]
  (setv rng (Random seed)
        rows (lfor _ (range (.randint rng 1 6))
                   (| (dfor [name cells] (.items MEANINGS) name (.choice rng ["-" (.choice rng (list cells))]))
                      {"action" (.choice rng ["fold" "call"])}))
        strategy (load-decision-table rows :space SPACE :hit "first" :gaps True)
        verdicts (set))
  (for [situation (all-situations SPACE)]
    (setv held (lfor row rows
                     :if (all (gfor [name cells] (.items MEANINGS)
                                    (or (= (get row name) "-") (in (get situation name) (get cells (get row name))))))
                     (get row "action")))
    (.add verdicts (len (set held)))
    (assert (= (. (leaf-at strategy situation) action) (if held (get held 0) UNDEFINED))))
  (if (= verdicts #{1})
      (assert (is (canonical (. (load-decision-table rows :space SPACE) root) SPACE) (canonical strategy.root SPACE)))
      (with [(pytest.raises QoError :match (if (in 2 verdicts) "conflict" "gap"))]
        (load-decision-table rows :space SPACE))))


(defn [(pytest.mark.parametrize "seed" (range 12))] test-an-export-reads-back [tmp-path seed]
  (setv strategy (random-strategy (Random seed) :actions ["null" "=1+1" "7" 7 -2.5 True None #(1 "a b") UNDEFINED
                                                          (mix {"a" 1 "b" 3}) "e\u0301; -"])
        back (loaded tmp-path (decision-table-text strategy)))
  (assert (= back.space strategy.space))
  (assert (is (canonical back.root back.space) (canonical strategy.root strategy.space))))


(defn test-kinds-come-from-the-cells [tmp-path]
  (setv rules (loaded tmp-path (+ "Prices\n\nRule;age;weight;mood;Price\n1;<= 17;-;;0\n2;>= 18;<= 20,5;calm, wild;1,5\n"
                                  "3;>= 18;> 20,5;calm, wild;2\n4;>= 18;-;drunk;refuse\n")))
  (assert (= (lfor v rules.space v.kind) ["int" "real" "one-of"]))
  (assert (= (lfor [age weight mood] [[3 99 "calm"] [18 20.5 "wild"] [80 20.6 "calm"] [18 0 "drunk"]]
                   (rules {"age" age "weight" weight "mood" mood}))
             [0 1.5 2 "refuse"]))
  (assert (in "'Rule' tests nothing" (repr rules.report))))


(defn test-beyond-the-outermost-rule-is-told-and-undefined []
  (setv rules (load-decision-table {"age" ["[0..18)" ">= 18"] "fare" ["half" "full"]}))
  (assert (in "No rule holds" (repr rules.report)))
  (with [(pytest.raises QoError :match "no action")]
    (rules {"age" -1})))


(defn [(pytest.mark.parametrize "cells, cause"
         [#(["< 10" "> 20"] r"gap: no rule holds in \{'x': (1\d|20)")
          #(["< 10" "> 10"] r"gap: no rule holds in \{'x': 10.0\}")
          #(["<= 20" ">= 20"] r"rules 1 and 2 conflict, as both hold in \{'x': 20.0\}")
          #(["<= 1,000" "-"] "Row 1.*comma between digits")
          #(["-" "[30..10]"] "Row 2.*backwards")
          #(["-" "[10..30"] "Row 2.*expected a value")
          #(["10-30" "-"] "write a range as")
          #(["< 5" ">= 5O"] "Row 2.*not a number")
          #(["< high" "-"] "make it a rank")
          #(["< 5" "n/a"] "Row 2.*finite number, not 'n/a'")
          #(["200,404" "-"] "Row 1.*comma between digits")
          #(["#REF!" "-"] "Row 1.*#REF! is a spreadsheet's error")
          #(["-" "< #N/A"] "Row 2.*#N/A is a spreadsheet's error")
          #(["calm" "not(calm)" "wild"] "rules 2 and 3 conflict, as both hold in {'x': 'wild'}")
          #(["\"calm" "-"] "never closed")])]
  test-faults-are-located [cells cause]
  (with [(pytest.raises QoError :match cause)]
    (load-decision-table {"x" cells "action" (cut ["a" "b" "c"] (len cells))})))


(defn test-any-cell-gives-a-strategy-or-a-qo-error []
  (setv rng (Random 0)
        pieces (+ (list "<>=[]().,\"-\\ :≤\n") [".." "not(" "null" "1" "2.5" "1e999" "-inf" "nan" "true" "calm" "late" (* "9" 30)
                                               "(vector " "(mix (" ":undefined" "__import__('os')" "\\u12" "\x00" "(x int 0 9)" "٣"])
        outcomes (set))
  (for [_ (range 1500)]
    (setv [cell other action title] (gfor most [5 2 3 4] (.join "" (.choices rng pieces :k (.randint rng 1 most))))
          name (.choice rng SPACE.names))
    (try
      (load-decision-table {(if (< (.random rng) 0.1) title name) [cell other] "action" [(.choice rng [action "a"]) "b"]}
                           :space (.choice rng [SPACE None]) :hit "first" :gaps True)
      (.add outcomes "read")
      (except [QoError] (.add outcomes "refused"))))
  (assert (= outcomes #{"read" "refused"})))


;; For tables that declare nothing: the values to try, and for each cell those for which it holds.
(setv TRIED {"country" #{"US" "CA" "FR" None} "status" #{200 404 500 None} "member" #{True False None}
             "age" #{-1 0 5 10 12 17.5 18 40.25 None}}
      OPEN-MEANINGS {"country" {"US" #{"US"} "\"US\", \"CA\"" #{"US" "CA"} "not(US)" #{"CA" "FR" None} "!= CA" #{"US" "FR" None}
                                "not(CA, null)" #{"US" "FR"} "null" #{None} "not(null)" #{"US" "CA" "FR"}}
                     "status" {"200" #{200} "!= 200" #{404 500 None} "200, 404" #{200 404} "not(200, 404)" #{500 None}}
                     "member" {"true" #{True} "FALSE" #{False} "not(true)" #{False None}}
                     "age" {"< 18" #{-1 0 5 10 12 17.5} ">= 18" #{18 40.25} "[0..10]" #{0 5 10} "not(< 10)" #{10 12 17.5 18 40.25 None}
                            "< 0, null" #{-1 None} "(5..5)" #{}}})


(defn answer [strategy situation]
  (try
    (strategy situation)
    (except [QoError] UNDEFINED)))


(defn [(pytest.mark.parametrize "seed" (range 150))] test-inferred-tables-agree-with-their-rules [tmp-path seed]
  (setv rng (Random seed)
        hit (.choice rng ["first" "unique"])
        names (.sample rng (list TRIED) (.randint rng 1 3))
        rows (lfor _ (range (.randint rng 1 6))
                   (| (dfor name names name (.choice rng ["-" #* (.choices rng (list (get OPEN-MEANINGS name)) :k 3)]))
                      {"action" (.choice rng (if (= hit "first") [1 1.0 2 "deny"] [1 1.0 1 1 1 2]))}))
        situations (lfor values (product #* (gfor name names (get TRIED name))) (dict (zip names values)))
        held (lfor situation situations
                   (lfor [i row] (enumerate rows)
                         :if (all (gfor name names (in (get situation name) (.get (get OPEN-MEANINGS name) (get row name) (get TRIED name)))))
                         i)))
  (when (and (= hit "unique") (any (gfor found held (> (len (sfor i found (get rows i "action"))) 1))))
    (with [(pytest.raises QoError :match "conflict")]
      (load-decision-table rows :gaps True))
    (return))
  (setv strategy (load-decision-table rows :hit hit :gaps True)
        back (loaded tmp-path (decision-table-text strategy))
        expected (lfor found held (if found (get rows (get found 0) "action") UNDEFINED))
        ;; Of rules that hold in just the same situations, the first stands for all.
        extents (lfor i (range (len rows)) (lfor found held (in i found)))
        firsts (lfor found held (sfor i found (.index extents (get extents i))))
        deciding (sfor found firsts :if (and found (or (= hit "first") (= (len found) 1))) (min found)))
  (assert (= (lfor situation situations (answer strategy situation)) expected))
  (assert (= (lfor situation situations (answer back situation)) expected))
  (assert (= back.space strategy.space))
  (assert (= strategy.report.dead (tuple (gfor i (range (len rows)) :if (not-in i deciding) (+ i 1))))))


(defn test-what-no-rule-lists-is-no-gap-and-has-no-action []
  (setv rules (load-decision-table {"tier" ["gold" "basic" "basic"] "age" ["-" "< 18" ">= 18"] "fee" [0 1 2]}))
  (assert (= rules.report.notes #()))
  (assert (= (rules {"tier" "gold" "age" None}) 0))
  (for [situation [{"tier" "new" "age" 3} {"tier" "basic" "age" None}]]
    (with [(pytest.raises QoError :match "no action")]
      (rules situation))))


(defn test-a-declared-space-is-enforced-and-an-open-one-is-extended []
  (setv rows {"country" ["US" "not(US)"] "action" ["allow" "deny"]})
  (with [(pytest.raises QoError :match "'FR' is not a value")]
    ((load-decision-table rows :space {"country" ["US" "CA"]}) {"country" "FR"}))
  (setv rules (load-decision-table rows :space {"country" (unbounded ["CA"])}))
  (assert (= (lfor country ["US" "CA" "FR"] (rules {"country" country})) ["allow" "deny" "deny"])))


(defn test-a-fraction-never-takes-the-rule-of-a-whole-number []
  (setv ages (fn [cells #** options]
               (setv rules (load-decision-table {"age" cells "action" (cut ["child" "adult" "other"] (len cells))} #** options))
               (lfor age [17 17.5 18 30.5] (answer rules {"age" age}))))
  (assert (= (ages ["< 18" ">= 18"]) ["child" "child" "adult" "adult"]))
  (assert (= (ages ["<= 17" ">= 18" "-"] :hit "first") ["child" "other" "adult" "adult"]))
  (assert (= (cut (ages ["<= 17" ">= 18"]) 3) ["child" UNDEFINED "adult"]))
  (assert (= (cut (ages ["< 18" ">= 18"] :space (infer-space {"age" [3 40]})) 3) ["child" UNDEFINED "adult"])))


(defn test-dead-rules-are-named-with-their-cause []
  (setv notes (fn [hit] (. (load-decision-table {"(age int 0 120)" ["< 30" "< 18" "<= 29" "> 200" ">= 30"] "fee" [1 1 1.0 2 3]} :hit hit)
                           report notes))
        shared #("Rule 3 is a duplicate of rule 1." "Rule 4 never applies, as no situation passes its tests."))
  (assert (= (notes "first") #("Rule 2 never applies, as earlier rules take all its situations." #* shared)))
  (assert (= (notes "unique") #("Rule 2 adds nothing, as other rules cover all its situations." #* shared))))


(defn [(pytest.mark.parametrize "text, expected"
         [#("x;y;fee\n<= 1.500;<= 0,5;1.200\n<= 1.500;> 0,5;2,5\n> 1.500;-;3\n" [1200 2.5 3])
          #("x;y;fee\n[0..1.000,5];0,5;1.200,5\n[0..1.000,5];0,75;2\n> 1.000,5;-;3\n" [1200.5 2 3])
          #("x,y,fee\n\"<= 1,500\",<= 0.5,\"1,200\"\n\"<= 1,500\",> 0.5,2.5\n\"> 1,500\",-,3\n" [1200 2.5 3])
          #("x;y;fee\n<= 1,500.0;<= 0.5;1.200\n<= 1500;> 0.5;2.5\n> 1500;-;3\n" [1.2 2.5 3])
          #("x,y,fee\n\"7,8,1000\",0.5,1\n1000,0.75,2\n2000,-,3\n" [1 2 3])])]
  test-numbers-follow-the-decimal-mark [tmp-path text expected]
  (setv rules (loaded tmp-path text :gaps True))
  (assert (= (lfor [x y] [[1000 0.5] [1000 0.75] [2000 0.5]] (rules {"x" x "y" y})) expected)))


(defn [(pytest.mark.parametrize "text, cause"
         [#("x;fee\n<= 1.500;1\n> 1.500;2\n" "could be 1500 or 1.5")
          #("x;fee\n1,2;1\n3,4;2\n" "comma between digits")
          #("x;fee\n1,2;1,5\n3,4,5;2\n" "comma between digits")
          #("x,fee\na,#DIV/0!\nb,2\n" "#DIV/0!")
          #("x,fee\na,#N/A\nb,2\n" "#N/A")
          #("x,fee\na,(3.25)\nb,2\n" "row 1.*are numbers, but this is text")
          #("fee,age\n0,< 18\n5,>= 18\n" "has the test '< 18'.*:action")])]
  test-doubtful-files-are-refused [tmp-path text cause]
  (with [(pytest.raises QoError :match cause)]
    (loaded tmp-path text)))


(defn [(pytest.mark.parametrize "title" ["U" "#" "No." "id" "Rule" "Rule ID"])] test-remarks-are-neither-tests-nor-actions [title]
  (setv rules (load-decision-table {title [1 2] "age" ["< 18" ">= 18"] "Annotation 1" ["a <b" None] "fee" [0 5] "Comments" ["kids" None]}))
  (assert (= rules.space.names #("age")))
  (assert (= (rules {"age" 30}) 5)))


(defn test-a-named-decimal-comma-settles-a-cell-that-could-be-a-list [tmp-path]
  (.write-text (/ tmp-path "rates.csv") "rate;band\n0,5;low\n1,25;high\n")
  (assert (= ((load-decision-table (qo.read-table (/ tmp-path "rates.csv") :decimal "," :text True)) {"rate" 1.25}) "high")))


(defn test-text-and-lists-do-not-show-a-decimal-mark [tmp-path]
  (setv rules (loaded tmp-path "x\ty\tfee\nnot(1,2)\t-\t1.234\n1,2\t\"\"\"<1,5>\"\"\"\t2\n" :gaps True))
  (assert (= (lfor x [3 1] (rules {"x" x "y" "<1,5>"})) [1.234 2])))


(defn test-a-lone-id-is-the-key-and-curly-quotes-are-quotes []
  (assert (= ((load-decision-table {"id" [1 2] "description" ["one" "two"]}) {"id" 2}) "two"))
  (assert (= ((load-decision-table {"city" ["“Bath, UK”" "-"] "fee" [1 2]} :hit "first") {"city" "Bath, UK"}) 1)))


(defn [(pytest.mark.parametrize "suffix" ["csv" "tsv"])] test-any-text-reads-back [tmp-path suffix]
  (setv rng (Random 1)
        pieces ["a" "not(" ")" "null" "True" "Inf" "nan" "None" "1" ",5" ".234" "-" ".." "<" ">" "=" " " "\"" "'" "\\" ";" "\t" "\n" "\r"
                "\u212b" "e\u0301" "“" "”" "#REF!" "\ufeff" "\x00" "*" "(mix" ":other" "action" "comment"]
        word (fn [] (.join "" (.choices rng pieces :k (.randint rng 1 4)))))
  (for [_ (range 150)]
    (setv [name one other] (gfor _ (range 3) (word))
          domain (space {name (optional (unbounded [one (+ one other) 1.234]))})
          v (get domain 0)
          groups [[one] [(+ one other)] [1.234] [OTHER] [None]])
    (.shuffle rng groups)
    (setv root (split v (gfor [group action] (zip [(sum (cut groups 2) []) (sum (cut groups 2 4) []) (get groups 4)] [one other 1.234])
                              #((.group v group) (leaf action)))))
    (qo.export-strategy (Strategy "s" domain root) (/ tmp-path f"s.{suffix}"))
    (setv back (load-decision-table (/ tmp-path f"s.{suffix}")))
    (assert (= back.space domain))
    (assert (is (canonical back.root domain) (canonical root domain)))))


(defn [(pytest.mark.parametrize "cell, key, hit"
         [#((fn [i] f"k{i}") (fn [i] f"k{i}") "unique")
          #((fn [i] f"[{i}..{(+ i 1)})") (fn [i] (+ i 0.5)) "unique")
          #((fn [i] f"<= {i}") (fn [i] i) "first")
          #((fn [i] f"k{i}, k{(max 0 (- i 1))}") (fn [i] f"k{i}") "first")])]
  test-a-lookup-table-takes-steps-in-proportion-to-its-rows [cell key hit]
  (setv rows {"key" (list (map cell (range 1000))) "price" (list (range 1000))})
  (with [(limits :nodes 8000)]
    (setv rules (load-decision-table rows :hit hit)))
  (assert (= (lfor i (range 1000) (rules {"key" (key i)})) (get rows "price")))
  (with [_ (limits :nodes 100) _ (pytest.raises LimitError)]
    (load-decision-table rows :hit hit)))


(defn [(pytest.mark.parametrize "cell" ["any" "18 to 64" "Over 65" "FR;DE" "US\nCA"])] test-a-test-in-words-is-refused [cell]
  (with [(pytest.raises QoError :match "put it in quotes")]
    (load-decision-table {"who" [cell "-"] "action" ["a" "b"]} :hit "first"))
  (assert (= ((load-decision-table {"who" [(hy.I.json.dumps cell) "-"] "action" ["a" "b"]} :hit "first") {"who" cell}) "a")))


(defn [(pytest.mark.parametrize "text" ["x\tfee\n<= 1.500\t2,5\n> 1.500\t3,5\n" "rule;x;fee\n1.1;<= 1.500;2,5\n1.2;> 1.500;3,5\n"])]
  test-actions-show-the-decimal-mark-and-remarks-do-not [tmp-path text]
  (.write-text (/ tmp-path "t.csv") text)
  (assert (= ((load-decision-table (/ tmp-path "t.csv")) {"x" 1000}) 2.5)))


(defn test-a-negation-takes-fractions-and-truth-values []
  (assert (= ((load-decision-table {"x" ["0" "!= 0"] "action" ["free" "paid"]}) {"x" 0.25}) "paid"))
  (assert (= ((load-decision-table {"x" ["null" "not(null)"] "action" ["ask" "go"]}) {"x" True}) "go")))


(defn [(pytest.mark.parametrize "title" ["Reviewer comment" "survey_weight" "Weight (%)"])]
  test-a-last-column-about-the-action-is-not-taken-for-it [title]
  (with [(pytest.raises QoError :match ":action")]
    (load-decision-table {"age" ["< 18" ">= 18"] "fee" [0 5] title ["a" "b"]})))
