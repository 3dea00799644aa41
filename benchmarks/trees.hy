"Time single decisions beside scikit-learn, large files, and a Super Tree of a billion pathways."

(import pathlib [Path]
        tempfile [TemporaryDirectory]
        numpy :as np
        benchmarks.harness [options peer print-table timed verdict]
        qo [decide from-model leaf-count level-complexity load-strategy save-strategy space super-tree]
        quasiopt.trees.nodes [binary-split leaf]
        quasiopt.trees.strategies [Strategy])


(defn fitted [rng leaves]
  "Return a scikit-learn tree of so many `leaves` on eight variables, and fresh rows."
  (setv rows (.random rng #((* 5 leaves) 8))
        labels (% (+ (.astype (* 3 (.sum rows :axis 1)) int) (.integers rng 0 2 (len rows))) 5))
  #((.fit (.DecisionTreeClassifier (peer "sklearn.tree") :max-leaf-nodes leaves) rows labels)
    (.random rng #(20_000 8))))


(defn one-decision [rng]
  (setv [model rows] (fitted rng 10_000)
        s (from-model model)
        situations (lfor row (.tolist rows) (dict (zip s.space.names row)))
        singles (lfor row (.astype rows np.float32) (get row None))
        [ours theirs] (lfor run [(fn [] (lfor situation situations (decide s situation)))
                                 (fn [] (lfor row singles (model.tree_.predict row)))]
                            (/ (* 1e6 (. (timed run 5) seconds)) (len rows))))
  [f"one decide, µs (scikit-learn's inner call: {theirs :.2f})" ours (/ theirs 2) (verdict (<= ours (/ theirs 2)))])


(defn random-root [rng grid leaves [low None] [high None]]
  "Return a tree of so many `leaves` whose points all differ."
  (when (= leaves 1)
    (return (leaf (int (.integers rng 5)))))
  (setv [low high] (if (is low None) [(np.zeros 8) (np.ones 8)] [low high])
        axis (int (.integers rng 8))
        point (.uniform rng (get low axis) (get high axis))
        left (int (.integers rng 1 leaves))
        here (= (np.arange 8) axis))
  (binary-split (get grid axis) point
                (random-root rng grid left low (np.where here point high))
                (random-root rng grid (- leaves left) (np.where here point low) high)))


(defn large-file [rng path leaves squeezed]
  "Load a file of about 10 MB, as qo writes it or `squeezed` onto one line."
  (save-strategy (Strategy "large" (setx grid (space (dfor i (range 8) f"x{i}" #(0.0 1.0)))) (random-root rng grid leaves))
                 path)
  (when squeezed
    (.write-text path (.join " " (.split (.read-text path)))))
  (setv seconds (. (timed (fn [] (load-strategy path))) seconds))
  [f"load {leaves :,} leaves in {(/ (. path (stat) st-size) 1e6) :.1f} MB{(if squeezed ", with no indents" "")}, s"
   seconds 2 (verdict (< seconds 2))])


(defn counter [grid points]
  "Return a strategy that counts, modulo three, the variables that are above their `points`."
  (setv nodes (lfor action (range 3) (leaf action)))
  (for [[v point] (reversed (list (zip grid points)))]
    (setv nodes (lfor i (range 3) (binary-split v point (get nodes i) (get nodes (% (+ i 1) 3))))))
  (Strategy "counter" grid (get nodes 0)))


(defn billion-pathways [rng path]
  "Merge three counters. Their points lie far apart, but for three levels at which the heuristic joins them."
  (setv grid (space (dfor i (range 30) f"x{i}" (range 101)))
        close (.choice rng 30 3 :replace False)
        points (np.array (lfor level (range 30)
                               (if (in level close) (.integers rng 45 55 3) (.permutation rng [25 50 75]))))
        inputs (lfor own points.T (counter grid own)))
  (defn whole-job []
    (setv merged (super-tree inputs))
    (level-complexity merged)
    (save-strategy merged path)
    (leaf-count (load-strategy path)))
  (setv run (timed whole-job))
  [f"build, measure, save and load a Super Tree of {run.value :.1e} pathways, s" run.seconds 10
   (verdict (and (> run.value 1e9) (< run.seconds 10)))])


(defn main []
  (setv rng (np.random.default-rng (. (options __doc__) seed)))
  (with [folder (TemporaryDirectory)]
    (setv path (/ (Path folder) "large.qo"))
    (print-table "Trees" ["job" "measured" "target" ""]
                 [(one-decision rng) (large-file rng path 75_000 False) (large-file rng path 150_000 True)
                  (billion-pathways rng path)])))


(when (= __name__ "__main__")
  (main))
