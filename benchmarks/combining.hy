"Choosing the best of four strategies by situation: hy -m benchmarks.combining

A planted tree of depth 3 on six uniform variables names the best strategy, which gains 10. Noise has
deviation 15. Regret is the mean gain lost. The peer is a multi-output CART, given its best size in hindsight."

(import random [Random]
        numpy :as np
        benchmarks.harness [options peer print-table timed verdict]
        qo [Strategy decide-many quasi-optimize space]
        quasiopt.trees.nodes [binary-split leaf])

(setv SPACE (space (dfor i (range 6) f"x{i}" #(0.0 1.0)))
      INPUTS (lfor i (range 4) (Strategy f"s{i}" SPACE (leaf i)))
      GAIN 10
      NOISE 15
      TARGET 0.28
      SIZES [8 12 16 24 32 48])


(defn planted [rng edge [depth 3] [box (* #(#(0.0 1.0)) 6)] [sibling None]]
  "Return a random tree whose sibling leaves differ. No cut is nearer than the share `edge` to an end of its range."
  (when (= depth 0)
    (return (leaf (.choice rng (lfor i (range 4) :if (is-not (leaf i) sibling) i)))))
  (setv axis (.randrange rng 6)
        [low high] (get box axis)
        point (+ low (* (- high low) (.uniform rng edge (- 1 edge))))
        [below above] (gfor ends [#(low point) #(point high)] #(#* (cut box axis) ends #* (cut box (+ axis 1) None)))
        first (planted rng edge (- depth 1) below))
  (binary-split (get SPACE axis) point first (planted rng edge (- depth 1) above first)))


(defclass Problem []
  (defn __init__ [self seed edge]
    (setv self.seed seed
          self.random (Random seed)
          self.rng (np.random.default-rng [seed 1])
          self.truth (Strategy "truth" SPACE (planted self.random edge))
          self.test (.random self.rng #(100_000 6))
          self.answers (decide-many self.truth self.test)))

  (defn critic [self situation action [noise NOISE]]
    (.gauss self.random (+ 50 (* GAIN (= action (self.truth situation)))) noise))

  (defn table [self rows]
    (setv codes (.random self.rng #(rows 6)))
    #(codes (.normal self.rng (+ 50 (* GAIN (get (np.eye 4) (decide-many self.truth codes)))) NOISE)))

  (defn regret [self chosen]
    (* GAIN (float (np.mean (!= chosen self.answers))))))


(defn by-critic [problem calls]
  (quasi-optimize INPUTS :critic problem.critic :budget calls :seed problem.seed))


(defn by-table [problem codes outcomes]
  (quasi-optimize INPUTS :outcomes (dict (zip [#* SPACE.names "s0" "s1" "s2" "s3"] [#* codes.T #* outcomes.T]))))


(defn measured [problem work]
  "Return the regret and seconds of `work`, and whether its interval holds the true gain."
  (setv [result seconds] (timed work)
        regret (.regret problem (decide-many result problem.test))
        [low high] result.report.interval)
  [regret seconds (<= low (- (.regret problem (int (get result.report.best-input 1))) regret) high)])


(defn cart [trees problem codes outcomes leaves]
  (setv [model seconds] (timed (fn [] (.fit (trees.DecisionTreeRegressor :max-leaf-nodes leaves :min-samples-leaf 20)
                                            codes outcomes))))
  [(.regret problem (np.argmax (.predict model problem.test) 1)) seconds])


(defn rows [seeds edge calls]
  (setv problems (lfor seed seeds (Problem seed edge))
        tables (lfor problem problems (.table problem (// calls 4)))
        trees (peer "sklearn.tree"))
  (for [[name work] [#("qo, critic" (fn [problem table] (by-critic problem calls)))
                     #("qo, table" (fn [problem table] (by-table problem #* table)))]]
    (setv runs (np.array (lfor [problem table] (zip problems tables) (measured problem (fn [] (work problem table)))))
          [regret seconds covered] (.mean runs 0))
    (yield [name edge calls (len seeds) regret (.max (get runs.T 0)) seconds f"{covered :.0%}"
            (if (= #(name calls) #("qo, critic" 10_000)) f"{TARGET}: {(verdict (<= regret TARGET))}" "")]))
  (when trees
    (setv runs (min (gfor leaves SIZES (np.array (lfor [problem table] (zip problems tables) (cart trees problem #* table leaves))))
                    :key (fn [runs] (.mean (get runs.T 0))))
          [regret seconds] (.mean runs 0))
    (yield ["CART" edge calls (len seeds) regret (.max (get runs.T 0)) seconds "" ""])))


(defn unrelated [rng leaves [box (* #(#(0.0 1.0)) 6)]]
  "Return a tree with this many `leaves`, each with any of four actions."
  (when (= leaves 1)
    (return (leaf (.randrange rng 4))))
  (setv axis (.randrange rng 6)
        [low high] (get box axis)
        point (+ low (* (- high low) (.uniform rng 0.3 0.7))))
  (binary-split (get SPACE axis) point
                #* (gfor [ends count] [#(#(low point) (// leaves 2)) #(#(point high) (- leaves (// leaves 2)))]
                         (unrelated rng count #(#* (cut box axis) ends #* (cut box (+ axis 1) None))))))


(defn captured [seed noise]
  "Return the gain on four unrelated trees, over that of their best action everywhere, and the seconds."
  (setv problem (Problem seed 0.3)
        inputs (lfor i (range 4) (Strategy f"s{i}" SPACE (unrelated problem.random 300)))
        right (np.array (lfor one inputs (= (decide-many one problem.test) problem.answers)))
        usual (.max (.mean right 1))
        [result seconds] (timed (fn [] (quasi-optimize inputs :seed seed
                                                       :critic (fn [situation action] (.critic problem situation action noise))))))
  [(/ (- (np.mean (= (decide-many result problem.test) problem.answers)) usual) (- (.mean (.any right 0)) usual))
   seconds])


(when (= __name__ "__main__")
  (setv given (options __doc__ :seeds 40 :edges [0.3 0.1] :calls [10_000 400_000] :large 3))
  (print-table "Four unrelated trees of 300 leaves" ["noise" "seeds" "gain captured" "seconds"]
               (gfor noise [0 NOISE] :if given.large
                     [noise given.large
                      #* (np.mean (lfor seed (range given.seed (+ given.seed given.large)) (captured seed noise)) 0)]))
  (print-table "The best of four strategies"
               ["tool" "edge" "calls" "seeds" "regret" "worst" "seconds" "interval held" "target"]
               (gfor calls given.calls
                     edge given.edges
                     row (rows (range given.seed (+ given.seed (max 3 (// (* given.seeds 10_000) calls)))) edge calls)
                     row)))
