"Trees from logs, held against the strategies that wrote the logs."

(import random [Random]
        numpy :as np
        pytest
        quasiopt.modelling.history [with-history]
        quasiopt.modelling.logs.growing :as growing
        quasiopt.modelling.logs.pruning :as pruning
        quasiopt.modelling.observing [observe]
        quasiopt.support.errors [QoError]
        quasiopt.tables.deciding [decide-many]
        quasiopt.tables.reading [read-table]
        quasiopt.trees.actions [shares]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.spaces [space]
        quasiopt.trees.strategies [leaf-count]
        quasiopt.trees.walks [pathways]
        tests.brute [all-situations random-strategy slow-decide])

(setv PLAYER (read-strategy "(strategy player (space (x int 0 99) (y real 0 1) (mood one-of a b c d) (idle real 0 1))
                               (split x (39 (split mood ((a c) (act fold)) ((b d) (act call))))
                                        (99 (split y (0.5 (act call)) (1 (act raise))))))"))


(defn logged [rows seed [noise 0]]
  (setv rng (np.random.default-rng seed)
        log {"x" (.integers rng 100 :size rows) "y" (.random rng rows) "mood" (.choice rng (list "abcd") rows)
             "idle" (.random rng rows)})
  (| log {"action" (np.where (< (.random rng rows) noise) (.choice rng ["fold" "call" "raise"] rows) (decide-many PLAYER log))}))


(defn fidelity [model]
  (setv fresh (logged 4000 999))
  (np.mean (= (decide-many model fresh) (get fresh "action"))))


(defn [(pytest.mark.parametrize "seed" (range 25))] test-a-log-of-every-situation-is-repeated [seed]
  (setv truth (random-strategy (Random seed))
        situations (all-situations truth.space)
        actions (lfor situation situations (slow-decide truth situation))
        log (lfor [situation action] (zip situations actions) (| situation {"action" action}))
        model (observe (* log 3) :space truth.space))
  (assert (= (lfor situation situations (slow-decide model situation)) actions))
  (assert (is (. (read-strategy (.as-data model)) root) model.root))
  (assert (= (sum (gfor [_ one] (pathways model.root model.space) (.note one "probability"))) (pytest.approx 1))))


(defn [(pytest.mark.parametrize "noise" [0 0.05 0.3])] test-noise-is-not-learnt [noise]
  (setv model (observe (logged 3000 1 noise)))
  (assert (<= (leaf-count model) 6))
  (assert (> (fidelity model) 0.99))
  (assert (= model.report.pruned (> noise 0)))
  (assert (= model.report.fidelity (pytest.approx (- 1 (* noise 2 (/ 3))) :abs 0.04))))


(defn test-pure-noise-gives-one-leaf []
  (assert (= (leaf-count (observe (logged 2000 2 1))) 1)))


(defn test-variables-that-matter-only-together []
  (setv log (logged 2000 3))
  (assert (<= (leaf-count (observe (| log {"action" (!= (> (get log "x") 49) (> (get log "y") 0.5))}))) 6)))


(defn test-plain-and-compiled-loops-agree [monkeypatch]
  (monkeypatch.setattr growing "MOST_SEARCH" 0)
  (setv log (logged 80 4 0.1)
        plain (observe log))
  (monkeypatch.setattr growing "CELLS_WORTH_COMPILING" 0)
  (assert (is (. (observe log) root) plain.root)))


(defn [(pytest.mark.parametrize "noise" [0 0.1])] test-a-long-log-is-guided-by-a-sample [monkeypatch noise]
  (for [[name value] [#("ROWS_TO_GUIDE" 3000) #("PILOT_ROWS" 1000) #("ROWS_TO_SPARE" 3000) #("ROWS_FOR_ONE_FOLD" 3000)]]
    (monkeypatch.setattr pruning name value))
  (assert (> (fidelity (observe (logged 5000 5 noise))) 0.99)))


(defn test-frequencies-and-counts []
  (setv tally {"x" [0 0 1 1] "action" ["a" "b" "a" "b"] "n" [700 300 200 800]}
        model (observe tally :weights "n"))
  (assert (= (shares (.note (leaf-at model {"x" 0}) "frequencies")) #(#("a" 0.7) #("b" 0.3))))
  (assert (= (shares (. (leaf-at (observe tally :weights "n" :random True) {"x" 1}) action)) #(#("b" 0.8) #("a" 0.2))))
  (assert (= model.report.agreement (pytest.approx 0.75))))


(defn test-heavy-weights-do-not-make-noise-certain []
  (setv log (logged 2000 6 0.2))
  (assert (<= (leaf-count (observe log :weights (np.tile [500 900] 1000))) 6)))


(defn test-rows-of-no-weight-have-no-say []
  (setv model (observe {"x" [1 2 3] "action" ["a" "a" "b"]} :weights [1 1 0]))
  (assert (= (model {"x" 3}) "a"))
  (assert (in "weight 0 left out: 1" (repr model.report))))


(defn test-measurements-are-averaged []
  (setv log (logged 3000 7)
        price (np.where (> (get log "x") 59) 30.0 10.0)
        model (observe (| log {"action" (.normal (np.random.default-rng 0) price 2)})))
  (assert (<= (leaf-count model) 3))
  (assert (np.allclose (decide-many model log) price :atol 0.5)))


(defn test-max-leaves []
  (assert (<= 2 (leaf-count (observe (logged 1000 8) :max-leaves 3)) 3)))


(defn test-what-the-log-never-reached-is-marked []
  (setv log (logged 2000 9)
        model (observe log :space {"x" (range 200) "y" #(0.0 1.0) "mood" (list "abcde")})
        unseen? (fn [x mood] (bool (.note (leaf-at model {"x" x "y" 0.9 "mood" mood}) "unseen"))))
  (assert (= [(unseen? 70 "a") (unseen? 150 "a") (unseen? 70 "e")] [False True True]))
  (assert (= (model {"x" 150 "y" 0.9 "mood" "a"}) "raise"))
  (assert (= model.report.unseen (pytest.approx 0.6 :abs 0.01) model.report.unseen-region.share))
  (assert (= (. (observe log) report unseen) 0)))


(defn [(pytest.mark.parametrize "seed" (range 15))] test-allowed-takes-a-permitted-action-everywhere [seed]
  (setv rng (Random seed)
        truth (random-strategy rng)
        permitted (lfor situation (all-situations truth.space)
                        #(situation #{#((slow-decide truth situation) 0) #((.choice rng ["fold" "call"]) (.randrange rng 3))}))
        log (lfor [situation actions] permitted [u v] (sorted actions) (| situation {"u" u "v" v}))
        model (observe log :action ["u" "v"] :space truth.space :allowed True))
  (assert (<= (leaf-count model) (* 2 (leaf-count truth))))
  (for [[situation actions] permitted]
    (assert (in (slow-decide model situation) actions))))


(defn test-identifiers-and-empty-columns-are-left-out-aloud []
  (setv model (observe (| {"id" (lfor i (range 200) f"hand {i}") "blank" (* [None] 200)} (logged 200 10))))
  (assert (= model.space.names PLAYER.space.names))
  (assert (= (len model.report.notes) 2)))


(defn [(pytest.mark.parametrize "options, cause"
         [#({"action" "move"} "no column 'move'")
          #({"action" "gap"} "Row 2.*is empty")
          #({"weights" [1 -1]} "Row 2")
          #({"weights" [1]} "1 weights for 2 rows")
          #({"variables" ["x" "action"]} "both a variable and an action")
          #({"space" {"x" (range 2)}} "Row 2.*outside its range")
          #({"average" True} "finite numbers")
          #({"allowed" True "max_leaves" 2} "excludes")])]
  test-refusals [options cause]
  (with [(pytest.raises QoError :match cause)]
    (observe {"x" [1 2] "gap" ["a" None] "action" ["a" "b"]} #** options)))


(defn [(pytest.mark.parametrize "window" [None 3])] test-history-agrees-with-a-loop [window]
  (setv rng (Random 0)
        rows (lfor _ (range 60) {"game" (.choice rng "pq") "bet" (.choice rng [None (.random rng)]) "action" (.choice rng "cd")}))
  (for [[i row] (enumerate (.rows (with-history rows ["action" "bet"] :episode "game" :last 2 :window window)))]
    (setv past (lfor before (cut rows i) :if (= (get before "game") (get row "game")) before)
          recent (cut past (- (or window 99)) None)
          bets (lfor before recent :if (get before "bet") (get before "bet")))
    (assert (= [(get row "action 2 back") (get row "last action")] (cut [None None #* (gfor one past (get one "action"))] -2 None)))
    (assert (= (get row "share of action c") (if past (np.mean (lfor one recent (= (get one "action") "c"))) None)))
    (assert (= (get row "mean bet") (if bets (pytest.approx (np.mean bets)) None)))))


(defn test-history-reveals-tit-for-tat []
  (setv theirs (.choices (Random 1) "cd" :k 200)
        model (observe (with-history {"theirs" theirs "ours" ["c" #* (cut theirs -1)]} "theirs" :running False)))
  (assert (= (get model.root 1) "last theirs"))
  (assert (= (leaf-count model) 2)))


(defn test-a-table-that-knows-its-space-has-no-other-variables []
  (setv log (read-table {"x" [0 1 0 1] "result" [5 6 7 8] "action" ["a" "b" "a" "b"]})
        log.space (space {"x" (range 2)}))
  (assert (= (. (observe log) space) log.space))
  (assert (= (. (observe (with-history log :running False)) space names) #("x" "last action"))))
