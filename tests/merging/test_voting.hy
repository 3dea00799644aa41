(import collections [Counter]
        random [Random]
        statistics [median]
        numpy :as np
        pytest
        quasiopt.merging.voting [combine vote]
        quasiopt.support.errors [LimitError QoError]
        quasiopt.support.limits [limits]
        quasiopt.trees.actions [UNDEFINED]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.nodes [Ensemble binary-split leaf]
        quasiopt.trees.reading [read-strategy]
        quasiopt.trees.routing [decide-codes]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spaces [space]
        quasiopt.trees.strategies [Strategy leaf-count]
        tests.brute [all-situations random-space random-strategy slow-decide])


(defn random-inputs [seed]
  (setv rng (Random seed)
        sp (random-space rng))
  (lfor _ (range (.randint rng 1 7)) (random-strategy rng sp :actions [1 2 3 10])))


(defn wide-forest [count depth]
  "Return trees over many reals that share no points."
  (setv rng (Random 0)
        sp (space (dfor i (range 30) f"x{i}" #(0.0 1.0))))
  (defn grown [left]
    (if left
        (binary-split (.choice rng sp) (.random rng) (grown (- left 1)) (grown (- left 1)))
        (leaf (.randrange rng 3))))
  (lfor _ (range count) (Strategy "tree" sp (grown depth))))


(defn [(pytest.mark.parametrize "nodes" [3000 1e6])] test-a-few-wide-trees-make-no-more-than-the-product-of-their-leaves [nodes]
  (setv inputs (wide-forest 3 3)
        rows (sample (. inputs [0] space) 5000 (np.random.default-rng 0)))
  (with [(limits :nodes nodes)]
    (setv result (combine sum inputs)))
  (assert (<= (leaf-count result) 512))
  (assert (.all (= (decide-codes result rows) (sum (gfor one inputs (decide-codes one rows)))))))


(defn test-a-vote-is-the-majority-with-ties-to-the-smallest []
  (for [seed (range 40)]
    (setv inputs (random-inputs seed)
          result (vote inputs))
    (for [situation (all-situations result.space)]
      (setv counts (Counter (gfor one inputs (slow-decide one situation))))
      (assert (= (slow-decide result situation) (max (sorted counts) :key counts.get))))))


(defn [(pytest.mark.parametrize "function" [median tuple])] test-any-function-combines-exactly [function]
  (for [seed (range 15)]
    (setv inputs (random-inputs seed)
          result (combine function inputs))
    (for [situation (all-situations result.space)]
      (assert (= (slow-decide result situation) (function (lfor one inputs (slow-decide one situation))))))))


(defn test-outside-its-space-a-strategy-abstains []
  (setv inputs [(read-strategy "(strategy a (space (x int 0 4)) (act 1))") (read-strategy "(strategy b (space (x int 0 9)) (act 2))")])
  (assert (= (lfor x [4 5] ((vote inputs) {"x" x})) [1 2]))
  (assert (= (lfor x [4 5] (. (leaf-at (combine sum inputs) {"x" x}) action)) [3 UNDEFINED])))


(defn test-a-hopeless-merge-stays-an-ensemble-or-names-the-ways-out [monkeypatch]
  (monkeypatch.setattr "quasiopt.merging.voting.MOST_NODES_OF_A_VOTE" 500)
  (setv inputs (wide-forest 15 3)
        result (vote inputs)
        situation (dict.fromkeys result.space.names 0.5))
  (assert (isinstance result.root Ensemble))
  (assert (= (result situation) (max [0 1 2] :key (. (lfor one inputs (one situation)) count))))
  (for [step [(fn [] (leaf-count result)) (fn [] (vote inputs)) (fn [] (combine max inputs))]]
    (with [_ (limits :nodes 400)
           _ (pytest.raises LimitError :match "limit of 400 nodes.*:max-leaves.*limits :nodes")]
      (step))))


(defn test-a-failing-function-is-reported-with-its-actions []
  (with [(pytest.raises QoError :match r"failed on the list of actions \[")]
    (combine (fn [a b] a) (random-inputs 0))))
