"A table of rules, one a row, as a strategy."

(import collections.abc [Callable Sequence]
        contextlib [suppress]
        dataclasses [dataclass]
        functools [reduce]
        itertools [islice]
        typing [Any NamedTuple]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError listing suggestion glimpse]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Report]
        quasiopt.trees.actions [action-key]
        quasiopt.trees.nodes [Node leaf]
        quasiopt.trees.spaces :as spaces
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT NOTHING Span hull meet]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [bare leaves pathway-count trim]
        quasiopt.tables.arranging [Conflict Rule arrange gap-example]
        quasiopt.tables.cells [folded numeral? twins]
        quasiopt.tables.coding [spellings]
        quasiopt.tables.columns [Table]
        quasiopt.tables.conditions [MAYBE-A-TEST Notation condition-spans number-test? read-action read-condition
                                    refuse-dressed-number table-notation]
        quasiopt.tables.reading [as-names read-table]
        quasiopt.tables.roles [action-names remark?]
        quasiopt.tables.rule-variables [column-variable counting? declaration?])

(setv MOST-DEAD-RULES-TOLD 20)


(defclass [(dataclass :frozen True :repr False)] Tabulation [Report]
  "How many `rules` became how many `leaves`, what was assumed, and the numbers of the `dead` rules, counted from 1."
  #^ int rules
  #^ int leaves
  #^ (get tuple #(str ...)) notes
  #^ (get tuple #(int ...)) dead

  (defn #^ list describe [self]
    [f"Read {self.rules :,} rules into {self.leaves :,} leaves." #* self.notes]))


(defclass Arrangement [NamedTuple]
  "Rules as a `tree`: why each `dead` one is so, a situation in a `gap` between rules, and one `beyond` them all."
  #^ Space space
  #^ Node tree
  #^ (get dict #(int str)) dead
  #^ (| dict None) gap
  #^ (| dict None) beyond)


(defn #^ Strategy load-decision-table [#^ Any source #^ (| str (get Sequence str) None) [action None] *
                                       #^ Any [space None] #^ (| (get Sequence str) None) [variables None]
                                       #^ str [hit "unique"] #^ bool [gaps False] #^ (| str None) [name None]]
  "Return the strategy of a decision table: a file or any table, with one rule a row.

  Its cells are tests such as `<= 20`, `[10..30]`, `calm, wild`, `not(calm)`, `null` and `-`.
  `action` names the column of actions, or several that make a vector; it defaults to the column
  called action, or else the last that is no remark or known variable. The other columns, or just
  `variables`, take their kinds from `space`, from a header such as `(x int 0 9)`, or else from their cells.

  Rules that overlap must agree, unless `hit` is \"first\". A situation that no rule covers is an
  error, unless `gaps` leaves its action UNDEFINED. Either error gives an example. The report
  names the rules that are repeated or can never decide."
  (when (not-in hit #("unique" "first"))
    (raise (QoError f"There is no hit policy {hit !r}. {(suggestion hit ["unique" "first"])}")))
  (setv table (read-table source :text True))
  (when (= table.size 0)
    (raise (QoError f"{(or table.source "The table")} has no rules.")))
  (with [(uncollected)]
    (setv book (Rulebook table action (if (is space None) None (spaces.space space)) variables (= hit "first"))
          found (.arrangement book)))
  (when (and found.gap (not gaps))
    (raise (QoError (+ f"{book.source} has a gap: no rule holds in {found.gap}. "
                       "Add a rule, or pass :gaps True to leave the action undefined there."
                       (if (is action None) " If several columns are actions, name them with :action." "")))))
  (Strategy (or name table.stem "rules") found.space found.tree
            (Tabulation table.size (pathway-count found.tree)
                        #(#* table.notes #* (arrangement-notes found)
                          #* (gfor title book.left-out f"Column {title !r} tests nothing, and was left out."))
                        (tuple found.dead))))


(defclass Rulebook []
  "A decision table with its cells read: the `outcomes` of its rows, and the `conditions` and variables of its `columns`."

  (defn #^ None __init__ [self #^ Table table #^ Any action #^ (| Space None) given #^ Any variables #^ bool first-wins]
    (setv named (if (is variables None) None (lfor title (as-names variables) (.name-of table title)))
          known [#* (or named []) #* (if given given.names []) #* (filter declaration? table)]
          acted (action-names table action known)
          wanted (if (is named None) (lfor title table :if (not-in title acted) title) named)
          tested (without-remarks table wanted known)
          self.table table
          self.source (or table.source "The table")
          self.given given
          self.first-wins first-wins
          self.meter (Meter "Turning the rules into a tree" "Rules that overlap less make a smaller one.")
          #^ Notation self.notation (table-notation table acted tested))
    (when (and (is action None) (not-in "action" table))
      (.refuse-tests self (get acted 0)))
    (setv self.outcomes (.read-outcomes self acted)
          self.conditions (dfor title tested title (.read-column self title read-condition))
          self.columns (dfor title self.conditions :setv v (.variable self title) :if v title v)
          self.left-out (lfor title wanted :if (not-in title self.columns) title))
    (when (< (len (sfor v (.values self.columns) v.name)) (len self.columns))
      (raise (QoError f"Two of the columns {(listing self.columns)} test one variable."))))

  (defn #^ list each-cell [self #^ str title #^ Any cells #^ Callable read #^ Any #* arguments]
    "Return `read` of the `cells` that stand for those of the column `title`, once for each distinct one. An error names its cell."
    (setv [values places] (. self table (column title) labels)
          #^ dict found {})
    (for [[row place] (enumerate (.tolist places)) :if (not-in place found)]
      (.spend self.meter 0)
      (try
        (setv (get found place) (read (get cells row) #* arguments))
        (except [error QoError]
          (raise (QoError f"{(.where self.table row)}, column {title !r}, cell {(glimpse (get values place))}: {error}")
                 :from None))))
    (lfor place (.tolist places) (get found place)))

  (defn #^ list read-column [self #^ str title #^ Callable read]
    "Return `(read cell notation)` for each cell of the column `title`."
    (setv [values places] (. self table (column title) labels)
          cells (lfor place (.tolist places) (get values place)))
    (when (any (gfor value values (numeral? (str value))))
      (.each-cell self title cells refuse-dressed-number))
    (.each-cell self title cells read self.notation))

  (defn #^ None refuse-tests [self #^ str title]
    "Refuse to take the column `title` for the action if it holds tests."
    (for [cell (filter number-test? (. self table (column title) labels values))]
      (raise (QoError (+ f"{self.source}: column {title !r} would be the action, but has the test {cell !r}. "
                         "Name the column of actions with :action.")))))

  (defn #^ list read-outcomes [self #^ (get list str) acted]
    "Return the leaf of each row. An action that is spelt in two ways, such as 5 and 5.0, has one leaf."
    (setv #^ dict found {})
    (lfor parts (zip #* (gfor title acted (.read-column self title read-action)))
          :setv one (leaf (if (= (len parts) 1) (get parts 0) parts))
          (.setdefault found (action-key one.action) one)))

  (defn #^ (| Variable None) variable [self #^ str title]
    "Return the variable of the column `title`, if it tests one."
    (try
      (column-variable title (get self.conditions title) self.given)
      (except [error QoError]
        (raise (QoError f"{self.source}, column {title !r}: {error}") :from None))))

  (defn #^ bool implied? [self #^ str title]
    "Tell whether only its cells say what the column `title` tests."
    (and (is self.given None) (not (declaration? title))))

  (defn #^ Arrangement arrangement [self]
    "Return the rules arranged. Whole numbers that meet at n and n + 1 are ints only if reals leave a gap or a conflict."
    (setv whole (dfor [title v] (.items self.columns)
                      :if (and (.implied? self title) (= v.kind "real") (counting? (get self.conditions title)))
                      title (.changed v :kind "int")))
    (when whole
      (with [(suppress Conflict)]
        (setv found (.arranged self self.columns))
        (when (not found.gap)
          (return found))))
    (try
      (.arranged self (| self.columns whole))
      (except [error Conflict]
        (raise (QoError f"{self.source}: {error} Mend them, or pass :hit \"first\" to let the earlier rule win.") :from None))))

  (defn #^ Arrangement arranged [self #^ (get dict #(str Variable)) columns]
    "Return the rules arranged, given the variable of each of the `columns`."
    (setv space (Space (.values (dfor v [#* (or self.given []) #* (.values columns)] v.name v)))
          tests (dfor [title v] (.items columns)
                      v (.each-cell self title (get self.conditions title) condition-spans v (spellings v)))
          rules (lfor [row outcome] (enumerate self.outcomes)
                      (Rule (+ row 1) outcome (tuple (gfor [v column] (.items tests)
                                                           :if (!= (get column row) #(v.whole))
                                                           #((get space.positions v) (get column row))))))
          idle (idle-rules rules)
          [root deciding] (arrange (lfor rule rules :if (not-in rule.number idle) rule) space self.first-wins self.meter)
          covered (if self.first-wins
                      "never applies, as earlier rules take all its situations"
                      "adds nothing, as other rules cover all its situations")
          stated (dfor [title v] (.items columns) :if (.implied? self title) v (stated-span v (get tests v)))
          usual (tuple (gfor v space (usual-span v (and (not-in v stated) (bool v.missing)))))
          inner (tuple (gfor [v span] (zip space usual) (meet span (.get stated v span))))
          beyond (gap-example root space usual self.meter))
    (Arrangement space (trim (bare root) space)
                 (dfor rule rules :if (not-in rule.number deciding) rule.number (.get idle rule.number covered))
                 (when (and beyond (all inner)) (gap-example root space inner self.meter))
                 beyond)))


(defn #^ (get list str) without-remarks [#^ Table table #^ (get list str) titles #^ (get list str) known]
  "Return the columns `titles` but for remarks that are not `known` variables. A lone column, such as an id, is the key."
  (setv kept (set (map folded known)))
  (lfor title titles
        :if (or (in (folded title) kept) (= (len titles) 1) (not (or (= (folded title) "rule") (remark? table title))))
        title))


(defn #^ (get dict #(int str)) idle-rules [#^ (get list Rule) rules]
  "Return the cause for each of `rules` that cannot hold, or that repeats an earlier one."
  (setv #^ dict firsts {})
  (dfor rule rules
        :setv first (.setdefault firsts #(rule.outcome rule.tests) rule.number)
        :setv possible (all (gfor [_ spans] rule.tests spans))
        :if (or (not possible) (!= first rule.number))
        rule.number (if possible f"is a duplicate of rule {first}" "never applies, as no situation passes its tests")))


(defn #^ Span stated-span [#^ Variable v #^ list tests]
  "Return the span from the least to the greatest value of `v` that its `tests` speak of."
  (if v.open
      v.whole
      (reduce hull (gfor spans tests :if (!= spans #(v.whole)) span spans span) NOTHING)))


(defn #^ Span usual-span [#^ Variable v #^ bool missing]
  "Return the values of `v` that should have a rule: not the unlisted ones, and the `missing` one only if told."
  (setv span (.listed v v.whole))
  (if missing span (._replace span :bits (& span.bits (bnot MISSING-BIT)))))


(defn #^ (get list str) arrangement-notes [#^ Arrangement found]
  "Return a sentence on each dead rule, on any gap, and on values that look alike."
  (setv untold (- (len found.dead) MOST-DEAD-RULES-TOLD))
  [#* (gfor [number cause] (islice (.items found.dead) MOST-DEAD-RULES-TOLD) f"Rule {number} {cause}.")
   #* (if (> untold 0) [f"Another {untold :,} rules decide nothing. The report's .dead lists them all."] [])
   #* (if found.beyond
          [f"No rule holds in some situations, such as {(or found.gap found.beyond)}. The action there is undefined."]
          [])
   #* (gfor v found.space
            :setv names (lfor value v.values :if (and v.other (.fullmatch MAYBE-A-TEST (str value))) value)
            :if names
            f"In {v.name !r}, {(listing names 3)} matches only that very text. A test is written as in -, not(a) or a, b.")
   #* (gfor values [(lfor one (leaves found.tree) one.action) #* (gfor v found.space v.values)]
            :setv pair (twins values)
            :if pair
            f"{(get pair 0) !r} and {(get pair 1) !r} count as different values.")])
