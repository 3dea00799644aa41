"observe beside scikit-learn's CART on noisy logs, and beside dtControl on the controllers in --data."

(import contextlib [redirect-stdout]
        io [StringIO]
        pathlib [Path]
        numpy :as np
        qo
        benchmarks.harness [options peer print-table timed verdict]
        quasiopt.trees.nodes [binary-split leaf])

(setv SPACE (qo.space (dfor i (range 6) f"x{i}" #(0.0 1.0)))
      ACTIONS 5
      MOST-LEAVES {"cartpole" 4 "10rooms" 4 "helicopter" 62 "vehicle" 6617})


(defn hidden-tree [rng leaves low high [action 0]]
  "Return a random tree with this many `leaves` in the box from `low` to `high`."
  (when (= leaves 1)
    (return (leaf action)))
  (setv axis (int (.integers rng (len SPACE)))
        share (.uniform rng 0.1 0.9)
        point (+ (get low axis) (* share (- (get high axis) (get low axis))))
        below (+ 1 (int (.binomial rng (- leaves 2) share)))
        [one other] (.tolist (.choice rng ACTIONS 2 :replace False))
        moved (fn [corner] (np.where (= (np.arange (len SPACE)) axis) point corner)))
  (binary-split (get SPACE axis) point (hidden-tree rng below low (moved high) one)
                (hidden-tree rng (- leaves below) (moved low) high other)))


(defn log-row [rng rows noise]
  "Return the figures for one log, beside the smallest CART that comes within 0.1% of qo, or else its best."
  (setv truth (qo.Strategy "hidden" SPACE (hidden-tree rng 50 (np.zeros 6) (np.ones 6)))
        [cells fresh] (gfor count [rows 100_000] (.random rng #(count 6)))
        actions (np.where (< (.random rng rows) noise) (.integers rng ACTIONS :size rows) (qo.decide-many truth cells))
        wrong (fn [guesses] (float (np.mean (!= guesses (qo.decide-many truth fresh)))))
        ours (timed (fn [] (qo.observe (| (dict (zip SPACE.names cells.T)) {"action" actions}))))
        error (wrong (qo.decide-many ours.value fresh))
        carts [])
  (for [size [64 128 256 512]]
    (setv cart (timed (fn [] (.fit (hy.I.sklearn/tree.DecisionTreeClassifier :max-leaf-nodes size :random-state 0) cells actions))))  ; noqa: B023
    (.append carts #((wrong (.predict cart.value fresh)) (int (.get-n-leaves cart.value)) cart.seconds))
    (when (<= (get carts -1 0) (+ error 0.001))
      (break)))
  (setv [theirs leaves seconds] (min carts))
  [rows f"{noise :.0%}" f"{error :.2%}" ours.value.report.leaves ours.seconds f"{theirs :.2%}" leaves seconds
   (if (>= rows 1e6) (verdict (<= ours.seconds seconds)) "")])


(defn dtcontrol-figures [states permitted]
  "Return the leaves and seconds of dtControl's multi-label entropy preset, given each state's row of action numbers."
  (import dtcontrol.dataset.single-output-dataset [SingleOutputDataset]
          dtcontrol.decision-tree.decision-tree [DecisionTree]
          dtcontrol.decision-tree.impurity.multi-label-entropy [MultiLabelEntropy]
          dtcontrol.decision-tree.splitting.axis-aligned [AxisAlignedSplittingStrategy])
  (setv dataset (SingleOutputDataset "controller.csv")
        dataset.x states
        dataset.y permitted
        dataset.index-to-actual (dfor i (range 1 (+ (.max permitted) 1)) i i)
        tree (DecisionTree [(AxisAlignedSplittingStrategy)] (MultiLabelEntropy) "mlentropy" :early-stopping True))
  (with [(redirect-stdout (StringIO))]
    (setv fitted (timed (fn [] (.fit tree dataset)))))
  [(- tree.root.num-nodes tree.root.num-inner-nodes) fitted.seconds])


(defn controller-row [folder name rival]
  "Return the figures for one controller, after checking the tree in every state."
  (setv reading (timed (fn [] (qo.read-table (/ (Path folder) f"{name}.csv.gz"))))
        table reading.value
        acted (lfor column table :if (.startswith column "u") column)
        ours (timed (fn [] (qo.observe table :action acted :allowed True)))
        [states state] (np.unique (np.column-stack (lfor v ours.value.space (get table v.name))) :axis 0 :return-inverse True)
        listed (np.column-stack (lfor column acted (get table column)))
        taken (np.reshape (.tolist (qo.decide-many ours.value states)) #((len states) -1))
        served (len (np.unique (get state (.all (= listed (get taken state)) :axis 1))))
        theirs (if rival (dtcontrol-figures states (padded state (get (np.unique listed :axis 0 :return-inverse True) 1))) [None None]))
  [name f"{served :,} of {(len states) :,}" (qo.leaf-count ours.value) (get MOST-LEAVES name)
   (verdict (and (= served (len states)) (<= (qo.leaf-count ours.value) (get MOST-LEAVES name))))
   reading.seconds ours.seconds #* theirs])


(defn padded [state action]
  "Return a row for each state with its action numbers from 1, filled out with -1."
  (setv order (np.argsort state :kind "stable")
        rising (get state order)
        place (- (np.arange (len state)) (np.searchsorted rising rising))
        rows (np.full #((+ (.max state) 1) (+ (.max place) 1)) -1)
        (get rows #(rising place)) (+ (get action order) 1))
  rows)


(when (= __name__ "__main__")
  (setv given (options __doc__ :rows [10_000 100_000 1_000_000] :data None)
        rng (np.random.default-rng given.seed))
  ;; Loading the compiled loops is paid once a process, and is left out.
  (qo.observe {"x" (.random rng 1000) "action" (.integers rng 2 :size 1000)})
  (when (peer "sklearn.tree")
    (print-table "A hidden tree of 50 leaves on six variables"
                 ["rows" "noise" "qo error" "leaves" "seconds" "CART error" "leaves" "seconds" "no slower"]
                 (gfor rows given.rows :if rows noise [0 0.1] (log-row rng rows noise))))
  (when given.data
    (setv rival (peer "dtcontrol"))
    (print-table "Controllers"
                 ["controller" "states served" "leaves" "at most" "verdict" "reading, s" "fitting, s" "dtControl leaves" "seconds"]
                 (gfor name MOST-LEAVES (controller-row given.data name rival)))))
