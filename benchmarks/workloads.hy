"A job for every public function and command, on inputs that grow with one number."

(import pathlib [Path]
        numpy :as np
        qo
        benchmarks.black-boxes [hidden-tree]
        quasiopt.trees.nodes [leaf]
        quasiopt.trees.routing [decide-codes]
        quasiopt.trees.sampling [sample situations-of]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [map-leaves])

;; What the jobs call. It is also saved as a file, for the command line.
(setv PROGRAM "
SPACE = {f'x{i}': range(128) for i in range(3)}

def box(s):
    return (s['x0'] > 40) + (s['x1'] > s['x2']) + 2 * (s['x2'] < 17)

def critic(s, action):
    return -abs(action - box(s))
")

;; Each is evaluated among qo's names and those of `inputs`.
(setv CALLS
  '[(space (dfor i (range n) f"v{i}" (get [(rank "a" "b") (optional (range 9)) (unbounded #(0 1))] (% i 3))))
    (mix (dfor i (range n) i 1))
    (any-of (range n))
    (with [(limits :nodes 1e7)] (leaf-count (renamed a "other")))
    (level-complexity a) (path-entropy a) (complexity a) (complexity-estimate trio)
    (least-complexity (range 1 n)) (greatest-complexity (range 1 n)) (complexity-extremes 2 n)
    (lfor s situations (decide a s)) (lfor s situations (leaf-at a s)) (decide-many a log)
    (to-sexp a) (read-strategy text) (load-strategy "a.qo") (load-strategies "trio.qo") (save-strategy a "out.qo")
    (reload-rules (load-rules "findler-1979"))
    (repr (why merged)) (repr (why-not merged "average-group"))
    (formula a 1) (formula a 1 :max-terms 3) (range-text (action-region a 1)) (shorten (action-region a 1) :max-comparisons 8)
    (formula-sexp (region notation a)) (formula-latex (action-region a 1))
    (read-table "log.csv") (load-decision-table "rules.csv")
    (asymptote snapshots) (with-history log ["action"])
    (members (from-model forest)) (observe log :action "action" :variables names) (probe box (space SPACE) :budget (* 10 n))
    (check a :never 1 :when "x0 < 50") (chunk a) (repr (compare a b)) (prune a)
    (compare-rules trio ["findler-1979" "fixed-resolution"])
    (simplify a) (simplify a :max-leaves 16)
    (super-tree trio) (power (crude-join trio) merged) (vote trio) (combine max trio)
    (assign-credit scored) (assign-credit a :critic critic :budget (* 100 n)) (assign-credit log :quality "profit")
    (contrast credit.bad credit.good) (pool-credit [credit credit]) (meta-strategy credit {"x0" 10})
    (quasi-optimize trio :critic critic :budget (* 100 n))
    (play-log rock poker :episodes n) (play-critic (poker-players) (draw-poker [rock]) :episodes n)
    (tournament (poker-players) :deals n) (quasi-optimize (poker-players) :arena poker :budget (+ 1400 (* 10 n)))
    (tournament [(fn [s] 0)] (arena (hy.I.gymnasium.make "Blackjack-v1")) :deals n)
    (.predict (as-estimator a) codes)
    (export-strategy a "out.py") (export-strategy a "out.sql") (export-strategy a "out.csv")
    (write-report [a credit] "out.html") (draw-map a "x0" "x1") (draw-merge merged) (draw-power trials) (draw-tree a)])

;; A command, and the same whole job as a program.
(setv COMMANDS
  {"probe program.py:box --budget {budget} -o out.qo"
     '(save-strategy (probe program.box (space program.SPACE) :budget (* 10 n)) "out.qo")
   "observe log.csv --action action -o out.qo" '(save-strategy (observe "log.csv" :action "action") "out.qo")
   "merge trio.qo -o out.qo" '(save-strategy (super-tree (load-strategies "trio.qo")) "out.qo")
   "simplify a.qo -o out.qo" '(save-strategy (simplify (load-strategy "a.qo")) "out.qo")
   "credit log.csv --quality profit" '(print (assign-credit "log.csv" :quality "profit"))
   "optimize trio.qo --critic program.py:critic --budget {budget} -o out.qo"
     '(save-strategy (quasi-optimize (load-strategies "trio.qo") :critic program.critic :budget (* 10 n)) "out.qo")
   "compare a.qo b.qo" '(print (compare (load-strategy "a.qo") (load-strategy "b.qo")))
   "decide a.qo x0=1 x1=2 x2=3" '(print (decide (load-strategy "a.qo") {"x0" 1 "x1" 2 "x2" 3}))
   "show a.qo" '(print (load-strategy "a.qo"))
   "export a.qo out.py" '(export-strategy (load-strategy "a.qo") "out.py")})


(defn inputs [n seed]
  "Return, by name, two trees of `n` leaves, three of a fifth as many, a log of 100 `n` rows and the like.

  Those that commands need are also saved in this folder."
  (import sklearn.ensemble [RandomForestClassifier])
  (setv rng (np.random.default-rng seed)
        [a b #* trio] (lfor [i name] (enumerate "abpqr")
                            (qo.renamed (hidden-tree 3 (if (< i 2) n (// n 5)) True (+ seed i)) name))
        codes (sample a.space (* 100 n) rng)
        actions (decide-codes a codes)
        log (| (dict (zip a.space.names (.astype codes.T int)))
               {"action" actions
                "profit" (.round (.normal rng (np.where (& (< (get codes.T 0) 40) (> (get codes.T 1) 70)) 25 50) 15) 2)})
        scored (Strategy "scored" a.space (map-leaves (fn [end] (.noting end :quality (* 20 end.action))) a.root))
        rock (get (qo.poker-players) "rock")
        program {})
  (exec PROGRAM program)
  (.write-text (Path "program.py") PROGRAM)
  (np.savetxt "log.csv" (np.column-stack (list (.values log))) :fmt "%g" :delimiter "," :header (.join "," log) :comments "")
  (for [[saved path] [#(a "a.qo") #(b "b.qo") #(trio "trio.qo") #(a "rules.csv")]]
    ((if (.endswith path ".qo") qo.save-strategy qo.export-strategy) saved path))
  (| program
     {"n" n "a" a "b" b "trio" trio "codes" codes "log" log "names" (list a.space.names) "scored" scored
      "text" (.as-data a) "notation" (. (qo.action-region a 1) text) "situations" (situations-of a.space (cut codes (* 10 n)))
      "merged" (qo.super-tree trio) "credit" (qo.assign-credit log :quality "profit")
      "trials" (qo.compare-rules trio ["fixed-resolution" "consensus"])
      "snapshots" (lfor i (range 1 9)
                        (Strategy "learner" a.space (map-leaves (fn [end] (leaf (+ end.action (** 0.5 i))))
                                                                a.root)))
      "forest" (.fit (RandomForestClassifier 10 :max-leaf-nodes n :random-state seed) (cut codes (* 10 n)) (cut actions (* 10 n)))
      "rock" rock "poker" (qo.draw-poker [rock])}))
