"Find where a classifier fails, and check each finding on rows that no step has seen.

The data are the diamonds prices of ggplot2: see data/diamonds-licence.txt.
Run it with: hy examples/classifier_errors.hy"

(import pathlib [Path]
        numpy :as np
        qo [assign-credit decide-many observe rank space unbounded]
        quasiopt.tables.coding [encode]
        quasiopt.tables.reading [read-table])

(setv STONES (space {"carat" (unbounded #(0.2 3.0))
                     "cut" (rank "Fair" "Good" "Very Good" "Premium" "Ideal")
                     "colour" (rank #* "JIHGFED")
                     "clarity" (rank "I1" "SI2" "SI1" "VS2" "VS1" "VVS2" "VVS1" "IF")}))


(defn thirds [seed]
  "Return the diamonds in three random parts, with a column that tells whether each costs over $4,000."
  (setv table (read-table (/ (. (Path __file__) parent) "data" "diamonds.csv.gz"))
        columns {#** table "dear" (> (get table "price") 4000)})
  (lfor rows (np.array-split (.permutation (np.random.default-rng seed) table.size) 3)
        (dfor [name column] (.items columns) name (get column rows))))


(defn audit [[seed 0]]
  "Return the credit of a small classifier, and its accuracy on unseen rows: in all, and in each finding."
  (setv [training audited unseen] (thirds seed)
        classifier (observe training :action "dear" :space STONES :max-leaves 4 :name "classifier")
        credit (assign-credit classifier :situations audited
                              :critic (fn [stone says-dear] (= says-dear (get stone "dear"))))
        right (= (decide-many classifier unseen) (get unseen "dear"))
        codes (encode unseen STONES))
  #(credit (.mean right) (lfor finding credit.findings (.mean (get right (.contains finding.area codes))))))


(when (= __name__ "__main__")
  (setv [credit overall accuracies] (audit))
  (print "Is a diamond dearer than $4,000? Quality is the share of right answers.\n")
  (print credit)
  (print f"\nOn the last third of the rows, accuracy is {overall :.3f} in all, and in each finding:")
  (for [[finding accuracy] (zip credit.findings accuracies)]
    (print f"  {accuracy :.3f}, found as {finding.quality :.3f}: {(.title finding)}")))
