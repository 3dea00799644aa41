"The account of a merge: its power, what it lost, and the 1979 paper's Table I."

(import collections [deque]
        collections.abc [Callable Iterator Mapping Sequence]
        dataclasses [dataclass]
        functools [cached-property]
        itertools [islice]
        typing [Any NamedTuple]
        quasiopt.merging.baselines [Baseline Figure]
        quasiopt.merging.losses [quality-lost]
        quasiopt.merging.merges [Junction Merge levelled-complexity]
        quasiopt.merging.places [branch-text pathway-text taking]
        quasiopt.productions.explaining [Occasion nearest]
        quasiopt.productions.terms [number?]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Grid Report plain-data]
        quasiopt.trees.complexity [level-complexity]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.spans [Span meet inner-points]
        quasiopt.trees.strategies [Strategy leaf-count])

(setv PRINTED-ROWS 20
      PRINTED-POINTS 12
      ;; Table I names the overlapping input nodes, as the paper does, for up to this many inputs.
      NAMED-INPUTS 3)


(defn #^ float relative-saving [#^ float crude #^ float merged]
  "Return the power of a heuristic from two level-complexities (1979, equation 16)."
  (if crude (/ (- crude merged) crude) 0.0))


(defclass TableRow [NamedTuple]
  "One node of the Super Tree, as a row of Table I. Points are codes, so a rank's values count from 0."
  #^ (get tuple #(str ...)) pathway
  #^ str variable
  #^ (get tuple #(float float)) ends
  #^ (get dict #(str tuple)) inputs
  #^ (get dict #(float int)) join
  #^ (get dict #(str Any)) facts
  #^ tuple points
  #^ (get tuple #(str ...)) branches
  #^ list firings)


(defclass Visit [NamedTuple]
  "A node of the Super Tree, with the spans of a pathway to it."
  #^ (get tuple #(Span ...)) pathway
  #^ Junction junction)


(defclass [(dataclass :frozen True :repr False :eq False)] MergeReport [Report]
  "How a Super Tree was made. Each figure is worked out when first read, and the trace by running the rules again."
  #^ Merge _merge
  #^ Baseline _baseline
  #^ Node _grown
  #^ Any _pruning
  #^ Strategy _merged

  (defn [property] #^ Any rules [self] self._merge.rules)
  (defn [property] #^ Strategy crude [self] self._baseline.merge.crude)
  (defn [cached-property] #^ int leaves [self] (leaf-count self._merged))

  (defn [cached-property] #^ float complexity [self]
    (if self._pruning (level-complexity self._merged) (levelled-complexity self._grown)))

  (defn [property] #^ float power [self] (relative-saving (get self._baseline.size 1) self.complexity))
  (defn [cached-property] #^ Figure _loss [self] (.lost self._baseline self._merged))

  (defn [property] #^ float lost [self]
    "The share of situations in which some input's action is not the likeliest one held for it."
    self._loss.value)

  (defn [property] #^ bool exact [self]
    "Whether `power` and `lost` are exact. They are sampled where the crude join is too large."
    (and self._loss.exact (is-not self._baseline.crude None)))

  (defn [cached-property] #^ (| float None) quality-lost [self]
    "With a critic, how much worse the best action on offer is than in the crude join, on average."
    (when self._merge.evidence.critic
      (quality-lost self._merged self._merge.evidence.fresh)))

  (defn #^ (get Iterator Visit) visits [self #^ (| Callable None) [wanted? None] #^ bool [distinct False]]
    "Yield the nodes from the top down, along the branches `(wanted? variable span)`, and each once if `distinct`."
    (setv merge self._merge
          #^ deque waiting (deque [#(#() (.top merge) self._grown)])
          seen (set))
    (.restart merge)
    (while (and waiting (< (. waiting [0] [1] level) (len merge.space)))
      (setv [pathway problem node] (.popleft waiting)
            junction (.junction merge problem))
      (when (!= (tuple junction.spans) node.spans)
        (raise (QoError "The rules do not give the same points a second time, so the merge cannot be retraced.")))
      (yield (Visit pathway junction))
      (for [[span part child] (zip junction.spans junction.parts node.children)]
        (when (and (not-in part seen) (or (not wanted?) (wanted? node.variable span)))
          (.spend merge.meter)
          (when distinct
            (.add seen part))
          (.append waiting #((+ pathway #(span)) part child))))))

  (defn #^ (get list TableRow) table [self #^ (| int None) [most None]]
    "Return the rows of Table I from the top down: all of them, or the first `most`."
    (lfor visit (islice (.visits self) most) (table-row self._merge visit)))

  (defn #^ (get Iterator Occasion) rewritings [self #^ Any #* where]
    "Yield the rewritings on the way to a situation, which may be partial, and at a variable and point."
    (setv space self._merge.space
          [situation name point] (asked where)
          variable (when (is-not name None) (get space name))
          focus (if (and variable variable.ordered (isinstance point str)) (.code variable point) point))
    (for [[pathway junction] (.visits self (taking space situation) :distinct True)]
      (setv axis junction.meeting.axis)
      (when (and variable (> (len pathway) (get space.positions variable)))
        (break))
      (when (and junction.rewriting (in variable [None axis]))
        (setv meant (nearest junction.rewriting focus))
        (yield (Occasion f"{axis.name} {(pathway-text space pathway)}" junction.rewriting meant
                         (provenance junction meant)))))
    (when (and self._pruning (not variable))
      (yield :from (.rewritings self._pruning situation))))

  (defn #^ list describe [self]
    (setv merge self._merge)
    [f"Merge of {(abridged merge.names)} by {merge.rules.name}."
     (table-grid merge (list (islice (.visits self) (+ PRINTED-ROWS 1))))
     (.sentence self._baseline)
     f"This tree has {self.leaves :,} leaves and level-complexity {self.complexity :.3f}: power {self.power :.3f}."
     f"{(* 100 self.lost) :.3g}% of {(if merge.evidence.real "the situations" "the volume")} loses an input's action."
     (when (not self._loss.exact) (.caveat self._baseline))
     (when merge.evidence.critic
       f"Quality lost: {self.quality-lost :.4g}, over {(len merge.evidence.fresh.cases) :,} sampled situations.")])

  (defn #^ dict as-data [self]
    (plain-data {"inputs" self._merge.names "rules" self.rules "leaves" self.leaves "complexity" self.complexity
                 #** (dict (zip ["crude_leaves" "crude_complexity"] self._baseline.size))
                 "power" self.power "lost" self.lost "exact" self.exact "quality_lost" self.quality-lost}))

  (defn #^ tuple __reduce__ [self]
    #(MergeSummary #((.as-data self) (.describe self))))

  (defn #^ "MergeReport" __deepcopy__ [self #^ dict memo]
    self))


(defclass MergeSummary [Report]
  "What a pickle keeps of a MergeReport: its `figures` and its `text`, but no rules, critic or situations."

  (defn #^ None __init__ [self #^ dict figures #^ list text]
    (.update (vars self) figures)
    (setv self._figures figures
          self._text text))

  (defn #^ list describe [self] self._text)
  (defn #^ dict as-data [self] self._figures))


(defn #^ tuple asked [#^ Sequence where]
  "Return the situation, variable and point among the arguments of `why`."
  (setv situation (and where (isinstance (get where 0) Mapping)))
  (match (cut where (int (bool situation)) None)
    [] (setv rest [None None])
    [(str) :as name] (setv rest [(str name) None])
    [(str) :as name point] (setv rest [(str name) point])
    _ (raise (QoError "Ask about a situation, a variable, or a variable and a point: (why merged \"x2\" 47).")))
  #((if situation (get where 0) {}) #* rest))


(defn #^ (get list str) provenance [#^ Junction junction #^ Any point]
  "Return a sentence that says which inputs had `point`, if any did."
  (setv sources (if (number? point) (.sources junction.meeting point) #()))
  (if sources [f"{(.value junction.meeting.axis point)} is a point of {(abridged sources)}."] []))


(defn #^ str abridged [#^ Sequence things #^ str [gap ", "]]
  "Return `things` as text, with only the first few of many."
  (+ (.join gap (gfor thing (cut things PRINTED-POINTS) (if (isinstance thing float) f"{thing :.15g}" (str thing))))
     (if (> (len things) PRINTED-POINTS) f" and {(- (len things) PRINTED-POINTS) :,} more" "")))


(defn #^ TableRow table-row [#^ Merge merge #^ Visit visit]
  "Return the row of Table I for `visit`."
  (setv [meeting done spans _] visit.junction
        #^ dict inputs (dfor name merge.names name (set)))
  (for [[[source _ _ _] one] (zip meeting.problem.arrivals meeting.cuts)]
    (.update (get inputs (get merge.names source)) one.points))
  (TableRow (tuple (map branch-text merge.space visit.pathway))
            meeting.variable
            #(meeting.low meeting.high)
            (dfor [name points] (.items inputs) name (tuple (sorted points)))
            (dfor point (sorted meeting.holders) point (.repeats meeting point))
            (if done done.derived {})
            (inner-points spans)
            (tuple (gfor span spans (branch-text meeting.axis span)))
            (if done done.firings [])))


(defn #^ str overlapping-pathways [#^ Merge merge #^ Node root #^ (get Sequence Span) pathway]
  "Return the pathways of the input `root` that overlap `pathway`: the paper's Equivalent Path Vectors."
  (setv #^ list found [#(#() root)])
  (for [[level [variable span]] (enumerate (zip merge.space pathway))]
    (setv found (list (islice (gfor [labels node] found
                                    [own child] (. merge (cuts-of [node] level) [0] branches)
                                    :if (meet own span)
                                    #((+ labels #((branch-text variable own))) child))
                              5))))
  (+ (.join " " (gfor [labels _] (cut found 4) f"({(.join "," labels)})")) (if (> (len found) 4) " ..." "")))


(defn #^ Grid table-grid [#^ Merge merge #^ (get list Visit) visits]
  "Return Table I for the first `PRINTED-ROWS` of `visits`."
  (setv rows (lfor visit (cut visits PRINTED-ROWS) (table-row merge visit))
        facts (list (dict.fromkeys (gfor row rows [name value] (.items row.facts) :if (number? value) name)))
        named (if (<= (len merge.names) NAMED-INPUTS) (list (zip merge.names merge.roots)) []))
  (defn #^ str join-text [#^ TableRow row #^ Any meeting]
    (abridged (if meeting.axis.ordered
                  (lfor [point count] (.items row.join)
                        (+ (abridged [(.value meeting.axis point)]) (if (> count 1) f"×{count}" "")))
                  (lfor span meeting.cells (branch-text meeting.axis span)))
              " "))
  (Grid (if (> (len visits) PRINTED-ROWS) f"Table I, first {PRINTED-ROWS} rows; (.table report) has all." "Table I")
        ["node" #* (gfor [name _] named name) "join" #* facts "Super Tree"]
        (lfor [row [pathway junction]] (zip rows visits)
              [(or (.join " " row.pathway) "root")
               #* (gfor [_ root] named (if pathway (overlapping-pathways merge root pathway) "root"))
               (join-text row junction.meeting)
               #* (gfor name facts (.get row.facts name))
               (abridged row.branches " ")])))
