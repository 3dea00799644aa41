"A call obeys its limit on time as a whole, by a clock that moves a second whenever it is read."

(import gc
        itertools [count]
        pickle
        random [Random]
        pytest
        qo
        quasiopt.merging [boxes shrinking]
        quasiopt.support [limits]
        quasiopt.support.collector [MANY-OBJECTS uncollected]
        tests.brute [shared-strategy])

(setv [A B] (gfor seed [1 2] (shared-strategy (Random seed) 3))
      ROWS (dfor name ["b0" "b1" "y"] name (.choices (Random name) (range 100) :k 60)))


(defn critic [situation action]
  (* (get situation "b0") (= action "a")))


(setv CALLS {"super-tree" (fn [] (qo.super-tree [A B]))
             "crude-join" (fn [] (qo.crude-join [A B]))
             "prune" (fn [] (qo.prune A))
             "combine" (fn [] (qo.combine max [A B]))
             "compare" (fn [] (qo.compare A B))
             "check" (fn [] (qo.check A :never "a" :when "b1 > 50"))
             "formula" (fn [] (qo.formula A "a"))
             "complexity" (fn [] (qo.complexity A))
             "chunk" (fn [] (qo.chunk A))
             "simplify" (fn [] (qo.simplify A :max-leaves 4))
             "observe" (fn [] (qo.observe ROWS :action "y"))
             "probe" (fn [] (qo.probe A :budget 300))
             "assign-credit" (fn [] (qo.assign-credit A :critic critic :budget 300))
             "quasi-optimize" (fn [] (qo.quasi-optimize [A B] :critic critic :budget 300))
             "tournament" (fn [] (qo.tournament (qo.poker-players) :deals 20))
             "export" (fn [] (qo.export-strategy A :format "sql"))
             "picture" (fn [] (qo.draw-map A "b0" "b1"))})


(defn [pytest.fixture] clock [monkeypatch]
  (setv read (. (count) __next__))
  (for [module [limits shrinking boxes]]
    (monkeypatch.setattr module "monotonic" read))
  read)


(defn [(pytest.mark.parametrize "name" CALLS)] test-the-steps-of-a-call-share-its-time [name clock]
  (with [(qo.limits :seconds 1e9)]
    ((get CALLS name))
    (setv start (clock))
    ((get CALLS name)))
  (setv allowed (// (- (clock) start) 2)
        start (clock))
  (with [_ (qo.limits :seconds allowed)
         _ (pytest.raises qo.LimitError :match f"limit of {allowed :,} seconds")]
    ((get CALLS name)))
  (assert (< (- (clock) start) (+ allowed 20))))


(defn test-a-vote-that-runs-out-of-time-stays-an-ensemble [clock]
  (with [(qo.limits :seconds 100)]
    (assert (is (. (qo.vote [A B]) report leaves) None)))
  (assert (< (clock) 120)))


(defn test-time-that-runs-out-in-a-file-is-no-fault-of-the-file [clock]
  (with [_ (qo.limits :seconds 1)
         _ (pytest.raises qo.LimitError)]
    (qo.read-strategy "(strategy s (space (x int 0 2)) (split x (0 (act new-0)) (1 (act new-1)) (2 (act new-2))))")))


(defn test-each-call-has-its-own-time [clock]
  (with [(qo.limits :seconds 1000)]
    (assert (= (lfor _ (range 200) (qo.leaf-count A)) (* [64] 200))))
  (assert (> (clock) 1000)))


(defn test-a-slow-black-box-has-no-limit-but-one-that-is-set [clock tmp-path]
  (defn slow [situation]
    (for [_ (range 1000)] (clock))
    (get situation "x"))
  (setv run (fn [] (qo.probe slow {"x" (range 20)} :journal (/ tmp-path "j"))))
  (with [_ (qo.limits :seconds 4500)
         _ (pytest.raises qo.LimitError :match "probe passed its limit")]
    (run))
  (setv report (. (run) report))
  (assert (= [report.recalled report.queries] [5 20])))


(defn test-a-search-that-runs-out-of-time-gives-its-best-tree [clock monkeypatch]
  (setv keep-up shrinking.Searcher.keep-up)
  (monkeypatch.setattr shrinking.Searcher "keep_up" (fn [self] (for [_ (range 7000)] (clock)) (keep-up self)))
  (with [(qo.limits :seconds 10_000)]
    (setv small (qo.simplify A)))
  (assert (> (clock) 7000))
  (assert (. (qo.compare small A) equivalent)))


(defn test-a-blurring-merge-pays-for-what-its-leaves-hold []
  (setv inputs (lfor seed (range 3) (shared-strategy (Random seed) 30))
        made (len (gc.get-objects)))
  (with [_ (qo.limits :nodes 10_000)
         _ (uncollected)]
    (with [stopped (pytest.raises qo.LimitError :match "The Super Tree")]
      (qo.super-tree inputs "fixed-resolution"))
    ;; The error keeps the frames of the merge, and so all that it made.
    (assert (and stopped (< (- (len (gc.get-objects)) made) (* 15 10_000))))))


(defn test-much-new-data-is-not-left-for-the-next-collection []
  (with [(uncollected)]
    (setv kept (lfor _ (range (* 2 MANY-OBJECTS)) []))
    (setv before (gc.get-stats)))
  (assert (< (len (gc.get-objects 0)) (/ (len kept) 100)))
  (assert (and (gc.isenabled) (= (get (gc.get-stats) 1) (get before 1)))))


(defn test-a-public-function-pickles []
  (assert (is (pickle.loads (pickle.dumps qo.vote)) qo.vote)))
