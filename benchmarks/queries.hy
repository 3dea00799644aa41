"How many queries `probe` needs to model a black box, beside uniform sampling and a committee, each with CART."

(import collections.abc [Callable Iterator]
        math [inf]
        statistics [median]
        time [process-time]
        typing [Any]
        numpy :as np
        benchmarks.black-boxes [BlackBox forest hidden hidden-tree lander pricing wide-forest]
        benchmarks.harness [options print-table timed verdict]
        quasiopt.modelling.probing [probe]
        quasiopt.trees.routing [decide-codes]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spaces [space])

;; Variables, leaves, whether even, and the targets for 99% and 99.9%.
(setv TREES [#(4 50 True 1100 2700) #(4 50 False 460 1750) #(6 200 True 10_000 30_000) #(6 200 False 6500 20_000)]
      OTHERS {"tree, 4 variables" (fn [seed] (hidden (hidden-tree 4 50 True seed)))
              "forest, 4 variables" forest "forest, 13 variables" wide-forest
              "LunarLander pilot" lander "tariff" pricing}
      GOALS [0.99 0.999])


(defn #^ Callable scorer [#^ BlackBox box #^ int seed #^ int [size 100_000]]
  "Return the function from a predictor of coded rows to its agreement with `box` on uniform situations."
  (setv codes (sample box.space size (np.random.default-rng [seed 1]))
        truth (box.answers codes))
  (fn [predict] (float (np.mean (= (predict codes) truth)))))


(defn #^ Callable cart [#^ BlackBox box #^ np.ndarray codes #^ np.ndarray actions]
  "Return the predictor of a full CART tree. It also sees each value of a one-of as a column."
  (import sklearn.tree [DecisionTreeClassifier])
  (defn #^ np.ndarray widened [#^ np.ndarray rows]
    (np.column-stack [rows #* (gfor [v column] (zip box.space rows.T)
                                    code (range (if v.ordered 0 (len v.values)))
                                    (= column code))]))
  (setv tree (.fit (DecisionTreeClassifier :random-state 0) (widened codes) actions))
  (fn [rows] (.predict tree (widened rows))))


(defn #^ Callable by-uniform [#^ BlackBox box #^ int budget #^ int seed]
  (setv codes (sample box.space budget (np.random.default-rng seed)))
  (cart box codes (box.answers codes)))


(defn #^ Callable by-probe [#^ BlackBox box #^ int budget #^ int seed]
  (setv model (probe box box.space :budget budget :seed seed :batch True))
  (fn [codes] (decide-codes model codes)))


(defn #^ Iterator ladder [#^ Callable method #^ BlackBox box #^ int seed #^ float start #^ float step #^ int most]
  "Yield rising budgets, each with the predictor that `method` makes from nothing within it."
  (while (<= start most)
    (yield #((int start) (method box (int start) seed)))
    (*= start step)))


(defn #^ Iterator committee [#^ BlackBox box #^ int seed #^ int most]
  "Yield the queries so far and CART's predictor, asking each time where a forest's vote is closest."
  (import sklearn.ensemble [RandomForestClassifier])
  (setv rng (np.random.default-rng seed)
        codes (sample box.space 100 rng)
        actions (box.answers codes))
  (while (<= (len codes) most)
    (yield #((len codes) (cart box codes actions)))
    (setv pool (sample box.space (min 100_000 (* 10 (len codes))) rng)
          votes (. (RandomForestClassifier 10 :max-features None :random-state seed)
                   (fit codes actions) (predict-proba pool))
          batch (get pool (cut (np.argsort (.max votes 1) :kind "stable") (// (len codes) 6)))
          codes (np.concatenate [codes batch])
          actions (np.concatenate [actions (box.answers batch)]))))


(defn #^ list needed [#^ Iterator rungs #^ Callable score]
  "Return the first number of queries among `rungs` that meets each goal, or infinity."
  (setv #^ list found [])
  (for [[queries predict] rungs]
    (setv agreement (score predict))
    (.extend found (gfor goal (cut GOALS (len found) None) :if (>= agreement goal) queries))
    (when (= (len found) (len GOALS))
      (break)))
  (+ found (* [inf] (- (len GOALS) (len found)))))


(defn #^ str medians [#^ list runs #^ int most]
  (.join " / " (gfor column (zip #* runs) (if (= (median column) inf) f"over {most :,}" f"{(median column) :,.0f}"))))


(defn #^ list tree-row [#^ tuple case #^ Any given]
  "Return the queries that each method needs on one kind of hidden tree."
  (setv [width size even #* targets] case
        #^ list runs [])
  (for [seed (range given.seed (+ given.seed given.seeds))]
    (setv box (hidden (hidden-tree width size even seed))
          score (scorer box seed))
    (.append runs [(needed (ladder by-uniform box seed 1000 1.4 given.most-uniform) score)
                   (needed (committee box seed given.most-committee) score)
                   (needed (ladder by-probe box seed (* size (if even 10 4)) 1.25 (get targets 1)) score)]))
  (setv [uniform voted probed] (map list (zip #* runs)))
  [f"{width}, {size}, {(if even "even" "skewed")}" (medians uniform given.most-uniform)
   (medians voted given.most-committee) (medians probed (get targets 1)) (medians [targets] 0)
   (verdict (all (gfor [column target] (zip (zip #* probed) targets) (<= (median column) target))))])


(defn #^ list target-row [#^ tuple case #^ Any given]
  "Return the agreement that qo reaches with just the target's queries, over many trees."
  (setv [width size even #* targets] case
        boxes (dfor seed (range given.seed (+ given.seed given.seeds)) seed (hidden (hidden-tree width size even seed))))
  [f"{width}, {size}, {(if even "even" "skewed")}"
   #* (gfor [budget goal] (zip targets GOALS)
            :setv scores (lfor [seed box] (.items boxes) ((scorer box seed) (by-probe box budget seed)))
            f"{(median scores) :.2%} at {budget :,}; {(sum (gfor score scores (>= score goal)))} of {(len scores)}")])


(defn #^ tuple run [#^ BlackBox box #^ int budget #^ int seed]
  "Return the model of `box`, and the milliseconds of CPU time for each query, without those of `box`."
  (setv inside [])
  (defn #^ Any clocked [#^ list situations]
    (setv start (process-time)
          actions (box situations))
    (.append inside (- (process-time) start))
    actions)
  (setv [model seconds] (timed (fn [] (probe clocked box.space :budget budget :seed seed :batch True))))
  #(model (/ (* 1000 (- seconds (sum inside))) model.report.queries)))


(defn #^ list budget-row [#^ str name #^ Callable make #^ int budget #^ Any given]
  "Return the median error, in per cent, of uniform sampling and of `probe` within one budget."
  (setv #^ list runs [])
  (for [seed (range given.seed (+ given.seed given.seeds))]
    (setv box (make seed)
          score (scorer box seed 50_000)
          [model cost] (run box budget seed))
    (.append runs [(* 100 (- 1 (score (by-uniform box budget seed))))
                   (* 100 (- 1 (score (fn [codes] (decide-codes model codes)))))  ; noqa: B023
                   model.report.queries cost]))
  [name budget #* (map median (zip #* runs))])


(defn #^ list coverage-row [#^ str name #^ Callable make #^ Any given #^ Any #** choices]
  "Return how often the interval holds the true fidelity."
  (setv covered 0)
  (for [seed (range given.seed (+ given.seed given.runs))]
    (setv box (make seed)
          model (probe box box.space :seed seed :batch True #** choices)
          [low high] model.report.interval)
    (+= covered (<= low ((scorer box seed 20_000) (fn [codes] (decide-codes model codes))) high)))  ; noqa: B023
  [name given.runs (/ (* 100 covered) given.runs) 93 (verdict (>= covered (* 0.93 given.runs)))])


(defn #^ BlackBox circle [#^ int _seed]
  (BlackBox (space {"x" #(-1.0 1.0) "y" #(-1.0 1.0)}) (fn [codes] (< (.sum (* codes codes) 1) 0.6))))


(defn #^ None main []
  (setv given (options __doc__ :parts ["trees" "others" "coverage"] :seeds 5 :runs 200 :budgets [1000 5000]
                       :rows [1 2 3 4] :most-uniform 500_000 :most-committee 60_000))
  (when (in "trees" given.parts)
    (print-table "Queries for 99% / 99.9% agreement"
                 ["Variables, leaves" "Uniform + CART" "Committee + CART" "qo" "Target" ""]
                 (gfor row given.rows (tree-row (get TREES (- row 1)) given))))
  (when (in "targets" given.parts)
    (print-table "Median agreement at the target budget, and the trees that reach the goal"
                 ["Variables, leaves" "99%" "99.9%"]
                 (gfor row given.rows (target-row (get TREES (- row 1)) given))))
  (when (in "others" given.parts)
    (print-table "Per cent wrong within a budget"
                 ["Black box" "Budget" "Uniform + CART" "qo" "Queries made" "ms a query"]
                 (gfor [name make] (.items OTHERS) budget given.budgets (budget-row name make budget given))))
  (when (in "coverage" given.parts)
    (print-table "Coverage of the 95% interval" ["Stopping" "Runs" "Per cent covered" "Target" ""]
                 [(coverage-row "tree, budget 200" (fn [seed] (hidden (hidden-tree 4 20 True seed))) given :budget 200)
                  (coverage-row "circle, precision 0.8" circle given :precision 0.8)])))


(when (= __name__ "__main__")
  (main))
