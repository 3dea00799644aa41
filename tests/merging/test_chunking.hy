(import random [Random]
        pytest [mark]
        qo [decide probe space]
        quasiopt.merging.chunking [chunk]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.walks [pathway-count]
        tests.brute [all-situations random-space random-strategy slow-decide])


(defn [(mark.parametrize "seed" (range 30))] test-a-chunked-strategy-acts-the-same [seed]
  (setv rng (Random seed)
        s (random-strategy rng (random-space rng 4) :depth 4)
        chunked (chunk s))
  (for [situation (all-situations s.space)]
    (assert (= (decide chunked (.derive chunked.report situation)) (slow-decide s situation))))
  (assert (in "level-complexity" (repr chunked.report)))
  (assert (or chunked.report.definitions (<= (pathway-count chunked.root) (pathway-count (canonical s.root s.space))))))


(defn test-planted-chunks-are-found []
  (defn play [at]
    (setv strong (> (+ (get at "cards") (get at "draw")) 5)
          cheap (and (< (get at "bet") 3) (< (get at "players") 2)))
    (get [["fold" "check"] ["call" "raise"]] strong cheap))
  (setv grid (space (dfor name ["cards" "bet" "weather" "draw" "players"] name (range 6)))
        report (. (chunk (probe play grid :design "exhaustive")) report))
  (assert (= (sorted report.order) ["bet+players" "cards+draw"]))
  (assert (= report.dropped ["weather"]))
  (assert (= (. report regions ["bet+players"] ["case-1"] text) "bet in [0, 2] and players in [0, 1]"))
  (assert (= (get report.leaves 1) 4))
  (assert (< (get report.complexity 1) (get report.complexity 0))))


(defn test-three-act-together-where-no-two-do []
  (setv grid (space (dfor name "abcd" name (range 2)))
        s (probe (fn [at] #((> (+ (get at "a") (get at "b") (get at "c")) 1) (get at "d"))) grid))
  (assert (= (sorted (. (chunk s) space names)) ["a+b+c" "d"])))
