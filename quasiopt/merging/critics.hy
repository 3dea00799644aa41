"The one place where a critic is called, and where situations are drawn and weighted."

(import collections.abc [Callable Mapping Sequence]
        dataclasses [dataclass]
        math [inf]
        numbers [Real]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.support.limits [check-time]
        quasiopt.support.options [whole-number]
        quasiopt.tables.coding [encode]
        quasiopt.tables.columns [Column Table]
        quasiopt.tables.reading [read-table]
        quasiopt.trees.actions [Mix likeliest action-key]
        quasiopt.trees.routing [route]
        quasiopt.trees.sampling [sample situations-of]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy])


(defclass [(dataclass :frozen True :eq False)] Cases []
  "Some situations: their coded rows and, if they are real ones, their `places` in `table`."
  #^ Space space
  #^ np.ndarray codes
  (setv #^ Any table None
        #^ Any places None)

  (defn #^ int __len__ [self]
    (len self.codes))

  (defn #^ "Cases" __getitem__ [self #^ Any index]
    (Cases self.space (get self.codes index) self.table (if (is self.table None) None (get self.places index))))

  (defn #^ (get list dict) situations [self]
    "Return what a critic sees of each case: a fresh dict, with every column of a real row."
    (setv own (situations-of self.space self.codes))
    (when (is self.table None)
      (return own))
    (setv taken (Table (dfor [name column] (.items self.table.columns)
                             name (Column (get column.array self.places) column.kind))))
    ;; The code of an unlisted value, or of a fraction in an int, does not give the cell back.
    (for [[v codes] (zip self.space self.codes.T) :if v.open]
      (for [[situation code cell] (zip own (.tolist codes) (. taken (column v.name) (plain)))
            :if (if v.other (= code (len v.values)) (and (isinstance cell float) (% cell 1)))]
        (setv (get situation v.name) cell)))
    (lfor [row situation] (zip (.rows taken) own) (| row situation))))


(defclass Population []
  "The situations that occur: all of `space` by volume, or else the rows of the table `situations`."

  (defn #^ None __init__ [self #^ Space space #^ Any [situations None]]
    (setv self.space space
          #^ (| Cases None) self.real None)
    (when (is-not situations None)
      (setv table (read-table situations)
            codes (encode table space))
      (when (not (len codes))
        (raise (QoError "The table of situations has no rows.")))
      (setv self.real (Cases space codes table (np.arange (len codes))))))

  (defn #^ Cases draw [self #^ int count #^ np.random.Generator rng]
    "Return `count` cases in random order. No real row comes twice, so there may be fewer."
    (if (is self.real None)
        (Cases self.space (sample self.space count rng))
        (get self.real (cut (.permutation rng (len self.real)) count)))))


(defn #^ np.random.Generator seeded [#^ Any seed]
  "Return the source of chance for a user's `seed`."
  (np.random.default-rng (whole-number "seed" seed 0)))


(defn #^ Any played [#^ Callable function #^ dict situation]
  "Return what the plain `function` does in `situation`."
  (try
    (function situation)
    (except [error Exception]
      (raise (QoError f"The function raised {error !r} in the situation {(in-brief situation)}.") :from error))))


(defn #^ list actions-at [#^ Any player #^ Cases cases #^ np.random.Generator rng]
  "Return what a strategy or plain function does in each case, which may be UNDEFINED. A mix is drawn by its shares."
  (when (not (isinstance player Strategy))
    (return (lfor situation (.situations cases) (played player situation))))
  (setv [leaves places] (route player cases.codes)
        offered (lfor one leaves (if (isinstance one.action Mix) one.action (likeliest one.action))))
  (lfor place (.tolist places)
        :setv action (get offered place)
        (if (isinstance action Mix)
            (get action.shares (.choice rng (len action.shares) :p (lfor pair action.shares (get pair 1))) 0)
            action)))


(defn #^ np.ndarray goal-weights [#^ (get Sequence str) goals #^ Any weights]
  "Return the weight of each of `goals`. `weights` is a list, a dict by goal, or None for the plain mean."
  (when (is weights None)
    (return (np.full (len goals) (/ 1 (len goals)))))
  (when (isinstance weights Mapping)
    (setv named (dfor [name weight] (.items weights) (str name) weight))
    (for [name named]
      (when (not-in name goals)
        (raise (QoError f"There is no goal {name !r} to weight. {(suggestion name goals)}"))))
    (setv weights (lfor goal goals (.get named goal 0))))
  (when (not (and (= (np.shape weights) #((len goals))) (all (map finite? weights))))
    (raise (QoError f"The weights must be one number for each goal ({(listing goals)}), not {weights !r}.")))
  (np.array weights float))


(defn #^ bool finite? [#^ Any value]
  "Tell whether `value` is a finite number. True and False count as 1 and 0."
  (and (isinstance value #(float int np.bool_ Real)) (< (abs (float value)) 1e150)))


(defclass CriticError [QoError]
  "A critic failed. The message names the situation and the action.")


(defclass Critic []
  "A user's `(function situation action)`, with a budget of calls.

  It answers with a number, higher for better, or with a list or dict of them, one for each goal.
  `goals` names those once it has answered, and is (\"quality\") for a lone number.
  An action whose key is in `spellings` is put to it as spelt there."

  (defn #^ None __init__ [self #^ Callable function #^ Any [budget None] #^ Any [weights None]]
    (when (not (callable function))
      (raise (QoError f"A critic is a function of a situation and an action, not {(glimpse function)}.")))
    (when (not (or (is budget None) (and (finite? budget) (>= budget 1))))
      (raise (QoError f"The budget must be a number of calls, 1 or more, not {budget !r}.")))
    (setv self.function function
          #^ float self.budget (if (is budget None) inf (int budget))
          self.weights weights
          self.calls 0
          #^ dict self.spellings {}
          #^ (get tuple #(str ...)) self.goals #()))

  (defn [property] #^ float left [self]
    "The number of calls that the budget still allows."
    (- self.budget self.calls))

  (defn #^ np.ndarray judge [self #^ Cases cases #^ Sequence actions]
    "Return the quality of each action in its case: one row a case, and one column a goal."
    (assert (<= (len cases) self.left) "Callers plan within the budget.")
    (.reshape (np.array (lfor [situation action] (zip (.situations cases) actions :strict True)
                              (.ask self situation action))
                        float)
              (len cases) (or (len self.goals) 1)))

  (defn #^ np.ndarray weigh [self #^ np.ndarray qualities]
    "Return the one quality of each row of what `judge` gave: the weighted view of its goals."
    (if self.goals (@ qualities (goal-weights self.goals self.weights)) (np.zeros 0)))

  (defn #^ np.ndarray score [self #^ Cases cases #^ Sequence actions]
    "Return the weighted quality of each action in its case."
    (.weigh self (.judge self cases actions)))

  (defn #^ list ask [self #^ dict situation #^ Any action]
    "Call the critic once, and return its checked answer for each goal."
    (check-time)
    (+= self.calls 1)
    (try
      (setv answer (self.function situation (if self.spellings (.get self.spellings (action-key action) action) action)))
      (except [CriticError]
        (raise))
      (except [error Exception]
        (raise (CriticError f"The critic raised {error !r} {(occasion situation action)}.") :from error)))
    (setv by-goal (if (finite? answer) {"quality" answer} (answer-by-goal answer)))
    (when (not by-goal)
      (raise (CriticError (+ f"The critic gave {(glimpse answer)} {(occasion situation action)}. "
                             "It must give a finite number, or a list or dict of them."))))
    (setv self.goals (or self.goals (tuple by-goal)))
    (when (!= (.keys by-goal) (set self.goals))
      (raise (CriticError (+ f"The critic judged {(listing by-goal)} {(occasion situation action)}, "
                             f"but {(listing self.goals)} before. It must always judge the same goals."))))
    (lfor goal self.goals (get by-goal goal))))


(defn #^ dict answer-by-goal [#^ Any answer]
  "Return a critic's `answer` as a dict from goal to number, which is empty if it is no such thing."
  (setv plain (cond
                (hasattr answer "_asdict") (._asdict answer)
                (hasattr answer "keys") (dict answer)
                (hasattr answer "tolist") (.tolist answer)
                True answer)
        by-goal (match plain
                  (dict) (dfor [goal value] (.items plain) (str goal) value)
                  (| (list) (tuple)) (dfor [i value] (enumerate plain 1) f"goal {i}" value)
                  _ {"quality" plain}))
  (if (all (map finite? (.values by-goal))) by-goal {}))


(defn #^ str occasion [#^ dict situation #^ Any action]
  "Return the words that say which call went wrong."
  f"for the action {(glimpse action)} in the situation {(in-brief situation)}")


(defn #^ str in-brief [#^ dict situation]
  "Return `situation` for a message, with each value cut short."
  (+ "{" (.join ", " (gfor [name value] (.items situation) f"{name !r}: {(glimpse value)}")) "}"))
