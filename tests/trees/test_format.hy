(import gc
        os
        pickle
        random [Random]
        numpy :as np
        pytest [mark raises]
        qo [LimitError QoError UNDEFINED any-of decide leaf-at leaf-count level-complexity limits load-strategies
            load-strategy mix optional rank read-strategy save-strategy space to-sexp unbounded]
        quasiopt.trees.actions [Offers]
        quasiopt.trees.nodes [INTERNED binary-split leaf]
        quasiopt.trees.specializing [specialized]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [unify]
        quasiopt.trees.writing [strategy-text]
        tests.brute [DATA all-situations random-strategy slow-decide])
(require qo [defstrategy])

(defstrategy cautious
  (space (strength int 0 100) (pot real 0 500)
         (seat rank early middle late) ("table mood" one-of calm wild drunk))
  (shared weak (split pot (20.5 (act call)) (500 (act fold :quality 35))))
  (split strength
    (40 (ref weak))
    (100 (split "table mood"
           ((calm drunk) (act raise :quality 80 :probability 0.2))
           ((wild) (ref weak))))))

(setv USUAL {"strength" 41 "pot" 20.5 "seat" "late" "table mood" "wild"}
      HEAD "(strategy s\n(space (x int 0 9) (m one-of a b c) (r rank lo hi) (y real 0 1 :missing))\n")


(defn test-a-tree-is-an-interned-s-expression []
  (assert (= [(decide cautious USUAL) (leaf-count cautious)] ["call" 5]))
  (setv shared (match cautious.root
                 ["split" "strength" [40 weak] [100 ["split" _ _ [["wild"] again]]]] (is weak again)))
  (assert shared)
  (assert (= (list (leaf-at cautious (| USUAL {"pot" 21}))) ["act" "fold" :quality 35]))
  (assert (= (len #{(leaf 1) (leaf 1.0) (leaf True) (leaf [1]) (leaf [1.0]) (leaf (np.int64 1))}) 5))
  (assert (= (to-sexp (read-strategy '(strategy s (space (x int 0 1)) (act "a b"))))
             '(strategy s (space (x int 0 1)) (act "a b")))))


(defn test-a-form-pasted-from-the-repl-reads-back []
  (assert (= (read-strategy (hy.repr (to-sexp cautious))) cautious)))


(defn test-values-may-be-a-set-or-an-array []
  (assert (= (space {"m" #{"b" "a"}}) (space {"m" (np.array ["a" "b"])}) (space {"m" ["a" "b"]}))))


(defn test-dead-trees-leave-the-intern-table []
  (gc.collect)
  (setv before (len INTERNED)
        s (random-strategy (Random 0) :depth 6 :actions (range 1000 2000)))
  (decide s (get (all-situations s.space) 0))
  (assert (> (len INTERNED) before))
  (del s)
  (gc.collect)
  (assert (<= (len INTERNED) before)))


(defn [(mark.parametrize "body,line,cause"
                         [#("(split x\n(4 (act a)) (8 (act b)))" 3 "gap.*above 8")
                          #("(split x (4 (act a))\n(4 (act b)) (9 (act b)))" 4 "overlap")
                          #("(split x (5 (act a))\n(3 (act b)) (9 (act b)))" 4 "out of order")
                          #("(split x (4 (act a))\n(12 (act b)))" 4 "outside its range")
                          #("(split x (4.5 (act a)) (9 (act b)))" 3 "whole number")
                          #("(split x (9\n(split z (9 (act b)))))" 4 "no variable 'z'")
                          #("(split x (5 (act a)) (9\n(split x (7 (act b)))))" 4 "gap.*above 7")
                          #("(split m ((a) (act a)) ((b) (act b)))" 3 "gap.*'c'")
                          #("(split m ((a b) (act a))\n((b c) (act b)))" 4 "overlap.*'b'")
                          #("(split m ((a b d) (act a)))" 3 "not a value")
                          #("(split r (hi (act a)) (lo (act b)))" 3 "out of order")
                          #("(split y (1 (act a)))" 3 "gap.*missing")
                          #("(split x (9 :missing (act a)))" 3 "no place")
                          #("(shared t (split x (4 (act a))))\n(split x (4 (ref t)) (9 (ref t)))" 3 "gap")
                          #("\n(ref t)" 4 "no shared tree")
                          #("(act a :qualty 3)" 3 "Did you mean 'quality'")
                          #("(act a :probability 3)" 3 "from 0 to 1")
                          #("(act (os.system \"x\"))" 3 "compound action")
                          #("(split x (9 fold))" 3 "expected a branch")
                          #("(split x (9 (act \"a)))" 3 "never closed")
                          #("(act a))\n" 4 "closes nothing")])]
  test-loading-names-file-line-and-cause [tmp-path body line cause]
  (.write-text (/ tmp-path "bad.qo") (+ HEAD body ")"))
  (with [(raises QoError :match f"bad.qo:{line}: .*{cause}")]
    (load-strategy (/ tmp-path "bad.qo"))))


(defn test-a-nested-split-need-cover-only-what-is-open []
  (setv text "(split x (4 (split x (2 (act a)) (4 (act b)))) (9 (act c)))")
  (assert (in text (.join " " (.split (strategy-text (read-strategy (+ HEAD text ")"))))))))


(defn test-every-kind-of-action-reads-back [tmp-path]
  (setv actions [1 1.0 True None "True" "1" "a b" "" "x\ny\x1b" ":k" "(;" "é" "\ud800" 1e-7 Inf (** 10 30) #() #(1 #("a"))
                 (frozenset ["a" 2]) (mix {"a" 1 "b" 2}) (any-of [1 2]) UNDEFINED
                 (Offers #(#("A" (mix {"a" 1})) #("b c" (mix {UNDEFINED 1 2 1}))))]
        all-kinds (lfor [i action] (enumerate actions) (Strategy f"{i}" (space {}) (leaf action :from "A" :interval [1 2.5]))))
  (save-strategy all-kinds (/ tmp-path "all.qo"))
  (assert (= (load-strategies (/ tmp-path "all.qo")) all-kinds))
  (assert (= (load-strategy (/ tmp-path "all.qo") "3") (get all-kinds 3))))


(defn test-a-file-from-windows-loads [tmp-path]
  (setv text (.read-text (/ DATA "findler-1979.qo")))
  (.write-bytes (/ tmp-path "a.qo") (.encode (.replace text "\n" "\r\n") "utf-8-sig"))
  (assert (= (load-strategies (/ tmp-path "a.qo")) (load-strategies (/ DATA "findler-1979.qo"))))
  (.write-bytes (/ tmp-path "a.qo") (.encode text "utf-16"))
  (with [(raises QoError :match "UTF-8")]
    (load-strategies (/ tmp-path "a.qo"))))


(defn test-a-later-format-is-refused []
  (assert (read-strategy "(format 1) (strategy s (space) (act a))"))
  (with [(raises QoError :match "Upgrade")]
    (read-strategy "(format 3) (strategy s (space) (act a))")))


(defn test-a-failed-save-leaves-the-old-file [tmp-path monkeypatch]
  (.write-text (/ tmp-path "s.qo") "old")
  (defn full [_] (raise (OSError 28 "No space left on device")))
  (.setattr monkeypatch os "fsync" full)
  (with [(raises QoError :match "No space")]
    (save-strategy cautious (/ tmp-path "s.qo")))
  (assert (= (lfor file (.iterdir tmp-path) (.read-text file)) ["old"])))


(defn test-deep-and-much-shared-trees [tmp-path]
  (setv grid (space (dfor i (range 40) f"x{i}" (range 5000)))
        chain (leaf 0)
        pair [(leaf 0) (leaf 1)])
  (for [i (range 3000 0 -1)]
    (setv chain (binary-split (get grid 0) i (leaf i) chain)))
  (for [v (reversed grid.variables)]
    (setv pair [(binary-split v 7 #* pair) (binary-split v 7 #* (reversed pair))]))
  (for [root [chain (get pair 0)]]
    (setv s (Strategy "s" grid root)
          situation (dict.fromkeys grid.names 2999))
    (save-strategy s (/ tmp-path "s.qo"))
    (assert (= s (load-strategy (/ tmp-path "s.qo")) (pickle.loads (pickle.dumps s))))
    (assert (< (len (.splitlines (repr s))) 90))
    (assert (= ((specialized s.decider) situation) (slow-decide s situation))))
  (assert (= (leaf-count s) (** 2 40)))
  (with [_ (limits :nodes 10) _ (raises LimitError :match "limit of 10 nodes")]
    (level-complexity s)))


(defn [(mark.parametrize "seed" (range 4))] test-any-text-gives-a-strategy-or-a-located-error [seed]
  (setv rng (Random seed)
        junk ["(" ")" "()" "\"" ":missing" ":unbounded" ":quality" ":undefined" ":" "Inf" "-Inf" "1e999" (* "9" 400) "-1" "0.5" "None"
              "True" "split" "act" "ref" "shared" "ensemble" "vote" "(mix)" "(any)" "(vector (set))" "(inputs (a))" "(act 1)"
              "(ensemble vote (act 1))" "(sum :base x)" "space" "rank" "\"\\q\"" ";" "\x00" "(* 2 3)"])
  (for [_ (range 400)]
    (setv tokens (.split (.replace (.replace (strategy-text (random-strategy rng :depth 2)) "(" "( ") ")" " )")))
    (for [_ (range (.randint rng 1 2))]
      (setv at (.randrange rng (len tokens))
            (cut tokens at (+ at (.randrange rng 2))) (.sample rng (.choice rng [junk tokens]) (.randrange rng 2))))
    (try
      (setv s (read-strategy (.join " " tokens)))
      (except [error QoError]
        (assert (.startswith (str error) "<text>:1: ")))
      (else
        (assert (= s (read-strategy (strategy-text s))))))))


(defn [(mark.parametrize "change,cause" [#({"strength" 101} "outside its range") #({"strength" 1.5} "whole number")
                                         #({"pot" None} "missing") #({"pot" NaN} "missing") #({"pot" "3"} "number")
                                         #({"seat" "Late"} "Did you mean 'late'") #({"seat" []} "not a value")])]
  test-a-value-outside-the-space-is-refused [change cause]
  (for [decider [cautious (specialized cautious.decider)]]
    (with [(raises QoError :match cause)]
      (decider (| USUAL change)))
    (with [(raises QoError :match "no 'pot'")]
      (decider {"strength" 1}))))


(defn [(mark.parametrize "seed" (range 30))] test-a-specialized-tree-decides-the-same [seed]
  (setv s (random-strategy (Random seed) :depth 4)
        quick (specialized s.decider))
  (for [situation (all-situations s.space)]
    (assert (= (quick situation) (slow-decide s situation)))))


(defn test-a-mix-is-drawn-only-with-a-seed []
  (setv s (Strategy "s" (space {}) (leaf (mix {"a" 1 "b" 3})))
        rng (Random 0))
  (assert (= (decide s {}) "b"))
  (assert (< 700 (.count (lfor _ (range 1000) (decide s {} :seed rng)) "b") 800)))


(defn [(mark.parametrize "seed" (range 30))] test-unified-strategies-act-as-before-or-not-at-all [seed]
  (setv rng (Random seed)
        spaces [(space {"x" (range 5) "m" ["a" "b"] "r" (rank "lo" "hi") "y" #(0.0 1.0)})
                (space {"m" ["c" "b" None] "x" (optional (range 3 8)) "r" (rank "lo" "mid" "hi") "y" (unbounded #(0.0 2.0))})]
        given (lfor grid spaces (random-strategy rng grid)))
  (for [[old new] (zip given (unify given))
        situation (.sample rng (all-situations new.space) 60)]
    (setv before (try (decide old situation) (except [QoError] UNDEFINED)))
    (assert (= (slow-decide new situation) before))))


(defn test-a-clash-of-kinds-is-refused []
  (with [(raises QoError :match "'x' is int in one strategy and real in another")]
    (unify (lfor spec [(range 3) #(0 2)] (Strategy "s" (space {"x" spec}) (leaf 0))))))


(defn [(mark.parametrize "space, tree, cause"
         [#("(c one-of a :open)" "(split c ((a) (act 1)))" "gap: .* unlisted values")
          #("(c one-of a :open)" "(split c ((a) :other (act 1)) (:other (act 2)))" "overlap")
          #("(c one-of a :open)" "(split c ((a b) :other (act 1)))" "'b' is not a value")
          #("(c one-of a)" "(split c ((a) :other (act 1)))" "no place here")
          #("(n int 0 9 :open)" "(split n (2.5 (act 1)) (9 (act 2)))" "whole number")
          #("(x real 0 1 :open)" "(act 1)" "cannot be open")])]
  test-a-slip-with-an-open-variable-is-named [space tree cause]
  (with [(raises QoError :match cause)]
    (read-strategy f"(strategy s (space {space}) {tree})")))


(defn test-a-long-file-name-is-saved-or-refused-by-name [tmp-path]
  (setv s (read-strategy "(strategy s (space) (act a))")
        path (/ tmp-path (+ (* "a" 250) ".qo")))
  (save-strategy s path)
  (assert (= (load-strategy path) s))
  (with [(raises QoError :match "Cannot write")]
    (save-strategy s (/ tmp-path (* "a" 300)))))
