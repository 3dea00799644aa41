(import pickle
        random [Random]
        numpy :as np
        pytest
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [UNDEFINED mix]
        quasiopt.trees.combiners [combine combiner]
        quasiopt.trees.joins [canonical]
        quasiopt.trees.nodes [ensemble]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.routing [decide-codes route]
        quasiopt.trees.strategies [Strategy]
        tests.brute [all-situations random-space random-tree])

(setv NUMBERS [-1.5 -0.1 0.0 0.1 0.7 2.0]
      VECTORS [#(1.0 0.0 0.0) #(0.25 0.5 0.25) #(0.0 0.5 0.5) #(0.1 0.2 0.7)]
      CASES [#((combiner "vote") ["a" "b" "c" 1 True UNDEFINED (mix {"a" 1 "b" 2})])
             #((combiner "vote") [0 1])
             #((combiner "sum" :start [0.3] :precision 32 :link "exp") [#* NUMBERS UNDEFINED])
             #((combiner "sum" :classes ["no" "yes"] :link "logistic" :above 0.5) NUMBERS)
             #((combiner "sum" :classes ["no" "yes"]) [#* NUMBERS UNDEFINED])
             #((combiner "sum" :start [0 0.5 0] :classes [7 8 9] :link "softmax" :precision 32) NUMBERS)
             #((combiner "sum" :start [0 0] :classes [[0 1] ["a" "b"]]) NUMBERS)
             #((combiner "mean" :start [0 0 0] :classes ["a" "b" "c"]) VECTORS)
             #((combiner "mean" :start [0 0 0]) [#* VECTORS UNDEFINED])])


(defn test-combiners-by-hand []
  (assert (= (combine (combiner "vote") ["b" "a" UNDEFINED UNDEFINED]) "a"))
  (assert (= (combine (combiner "mean") [1 2 6]) 3.0))
  (assert (= (combine (combiner "sum" :start [10 20]) [1 2 3 4]) #(14.0 26.0)))
  (assert (= (combine (combiner "sum" :precision 32) [1e8 1 -1e8]) 0.0))
  (assert (= (combine (combiner "sum" :classes ["no" "yes"]) [1 -1]) "no"))
  (assert (is (combine (combiner "sum") [1 UNDEFINED]) UNDEFINED)))


(defn [(pytest.mark.parametrize "how, actions" CASES)] test-one-row-many-rows-and-the-expanded-tree-agree [how actions]
  (for [seed (range 8)]
    (setv rng (Random seed)
          space (random-space rng)
          s (Strategy "s" space (ensemble how (gfor _ (range 6) (random-tree rng space :actions actions))))
          codes (np.array (lfor situation (all-situations space) (.encode space situation)))
          singly (lfor row codes (repr (. s decider (walk s.root row) action)))
          [leaves places] (route s codes))
    (assert (= (lfor i places (repr (. leaves [i] action))) singly))
    (for [form [s (Strategy "s" space s.tree)]]
      (assert (= (list (map repr (.tolist (decide-codes form codes)))) singly)))
    (assert (is s.tree (canonical s.tree space)))
    (assert (is (. (read-strategy (.as-data s)) root) s.root))
    (assert (is (pickle.loads (pickle.dumps s.root)) s.root))))


(defn [(pytest.mark.parametrize
         "text, message"
         [#("total (act 1)" "no combiner")
          #("(vote :start 1) (act 1)" "takes no options")
          #("(sum :lnik exp) (act 1)" "Did you mean 'link'")
          #("(sum :precision 16) (act 1)" "32 or 64")
          #("(sum :classes (vector a b c)) (act 1)" "one score for each")
          #("sum (act fold)" "must all be numbers")
          #("(sum :start (vector 0 0)) (act 1)" "take turns")])]
  test-a-bad-ensemble-is-refused [text message]
  (with [(pytest.raises QoError :match message)]
    ((read-strategy f"(strategy s (space (x int 0 1)) (ensemble {text}))") {"x" 0})))
