"How `probe` calls a black box: in batches, in parallel, and with a journal."

(import random [Random]
        joblib
        pytest
        quasiopt.modelling.probing [probe]
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [mix]
        quasiopt.trees.spaces [optional space])

(setv SPACE (space {"x" (range 1000) "y" (optional #(0.0 1.0)) "mood" ["calm" "é\n"]}))


(defn player []
  "Return a closure, which a worker can receive without this module."
  (fn [s] (cond (is (get s "y") None) #{1 "a"}
                (> (get s "x") 700) [1.0 True None]
                (= (get s "mood") "calm") (mix {"fold" 1 "call" 3})
                True 1)))


(defn crashing [f after error]
  "Return `f` as a black box that raises `error` at one call, and the list of what it has answered."
  (setv answered [])
  #((fn [s] (when (= (len answered) after) (raise error)) (.append answered s) (f s)) answered))


(defn same? [a b]
  (and (is a.root b.root) (= #(a.report.queries a.report.interval) #(b.report.queries b.report.interval))))


(defn test-batches-give-the-same-model []
  (setv sizes []
        batched (fn [situations] (.append sizes (len situations)) (map (player) situations)))
  (assert (same? (probe batched SPACE :budget 150 :batch 5) (probe (player) SPACE :budget 150)))
  (assert (= (max sizes) 5))
  (with [(pytest.raises QoError :match "gave 1 actions for")]
    (probe (fn [_] [0]) SPACE :batch True)))


(defn test-workers-give-the-same-model []
  (assert (same? (probe (player) SPACE :budget 100 :workers 2) (probe (player) SPACE :budget 100)))
  (with [(pytest.raises QoError :match r"\{'x': 3\}: ZeroDivisionError")]
    (probe (fn [s] (/ 1 (- (get s "x") 3))) {"x" (range 9)} :workers 2)))


(defn test-a-dask-cluster-gives-the-same-model []
  (setv distributed (pytest.importorskip "distributed")
        f (player)
        remote (fn [situations] (distributed.get-worker) (map f situations)))
  (with [_ (distributed.Client :processes False :n-workers 2 :threads-per-worker 1
                               :protocol "tcp://" :host "127.0.0.1" :dashboard-address "127.0.0.1:0"
                               :worker-dashboard-address "127.0.0.1:0")
         _ (joblib.parallel-config :backend "dask")]
    (setv model (probe remote SPACE :budget 80 :batch True)))
  (assert (same? model (probe f SPACE :budget 80))))


(defn test-an-exception-names-the-situation []
  (with [caught (pytest.raises QoError :match r"\{'x': 3\}: ZeroDivisionError")]
    (probe (fn [s] (/ 1 (- (.pop s "x") 3))) {"x" (range 9)}))
  (assert (isinstance caught.value.__cause__ ZeroDivisionError))
  (with [(pytest.raises QoError :match r"\{'x': 0\}.*cannot be an action")]
    (probe (fn [_] (object)) {"x" (range 9)})))


(defn [(pytest.mark.parametrize "error" [KeyboardInterrupt RuntimeError])] test-a-rerun-resumes [tmp-path error]
  (setv path (/ tmp-path "answers.jsonl")
        [first _] (crashing (player) 57 error)
        [second answered] (crashing (player) -1 error))
  (with [(pytest.raises #(KeyboardInterrupt QoError))]
    (probe first SPACE :budget 150 :journal path))
  (with [file (open path "a")]
    (.write file "{\"situation\": {\"x\": 1"))
  (setv model (probe second SPACE :budget 150 :journal path))
  (assert (same? model (probe (player) SPACE :budget 150)))
  (assert (= #(model.report.recalled (len answered)) #(57 (- model.report.queries 57))))
  (assert (same? model (probe (fn [_] (/ 1 0)) SPACE :budget 150 :journal path))))


(defn test-a-journal-replays-each-random-answer-once [tmp-path]
  (setv rng (Random 0)
        run (fn [] (probe (fn [_] (.randrange rng 2)) {"x" (range 2)} :random True :budget 60 :journal (/ tmp-path "j"))))
  (assert (same? (run) (run))))


(defn test-another-file-is-refused-and-kept [tmp-path]
  (setv notes (/ tmp-path "notes.txt")
        journal (/ tmp-path "j"))
  (.write-text notes "precious")
  (with [(pytest.raises QoError :match "not a journal")]
    (probe (player) SPACE :journal notes))
  (assert (= (.read-text notes) "precious"))
  (probe (fn [_] 0) {"z" (range 2)} :journal journal)
  (with [(pytest.raises QoError :match "j:2: expected an answer for the variables")]
    (probe (player) SPACE :journal journal)))
