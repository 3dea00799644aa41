"Each input as a tree that is true to it in the situations that play really visits."

(import collections.abc [Callable]
        itertools [product]
        math [prod]
        typing [Any]
        numpy :as np
        quasiopt.modelling.logs.learning [learn]
        quasiopt.optimizing.episodes [Arena Chooser borrowed-globals]
        quasiopt.optimizing.play-choices [choice-tree]
        quasiopt.optimizing.play-ledgers [Ledger]
        quasiopt.tables.columns [Labels]
        quasiopt.trees.actions [UNDEFINED mix shares]
        quasiopt.trees.nodes [Node leaf]
        quasiopt.trees.routing [route]
        quasiopt.trees.sampling [situations-of]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [over]
        quasiopt.trees.walks [bare map-leaves])

(setv MOST-SITUATIONS 20_000
      TIMES-ASKED 4)


(defn #^ np.ndarray all-cells [#^ Space space]
  "Return every coded row of `space`, or none if there are too many."
  (if (or (any (gfor v space (= v.kind "real")))
          (> (prod (gfor v space (- v.high v.low -1))) MOST-SITUATIONS))
      (np.empty #(0 (len space)))
      (np.array (list (product #* (gfor v space [#* (range (int v.low) (+ (int v.high) 1))
                                                 #* (if (is v.missing None) [] [NaN])])))
                float)))


(defclass Survey []
  "The situations in which to ask the inputs: those `visited`, and then the rest of a small space.

  An action counts as `legal` in a situation if it ever was."

  (defn #^ None __init__ [self #^ Arena arena #^ Ledger ledger #^ np.random.Generator rng]
    (setv #^ dict found {}
          cells (all-cells arena.space))
    (for [number (.tolist (.most-visited ledger MOST-SITUATIONS rng))]
      (setv view (get ledger.views number))
      (.update (get (.setdefault found (cut view -1) #(number (set))) 1) (get view -1)))
    (setv unvisited (dfor [i situation] (enumerate (situations-of arena.space cells))
                          :if (not-in (tuple (.values situation)) found)
                          i situation)
          numbers (lfor [number _] (.values found) number)
          self.visited (len found)
          self.codes (np.vstack [(get (.codes ledger) numbers) (get cells (list unvisited))])
          self.situations [#* (map ledger.situation numbers) #* (.values unvisited)]
          self.legal [#* (gfor [_ legal] (.values found) (tuple (gfor a arena.actions :if (in a legal) a)))
                      #* (* [arena.actions] (len unvisited))])))


(defclass Model []
  "One input, with its `tree` on the arena's space and in the arena's names for actions."

  (defn #^ None __init__ [self #^ Arena arena #^ str name #^ Callable player]
    (setv self.arena arena
          self.name name
          self.chooser (Chooser arena player name)
          #^ Any self.tree None)
    (when (and (isinstance player Strategy)
               (all (gfor v player.space (= v.kind (. arena space [v.name] kind)))))
      (setv self.tree (map-leaves (fn [old] (leaf (.translated self old.action)))
                                  (. (over player arena.space) tree)))))

  (defn #^ Any translated [self #^ Any action]
    "Return a leaf's `action` in the arena's names."
    (if (is action UNDEFINED)
        action
        (match (list (.items (.options self.chooser action self.arena.actions)))
          [[only _]] only
          several (mix several))))

  (defn #^ list answers [self #^ Survey survey]
    "Return what the input does in each situation of `survey`, or None where an unvisited one makes it fail."
    (defn #^ Any answer [#^ int row]
      (setv given (self.chooser.ask (dict (get survey.situations row))))
      (if (is given UNDEFINED) given (.settle self.chooser given (get survey.legal row))))
    (defn #^ Any attempt [#^ int row]
      ;; A situation that play never reached may be one that cannot arise.
      (try (answer row) (except [Exception] None)))
    [#* (map answer (range survey.visited)) #* (map attempt (range survey.visited (len survey.codes)))])

  (defn #^ bool allows? [self #^ Survey survey #^ list answers]
    "Tell whether the tree can give each of `answers`."
    (setv [ends places] (route (Strategy self.name self.arena.space self.tree) survey.codes)
          possible (lfor end ends (dict (shares end.action))))
    (all (gfor [place answer] (zip (.tolist places) answers) (or (is answer None) (in answer (get possible place))))))

  (defn #^ float fidelity [self #^ list views]
    "Return the share of `views` in which the tree allows what the input does."
    (setv own (Chooser self.arena (Strategy self.name self.arena.space self.tree))
          situation (fn [view] (dict (zip self.arena.space.names view))))
    (with [(borrowed-globals)]
      (setv misses (sum (gfor view views
                              (not-in (.choose self.chooser (situation view) (get view -1))
                                      (.options own (own.ask (situation view)) (get view -1)))))))
    (- 1 (/ misses (max 1 (len views)))))

  (defn #^ None study [self #^ Survey survey #^ int seed]
    "Make the tree anew, unless it already does as the input does throughout `survey`."
    (with [(borrowed-globals seed)]
      (setv asked [(.answers self survey)])
      (when (and self.tree (.allows? self survey (get asked 0)))
        (return))
      (.append asked (.answers self survey))
      (when (setx chancy (!= (get asked 0) (get asked 1)))
        (.extend asked (gfor _ (range 2 TIMES-ASKED) (.answers self survey)))))
    (setv [rows given] (zip #* (gfor answers (if chancy asked (cut asked 1))
                                     [row answer] (enumerate answers)
                                     :if (is-not answer None)
                                     #(row answer)))
          places (dfor [i answer] (enumerate (dict.fromkeys given)) answer i)
          codes (get survey.codes (list rows))
          labels (Labels (list places) (np.array (lfor answer given (get places answer))))
          self.tree (if chancy
                        (bare (. (learn self.arena.space codes labels :random True :seed seed) root))
                        (exact-tree self.arena.space codes labels)))))


(defn #^ Node exact-tree [#^ Space space #^ np.ndarray codes #^ Labels answers]
  "Return a tree that gives every one of `answers`. A learner would take a player's oddities for noise."
  (choice-tree space codes (- 1.0 (get (np.eye (len answers.values)) answers.places)) (np.ones (len codes)) 0.0
               (list (map leaf answers.values))))
