"What the inputs offer in each view on record, and the selection among their offers."

(import collections.abc [Sequence]
        functools [reduce]
        numpy :as np
        quasiopt.optimizing.episodes [Arena]
        quasiopt.optimizing.play-choices [choice-tree]
        quasiopt.optimizing.play-critics [Verdict]
        quasiopt.optimizing.play-ledgers [Ledger]
        quasiopt.optimizing.play-models [MOST-SITUATIONS Model Survey]
        quasiopt.trees.actions [UNDEFINED likeliest shares]
        quasiopt.trees.nodes [Node leaf]
        quasiopt.trees.routing [route]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [leaves map-leaves trim])

;; Up to this many views, the models are checked whenever there is a new one. Past it, when they have tripled.
(setv FEW-VIEWS 4000
      ;; An action that a random player takes less often than this is not counted as on offer.
      LEAST-SHARE 0.03
      ;; A cut must earn this share of what the selection is expected to gain.
      PRICE 0.0007)


(defn #^ (get list Node) habits [#^ Model model]
  "Return trees with no chance in them, that between them take every action that `model` offers.

  The first takes its likeliest. Each leaf notes whom it is from."
  (setv offers (dfor end (leaves model.tree)
                     end (or (lfor [action share] (shares end.action) :if (>= share LEAST-SHARE) action)
                             [(likeliest end.action)])))
  (defn #^ Node habit [#^ int nth]
    (map-leaves (fn [end] (leaf (get (cut (get offers end) (+ nth 1)) -1) :from model.name)) model.tree :reduce True))
  (list (map habit (range (max (map len (.values offers)))))))


(defn #^ Node backed [#^ Node tree #^ (get Sequence Node) others]
  "Return `tree`, going on as the first of `others` that has an action wherever it has none."
  (reduce (fn [first next] (map-leaves (fn [end] (if (is end.action UNDEFINED) next end)) first)) others tree))


(defclass Sources []
  "The `trees` that a combination is spliced from: the usual habit of each of `models`, and then the rarer ones."

  (defn #^ None __init__ [self #^ Arena arena #^ (get list Model) models #^ Ledger ledger #^ np.random.Generator rng]
    (setv self.arena arena
          self.models models
          self.ledger ledger
          self.rng rng)
    (.study self))

  (defn #^ None study [self]
    "Make the models true to the inputs in the views on record, and draw the trees from them."
    (setv survey (Survey self.arena self.ledger self.rng))
    (for [model self.models]
      (.study model survey (int (.integers self.rng (** 2 30)))))
    (setv own (list (map habits self.models))
          usual (lfor trees own (get trees 0))
          self.trees (lfor tree [#* usual #* (gfor trees own tree (cut trees 1 None) tree)]
                           (Strategy "source" self.arena.space (trim (backed tree usual) self.arena.space)))
          self.studied (len self.ledger.views)
          self.known-offers (np.empty #(0 (len self.trees)) np.intp)))

  (defn #^ None refresh [self]
    "Study the inputs again if play has gone to enough new places."
    (setv count (len self.ledger.views))
    (when (> count (* self.studied (if (< count FEW-VIEWS) 1 3)))
      (.study self)))

  (defn #^ np.ndarray taken [self #^ Strategy strategy #^ int [first 0]]
    "Return the number of the action of `strategy` in each view from `first` on, or -1 for none."
    (setv [ends places] (route strategy (cut (.codes self.ledger) first None)))
    (get (np.array (lfor end ends (.get self.ledger.order end.action -1))) places))

  (defn #^ np.ndarray offers [self]
    "Return the number of the action of each tree in each view, or -1 if it is not legal there."
    (setv known (len self.known-offers))
    (when (< known (len self.ledger.views))
      (setv actions (np.column-stack (lfor tree self.trees (.taken self tree known)))
            legal (np.take-along-axis (.legal self.ledger known) actions 1)
            self.known-offers (np.vstack [self.known-offers (np.where legal actions -1)])))
    self.known-offers)

  (defn #^ np.ndarray offered [self]
    "Tell, for each view and action, whether some input offers it."
    (setv offers (.offers self)
          found (np.zeros #((len offers) (+ (len self.arena.actions) 1)) bool))
    (np.put-along-axis found offers True 1)
    (get found #(... (slice -1))))

  (defn #^ np.ndarray losses [self #^ np.ndarray regrets]
    "Return what each tree loses in each view. An illegal action loses more than any other."
    (setv worst (+ (.max regrets 1) (.mean (np.abs regrets)) 1e-12))
    (np.take-along-axis (np.column-stack [regrets worst]) (.offers self) 1))

  (defn #^ Node select [self #^ Verdict verdict #^ Strategy holder #^ float caution]
    "Return the splice with the least regret in the views really visited.

    It leaves the action of `holder` only for a gain of `caution` standard errors."
    (setv held (= (get (.taken self holder) #(... None)) (np.arange (len self.arena.actions)))
          losses (.losses self (- verdict.regrets (* held caution (np.nan-to-num verdict.errors :posinf 0))))
          rows (.most-visited self.ledger MOST-SITUATIONS self.rng (np.flatnonzero (np.ptp losses 1)))
          stakes (- (get losses rows) (.min (get losses rows) 1 :keepdims True))
          visits (get (np.array self.ledger.visits) rows))
    (choice-tree self.arena.space (get (.codes self.ledger) rows) stakes (+ visits 0.1)
                 (* PRICE (.min (@ visits stakes))) (lfor tree self.trees tree.root))))
