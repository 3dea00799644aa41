"Combining an ensemble's members one after another, for many situations at once.

A tally has one row of state for each situation: the ballots cast, or the scores so far."

(import collections.abc [Callable Sequence]
        functools [cached-property]
        typing [Any]
        numpy :as np
        quasiopt.support.limits [check-time]
        quasiopt.trees.actions [UNDEFINED action-key action-order likeliest spelling-key]
        quasiopt.trees.combiners [Combiner addends chosen linked outcomes rounds])

;; A score that no later member can overturn.
(setv SETTLED 1e30
      BALLOTS-AT-ONCE 100_000)


(defclass Tally []
  "The action of each member in turn. It is made from a list, for each member, of its leaves' actions.

  Actions with an equal `key` count as one."

  (defn #^ None __init__ [self #^ (get Sequence Sequence) members #^ Callable key]
    (setv distinct (dfor actions members action actions (key action) action)
          self.actions (sorted (.values distinct) :key action-order)
          codes (dfor [code action] (enumerate self.actions) (key action) code)
          self.kind (np.min-scalar-type (len codes))
          self.tables (lfor actions members (np.array (lfor action actions (get codes (key action))) self.kind))))

  (defn #^ np.ndarray start [self #^ int count]
    "Return `count` rows of state before any member has acted."
    (np.zeros #(count (len self.tables)) self.kind))

  (defn #^ None add [self #^ np.ndarray states #^ int member #^ np.ndarray places]
    "Bring into each row of `states` the action of `member` at that row's place among its leaves."
    (setv (get states #(... member)) (.take (get self.tables member) places)))

  (defn #^ None settle [self #^ np.ndarray states #^ int done]
    "Make equal those `states` that must end alike, now that `done` members have acted.")

  (defn #^ (get tuple #(Any np.ndarray)) outcomes [self #^ np.ndarray states]
    "Return some actions, and the place among them of the action that each of the final `states` gives."
    (raise NotImplementedError)))


(defclass Calls [Tally]
  "The tally that ends in a call of `function` on the list of the members' actions."

  (defn #^ None __init__ [self #^ Callable function #^ (get Sequence Sequence) members]
    (.__init__ (super) members spelling-key)
    (setv self.function function))

  (defn #^ (get tuple #(Any np.ndarray)) outcomes [self #^ np.ndarray states]
    #((lfor row states :do (check-time) (self.function (lfor code (.tolist row) (get self.actions code))))
      (np.arange (len states)))))


(defclass Ballots [Tally]
  "The tally of a vote."

  (defn #^ None __init__ [self #^ (get Sequence Sequence) members]
    (.__init__ (super) (lfor actions members (list (map likeliest actions))) action-key)
    ;; No ballot has the code after the last. Before 2.2, numpy crashes on comparing unsigned ballots with -1.
    (setv self.abstention (.index [#* self.actions UNDEFINED] UNDEFINED)))

  (defn #^ tuple standings [self #^ np.ndarray ballots]
    "Sort each row of `ballots`, and return its leader and the leader's margin."
    (.sort ballots :axis 1 :kind "stable")
    (setv places (np.arange (get ballots.shape 1) :dtype np.int32)
          starts (* places (!= ballots (np.roll ballots 1 :axis 1)))
          counts (* (- (+ places 1) (np.maximum.accumulate starts :axis 1)) (!= ballots self.abstention))
          leader (np.take-along-axis ballots (np.argmax counts :axis 1 :keepdims True) :axis 1))
    #((.ravel leader) (- (.max counts :axis 1) (.max (* counts (!= ballots leader)) :axis 1))))

  (defn #^ None settle [self #^ np.ndarray states #^ int done]
    (setv [leader margin] (.standings self (get states #(... (slice done))))
          won (> margin (- (len self.tables) done)))
    (setv (get states #(won (slice done))) (get leader #(won None))))

  (defn #^ (get tuple #(Any np.ndarray)) outcomes [self #^ np.ndarray states]
    (setv blocks (np.array-split states (+ 1 (// states.size BALLOTS-AT-ONCE))))
    #(self.actions (np.concatenate (lfor block blocks (get (.standings self block) 0))))))


(defclass Scores [Tally]
  "The tally of a sum or a mean."

  (defn #^ None __init__ [self #^ Combiner how #^ (get Sequence Sequence) members]
    (setv self.how how
          numbers (addends how (lfor actions members action actions action))
          width (get numbers.shape 1)
          self.tables (np.split numbers (cut (np.cumsum (list (map len members))) -1))
          self.rounds (rounds how (* width (len members)))
          self.columns (lfor i (range (len members))
                             :setv column (% (* i width) (len how.start))
                             (slice column (+ column width)))))

  (defn #^ np.ndarray start [self #^ int count]
    (np.tile self.how.start #(count 1)))

  (defn #^ None add [self #^ np.ndarray states #^ int member #^ np.ndarray places]
    (+= (get states #(... (get self.columns member))) (.take (get self.tables member) places :axis 0)))

  (defn [cached-property] #^ np.ndarray swings [self]
    "The least and the most that the members from each one on can add to each score, rounding included."
    (setv ends (np.zeros #((+ (len self.tables) 1) 2 (len self.how.start))))
    (for [[i table] (enumerate self.tables)]
      (setv (get ends #(i ... (get self.columns i))) [(.min table :axis 0) (.max table :axis 0)]))
    (setv largest (+ (abs self.how.start) (.sum (abs ends) :axis #(0 1)))
          slack (* 4 (len ends) (. (np.finfo self.how.start.dtype) eps) (+ 1 largest)))
    (+ (cut (np.cumsum (cut ends None None -1) :axis 0) None None -1) [(- slack) slack]))

  (defn #^ np.ndarray winners [self #^ np.ndarray totals]
    "Return the place of the class that each row of `totals` gives."
    (chosen self.how (linked self.how (.astype totals self.how.start.dtype) self.rounds)))

  (defn #^ None settle [self #^ np.ndarray states #^ int done]
    (setv [least most] (get self.swings done))
    (when (and self.how.outputs (not self.how.several-outputs) (not (.any (np.isnan least))))
      (setv leader (.winners self (+ states (/ (+ least most) 2)))
            favoured (= leader (if (= (len least) 1) 1 (np.arange (len least))))
            won (& (.ravel (= leader (.winners self (+ states (np.where favoured least most)))))
                   (.all (= states states) :axis 1))
            settled (np.where favoured SETTLED (- SETTLED)))
      ;; A link may level off, so that even the extreme score does not give the leader.
      (&= won (.ravel (= leader (.winners self settled))))
      (setv (get states won) (get settled won))))

  (defn #^ (get tuple #(Any np.ndarray)) outcomes [self #^ np.ndarray states]
    (outcomes self.how states self.rounds)))


(defn #^ Tally tally [#^ Combiner how #^ (get Sequence Sequence) members]
  "Return the tally by which `how` combines `members`, each a list of its leaves' actions."
  (if (= how.name "vote") (Ballots members) (Scores how members)))
