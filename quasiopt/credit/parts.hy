"Sets of situations with their quality: findings, the bad, neutral and good parts, and components."

(import dataclasses [dataclass replace]
        functools [cached-property]
        typing [Any NamedTuple]
        quasiopt.credit.evidence [Evidence]
        quasiopt.credit.heuristics [VIEWS feature-region featuring]
        quasiopt.credit.ledgers [Ledger]
        quasiopt.formulas.regions [Region]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.errors [QoError listing suggestion]
        quasiopt.support.reports [Grid Report cell-text plain-data percent]
        quasiopt.trees.spans [Box])

(setv CLASSES #("bad" "neutral" "good"))


(defclass Grounds [NamedTuple]
  "What credit rests on: exact pathways or noisy rows, and the rules."
  #^ (| Ledger Evidence) facts
  #^ RuleSet rules)


(defclass [(dataclass :frozen True :repr False :eq False)] Part [Report]
  "A set of situations, how often they occur, and their mean `quality` with its 95% `interval`.

  `support` counts the rows in it, and is None where quality is exact. `area` is the set as a
  region. `pathways` are numbered from 1, and are given where it consists of whole ones.
  If it was cut to a length, `precision` and `recall` compare it with what it was."
  #^ str name
  #^ float probability
  #^ (| float None) quality
  #^ (| int None) support
  #^ (| (get tuple #(float float)) None) interval
  #^ Region area
  #^ Grounds _grounds
  (setv #^ (get tuple #(int ...)) pathways #()
        #^ (get tuple #("Part" ...)) findings #()
        #^ float precision 1.0
        #^ float recall 1.0)

  (defn [property] #^ Any region [self]
    "The exact region, as a sympy Boolean."
    self.area.formula)

  (defn [property] #^ str text [self]
    "The exact region, in range notation."
    self.area.text)

  (defn [property] #^ float contribution [self]
    "Its term in Q*: its probability times its quality."
    (* self.probability (or self.quality 0.0)))

  (defn #^ (get list Box) members [self]
    "Return the boxes that a feature is made from: its pathways, or else the terms of its formula."
    (setv facts self._grounds.facts)
    (if (and self.pathways (isinstance facts Ledger))
        (lfor number self.pathways (get facts.boxes (- number 1)))
        self.area.boxes))

  (defn #^ Region view [self #^ str [name "generalised"]]
    "Return the characteristic feature as a region, in the \"generalised\", \"compromise\" or \"specialised\" view."
    (setv view (.replace (str name) "ized" "ised"))
    (when (not-in view VIEWS)
      (raise (QoError f"A feature has no view {name !r}. {(suggestion name VIEWS)}")))
    (setv made (feature-region self._grounds.rules self.area.space (.members self) view))
    (if (is made None) self.area made))

  (defn [property] #^ Any feature [self]
    "The characteristic feature, as in Table 3: a sympy Boolean that holds the region, and often more."
    (. self (view) formula))

  (defn [property] #^ dict features [self]
    "The feature in each of its three views."
    (dfor name VIEWS name (. self (view name) formula)))

  (defn [cached-property] #^ float feature-precision [self]
    "The chance that a situation with the feature is in the region. The rest is the report's Type II error."
    (setv accepted (. self _grounds facts (measure (.view self)) probability))
    (if accepted (min 1.0 (/ self.probability accepted)) 1.0))

  (defn #^ list rewritings [self #^ Any #* _where]
    "Return how the rules made the feature, for `why`."
    (lfor [name done] (zip self.area.space.names
                           (featuring self._grounds.rules self.area.space (.members self) (get VIEWS 0)))
          #(f"{self.name}, {name}" done)))

  (defn #^ str outline [self #^ int [most 6]]
    "Return the region in range notation, one term a line, with at `most` so many terms."
    (.join "\nor " (.outline self.area most)))

  (defn #^ str title [self]
    "Return the words for a finding: its formula, unless it has a shorter name."
    (or self.name (.outline self)))

  (defn #^ (| str None) loss [self]
    "Return the sentence that says what cutting the formula short has cost, if anything."
    (when (< (min self.precision self.recall) 1)
      f"The {self.name} formula is cut short: precision {self.precision :.1%}, recall {self.recall :.1%}."))

  (defn #^ list describe [self]
    [(parts-grid "" [#((if (in self.name CLASSES) self.name "") (.outline self 12) self)]) (.loss self)])

  (defn #^ Any as-data [self]
    (plain-data (| (dfor name ["name" "probability" "quality" "support" "interval" "contribution" "pathways"
                               "findings" "precision" "recall"]
                         name (getattr self name))
                   {"region" (get (.as-data self.area) "formula")}))))


(defclass [(dataclass :frozen True :repr False :eq False :kw-only True)] Component [Part]
  "The situations that meet one type of `responses`, and the `bad`, `neutral` and `good` parts of them."
  #^ tuple responses
  #^ Part bad
  #^ Part neutral
  #^ Part good

  (defn #^ list describe [self]
    [(parts-grid f"The component that responds {self.name}"
                 (lfor [label part] (zip ["all" #* CLASSES] [self self.bad self.neutral self.good])
                       :if part.area
                       #(label (.outline part) part)))])

  (defn #^ Any as-data [self]
    (| (Part.as-data self) (plain-data (dfor name ["responses" #* CLASSES] name (getattr self name))))))


(defn #^ Component as-component [#^ Part whole #^ tuple responses #^ (get list Part) parts]
  "Return `whole` as the component for `responses`, with its bad, neutral and good `parts`."
  (setv [bad neutral good] parts)
  (Component #** (vars (replace whole :name (type-name responses)))
             :responses responses :bad bad :neutral neutral :good good))


(defn #^ str type-name [#^ tuple responses]
  "Return the words for a type of `responses`."
  (cond
    (= (len responses) 1) (cell-text (get responses 0))
    (all (gfor one responses (isinstance one #(int float))))
      f"{(cell-text (min responses))} to {(cell-text (max responses))}"
    True (listing responses 3)))


(defn #^ str interval-text [#^ (| tuple None) interval]
  "Return `interval` for a reader."
  (cond
    (is interval None) ""
    (= (get interval 1) Inf) "unknown"
    True (.join " to " (gfor end interval (cell-text (float end))))))


(defn #^ str folded [#^ str where #^ int width]
  "Return the formula `where` with long lines broken between conditions."
  (setv lines [])
  (for [line (.splitlines where)
        [i condition] (enumerate (.split line " and "))]
    (cond
      (= i 0) (.append lines condition)
      (> (+ (len (get lines -1)) (len f" and {condition}")) width) (.append lines f"  and {condition}")
      True (+= (get lines -1) f" and {condition}")))
  (.join "\n" lines))


(defn #^ Grid parts-grid [#^ str title #^ list rows]
  "Return the grid of `rows`, each a label, the words for where it is, and a part."
  (setv sampled (any (gfor [_ _ part] rows (is-not part.support None))))
  (Grid title
        ["" "where" "share" #* (if sampled ["rows" "quality" "95% interval"] ["quality"]) "adds"]
        (lfor [label where part] rows
              [label (folded where (if sampled 40 64)) (percent part.probability)
               #* (if sampled [part.support part.quality (interval-text part.interval)] [part.quality])
               part.contribution])))
