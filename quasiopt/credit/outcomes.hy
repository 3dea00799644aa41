"Gathering quality from a table of outcomes."

(import collections.abc [Sequence]
        typing [Any]
        numpy :as np
        quasiopt.credit.episodes [read-episodes results]
        quasiopt.credit.surveys [Survey]
        quasiopt.support.errors [QoError listing]
        quasiopt.tables.coding [empty-cells encode encode-column holding-cells infer-space refuse-spoilt-numbers variable-column]
        quasiopt.tables.columns [Table]
        quasiopt.tables.reading [as-names]
        quasiopt.trees.rows [closed]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [variable])

;; A text column with more values than this names rows, and does not describe them.
(setv MOST-NAMES 1000)


(defn #^ bool describes? [#^ Table table #^ str name]
  "Tell whether the column `name` can describe situations: it is not empty, nor a mere label of rows."
  (setv column (variable-column table name))
  ;; Numbers with one spoilt cell would otherwise pass for labels, and be left out.
  (when (not column.numeric)
    (refuse-spoilt-numbers table name))
  (and (not (.all (empty-cells column)))
       (or column.numeric (<= (len column.labels.values) (min MOST-NAMES (max 20 (/ table.size 2)))))))


(defn #^ Space widened [#^ (| Space None) space #^ Table table #^ Sequence names]
  "Return `space` with a variable for each of the columns `names` that it lacks."
  (setv known (sfor v (or space []) (.name-of table v.name))
        added (lfor name (dict.fromkeys (map table.name-of names)) :if (not-in name known) name))
  (Space [#* (if space (holding-cells space table) []) #* (closed (infer-space table added))]))


(defn #^ np.ndarray outcome-cells [#^ Table table #^ str name]
  "Return the column `name` as finite numbers, with NaN where it is empty."
  (.astype (encode-column table (variable name "real" #(0 1) True 0.0)) float))


(defn #^ Survey read-outcomes [#^ Table table #^ Any quality #^ (| Space None) space #^ Any variables
                               #^ (| str None) action #^ (| str None) episode #^ np.random.Generator rng]
  "Return the rows of `table`, judged by its `quality` column or columns.

  Their space is `space` and the columns `variables`, where None means all that have no other use."
  (when (and (is quality None) (not-in "quality" table))
    (raise (QoError f"Say which column holds the outcome, with :quality. The table has {(listing table 20)}.")))
  (setv goals (tuple (map table.name-of (as-names (if (is quality None) "quality" quality))))
        used #{#* goals #* (if (is episode None) [] [(.name-of table episode)])}
        doing (if (is action None)
                  (lfor name (cut (.matches table "action") 1) :if (not-in name used) name)
                  [(.name-of table action)])
        free (lfor name (if table.space [#* table.space.names #* doing] table)
                   :if (and (not-in name used) (is variables None) table.size)
                   name)
        wanted (if (is variables None) (lfor name free :if (describes? table name) name) (as-names variables))
        whole (widened (or space (if (is variables None) table.space None)) table (+ wanted (if (or action episode) doing [])))
        columns (lfor name whole.names (.name-of table name))
        idle (lfor name free :if (not-in name columns) name))
  (when (or (not goals) (not columns) (& used (set columns)))
    (raise (QoError "The table needs a column of outcomes, and other columns that describe each situation.")))
  (setv episodes (if (is episode None) None (read-episodes table episode rng))
        qualities (np.column-stack (lfor goal goals
                                         :setv cells (outcome-cells table goal)
                                         (if episodes (results table goal cells episodes) cells)))
        rated (bnot (.any (np.isnan qualities) 1))
        blank (- table.size (int (.sum rated))))
  (when (not (.any rated))
    (raise (QoError f"No row has a value in {(listing goals)}.")))
  (Survey whole (get (encode table whole) rated) (get qualities rated) goals
          (if episodes
              f"{table.size :,} decisions in {(len episodes.held) :,} episodes"
              f"{(- table.size blank) :,} rows")
          #(#* table.notes
            #* (if blank [f"Rows with no outcome are left out: {blank :,}."] [])
            #* (if idle [f"Columns that are empty or only label rows are left out: {(listing idle)}."] []))
          :action (next (gfor name doing :if (in name columns) (.index columns name)) None)
          :episodes episodes))
