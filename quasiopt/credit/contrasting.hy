"Contrasting features of two components or parts, and where one strategy beats another."

(import collections.abc [Iterator]
        dataclasses [dataclass]
        typing [Any]
        numpy :as np
        quasiopt.credit.evidence [held-out]
        quasiopt.credit.exact [exact-credit]
        quasiopt.credit.parts [Part interval-text parts-grid]
        quasiopt.credit.sampled [sampled-credit]
        quasiopt.credit.searching [Bounds]
        quasiopt.credit.surveys [Audit Survey audit-leaves consult weighted]
        quasiopt.credit.wishes [wished]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.merging.critics [Critic Population answer-by-goal goal-weights seeded]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Report cell-text]
        quasiopt.trees.actions [UNDEFINED Mix likeliest mix shares action-key]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Leaf leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.unifying [common-space over unify]
        quasiopt.trees.walks [leaves])

(setv TERMS #("positive" "negative" "cheaper"))


(defclass [(dataclass :frozen True :repr False :eq False)] Contrast [Report]
  "Where the first of two strategies is `better`, `worse` and `level`. Quality here is the first's less the second's.

  It unpacks as the positive terms: the sympy Booleans for where each of the two wins."
  #^ (get tuple #(str str)) names
  #^ float difference
  #^ (| tuple None) interval
  #^ Part better
  #^ Part worse
  #^ Part level
  #^ str source
  #^ (get tuple #(str ...)) notes

  (defn #^ (get Iterator Any) __iter__ [self]
    (iter [self.better.region self.worse.region]))

  (defn #^ list describe [self]
    (setv [first second] self.names
          sampled (is-not self.level.support None)
          rows (lfor [label part] [#(f"{first} wins" self.better) #(f"{second} wins" self.worse)]
                     :if part.area
                     one (if sampled part.findings [part])
                     #(label (if sampled (.title one) (.outline one)) one)))
    [(+ f"{first} less {second}: {(cell-text self.difference)}"
        (if sampled f" ({(interval-text self.interval)})" "")
        f", from {self.source}.")
     (if rows
         (parts-grid "" [#* rows #* (if self.level.probability [#("neither" "elsewhere" self.level)] [])])
         "Neither is confirmed to win anywhere.")
     #* self.notes]))


(defn #^ Any contrast [#^ Any a #^ Any b #^ str [terms "positive"] * #^ str [view "generalised"]
                       #^ Any [critic None] #^ Any [situations None] #^ Any [budget None] #^ Any [weights None]
                       #^ int [seed 0]]
  "Return the contrasting features of `a` and `b`: two components, parts or findings, or two strategies.

  In \"positive\" `terms` this is a pair of sympy Booleans, what each feature holds alone. In
  \"negative\" terms it is one, what they share. \"cheaper\" takes whichever has fewer comparisons.
  `view` is that of the features, or \"exact\" for the regions.

  Two strategies are judged by `critic` in the same situations, or else by their leaves' :quality.
  The positive terms are where each wins, and come as a report. The negative are where neither does."
  (when (not-in terms TERMS)
    (raise (QoError f"A contrast has no {terms !r} terms. {(suggestion terms TERMS)}")))
  (match #(a b)
    [(Part) (Part)]
      (do (setv [first second] (on-one-space (lfor part [a b] (if (= view "exact") part.area (.view part view))))
                alone [(- first second) (- second first)]
                shared (& first second)
                #^ Any positive None))
    _ :if (and (callable a) (callable b))
      (setv positive (duel (checked-strategy a) (checked-strategy b) critic situations budget weights (seeded seed))
            alone [positive.better.area positive.worse.area]
            shared positive.level.area)
    _ (raise (QoError (+ "Contrast two strategies, or two parts of a credit, such as its .bad and .good or two of "
                         f"its .components. These are a {(. (type a) __name__)} and a {(. (type b) __name__)}."))))
  (if (or (= terms "negative")
          (and (= terms "cheaper") (< shared.comparisons (sum (gfor area alone area.comparisons)))))
      shared.formula
      (or positive (tuple (gfor area alone area.formula)))))


(defn #^ (get list Region) on-one-space [#^ (get list Region) areas]
  "Return `areas` over the space that holds all of theirs."
  (setv space (common-space (lfor area areas area.space)))
  (lfor area areas
        (if (= area.space space)
            area
            (region-where space (. (over area.membership space) root) (fn [end] (is end.action True))))))


(defn #^ Leaf paired [#^ (get tuple #(Leaf ...)) ends #^ Any weights]
  "Return the leaf that holds the actions of both `ends`, with the difference in quality if both tell theirs."
  (when (any (gfor one ends (is (likeliest one.action) UNDEFINED)))
    (return (leaf UNDEFINED)))
  (setv [mine theirs] (gfor one ends (shares (if (isinstance one.action Mix) one.action (likeliest one.action))))
        stated (lfor one ends
                     :setv by-goal (answer-by-goal (.note one "quality"))
                     :if by-goal
                     (@ (goal-weights (list by-goal) weights) (list (.values by-goal)))))
  (leaf (mix (gfor [x p] mine [y q] theirs #(#(x y) (* p q))))
        :quality (if (= (len stated) 2) (- #* stated) None)))


(defn #^ (| Survey Audit) judged-pairs [#^ Strategy both #^ Population population #^ Critic critic
                                        #^ np.random.Generator rng]
  "Return what `critic` says of each first action of `both` less the second. Equal actions cost no call."
  (defn #^ float difference [#^ dict situation #^ tuple actions]
    (if (= #* (map action-key actions))
        0.0
        (float (- #* (.weigh critic (np.array (lfor action actions (.ask critic (dict situation) action))))))))
  (when (< critic.budget 2)
    (raise (QoError "A contrast needs a budget of at least 2 calls.")))
  (setv found (consult both (Critic difference (if (< critic.budget Inf) (// critic.budget 2) None))
                       population None rng))
  (._replace found :source f"{critic.calls :,} calls of the critic"))


(defn #^ Contrast duel [#^ Strategy a #^ Strategy b #^ Any critic #^ Any situations #^ Any budget #^ Any weights
                        #^ np.random.Generator rng]
  "Return where `a` beats `b` and where it loses."
  (when (and (is critic None) (not (any (gfor one (leaves a.tree) (is-not (.note one "quality") None)))))
    (raise (QoError f"The leaves of {a.name !r} have no :quality. Give a :critic to judge the two by.")))
  (setv [first second] (unify [a b])
        #^ Space space first.space
        both (Strategy f"{first.name} and {second.name}" space
                       (overlay [first.tree second.tree] (fn [ends] (paired ends (if critic None weights)))
                                (Meter "Laying one strategy over the other")))
        population (Population space situations)
        found (if (is critic None)
                  (audit-leaves both population None)
                  (judged-pairs both population (Critic critic budget weights) rng))
        credit (if (isinstance found Audit)
                   (exact-credit (weighted found found.ledger.model) (get found.ledger.quality.T 0) both.name
                                 (wished :boundaries #(0 0)))
                   (sampled-credit found (get found.qualities.T 0) both.name (wished)
                                   :held (held-out (len found.codes) rng) :bounds (Bounds 0.0 0.0 False))))
  (Contrast #(first.name second.name) credit.quality credit.interval credit.good credit.bad credit.neutral
            credit.source credit.notes))
