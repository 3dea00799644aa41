"A forest as one exact tree: vote and simplify against Born-Again Trees."

(import functools [partial]
        pathlib [Path]
        subprocess
        sys
        tempfile [TemporaryDirectory]
        numpy :as np
        qo
        benchmarks.forests [read-forests]
        benchmarks.harness [Timed options print-table timed verdict]
        quasiopt.trees.cells [Cells]
        quasiopt.trees.routing [decide-codes])

(setv [OPTIMAL HEURISTIC] [1 4]
      CELLS-A-BLOCK 1_000_000)


(defn born-again [program path objective]
  "Return the leaves and CPU time that the peer's `program` reports for the forest at `path`."
  (with [folder (TemporaryDirectory)]
    (subprocess.run [program path f"{folder}/result" "-obj" (str objective)] :check True :stdout subprocess.DEVNULL)
    (setv fields (.split (.read-text (Path folder "result.out")) ",")))
  (Timed (int (get fields 8)) (float (get fields 10))))


(defn exact? [trees strategy most rng]
  "Tell whether `strategy` is the majority of `trees` in every cell of their grid, or in the `most` drawn from it."
  (setv space strategy.space
        cells (. (Cells space (lfor one trees one.root)) cells)
        values (lfor v space (np.array (lfor span (.get cells v [v.whole]) (.example v span))))
        shape (list (map len values))
        count (int (np.prod shape))
        chosen (if (<= count most) (np.arange count) (.integers rng count :size most)))
  (all (gfor block (np.array-split chosen (+ 1 (// (len chosen) CELLS-A-BLOCK)))
             :setv rows (np.column-stack (list (map np.take values (np.unravel-index block shape))))
             :setv ballots (np.array (lfor one trees (decide-codes one rows)))
             (np.array-equal (decide-codes strategy rows)
                             (np.argmax (lfor label (range (+ (.max ballots) 1)) (.sum (= ballots label) :axis 0)) :axis 0)))))


(defn one-tree [trees optimal]
  "Return the vote of `trees`, simplified."
  (qo.simplify (qo.vote trees) :optimal optimal))


(defn contest [title forests given objective]
  "Print qo's and the peer's leaves and time on each of `forests`, and return them as columns."
  (setv rng (np.random.default-rng given.seed)
        ours (dfor [name trees] (.items forests) name (timed (partial one-tree trees (= objective OPTIMAL))))
        rows (lfor [name [result seconds]] (.items ours)
                   [name (exact? (get forests name) result given.cells rng) (qo.leaf-count result) seconds
                    #* (if given.peer (born-again given.peer f"{given.data}/{name}.RF1.txt" objective) [np.nan np.nan])])
        [_ exact #* figures] (zip #* rows))
  (print-table title ["Forest" "Exact" "Leaves" "Seconds" "Peer's leaves" "Peer's seconds"]
               [#* rows ["Total" (all exact) #* (map sum figures)]])
  (np.array figures))


(when (= __name__ "__main__")
  (setv given (options __doc__ :data None :peer None :cells 2_000_000))
  (when (not given.data)
    (sys.exit "Give the folder of the forests as --data, and the peer's program as --peer."))
  (setv forests (read-forests given.data)
        [leaves seconds peer-leaves peer-seconds] (contest "simplify" forests given HEURISTIC)
        best (contest "simplify :optimal True" (dfor [name trees] (.items forests) :if (not-in "." name) name trees)
                      given OPTIMAL))
  (when given.peer
    (print-table "Targets" ["Ratio to the peer" "Measured" "At most" "Target"]
                 (gfor [name ratio target] [#("Total leaves" (/ (.sum leaves) (.sum peer-leaves)) 0.7)
                                            #("Leaves of the worst forest" (.max (/ leaves peer-leaves)) 1.05)
                                            #("Total time" (/ (.sum seconds) (.sum peer-seconds)) 0.5)
                                            #("Optimal leaves, worst forest" (.max (/ (get best 0) (get best 2))) 1.0)
                                            #("Optimal time" (/ (.sum (get best 1)) (.sum (get best 3))) 0.5)]
                       [name (float ratio) target (verdict (<= ratio target))]))))
