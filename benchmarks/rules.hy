"Merge heuristics against the 1979 one, and the cost of running that one as rules."

(import collections [Counter]
        itertools [pairwise]
        math [floor]
        random [Random]
        statistics [fmean]
        benchmarks.forests [read-forests]
        benchmarks.harness [options print-table timed verdict]
        qo [Strategy compare-rules load-rules load-strategies space super-tree]
        quasiopt.merging.demarcations [point-spans]
        quasiopt.merging.evidence [Evidence]
        quasiopt.merging.meetings [Meeting]
        quasiopt.merging.merges [Merge]
        quasiopt.productions.loading [compiled shipped-rules]
        quasiopt.support.files [shipped]
        quasiopt.trees.nodes [leaf split]
        quasiopt.trees.spans [Span]
        quasiopt.trees.unifying [unify])

;; How the points at one node fall into groups: a name, the number of inputs, and their jitter.
(setv SHAPES [#("pairs" 2 0.3) #("tens" 10 0.3) #("one chain" 20 1)]
      SWEEP {"fuzz" [0.125 0.25 0.375] "cells" [2 4 8] "slack" [0.05 0.1 0.2] "rare" [0.05 0.1 0.2]
             "tolerance" [0 0.05 0.1 0.2]})


(defn direct-1979 [points nodes repeats kind]
  "Return what the 1979 heuristic makes of the rising `points`, with no rules."
  (setv mor (/ (min (gfor node nodes [a b] (pairwise node) (- b a))) 2)
        groups [])
  (for [point points]
    (if (and groups (< (- point (get groups -1 -1)) mor))
        (.append (get groups -1) point)
        (.append groups [point])))
  (lfor group groups
        :setv mean (if (= (len group) 1) (get group 0) (fmean group (list (map repeats group))))
        (if (= kind "real") mean (floor (+ mean 0.5)))))


(defclass DirectMerge [Merge]
  "The same walk down the trees, with the function in place of the rules."
  (defn demarcate [self meeting]
    #(None (point-spans meeting.axis
                        (if meeting.holders
                            (direct-1979 (sorted meeting.holders) meeting.nodes meeting.repeats meeting.kind)
                            [])
                        meeting.missing))))


(defn merger [kind inputs rules]
  (kind (Evidence (unify inputs) None None 1 0) rules))


(defn combs [rng inputs points jitter]
  "Return `inputs` one-level trees with `points` in all, each within `jitter` of a step from a common grid."
  (setv each (// points inputs)
        line (space {"x" #(0.0 (+ each 2.0))}))
  (lfor i (range inputs)
        :setv shift (.uniform rng 0 jitter)
        :setv ends [-1.0 #* (gfor step (range each) (+ step 1 shift (.uniform rng 0 0.01))) (+ each 2.0)]
        (Strategy f"s{i}" line (split (get line 0) (gfor [low high] (pairwise ends)
                                                         #((Span low high 0) (leaf (.randrange rng 4))))))))


(defn race [name inputs]
  "Return a row of times for the merge of `inputs` by the rule file and by the direct function."
  (setv by-rules (timed (fn [] (super-tree inputs "findler-1979")) 5)
        rules (load-rules "findler-1979")
        direct (timed (fn [] (.grown (merger DirectMerge inputs rules))) 5)
        ratio (/ by-rules.seconds direct.seconds)
        [ruled plain] (gfor kind [Merge DirectMerge]
                            :setv merge (merger kind inputs rules)
                            :setv meeting (Meeting merge (.top merge))
                            (. (timed (fn [] (.demarcate merge meeting)) 5) seconds)))  ; noqa: B023
  (assert (is by-rules.value.root direct.value))
  [name (* 1e3 by-rules.seconds) (* 1e3 direct.seconds) ratio (verdict (<= ratio 2)) (/ ruled plain)])


(defn majority-critic [inputs]
  "Return a critic that scores an action by the share of `inputs` that take it."
  (setv seen {})
  (fn [situation action]
    (setv key (tuple (.values situation)))
    (when (not-in key seen)
      (setv (get seen key) (Counter (gfor one inputs (one situation)))))
    (/ (get seen key action) (len inputs))))


(defn standing [trial paper]
  "Return the power and loss of `trial`, in bold if it beats the `paper`'s heuristic at no greater loss."
  (setv text f"{trial.power :.3f} / {(* 100 trial.lost) :.2g}%")
  (if (and (> trial.power paper.power) (<= trial.lost paper.lost)) f"**{text}**" text))


(defn contest [name inputs heuristics seed]
  "Return a row of the power and loss of each of `heuristics`, the first being the paper's."
  (setv [paper #* others] (. (compare-rules inputs heuristics :critic (majority-critic inputs)
                                            :samples 2000 :seed seed)
                             trials))
  [name #* (gfor trial [paper #* others] (standing trial paper))
   (verdict (any (gfor trial others (and (> trial.power (max 0 (* 2 paper.power))) (<= trial.lost paper.lost)))))])


(defn reload-time [name]
  (. (timed (fn [] (compiled.cache-clear) (load-rules name)) 3) seconds))


(defn memory-after-merges [inputs]
  "Yield the number of merges so far, and the megabytes that Python then holds."
  (import gc tracemalloc)
  (tracemalloc.start)
  (for [count (range 1 1001)]
    (.as-data (. (super-tree inputs (load-rules "findler-1979" :fuzz (/ count 2000))) report))
    (when (in count [10 100 1000])
      (gc.collect)
      (yield [count (/ (get (tracemalloc.get-traced-memory) 0) 1e6)])))
  (tracemalloc.stop))


(defn main []
  (setv given (options __doc__ :data None :parts ["speed" "heuristics" "front" "loading" "memory"])
        rng (Random given.seed)
        papers {"1979 paper" (load-strategies (/ (shipped "examples") "data" "findler-1979.qo"))}
        forests (if given.data (read-forests given.data) {})
        heuristics ["findler-1979" "level-resolution" "fixed-resolution" "consensus" "by-probability" "by-quality"
                    "by-action"])
  (when (in "speed" given.parts)
    (print-table "findler-1979.hy against a direct function"
                 ["inputs" "rules, ms" "direct, ms" "ratio" "at most 2" "ratio at the root's points alone"]
                 (gfor [name inputs] [#* (.items papers)
                                      #* (gfor name ["Seeds" "FICO.d4"]
                                               :if (in name forests)
                                               #(name (get forests name)))
                                      #* (gfor [shape inputs jitter] SHAPES
                                               size [100 1_000 10_000]
                                               #(f"{size :,} points, {shape}" (combs rng inputs size jitter)))]
                       (race name inputs))))
  (when (in "heuristics" given.parts)
    (print-table "Power / loss" ["inputs" #* heuristics "twice the power, no more loss"]
                 (gfor [name inputs] (.items (| papers forests)) (contest name inputs heuristics given.seed))))
  (when (in "front" given.parts)
    (print-table "The front on the paper's trees" ["rules" "parameters" "power" "lost %"]
                 (gfor trial (. (compare-rules (get papers "1979 paper") :sweep SWEEP) front)
                       [trial.rules (.join " " (gfor [name value] (.items trial.parameters) f"{name} {value}"))
                        (round trial.power 3) (round (* 100 trial.lost) 1)])))
  (when (in "loading" given.parts)
    (print-table "Loading from source" ["what" "seconds" "target"]
                 (gfor name (shipped-rules) :setv seconds (reload-time name)
                       [name seconds (verdict (< seconds 0.2))])))
  (when (in "memory" given.parts)
    (print-table "Memory held" ["merges" "MB"] (memory-after-merges (get papers "1979 paper")))))


(when (= __name__ "__main__")
  (main))
