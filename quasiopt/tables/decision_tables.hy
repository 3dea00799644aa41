"A table of rules, one a row, as a strategy."

(import collections.abc [Callable Sequence]
        dataclasses [dataclass]
        re
        typing [Any]
        quasiopt.support.errors [QoError listing suggestion glimpse]
        quasiopt.support.reports [Report]
        quasiopt.trees.actions [UNDEFINED action-order]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.reading [build-variable]
        quasiopt.trees.spaces :as spaces
        quasiopt.trees.spaces [USUAL-MISSING-SHARE Space]
        quasiopt.trees.spans [Span]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.syntax [read-forms]
        quasiopt.trees.variables [KINDS Variable variable]
        quasiopt.trees.walks [bare leaves pathway-count trim]
        quasiopt.formulas.regions [Region region-of-boxes region-where]
        quasiopt.tables.arranging [GAP Rule arrange]
        quasiopt.tables.cells [folded twins]
        quasiopt.tables.columns [Table first-rows]
        quasiopt.tables.conditions [ALWAYS Condition condition-spans read-action read-condition]
        quasiopt.tables.reading [action-names as-names read-table])

(setv REMARKS #("#" "rule" "note" "notes" "comment" "comments" "remark" "remarks" "description" "annotation")
      DECLARATION (re.compile (+ r"\(.+\s(" (.join "|" KINDS) r")\s.*\)") re.DOTALL))


(defclass [(dataclass :frozen True :repr False)] Tabulation [Report]
  "How many `rules` became how many `leaves`, and what was assumed on the way."
  #^ int rules
  #^ int leaves
  #^ (get tuple #(str ...)) notes

  (defn #^ list describe [self]
    [f"Read {self.rules :,} rules into {self.leaves :,} leaves." #* self.notes]))


(defn #^ Strategy load-decision-table [#^ Any source #^ (| str (get Sequence str) None) [action None] *
                                       #^ Any [space None] #^ (| (get Sequence str) None) [variables None]
                                       #^ str [hit "unique"] #^ bool [gaps False] #^ (| str None) [name None]]
  "Return the strategy of a decision table: a file or any table, with one rule a row.

  Its cells are tests such as `<= 20`, `[10..30]`, `calm, wild`, `not(calm)`, `null` and `-`.
  `action` names the column of actions, or several that make a vector; it defaults to the column
  called action, or else the last. The other columns, or just `variables`, take their kinds
  from `space`, from a header such as `(x int 0 9)`, or else from their cells.

  Rules that overlap must agree, unless `hit` is \"first\". A situation that no rule covers is an
  error, unless `gaps` leaves its action UNDEFINED. Either error gives an example."
  (when (not-in hit #("unique" "first"))
    (raise (QoError f"There is no hit policy {hit !r}. {(suggestion hit ["unique" "first"])}")))
  (setv table (read-table source :text True))
  (when (= table.size 0)
    (raise (QoError f"{(or table.source "The table")} has no rules.")))
  (setv acted (action-names table action)
        given (if (is space None) None (spaces.space space))
        wanted (if (is variables None)
                   (lfor title table :if (not-in title acted) title)
                   (lfor title (as-names variables) (.name-of table title)))
        cells (dfor title wanted
                    :if (or variables (not-in (folded title) REMARKS) (in title (or given [])))
                    title (parsed table title read-condition))
        columns (dfor [title conditions] (.items cells)
                      :setv v (column-variable table title conditions given)
                      :if v
                      title v)
        domain (if (is given None) (Space (.values columns)) given)
        root (arrange (table-rules table columns acted domain) domain (= hit "first"))
        stated (dfor [title v] (.items columns)
                         v (if (or given (.fullmatch DECLARATION title)) v.whole (stated-range v (get cells title))))
        holes (checked root table domain stated gaps)
        tree (trim (bare root) domain))
  (Strategy (or name table.stem "rules") domain tree
            (Tabulation table.size (pathway-count tree)
                        #(#* table.notes #* holes
                          #* (gfor values [(lfor one (leaves tree) one.action) #* (gfor v domain v.values)]
                                   :setv pair (twins values)
                                   :if pair
                                   f"{(get pair 0) !r} and {(get pair 1) !r} count as different values.")
                          #* (gfor title wanted :if (not-in title columns) f"Column {title !r} tests nothing, and was left out.")))))


(defn #^ list parsed [#^ Table table #^ str title #^ Callable read]
  "Return `(read cell decimal-commas)` for each cell of the column `title`. An error names its cell."
  (setv [values places] (. table (column title) labels)
        #^ dict found {})
  (for [[row i] (sorted (zip (.tolist (first-rows places (len values))) (range (len values)))) :if (>= row 0)]
    (try
      (setv (get found i) (read (get values i) (= table.separator ";")))
      (except [error QoError]
        (raise (QoError f"{(.where table row)}, column {title !r}, cell {(glimpse (get values i))}: {error}") :from None))))
  (lfor i (.tolist places) (get found i)))


(defn #^ (| Variable None) column-variable [#^ Table table #^ str title #^ (get list Condition) conditions
                                            #^ (| Space None) given]
  "Return the variable of the column `title`: that of the `given` space, its header's, or the one its cells imply."
  (try
    (setv declared (when (.fullmatch DECLARATION title)
                     (build-variable (get (read-forms title) 0)))
          name (if declared declared.name title))
    (cond
      (is given None) (or declared (implied-variable title (list (dict.fromkeys conditions))))
      (in name given) (get given name)
      True (get given (next (gfor own given.names :if (= (folded own) (folded name)) own) name)))
    (except [error QoError]
      (raise (QoError f"{(or table.source "The table")}, column {title !r}: {error}") :from None))))


(defn #^ (| Variable None) implied-variable [#^ str name #^ (get list Condition) conditions]
  "Return the variable that `conditions` test, if they test any.

  Compared numbers give a real, or an int if one test ends at n and another starts at n + 1. Listed values give a one-of."
  (setv bounds (lfor condition conditions choice condition.choices bound choice bound)
        values (lfor bound bounds :if (is-not bound.value None) bound.value)
        numbers (lfor value values :if (and (in (type value) #(int float)) (< (abs value) 1e299)) value)
        missing (if (< (len values) (len bounds)) USUAL-MISSING-SHARE None)
        ends (dfor operators [#("<=" "=") #(">=" "=") #("<" ">" "<=" ">=")]
                   (get operators 0) (sfor bound bounds :if (in bound.operator operators) bound.value)))
  (cond
    (not bounds) None
    (and values (not (and numbers (get ends "<"))))
      (variable name "one-of" (sorted (dict.fromkeys values) :key action-order) False missing)
    True (do (setv whole (and (all (gfor number numbers (and (isinstance number int) (< (abs number) 1e14))))
                              (any (gfor number numbers (and (in number (get ends "<=")) (in (+ number 1) (get ends ">="))))))
                   [low high] [(min numbers :default 0) (max numbers :default 0)]
                   ;; The range only weights volume. A margin gives some to the outer branches.
                   margin (max 1 (// (- high low) 4)))
             (variable name (if whole "int" "real") #((- low margin) (+ high margin)) True missing))))


(defn #^ Span stated-range [#^ Variable v #^ (get list Condition) conditions]
  "Return the span from the least to the greatest value of `v` that `conditions` speak of."
  (setv spans (lfor condition (set conditions) :if (!= condition ALWAYS)
                    span (condition-spans condition v) :if (< span.low span.high)
                    span))
  (Span (min (gfor span spans span.low) :default v.whole.low) (max (gfor span spans span.high) :default v.whole.high)
        v.whole.bits))


(defn #^ (get list Rule) table-rules [#^ Table table #^ dict columns #^ (get list str) acted #^ Space space]
  "Return the rule of each row, given the variable of each of the `columns` of conditions."
  (when (< (len (set (.values columns))) (len columns))
    (raise (QoError f"Two of the columns {(listing columns)} test one variable.")))
  (setv tests (lfor [title v] (.items columns)
                    (parsed table title (fn [cell commas] #((get space.positions v) (condition-spans (read-condition cell commas) v))))))
  (lfor [row parts] (enumerate (zip #* (gfor title acted (parsed table title read-action))))
        (Rule row (leaf (if (= (len parts) 1) (get parts 0) parts)) (tuple (gfor column tests (get column row))))))


(defn #^ (get list str) checked [#^ Node root #^ Table table #^ Space space #^ dict stated #^ bool gaps]
  "Refuse a clash in `root`, or a gap within the `stated` span of each variable. Return a sentence on any other gap."
  (defn #^ Region region-of [#^ Leaf wanted]
    (region-where space root (fn [one] (is one wanted))))
  (setv ends (leaves root)
        clashes (sorted (gfor one ends :if (.note one "from") (.note one "from")))
        source (or table.source "The table"))
  (for [[one other] (cut clashes 1)]
    (raise (QoError (+ f"{source}: rules {(+ one 1)} and {(+ other 1)} conflict, as both hold in "
                       f"{(.example (region-of (leaf UNDEFINED :from #(one other))))} and their actions differ. "
                       (if (cut clashes 1 None) f"At least {(len clashes) :,} pairs conflict. " "")
                       "Mend them, or pass :hit \"first\" to let the earlier rule win."))))
  (when (not-in GAP ends)
    (return []))
  (setv box (tuple (gfor v space (.get stated v v.whole)))
        holes (region-of GAP)
        inner (& holes (region-of-boxes space [box])))
  (when (and inner (not gaps))
    (raise (QoError (+ f"{source} has a gap: no rule holds in {(.example inner)}. "
                       "Add a rule, or pass :gaps True to leave the action undefined there."))))
  [f"No rule holds in some situations, such as {(.example (or inner holes))}. The action there is undefined."])
