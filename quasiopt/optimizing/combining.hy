"The Quasi-Optimizer's last phase: one strategy from the best parts of several."

(import collections.abc [Callable Iterable]
        typing [Any]
        numpy :as np
        quasiopt.credit.evidence [RISK estimate]
        quasiopt.merging.critics [Critic seeded]
        quasiopt.optimizing.contests [Contest Sample]
        quasiopt.optimizing.entrants [Entrants by-name entrants named-strategies]
        quasiopt.optimizing.hearings [Hearing]
        quasiopt.optimizing.origins [donor signed-tree]
        quasiopt.optimizing.outcomes [Record column-names? outcome-columns]
        quasiopt.optimizing.pools [thinned]
        quasiopt.optimizing.selecting [Selection select]
        quasiopt.optimizing.verdicts [Combination Part]
        quasiopt.productions.loading [as-rules]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.errors [QoError listing]
        quasiopt.tables.coding [encode infer-space holding-cells]
        quasiopt.tables.reading [as-names read-table]
        quasiopt.trees.routing [route]
        quasiopt.trees.rows [closed supported]
        quasiopt.trees.spaces [space :as make-space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [pathway-count])

(setv USUAL-RULES "cautious"
      TOO-LARGE "The Super Tree is too large, so whole inputs competed in each zone."
      ACTIONS-TOO "So did each of their actions, which the result may take where no input does.")


(defn #^ Strategy quasi-optimize [#^ Any strategies #^ (| Callable None) [critic None] * #^ Any [outcomes None]
                                  #^ Any [arena None] #^ (| int None) [budget None] #^ Any [space None]
                                  #^ Any [situations None] #^ (| Iterable None) [variables None] #^ Any [weights None]
                                  #^ Any [rules USUAL-RULES] #^ float [effort 1] #^ str [name "best"] #^ int [seed 0]
                                  #^ Any #** play]
  "Return one strategy made of the best parts of `strategies`, a list or a dict by name.

  Give one judge:
  - `critic`, a function of a situation and an action, higher for better. It is called at
    most `budget` times. `weights` combine its goals, if it answers with several.
  - `outcomes`, a table with each strategy's outcome, under its name, in each row. It may
    also list those columns in the table `situations`. With a table in the place of
    `strategies`, the result's actions are the names of the `outcomes` columns, and it
    decides by the columns `variables`, or else by all the others.
  - `arena`, a game to play for `budget` episodes.

  Plain functions are probed in `space`. Situations count by volume, unless the table
  `situations` gives real ones. `rules` choose at each leaf, and blur the Super Tree if they
  have merge rules. The result is simplified, with `effort` as in `simplify`.
  Each leaf's :from names its input, and `.report` gives the gain."
  (setv judges (lfor [word judge] (.items {":critic" critic ":outcomes" outcomes ":arena" arena})
                     :if (is-not judge None)
                     word))
  (when (!= (len judges) 1)
    (raise (QoError (+ "Give one of :critic, :outcomes and :arena to judge by"
                       (if judges f", not {(.join " and " judges)}." ".")
                       (if (and play (not judges)) f" None of them is {(listing (map hy.unmangle play))}." "")))))
  (refuse-unused (get judges 0)
                 (cond
                   (is-not critic None) {"variables" variables #** play}
                   (is-not outcomes None) {"budget" budget "weights" weights #** play}
                   True {"space" space "situations" situations "variables" variables "weights" weights
                         "rules" (if (is rules USUAL-RULES) None rules) "effort" (if (= effort 1) None effort)}))
  (setv rng (seeded seed))
  (when (is-not arena None)
    (import quasiopt.optimizing.playing [optimize-by-play])
    (return (optimize-by-play strategies arena :budget budget :seed seed :name name #** play)))
  (setv rule-set (as-rules rules)
        #^ Any bench None)
  (if (is critic None)
      (setv [field table columns] (tabled strategies outcomes situations space variables seed)
            bench (Record (Contest field.inputs rule-set False) table columns rng))
      (setv judge (Critic critic budget weights)
            table (if (is situations None) None (read-table situations))
            field (entrants strategies space table seed)
            judge.spellings field.spellings
            bench (Hearing (Contest field.inputs rule-set True) judge table field.functions rng)))
  (setv result (combined bench rule-set effort (str name) field)
        whole (or field.space result.space))
  (if (is table None)
      result
      (Strategy result.name whole (supported result.root whole (encode table whole)) result.report)))


(defn #^ None refuse-unused [#^ str judge #^ dict options]
  "Refuse those `options` that are given, as they mean nothing beside `judge`."
  (setv given (lfor [option value] (.items options) :if (is-not value None) (hy.unmangle option)))
  (when given
    (raise (QoError f"With {judge}, quasi-optimize has no use for {(listing given)}."))))


(defn #^ tuple tabled [#^ Any strategies #^ Any outcomes #^ Any situations #^ Any space #^ (| Iterable None) variables
                       #^ int seed]
  "Return the entrants, the table, and each input's column in it, however those were given."
  (when (and (isinstance outcomes str) (hasattr strategies "columns"))
    (raise (QoError f":outcomes must list the columns to choose among, as in [{outcomes !r} ...].")))
  (when (and (column-names? outcomes) (is situations None))
    (when (and (isinstance strategies #(list tuple)) (any (map callable strategies)))
      (raise (QoError "These :outcomes are names of columns, so give their table as :situations.")))
    (setv table (read-table strategies)
          columns (outcome-columns (list outcomes) outcomes)
          domain (if (is space None)
                     (infer-space table (if (is variables None) None (as-names variables)) :without columns)
                     (make-space space)))
    (setv whole (holding-cells domain table))
    (return #((._replace (named-strategies outcomes (closed whole (encode table whole))) :space whole) table columns)))
  (refuse-unused "strategies and :outcomes"
                 {"variables" variables "situations" (if (column-names? outcomes) None situations)})
  (setv table (read-table (if (column-names? outcomes) situations outcomes))
        named (by-name strategies))
  #((entrants named space table seed) table
    (if (column-names? outcomes) (outcome-columns (list named) outcomes) (list named))))


(defn #^ Sample with-result [#^ Sample sample #^ Selection selection #^ int inputs]
  "Return `sample` with only the arms of the `inputs`, and then the arm that `selection` takes in each row."
  (setv arms (np.column-stack [(np.tile (np.arange inputs) #((len sample.codes) 1))
                               (get selection.arms (.places selection.cells sample.codes))]))
  (._replace sample :moves (np.take-along-axis sample.moves arms 1)
                    :scores (np.take-along-axis sample.scores arms 1)))


(defn #^ (get tuple #(float float float)) gain-of [#^ Sample sample #^ int arm #^ int best]
  "Return the lead of `arm` over `best` in `sample`, and the ends of its interval."
  (setv leads (- (get sample.scores.T arm) (get sample.scores.T best))
        gain (float (np.average leads :weights sample.weights))
        margin (.margin (estimate (* (- leads gain) (/ sample.weights (.mean sample.weights)))) (/ RISK 2)))
  #(gain (- gain margin) (+ gain margin)))


(defn #^ np.ndarray leads-over [#^ int best #^ Sample heard #^ Sample fresh #^ bool steady]
  "Return the lead over `best` of each arm in `heard`. A `steady` critic's `fresh` answers count too."
  (if steady
      (np.average [(.leads heard best) (get (.leads fresh best) [#* (range (- (get heard.scores.shape 1) 1)) -1])]
                  0 [(len heard.codes) (len fresh.codes)])
      (.leads heard best)))


(defn #^ (| int None) better-input [#^ bool steady #^ np.ndarray leads #^ Sample fresh #^ int best]
  "Return an input that has proved better than the result, which is the last arm in `leads` and in `fresh`."
  (setv top (int (np.argmax (cut leads -1))))
  (cond
    (and steady (> (- (get leads top) (get leads -1)) (* 1e-12 (abs (get (.means fresh) top))))) top
    (< (get (gain-of fresh -1 best) 2) 0) best))


(defn #^ (get dict #(str Part)) parts-of [#^ Any bench #^ Strategy choices #^ (get list float) qualities]
  "Return each input's part in `choices`, by name."
  (setv kept (thinned bench.pool bench.rng)
        [ends places] (route choices bench.pool.cases.codes)
        reach (np.bincount places bench.pool.mass (len ends)))
  (dfor [name quality] (zip bench.contest.names qualities)
        name (Part name quality (float (@ reach (lfor end ends (= (donor end) name))))
                   (if (is bench.pool.cases.table None) "volume" "rows") choices kept)))


(defn #^ Strategy combined [#^ Any bench #^ RuleSet rules #^ float effort #^ str name #^ Entrants field]
  "Return the best strategy that `bench`, a Hearing or a Record, can find and vouch for."
  (setv contest bench.contest
        count (len contest.inputs)
        sample (.gather bench)
        best (int (np.argmax (cut (.means sample) count)))
        selection (select contest sample bench best rules)
        choices (Strategy name contest.space (.tree selection))
        heard (with-result sample selection count)
        fresh (if bench.exact heard (.check bench choices best))
        notes [#* bench.notes #* field.notes]
        arm -1)
  (when (not (len fresh.codes))
    (raise (QoError "Nothing could be judged: the strategies have no action there, or the budget is too small.")))
  (setv leads (leads-over best heard fresh bench.steady))
  (when (and (not selection.overruled) (is-not (setx better (better-input bench.steady leads fresh best)) None))
    (setv arm better
          choices (get contest.inputs better))
    (.append notes f"The choices did worse than {choices.name} alone, so the result is {choices.name}."))
  ;; The check gives the level, and how each input differs from its model. The search, which is larger, gives the leads.
  (setv means (.means fresh)
        qualities (.tolist (+ (get means best) (cut leads count) (- (cut means (- -1 count) -1) (cut means count))))
        top (int (np.argmax qualities))
        rival (get contest.names top)
        [gain low high] (gain-of fresh arm (- top count 1))
        root (signed-tree contest.space choices.root effort))
  (when (and (< gain 0) (in rival field.functions))
    (.append notes f"The result is made of models, and scored less than the function {rival} itself."))
  (when (and (is bench.pool.cases.table None)
             (setx unjudged (lfor v contest.space :if (or v.unbounded v.other (= v.missing 0)) v.name)))
    (.append notes (+ f"Values of {(listing unjudged)} that have no volume, such as unlisted ones or those beyond "
                      "the usual range, were not judged.")))
  (when (not contest.joined?)
    (.extend notes [TOO-LARGE #* (if (any contest.further) [ACTIONS-TOO] [])]))
  (Strategy name contest.space root
            (Combination (+ (get qualities top) gain) gain
                         (cond bench.exact #(gain gain) (!= bench.basis "the rows given") #(low high))
                         rival bench.basis (len fresh.codes) bench.calls (parts-of bench choices qualities)
                         (if contest.joined? (len contest.super-tree.boxes) None) (pathway-count root) rules.name
                         (tuple notes) selection)))
