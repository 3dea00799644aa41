"Modelling a strategy from a log of what it did (1983, section 2: the passive observer)."

(import collections.abc [Sequence]
        dataclasses [dataclass]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError listing]
        quasiopt.support.reports [Report]
        quasiopt.trees.spaces :as spaces
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [variable]
        quasiopt.trees.walks [pathway-count]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.tables.coding [empty-cells encode encode-column infer-space refuse-spoilt-numbers variable-column]
        quasiopt.tables.columns [Labels Table combinations first-rows]
        quasiopt.tables.reading [as-names read-table]
        quasiopt.tables.roles [action-names]
        quasiopt.modelling.logs.learning [learn learn-permitted])

;; Numeric actions with more distinct values than this may be measurements rather than choices.
(setv MOST-CHOICES 32
      ROWS-A-CHOICE 20)


(defclass [(dataclass :frozen True :repr False)] Observation [Report]
  "How a tree was made from a log.

  `agreement` is the share of the log that the tree repeats. `fidelity` estimates that share for
  new rows, from `held-out` ones. Where leaves take means, `error` stands for both: the
  held-out error as a share of the actions' deviation. `unseen` is a share of the space."
  #^ int rows
  #^ int leaves
  #^ bool allowed
  #^ bool pruned
  #^ (| float None) agreement
  #^ (| float None) fidelity
  #^ (| float None) error
  #^ int held-out
  #^ float unseen
  #^ (get tuple #(str ...)) notes
  #^ Strategy _model

  (defn [property] #^ Region unseen-region [self]
    "Where the log never came."
    (region-where self._model.space self._model.root (fn [one] (.note one "unseen"))))

  (defn #^ list describe [self]
    [(+ f"Observed {self.rows :,} {(if (= self.rows 1) "row" "rows")}: "
        f"{self.leaves :,} {(if (= self.leaves 1) "leaf" "leaves")}. "
        (cond
          self.allowed "The tree takes a permitted action in every listed state, and says nothing sure of others."
          (not self.pruned) "The tree repeats every row."
          (is self.agreement None) "Each leaf takes the mean of its rows."
          True f"The tree was pruned, and repeats {self.agreement :.2%} of the rows."))
     (cond
       (is-not self.fidelity None) f"Trees grown this way matched {self.fidelity :.1%} of {self.held-out :,} held-out rows."
       (is-not self.error None) (+ f"On {self.held-out :,} held-out rows, the error of trees grown this way "
                                   f"was {self.error :.1%} of the actions' standard deviation."))
     (when self.unseen
       f"The log never reached {self.unseen :.1%} of the space's volume. Leaves there are guesses, marked :unseen.")
     #* self.notes]))


(defn #^ Strategy observe [#^ Any table #^ (| str (get Sequence str) None) [action None] *
                           #^ bool [allowed False] #^ Any [space None] #^ (| (get Sequence str) None) [variables None]
                           #^ Any [weights None] #^ (| bool None) [average None] #^ bool [random False]
                           #^ bool [unseen True] #^ bool [missing True] #^ (| int None) [max-leaves None]
                           #^ (| str None) [name None] #^ int [seed 0]]
  "Return a model of the strategy whose decisions are the rows of `table`.

  `action` names the column of actions, or several that make a vector. It defaults to the column
  called action, or else the last that has no other use. The variables are those of `space`, or the columns
  `variables`, or all the others. `weights` is a column's name, or a number for each row.

  A consistent log is repeated exactly. A noisy one is pruned by held-out rows, which `seed` picks.
  Leaves carry their :probability, :support and :frequencies. A leaf takes its commonest action;
  with `random`, the mix of all; with `average`, their mean, which is the default for numbers that
  seldom repeat. Parts that the log never reached become leaves marked :unseen, unless `unseen` is
  false or `max-leaves` bounds the tree.

  An inferred space is open. A value that the log never had goes the way of most rows, and so does a missing
  one. Without `missing`, a column that is never empty in the log may not be missing, and formulas are shorter.

  With `allowed`, the rows of a situation list its permitted actions, and the tree takes one of them."
  (when (not (or (is max-leaves None) (and (isinstance max-leaves #(int np.integer)) (> max-leaves 0))))
    (raise (QoError f":max-leaves must be a whole number above 0, not {max-leaves !r}.")))
  (when (and allowed (or max-leaves random average))
    (raise (QoError ":allowed promises a permitted action in every state, so it excludes :max-leaves, :random and :average.")))
  (setv log (read-table table))
  (when (= log.size 0)
    (raise (QoError f"{(or log.source "The table")} has no rows.")))
  (setv weight-column (if (isinstance weights str) [weights] [])
        acted (action-names log action [#* weight-column
                                        #* (if (is variables None) [] (as-names variables))
                                        #* (. (spaces.space (or space log.space {})) names)])
        [domain left-out] (log-space log (if (and (is space None) (is variables None)) log.space space) variables
                                     [#* acted #* weight-column])
        domain (if missing domain (.present domain))
        heavy (row-weights log weights)
        kept (if (or (is heavy None) (.all heavy)) (slice None) (> heavy 0))
        codes (get (encode log domain) kept)
        actions (action-labels log acted kept)
        weighing (if (is heavy None) None (get heavy kept))
        averaged (and (not allowed) (averaged? actions average random))
        learnt (if allowed
                   (learn-permitted domain codes actions weighing)
                   (learn domain codes actions weighing :average averaged :random random :unseen unseen
                          :max-leaves max-leaves :seed seed))
        model (Strategy (or name log.stem "observed") domain learnt.root))
  (Strategy model.name domain model.root
            (Observation (len codes) (pathway-count model.root) allowed learnt.pruned learnt.agreement
                         (if (or averaged (is learnt.error None)) None (- 1 learnt.error))
                         (if (and averaged (is-not learnt.error None)) learnt.error None)
                         learnt.checked learnt.unseen
                         #(#* log.notes #* left-out
                           #* (if (< (len codes) log.size) [f"Rows of weight 0 left out: {(- log.size (len codes)) :,}."] []))
                         model)))


(defn #^ (get tuple #(Space list)) log-space [#^ Table log #^ Any given #^ Any variables #^ (get list str) taken]
  "Return the space of `log` without the columns `taken`, and a sentence for each other column left out."
  (when (and (is-not given None) (is-not variables None))
    (raise (QoError "Give :space or :variables, not both: a space names its variables.")))
  (setv own (lfor name taken (.name-of log name))
        left-out (if (and (is given None) (is variables None))
                     (dfor name log :if (not-in name own) :setv flaw (uselessness log name) :if flaw name flaw)
                     {})
        found (if (is given None)
                  (infer-space log (if (is variables None) None (as-names variables))
                               :without (if (is variables None) [#* own #* left-out] []))
                  (spaces.space given)))
  (when (not (len found))
    (raise (QoError f"The table has no column of variables beside {(listing [#* own #* left-out])}.")))
  (for [name found.names]
    (when (in (.name-of log name) own)
      (raise (QoError f"Column {name !r} cannot be both a variable and an action or weight."))))
  #(found (lfor [name flaw] (.items left-out) f"Column {name !r} was left out, as {flaw}.")))


(defn #^ str uselessness [#^ Table log #^ str name]
  "Return why the column `name` cannot be a variable, if it cannot."
  (setv column (variable-column log name))
  (cond
    (.all (empty-cells column)) "it is empty"
    (and (= column.kind "one-of") (> (len column.labels.values) (max MOST-CHOICES (/ log.size 2))))
      (do (refuse-spoilt-numbers log name)
          "its values seldom repeat")
    True ""))


(defn #^ (| np.ndarray None) row-weights [#^ Table log #^ Any weights]
  "Return the checked weight of each row, from a column's name or a sequence."
  (when (is weights None)
    (return None))
  (setv name (if (isinstance weights str) weights "weights")
        source (if (isinstance weights str) log (read-table {name weights}))
        found (.astype (encode-column source (variable name "real" #(0 1e100))) float))
  (cond
    (!= source.size log.size) (raise (QoError f"There are {source.size :,} weights for {log.size :,} rows."))
    (not (.any found)) (raise (QoError "Every row has the weight 0.")))
  found)


(defn #^ Labels action-labels [#^ Table log #^ (get list str) names #^ Any kept]
  "Return the actions of the rows `kept`: the cells of one column, or vectors of those of several."
  (for [name names]
    (setv empty (empty-cells (.column log name)))
    (when (.any (get empty kept))
      (raise (QoError (+ f"{(.where log (get (np.arange log.size) kept (np.argmax (get empty kept))))}: "
                         f"the action {name !r} is empty. Fill it in, or remove the row.")))))
  (setv parts (lfor name names (. log (column name) labels))
        places (lfor part parts (get part.places kept))
        numbers (combinations places (len (get places 0)))
        rows (first-rows numbers (+ (.max numbers) 1))
        columns (lfor [part own] (zip parts places) (lfor i (.tolist (get own rows)) (get part.values i))))
  (Labels (if (= (len names) 1) (get columns 0) (list (zip #* columns))) numbers))


(defn #^ bool averaged? [#^ Labels actions #^ (| bool None) wish #^ bool random]
  "Tell whether leaves should take means: as the user wishes, or else for numbers that seldom repeat."
  (setv shapes (sfor action actions.values (if (isinstance action tuple) (len action) 0))
        parts (lfor action actions.values part (if (isinstance action tuple) action [action]) part)
        numeric (and (= (len shapes) 1) (<= (set (map type parts)) #{int float})
                     (.all (< (np.abs (np.array parts float)) 1e150))))
  (when (and wish (or random (not numeric)))
    (raise (QoError ":average needs actions that are finite numbers, or vectors of them, and excludes :random.")))
  (bool (if (is wish None)
            (and numeric (not random)
                 (> (len actions.values) (max MOST-CHOICES (min (/ (len actions.places) ROWS-A-CHOICE) (* 8 MOST-CHOICES)))))
            wish)))
