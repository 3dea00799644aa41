"Decision tables as strategies, held against reading their rules one by one."

(import random [Random]
        pytest
        quasiopt.exports.decision-tables [decision-table-text]
        quasiopt.support.errors [QoError]
        quasiopt.tables.decision-tables [load-decision-table]
        quasiopt.trees.actions [UNDEFINED mix]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.spaces [optional rank space]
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
          #(["\"calm" "-"] "never closed")])]
  test-faults-are-located [cells cause]
  (with [(pytest.raises QoError :match cause)]
    (load-decision-table {"x" cells "action" ["a" "b"]})))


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
