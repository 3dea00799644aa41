"Credit assignment, QO-4 of Findler and McCall (1983): where is a strategy good, and where is it bad?"

(import dataclasses [replace]
        functools [partial]
        pathlib [Path]
        typing [Any]
        numpy :as np
        quasiopt.credit.credits [Credit]
        quasiopt.credit.evidence [held-out]
        quasiopt.credit.exact [exact-credit]
        quasiopt.credit.outcomes [describes? read-outcomes widened]
        quasiopt.credit.sampled [sampled-credit]
        quasiopt.credit.surveys [Audit Survey as-audit audit-leaves consult listable? weighted-ledger]
        quasiopt.credit.wishes [Wishes wished]
        quasiopt.merging.critics [Critic Population goal-weights seeded]
        quasiopt.support.errors [QoError]
        quasiopt.support.options [function-name]
        quasiopt.tables.columns [Table]
        quasiopt.tables.reading [as-names read-table]
        quasiopt.trees.spaces [Space space :as as-space]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.unifying [over])


(defn #^ Credit assign-credit [#^ Any subject #^ Any [critic None] *
                               #^ Any [quality None] #^ Any [situations None] #^ Any [strategy None]
                               #^ Any [space None] #^ Any [variables None]
                               #^ (| str None) [action None] #^ (| str None) [episode None]
                               #^ Any [budget None] #^ Any [weights None] #^ (| str None) [probabilities None]
                               #^ float [tolerance 0] #^ Any [boundaries None]
                               #^ (| int None) [max-terms None] #^ (| int None) [max-comparisons None]
                               #^ Any [rules "findler-1983"] #^ int [seed 0]]
  "Return where `subject`, a strategy or a table of outcomes, is bad, neutral and good.

  Quality comes from one of three sources:

    (assign-credit s)                       each leaf's :quality
    (assign-credit s :critic f)             (f situation action), called `budget` times at most
    (assign-credit table :quality column)   outcomes, with or without a `strategy`

  Situations are weighted by volume, or are the rows of the table `situations`. `probabilities`
  may be \"volume\", \"observed\" or \"equal\" (for all pathways). A plain function needs a `space`.
  `variables` are the columns that formulas may use, and `action` tells what was done.
  With an `episode` column, `quality` is one result for each episode, shared among its decisions.
  Several columns, or a critic that gives a list or dict, are goals, which `weights` combine.

  A response type holds the responses within `tolerance` of its centre. `boundaries` gives B and G,
  which are otherwise learnt. `max-terms` and `max-comparisons` cap the bad and good formulas."
  (setv wishes (wished rules tolerance boundaries max-terms max-comparisons)
        rng (seeded seed)
        [player rows] (if (callable subject) #(subject situations) #(strategy subject))
        from-table (and (is critic None) (or (not (callable subject)) (is-not quality None))))
  (when (and (isinstance subject #(list tuple)) (any (map callable subject)))
    (raise (QoError "Assign credit to each strategy, and then pool the results with pool-credit.")))
  (refuse-idle (cond from-table "a table of outcomes" (is critic None) "the leaves' qualities" True "a critic")
               #** (if from-table
                       {"budget" budget "probabilities" probabilities}
                       {"quality" quality "episode" episode "action" action})
               #** (if (and (is critic None) (not from-table)) {"budget" budget} {}))
  (when (and (np.ndim quality) (np.issubdtype (. (np.asarray quality) dtype) np.floating))
    (raise (QoError ":quality takes the name of a column, or a list of names, and not the column itself.")))
  (when (is-not episode None)
    (refuse-idle "episodes" :boundaries boundaries))
  (when (is-not rows None)
    (refuse-idle "real situations" :probabilities (if (= probabilities "observed") None probabilities)))
  (when (and (is rows None) (or from-table (is-not variables None)))
    (raise (QoError "Columns are named, but there is no table. Give it as :situations.")))
  (when (and (is player None) (not from-table))
    (raise (QoError "A critic judges what a strategy does. Give the strategy first, and the table as :situations.")))
  (setv table (if (is rows None) None (read-table rows))
        declared (cond (isinstance player Strategy) player.space (is-not space None) (as-space space))
        found (if (and from-table (is-not table None))
                  (with-tree (read-outcomes table quality declared variables action episode rng) player table)
                  (inquiry player (if (is critic None) None (Critic critic budget))
                           (described declared table variables)
                           table probabilities rng)))
  (credit-by-goal found (subject-name player table found) weights wishes rng))


(defn #^ None refuse-idle [#^ str source #^ Any #** options]
  "Refuse any of `options` that is given, as it would do nothing with this `source` of quality."
  (for [[name value] (.items options)]
    (when (is-not value None)
      (raise (QoError f":{name} has no meaning with {source}.")))))


(defn #^ Space described [#^ (| Space None) declared #^ (| Table None) table #^ Any variables]
  "Return the `declared` space with the columns `variables` of `table`. With neither, every column serves."
  (cond
    (and (is-not table None) (is-not variables None)) (widened declared table (as-names variables))
    (is-not declared None) (if (is table None) declared (widened declared table []))
    (is-not table None) (widened None table (lfor name table :if (describes? table name) name))
    True (raise (QoError "A plain function needs a :space, or a table of :situations."))))


(defn #^ (| Survey Audit) inquiry [#^ Any player #^ (| Critic None) critic #^ Space space #^ Any table
                                   #^ (| str None) model #^ np.random.Generator rng]
  "Return the quality of `player` in `space`, by `critic` or else by its leaves."
  (when (or (is critic None) model)
    (checked-strategy player))
  (setv placed (if (isinstance player Strategy) (over player space) player)
        population (Population space table))
  (if critic (consult placed critic population model rng) (audit-leaves placed population model)))


(defn #^ (| Survey Audit) with-tree [#^ Survey survey #^ Any strategy #^ Any table]
  "Return `survey` as the outcomes of `strategy`, if there is one, and exactly if each pathway has one outcome."
  (when (is strategy None)
    (return survey))
  (setv placed (over (checked-strategy strategy) survey.space)
        whole (._replace survey :strategy placed))
  (or (and (listable? placed) (not survey.episodes)
           (as-audit whole (weighted-ledger placed (Population survey.space table) None)))
      whole))


(defn #^ str subject-name [#^ Any player #^ Any table #^ (| Survey Audit) found]
  "Return what to call the subject in a report."
  (cond
    (isinstance player Strategy) player.name
    (is-not player None) (or (function-name player) "strategy")
    table.source (. (Path table.source) name)
    True (.join ", " found.goals)))


(defn #^ Credit credit-by-goal [#^ (| Survey Audit) found #^ str name #^ Any weights #^ Wishes wishes
                                #^ np.random.Generator rng]
  "Return the credit for the weighted quality in `found`, holding that for each goal if there are several."
  (setv qualities (if (isinstance found Audit) found.ledger.quality found.qualities)
        credit-for (if (isinstance found Audit)
                       (partial exact-credit found)
                       (partial sampled-credit found :held (held-out (len qualities) rng)))
        credit (credit-for (@ qualities (goal-weights found.goals weights)) name wishes))
  (if (= (len found.goals) 1)
      credit
      (replace credit :goals (dfor [goal column] (zip found.goals qualities.T)
                                   goal (credit-for column f"{name}, {goal}" wishes)))))
