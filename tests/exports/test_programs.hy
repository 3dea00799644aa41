"Each executable export, run in its own engine, agrees with `decide`."

(import json
        random [Random]
        sqlite3
        struct
        subprocess
        sys
        numpy :as np
        pytest
        qo [QoError Strategy UNDEFINED any-of export-strategy mix optional read-strategy space]
        quasiopt.trees.actions [spelling-key]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.nodes [binary-split ensemble leaf split]
        quasiopt.trees.spans [ONLY-MISSING interval]
        quasiopt.trees.walks [map-leaves postorder]
        tests.brute [all-situations random-space random-strategy random-tree]
        tests.exports.engines [answers awkward-strategy parity run staircase])

(setv SQL ["sqlite" "duckdb"]
      programs (pytest.mark.parametrize "engine" ["python" #* SQL])
      engines (pytest.mark.parametrize "engine" ["python" "json" #* SQL]))


(defn agrees [engine strategy situations]
  (assert (= (run engine strategy situations) (answers strategy situations))))


(defn [engines] test-random-strategies-agree-in-every-cell [engine]
  (for [seed (range 20)]
    (setv strategy (random-strategy (Random seed) :depth 4
                                    :actions ["fold" "call" UNDEFINED (mix {"raise" 2 "call" 1})
                                              (any-of ["x" "y"])]))
    (agrees engine strategy (all-situations strategy.space))))


(defn [engines] test-awkward-text-stays-text [engine]
  (agrees engine #* (awkward-strategy)))


(defn [engines] test-the-floats-on-either-side-of-each-point-agree [engine]
  (setv rng (Random 0)
        points #{0.0 -5e-324 0.1 0.49999999999999994 1e22 1e300
                 #* (gfor _ (range 100) (* (.uniform rng -1 1) (** 10 (.randint rng -30 30))))
                 #* (gfor _ (range 30) (* (.random rng) 1e-300))
                 #* (gfor _ (range 50) (get (struct.unpack "f" (struct.pack "f" (.random rng))) 0))})
  (agrees engine #* (staircase (sorted points))))


(defn [engines] test-a-deep-tree-is-no-deep-program [engine]
  (setv [strategy situations] (staircase (lfor i (range 1200) (/ i 7)) :deep True))
  (agrees engine strategy (cut situations None None 97)))


(defn [engines (pytest.mark.parametrize "bits" [9 60])] test-shared-subtrees-are-not-spelled-out [engine bits]
  (setv strategy (parity bits)
        rng (Random 0))
  (agrees engine strategy (lfor _ (range 20) (dfor name strategy.space.names name (.randrange rng 2))))
  (assert (< (len (export-strategy strategy :format "sql")) 100_000)))


(defn [engines] test-a-large-subtree-for-the-missing-value [engine]
  (setv plane (space {"x" (optional #(0.0 1.0)) "y" (range 9)})
        wide (split (get plane "y") (lfor y (range 9) #((interval (- y 1) y) (leaf y))))
        strategy (Strategy "s" plane (split (get plane "x") [#((interval -1 1) (leaf -1)) #(ONLY-MISSING wide)])))
  (agrees engine strategy (all-situations plane)))


(defn [programs] test-a-value-outside-the-space-gets-no-answer [engine]
  (setv strategy (read-strategy "(strategy s (space (n int 0 2) (x real 0 1) (mood one-of calm) (seat rank 1 2))
                                   (split n (2 (split x (1 (split mood ((calm) (split seat (2 (act go))))))))))")
        good {"n" 1 "x" 0.5 "mood" "calm" "seat" 2}
        changes [{"n" 3} {"n" -1} {"n" None} {"x" -5e-324} {"x" Inf} {"x" NaN} {"mood" "Calm"} {"mood" None}
                 {"seat" 3}
                 #* (if (= engine "duckdb") [] [{"n" 1.5} {"x" "much"}])])
  (assert (= (run engine strategy [good #* (gfor change changes (| good change))])
             ["go" #* (gfor _ changes UNDEFINED)])))


(defn connection [engine]
  (if (= engine "sqlite") (sqlite3.connect ":memory:") (hy.I.duckdb.connect)))


(defn [(pytest.mark.parametrize "engine" ["sqlite" "duckdb"])
       (pytest.mark.parametrize "declared" ["real 0 1" "real 0 1 :unbounded :missing 0" "int 0 1" "int 0 1 :open"])]
  test-sql-takes-a-boolean-column-as-0-and-1 [engine declared]
  (setv db (connection engine)
        strategy (read-strategy f"(strategy s (space (paid {declared}))
                                    (split paid (0 (act no)) ({(if (in ":m" declared) "Inf :missing" 1)} (act yes))))"))
  (.execute db "CREATE TABLE t (paid BOOLEAN)")
  (.execute db "INSERT INTO t VALUES (FALSE), (TRUE)")
  (assert (= (.fetchall (.execute db f"SELECT {(export-strategy strategy :format "sql")} FROM t")) [#("no") #("yes")])))


(defn [(pytest.mark.parametrize "engine" ["sqlite" "duckdb"])
       (pytest.mark.parametrize "name" ["age" "Age in years" "2019" "年齢"])
       (pytest.mark.parametrize "declared" ["int 0 9" "one-of 1 :open :missing 0"])]
  test-a-misnamed-column-is-an-error-in-sql [engine name declared]
  (setv db (connection engine)
        branches (if (in "int" declared) "(1 (act a)) (9 (act b))" "((1) (act a)) (:other :missing (act b))")
        strategy (read-strategy f"(strategy s (space (\"{name}\" {declared}) (idle int 0 1)) (split \"{name}\" {branches}))")
        query f"SELECT {(export-strategy strategy :format "sql")} FROM t")
  (.execute db "CREATE TABLE t (wrong INT)")
  (.execute db "INSERT INTO t VALUES (1), (5)")
  (with [(pytest.raises #(sqlite3.Error hy.I.duckdb.Error) :match name)]
    (.fetchall (.execute db query)))
  (.execute db f"ALTER TABLE t RENAME COLUMN wrong TO \"{(.upper name)}\"")
  (assert (= (.fetchall (.execute db query)) [#("a") #("b")])))


(defn test-sqlite-does-not-compare-a-text-column-as-text []
  (setv db (sqlite3.connect ":memory:")
        [strategy _] (staircase [2.0 5.0] :deep True))
  (.executescript db "CREATE TABLE t (x TEXT); INSERT INTO t VALUES ('10'), ('3.0'), ('3 kg'), ('');")
  (assert (= (.fetchall (.execute db f"SELECT {(export-strategy strategy :format "sql")} FROM t")) [#(2) #(1) #(None) #(None)])))


(defn by-x [actions [name "x"]]
  "Return a strategy that takes each of `actions` in turn, and its situations."
  (setv line (space {name (range (len actions))}))
  #((Strategy "s" line
              (split (get line 0) (lfor [i action] (enumerate actions) #((interval (- i 1) i) (leaf action)))))
    (all-situations line)))


(defn test-python-keeps-the-type-of-each-action []
  (setv actions [1 1.0 True None Inf "1" #("a" #(2)) #() (frozenset [1 "b"])])
  (assert (= (list (map spelling-key (run "python" #* (by-x actions)))) (list (map spelling-key actions)))))


(defn [(pytest.mark.parametrize "engine" SQL)] test-sql-gives-one-type-of-column [engine]
  (assert (= (run engine #* (by-x [1 0.1 (- Inf)])) [1 0.1 (- Inf)]))
  (assert (= (run engine #* (by-x [True False] "true")) [True False]))
  (assert (= (run engine #* (by-x ["fold" 7 #("raise" 2.5)])) ["fold" "7" "[\"raise\", 2.5]"])))


(defn test-sql-refuses-what-it-cannot-tell-apart []
  (for [[strategy cause] [#((get (by-x ["7" 7]) 0) "alike")
                          #((get (by-x ["a\x00b"]) 0) "cannot hold")
                          #((read-strategy "(strategy s (space (x int 0 1) (X int 0 1))
                                              (split x (0 (act a)) (1 (split X (0 (act a)) (1 (act b))))))")
                            "ignores the case")]]
    (with [(pytest.raises QoError :match cause)]
      (export-strategy strategy :format "sql"))))


(defn test-python-compares-a-single-precision-value-as-a-double []
  (setv [strategy _] (staircase [0.1] :deep True))
  (agrees "python" strategy [{"x" (np.float32 0.1)} {"x" (np.int64 0)} {"x" NaN} {}]))


(defn test-the-python-file-runs-without-qo [tmp-path]
  (setv [strategy situations] (awkward-strategy))
  (export-strategy strategy (/ tmp-path "rules.py"))
  (setv printed (subprocess.check-output
                  [sys.executable "-S" "-E" "-c"
                   "import json, sys, rules; print(json.dumps(list(map(rules.decide, json.load(sys.stdin)))))"]
                  :cwd tmp-path :input (json.dumps situations) :text True))
  (assert (= (json.loads printed) (answers strategy situations))))


(defn forest [seed how actions [trees 6]]
  "Return a random ensemble, and a situation in each of its cells."
  (setv rng (Random seed)
        plane (random-space rng 2))
  #((Strategy "forest" plane (ensemble how (lfor _ (range trees) (random-tree rng plane 2 actions))))
    (all-situations plane)))


(defn [programs] test-a-vote-agrees-on-ties-and-abstentions [engine]
  (for [seed (range 4)]
    (agrees engine #* (forest seed (combiner "vote") ["fold" "call" "raise" UNDEFINED] 4))))


(setv NUMBERS (lfor i (range 40) (.uniform (Random i) -2 2))
      VECTORS (list (zip NUMBERS (cut NUMBERS 1 None) (cut NUMBERS 2 None))))


(defn [programs] test-sums-and-means-agree-to-the-last-digit [engine]
  (for [[seed [how actions]]
        (enumerate [#((combiner "sum" :start [0.3]) [#* NUMBERS UNDEFINED UNDEFINED UNDEFINED])
                    #((combiner "sum" :start [0.3] :precision 32) NUMBERS)
                    #((combiner "mean" :precision 32 :scale 0.1 :link "square") NUMBERS)
                    #((combiner "sum" :precision 32 :link "logistic") NUMBERS)
                    #((combiner "sum" :link "logistic" :classes ["no" "yes"] :above 0.5) NUMBERS)
                    #((combiner "sum" :start [0 0.1 0] :precision 32 :link "softmax" :classes [3 2 1]) NUMBERS)
                    #((combiner "mean" :start [0 0 0] :classes ["a" "b" "c"]) [#(1 0 0) #(0 1 0) #(0 0.5 0.5)])])]
    (agrees engine #* (forest seed how actions))))


(defn [programs] test-several-scores-are-a-vector [engine]
  (for [[how actions] [#((combiner "sum" :start [0 0 0] :link "softplus") VECTORS)
                       #((combiner "mean" :start [0 0] :link "exp") NUMBERS)
                       #((combiner "sum" :start [0 0 0] :classes [[0 1] [2 3] [4 5]]) VECTORS)]]
    (setv [strategy situations] (forest 1 how actions))
    (assert (np.allclose (lfor found (run engine strategy situations) (if (in engine SQL) (json.loads found) found))
                         (answers strategy situations)
                         :rtol 1e-10 :atol 0))))


(defn [programs] test-members-may-be-deep-and-shared [engine]
  (setv wide (parity 60)
        rng (Random 0)
        members (lfor root [wide.root (get (postorder wide.root) 20)]
                      (map-leaves (fn [end] (leaf (len end.action))) root)))
  (for [how [(combiner "vote") (combiner "mean" :precision 32)]]
    (agrees engine (Strategy "s" wide.space (ensemble how members))
            (lfor _ (range 5) (dfor name wide.space.names name (.randrange rng 2))))))


(defn test-a-long-sum-is-no-deep-expression []
  (setv line (space {"x" (range 4)})
        members (lfor i (range 1100) (binary-split (get line 0) (% i 3) (leaf (/ i 7)) (leaf -0.1))))
  (agrees "sqlite" (Strategy "s" line (ensemble (combiner "sum") members)) (all-situations line)))


(defn [(pytest.mark.parametrize "engine, listed, kind, cell, answer"
         [#("sqlite" "1 X" "DOUBLE" "1.0" "listed") #("duckdb" "1 X" "DOUBLE" "1.0" "listed") #("sqlite" "3" "TEXT" "'3.0'" "listed")
          #("sqlite" "\"2024-01-02\"" "TIMESTAMP" "'2024-01-02 00:00:00'" "listed")
          #("duckdb" "\"2024-01-02\"" "DATE" "'2024-01-02'" "listed")])]
  test-sql-never-takes-a-listed-value-for-an-unlisted-one [engine listed kind cell answer]
  (setv db (connection engine)
        strategy (read-strategy f"(strategy s (space (c one-of {listed} :open)) (split c (({listed}) (act listed)) (:other (act other))))"))
  (.execute db f"CREATE TABLE t (c {kind})")
  (.execute db f"INSERT INTO t VALUES ({cell})")
  (assert (= (.fetchall (.execute db f"SELECT {(export-strategy strategy :format "sql")} FROM t")) [#(answer)])))
