"Gathering quality: from a critic within a budget, or from a table of outcomes."

(import collections.abc [Sequence]
        dataclasses [replace]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.episodes [Episodes read-episodes results]
        quasiopt.credit.ledgers [Ledger ledger-of pathway-places spread]
        quasiopt.merging.critics [Cases Critic Population actions-at answer-by-goal]
        quasiopt.support.errors [QoError listing]
        quasiopt.support.progress [task]
        quasiopt.tables.coding [empty-cells encode encode-column infer-space]
        quasiopt.tables.columns [Table]
        quasiopt.trees.actions [UNDEFINED likeliest]
        quasiopt.trees.nodes [Ensemble]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [variable]
        quasiopt.trees.walks [pathway-count])

(setv USUAL-BUDGET 20_000
      BATCH 1000
      ;; Past this many pathways a tree is only sampled, and they are not listed.
      MOST-PATHWAYS 100_000
      ;; A text column with more values than this names rows, and does not describe them.
      MOST-NAMES 1000
      ;; Quality counts as fixed on each pathway after this many repeats, and no fewer than pathways seen.
      FEWEST-REPEATS 10)


(defclass Survey [NamedTuple]
  "Coded rows with the quality for each of `goals`, and a phrase for their `source`.

  `action` is the position of the variable that holds what was done, if one does."
  #^ Space space
  #^ np.ndarray codes
  #^ np.ndarray qualities
  #^ (get tuple #(str ...)) goals
  #^ str source
  (setv #^ (get tuple #(str ...)) notes #()
        #^ (| Strategy None) strategy None
        #^ (| int None) action None
        #^ (| Episodes None) episodes None))


(defclass Audit [NamedTuple]
  "A ledger whose quality, one column for each of `goals`, is exact on every pathway."
  #^ Strategy strategy
  #^ Ledger ledger
  #^ (get tuple #(str ...)) goals
  #^ str source
  (setv #^ (get tuple #(str ...)) notes #()))


(defn #^ bool listable? [#^ Any strategy]
  "Tell whether `strategy` is a tree with few enough pathways to list."
  (and (isinstance strategy Strategy)
       (not (isinstance strategy.root Ensemble))
       (<= (pathway-count strategy.root) MOST-PATHWAYS)))


(defn #^ Ledger weighted-ledger [#^ Strategy strategy #^ Population population #^ (| str None) model]
  "Return the pathways of `strategy`, weighted by the real situations of `population`, or else by `model`."
  (when (is population.real None)
    (return (ledger-of strategy model)))
  (setv ledger (ledger-of strategy "equal")
        counts (* (> ledger.probabilities 0)
                  (np.bincount (pathway-places strategy population.real.codes) None (len ledger.boxes))))
  (when (not (.any counts))
    (raise (QoError f"{strategy.name !r} has no action in any of the situations.")))
  (replace ledger :model "observed" :probabilities (/ counts (.sum counts))))


(defn #^ Audit audit-leaves [#^ Strategy strategy #^ Population population #^ (| str None) model]
  "Return the quality that the leaves of `strategy` state."
  (setv ledger (weighted-ledger strategy population model)
        stated (dfor one (set ledger.leaves) one (answer-by-goal (.note one "quality")))
        shapes (sfor by-goal (.values stated) :if by-goal (tuple by-goal))
        unrated (sum (gfor one ledger.leaves (not (or (get stated one) (is (likeliest one.action) UNDEFINED))))))
  (when (not shapes)
    (raise (QoError f"The leaves of {strategy.name !r} have no :quality. Give a :critic, or :situations with a :quality column.")))
  (when (> (len shapes) 1)
    (raise (QoError f"The leaves of {strategy.name !r} differ in how many goals their :quality has.")))
  (setv [goals] shapes)
  (Audit strategy
         (replace ledger :quality (np.array (lfor one ledger.leaves
                                                  (lfor goal goals (.get (get stated one) goal np.nan)))
                                            float))
         goals "the leaves' qualities"
         (if unrated #(f"{unrated :,} of the pathways have no :quality. They are neutral, and Q* leaves them out.") #())))


(defn #^ (| Survey Audit) consult [#^ Any player #^ Critic critic #^ Population population #^ (| str None) model
                                   #^ np.random.Generator rng]
  "Return what `critic` says of `player`, a strategy or a plain function.

  Where quality proves to be fixed on each pathway of a tree, the answer is exact."
  (setv ledger (if (or model (listable? player)) (weighted-ledger player population model) None)
        budget (int (if (< critic.budget Inf) critic.budget (len (or population.real (range USUAL-BUDGET))))))
  (defn #^ Cases drawn [#^ int count]
    (cond
      population.real (.draw population count rng)
      ledger (Cases population.space (.draw ledger count rng))
      True (Cases population.space (spread population.space count rng))))
  ;; Some calls are kept back for the pathways that the sample misses.
  (setv kept (if (and ledger (not population.real)) (min (len ledger.boxes) (// budget 2)) 0)
        survey (judged player critic (drawn (- budget kept)) rng)
        audit (and ledger (as-audit survey ledger)))
  (when (not (and ledger kept))
    (return (or audit survey)))
  (when (not audit)
    (return (joined survey (judged player critic (drawn kept) rng :required False))))
  (setv missed (lfor [box one quality] (zip ledger.boxes ledger.leaves audit.ledger.quality)
                     :if (and (np.isnan (get quality 0)) (is-not (likeliest one.action) UNDEFINED))
                     box)
        codes (np.reshape (lfor box (cut missed kept) (sample population.space 1 rng box)) #(-1 (len population.space))))
  (or (and missed (as-audit (joined survey (judged player critic (Cases population.space codes) rng)) ledger))
      audit))


(defn #^ Survey joined [#^ Survey first #^ Survey second]
  "Return `first` with the rows of `second`, which the same critic judged later."
  (._replace first :codes (np.concatenate [first.codes second.codes])
             :qualities (np.concatenate [first.qualities second.qualities])
             :source second.source))


(defn #^ list choices [#^ Any player #^ Cases cases #^ np.random.Generator rng]
  "Return what `player`, a strategy or a plain function, does in each of `cases`."
  (if (isinstance player Strategy)
      (actions-at player cases.codes rng)
      (lfor situation (.situations cases) (player situation))))


(defn #^ np.ndarray judge-all [#^ Critic critic #^ Cases cases #^ Sequence actions]
  "Return what `critic` says of each action in its case, telling progress."
  (setv parts [])
  (with [advance (task "Asking the critic" (len cases))]
    (for [start (range 0 (max 1 (len cases)) BATCH)]
      (.append parts (.judge critic (cut cases start (+ start BATCH)) (cut actions start (+ start BATCH))))
      (advance (len (get parts -1)))))
  (np.concatenate parts))


(defn #^ Survey judged [#^ Any player #^ Critic critic #^ Cases cases #^ np.random.Generator rng
                        * #^ bool [required True]]
  "Return the quality of what `player` does in those of `cases` where it has an action."
  (setv actions (choices player cases rng)
        acting (lfor [i action] (enumerate actions) :if (is-not action UNDEFINED) i))
  (when (and required (not acting))
    (raise (QoError "The strategy has no action in any of the situations tried.")))
  (setv qualities (judge-all critic (get cases acting) (lfor i acting (get actions i))))
  (Survey cases.space (get cases.codes acting) qualities critic.goals f"{critic.calls :,} calls of the critic"
          (if (< (len acting) (len cases))
              #(f"The strategy has no action in {(- 1 (/ (len acting) (len cases))) :.1%} of situations, which are left out.")
              #())
          (if (isinstance player Strategy) player None)))


(defn #^ (| Audit None) as-audit [#^ Survey survey #^ Ledger ledger]
  "Return `survey` by pathway, if it shows quality to be fixed on each."
  (assert survey.strategy)
  (setv places (pathway-places survey.strategy survey.codes)
        quality (np.full #((len ledger.boxes) (len survey.goals)) np.nan)
        (get quality places) survey.qualities
        unknown (np.isnan (get quality #((slice None) 0)))
        seen (np.count-nonzero (bnot unknown))
        unseen (.sum (get ledger.probabilities unknown)))
  (when (and (>= (- (len places) seen) (max FEWEST-REPEATS (/ seen 2)))
             (np.allclose (get quality places) survey.qualities :rtol 1e-12 :atol 0))
    (Audit survey.strategy (replace ledger :quality quality) survey.goals
           f"{survey.source}, in which no pathway's quality varied"
           (+ survey.notes
              (if unseen #(f"Pathways with {unseen :.2%} of situations were not reached. They are neutral.") #())))))


(defn #^ list as-names [#^ Any names]
  "Return `names`, which may be one name, as a list."
  (if (isinstance names str) [names] (list names)))


(defn #^ bool describes? [#^ Table table #^ str name]
  "Tell whether the column `name` can describe situations: it is not empty, nor a mere label of rows."
  (setv column (.column table name))
  (and (not (.all (empty-cells column)))
       (or column.numeric (<= (len column.labels.values) (min MOST-NAMES (max 20 (/ table.size 2)))))))


(defn #^ Space widened [#^ (| Space None) space #^ Table table #^ Sequence names]
  "Return `space` with a variable for each of the columns `names` that it lacks."
  (setv known (sfor v (or space []) (.name-of table v.name)))
  (Space [#* (or space []) #* (infer-space table (gfor name (dict.fromkeys (map table.name-of names))
                                                       :if (not-in name known)
                                                       name))]))


(defn #^ Survey read-outcomes [#^ Table table #^ Any quality #^ (| Space None) space #^ Any variables
                               #^ (| str None) action #^ (| str None) episode #^ np.random.Generator rng]
  "Return the rows of `table`, judged by its `quality` column or columns.

  Their space is `space` and the columns `variables`, where None means all that have no other use."
  (when (and (is quality None) (not-in "quality" table))
    (raise (QoError f"Say which column holds the outcome, with :quality. The table has {(listing table 20)}.")))
  (setv goals (tuple (map table.name-of (as-names (if (is quality None) "quality" quality))))
        used #{#* goals #* (if (is episode None) [] [(.name-of table episode)])}
        doing (if (is action None) (lfor name (.matches table "action") :if (not-in name used) name) [action])
        free (lfor name table :if (and (not-in name used) (is variables None) table.size) name)
        idle (lfor name free :if (not (describes? table name)) name)
        whole (widened space table [#* (if (is variables None) (gfor name free :if (not-in name idle) name) (as-names variables))
                                    #* (if (or action episode (is variables None)) (cut doing 1) [])])
        columns (lfor name whole.names (.name-of table name)))
  (when (or (not goals) (not columns) (& used (set columns)))
    (raise (QoError "The table needs a column of outcomes, and other columns that describe each situation.")))
  (setv episodes (if (is episode None) None (read-episodes table episode rng))
        qualities (np.column-stack (lfor goal goals
                                         :setv cells (.astype (encode-column table (variable goal "real" #(0 1) True 0.0)) float)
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
            #* (if (- (set idle) (set columns)) [f"Columns that are empty or only label rows are left out: {(listing idle)}."] []))
          :action (next (gfor name doing :if (in (.name-of table name) columns) (.index columns (.name-of table name))) None)
          :episodes episodes))
