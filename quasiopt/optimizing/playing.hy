"The Quasi-Optimizer with no critic but the game itself.

Splicing strategies changes which situations arise, so credit and selection are repeated under the
current combination. Each change must then win on deals that had no part in making it."

(import collections.abc [Callable Iterator Sequence]
        typing [Any]
        numpy :as np
        quasiopt.merging.simplifying [simplify]
        quasiopt.optimizing.episodes [Arena Dealer Episode checked-arena named-players play-out whole]
        quasiopt.optimizing.play-choices [choice-tree]
        quasiopt.optimizing.play-critics [Verdict doubts extended judge]
        quasiopt.optimizing.play-ledgers [WINDOW Ledger Line]
        quasiopt.optimizing.play-margins [Winnings forks results-of rival-results winnings]
        quasiopt.optimizing.play-models [FEW-VIEWS MOST-SITUATIONS Model Survey backed habits]
        quasiopt.optimizing.play-reports [PlayReport Round]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [QoError]
        quasiopt.support.progress [task]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.routing [route]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [trim])

(setv USUAL-BUDGET 100_000
      ;; The shares of the budget spent by the end of the opening, of each round, and of the last trial.
      OPENING 0.03
      ROUNDS [0.07 0.14 0.25 0.40 0.59 0.82]
      LAST-TRIAL 0.87
      STEPS-A-BATCH 40_000
      ;; At most this many decisions of an episode are tried another way, and fewer in those tries.
      FORKS [2.0 0.7 0.3]
      ;; A cut must earn this share of what the combination is expected to gain.
      PRICE 0.0003)


(defclass Contender []
  "The state of one optimization by play."

  (defn #^ None __init__ [self #^ Arena arena #^ dict players #^ int budget #^ int seed #^ (| int None) jobs
                          #^ Callable advance]
    (setv self.arena arena
          self.players players
          self.budget budget
          self.jobs jobs
          self.advance advance
          self.dealer (Dealer arena.seats seed "optimizing")
          self.rng (np.random.default-rng seed)
          self.ledger (Ledger arena)
          self.models (lfor [name player] (.items players) (Model arena name player))
          self.surveyed 0
          self.verdict (Verdict #* (np.zeros #(2 0 (len arena.actions))))
          self.spent 0
          self.steps 0
          self.slips (dict.fromkeys players 0)))

  (defn #^ (get list Episode) paid [self #^ (get list Episode) episodes]
    "Count `episodes` against the budget, and return them."
    (+= self.spent (len episodes))
    (+= self.steps (sum (gfor episode episodes (len episode.views))))
    (self.advance (len episodes))
    episodes)

  (defn #^ (get Iterator list) batches [self #^ float share #^ int cost]
    "Yield the starts of fresh deals until `share` of the budget is spent. A start may `cost` so many episodes."
    (setv seats (len self.arena.seats)
          least 2)
    (while (setx deals (max least (min (// (- (int (* share self.budget)) self.spent) (* cost seats))
                                       (+ 1 (// (* STEPS-A-BATCH self.spent) (* seats (max self.steps 1))))))
                       )
      (yield (.deal self.dealer deals))
      (setv least 0)))

  (defn #^ Strategy strategy [self #^ Node tree]
    "Return `tree` as a player."
    (Strategy "The combination" self.arena.space tree))

  (defn #^ (get list Episode) play [self #^ str name #^ Callable player #^ Sequence starts]
    "Return the episodes of `player` from `starts`."
    (.paid self (play-out self.arena name player starts self.jobs)))

  (defn #^ np.ndarray rival [self #^ str name #^ Callable player #^ (get list Episode) episodes]
    "Return what `player` wins on the deals of `episodes`."
    (setv [results played] (rival-results self.arena name player episodes self.jobs))
    (.paid self played)
    results)

  (defn #^ (get dict #(str np.ndarray)) open [self]
    "Return what each input wins on the same deals, and note where they go."
    (setv #^ dict results (dfor name self.players name []))
    (for [view self.arena.views]
      (.number self.ledger view 0))
    (for [starts (.batches self OPENING (len self.players))
          [name player] (.items self.players)
          episode (.play self name player starts)]
      (.append (get results name) episode.result)
      (+= (get self.slips name) episode.slips)
      (for [view (if (< (len self.ledger.views) MOST-SITUATIONS) episode.views [])]
        (.number self.ledger view (min 1 (/ WINDOW (len episode.views))))))
    (when (not self.ledger.views)
      (raise (QoError f"The player never had a move in {self.spent :,} episodes of {self.arena.name}.")))
    (.sort self.models :key (fn [model] (- (sum (get results model.name)))))
    (dfor [name won] (.items results) name (np.array won)))

  (defn #^ None study [self]
    "Bring the models up to date with the views on record, and draw from them the `sources` of actions."
    (setv count (len self.ledger.views))
    (when (if (< count FEW-VIEWS) (> count self.surveyed) (> count (* 3 self.surveyed)))
      (setv survey (Survey self.arena self.ledger self.rng)
            self.surveyed count)
      (for [model self.models]
        (.study model survey (int (.integers self.rng (** 2 30)))))
      (setv own (lfor model self.models (habits model))
            usual (lfor trees own (get trees 0))
            self.sources (lfor tree [#* usual #* (gfor trees own tree (cut trees 1 None) tree)]
                               (.strategy self (trim (backed tree usual) self.arena.space)))
            self.known-offers (np.empty #(0 (len self.sources)) np.intp))))

  (defn #^ np.ndarray taken [self #^ Strategy strategy #^ int [first 0]]
    "Return the number of the action of `strategy` in each view from `first` on, or -1 for none."
    (setv [ends places] (route strategy (cut (.codes self.ledger) first None)))
    (get (np.array (lfor end ends (.get self.ledger.order end.action -1))) places))

  (defn #^ np.ndarray offers [self]
    "Return the number of the action of each source in each view, or -1 if it is not legal there."
    (setv known (len self.known-offers))
    (when (< known (len self.ledger.views))
      (setv actions (np.column-stack (lfor source self.sources (.taken self source known)))
            self.known-offers (np.vstack [self.known-offers
                                          (np.where (np.take-along-axis (.legal self.ledger known) actions 1) actions -1)])))
    self.known-offers)

  (defn #^ np.ndarray offered [self]
    "Tell, for each view and action, whether some input offers it."
    (setv offers (.offers self)
          found (np.zeros #((len offers) (+ (len self.arena.actions) 1)) bool))
    (np.put-along-axis found offers True 1)
    (get found #(... (slice -1))))

  (defn #^ None explore [self #^ Strategy player #^ (get list Episode) episodes #^ int allowance]
    "Put `episodes` on record, and play up to `allowance` more that take another action where the choice is open."
    (setv ledger self.ledger
          lines (lfor episode episodes
                      :setv spare (- (len episode.views) WINDOW)
                      :setv first (if (> spare 0) (int (.integers self.rng (+ spare 1))) 0)
                      (.record ledger episode first (+ first WINDOW))))
    (for [most FORKS]
      (setv chosen (.forkings self lines most allowance)
            played (iter (.paid self (forks self.arena player.name player
                                            (lfor [line step others] chosen action others #(line.episode step action))
                                            self.jobs)))
            lines [])
      (for [[line step others] chosen]
        (setv tries (lfor _ others (.record ledger (next played) step line.last)))
        (.pair ledger [(+ line.place (- step line.first)) #* (gfor one tries one.place)])
        (.extend lines tries))
      (-= allowance (len lines))))

  (defn #^ list forkings [self #^ (get list Line) lines #^ float most #^ int allowance]
    "Return some (line, step, other actions on offer), drawn by how open the choice is, about `most` to a line."
    (setv steps (lfor [i line] (enumerate lines)
                      step (range (max line.first (len line.episode.start.script))
                                  (min line.last (len line.episode.views)))
                      #(i step (get self.ledger.step-views (+ line.place (- step line.first))))))
    (when (not steps)
      (return []))
    (setv offered (.offered self)
          [owners _ views] (np.transpose steps)
          chances (get (doubts (extended self.verdict (len offered)) offered) views)
          draws (* (.random self.rng (len steps)) (np.maximum 1 (/ (get (np.bincount owners chances) owners) most)))
          drawn (np.flatnonzero (< draws chances))
          chosen [])
    (for [[k row] (zip (.tolist drawn) (.tolist (get offered (get views drawn))))]
      (setv [i step _] (get steps k)
            line (get lines i)
            others (lfor [action on-offer] (zip self.arena.actions row)
                         :if (and on-offer (!= action (get line.episode.actions step)))
                         action))
      (-= allowance (len others))
      (when (< allowance 0)
        (break))
      (.append chosen #(line step others)))
    chosen)

  (defn #^ Winnings trial [self #^ Node candidate #^ Node holder #^ float share #^ bool learn]
    "Return the margin of `candidate` over `holder` on fresh deals. With `learn`, also gather evidence on them."
    (setv [player rival] (map self.strategy [candidate holder])
          margins [])
    (for [starts (.batches self share (if learn 4 2))]
      (setv episodes (.play self player.name player starts))
      (.append margins (if (is candidate holder)
                           (np.zeros (len starts))
                           (- (results-of episodes) (.rival self rival.name rival episodes))))
      (when learn
        (.explore self player episodes (max (len starts) (- (int (* share self.budget)) self.spent)))))
    (winnings (np.concatenate margins) (len self.arena.seats)))

  (defn #^ np.ndarray losses [self #^ np.ndarray regrets]
    "Return what each source loses in each view. An illegal action loses more than any other."
    (np.take-along-axis (np.column-stack [regrets (+ (.max regrets 1) (.mean regrets) 1e-12)]) (.offers self) 1))

  (defn #^ Node select [self #^ Node holder #^ float caution]
    "Return the combination that the critic favours. It leaves `holder` only for `caution` standard errors."
    (.study self)
    (setv offered (.offered self)
          self.verdict (judge self.ledger offered self.verdict self.rng)
          [regrets errors] self.verdict
          held (= (get (.taken self (.strategy self holder)) #(... None)) (np.arange (len self.arena.actions)))
          losses (.losses self (np.where held (- regrets (* caution (np.nan-to-num errors :posinf 0))) regrets))
          rows (.most-visited self.ledger MOST-SITUATIONS self.rng (np.flatnonzero (np.ptp losses 1)))
          visits (+ (get (np.array self.ledger.visits) rows) 0.1)
          losses (- (get losses rows) (.min (get losses rows) 1 :keepdims True)))
    (choice-tree self.arena.space (get (.codes self.ledger) rows) losses visits (* PRICE (.min (@ visits losses)))
                 (lfor source self.sources source.root) {}))

  (defn #^ (get tuple #(Node (get list Round))) improve [self]
    "Return the last combination that won its trial, and the account of each trial."
    (.study self)
    (setv holder (. self sources [0] root)
          candidate holder
          caution 0.0
          rounds [])
    (for [share [#* ROUNDS LAST-TRIAL]]
      (setv margin (.trial self candidate holder share (< share LAST-TRIAL)))
      (when (is-not candidate holder)
        (.append rounds (Round self.spent margin (> margin.mean 0))))
      (cond
        (> margin.mean 0) (do (setv holder candidate)
                              (.age self.ledger))
        (< (+ margin.mean margin.error) 0) (+= caution 0.5))
      (when (< share LAST-TRIAL)
        (setv candidate (.select self holder caution))))
    #(holder rounds))

  (defn #^ (get tuple #(np.ndarray (get dict #(str np.ndarray)))) finish [self #^ Node tree]
    "Return what `tree` and each input win on the deals that the rest of the budget buys."
    (setv player (.strategy self tree)
          batches (lfor starts (.batches self 1.0 (+ (len self.players) 1))
                        :setv episodes (.play self player.name player starts)
                        [(results-of episodes)
                         #* (gfor [name rival] (.items self.players) (.rival self name rival episodes))])
          [own #* theirs] (np.concatenate batches 1))
    #(own (dict (zip self.players theirs))))

  (defn #^ (get dict #(str float)) shares [self #^ Strategy result]
    "Return the share of the visits on record at which `result` follows each input."
    (setv [ends places] (route result (.codes self.ledger))
          visits (np.bincount places self.ledger.visits (len ends)))
    (dfor name self.players
          name (float (/ (@ visits (lfor end ends (= (.note end "from") name))) (.sum visits)))))

  (defn #^ Model best-input [self #^ (get dict #(str np.ndarray)) results]
    "Return the input with the best `results`. Among those that they cannot tell apart, the critic decides."
    (setv best (max (.values results) :key np.mean)
          regrets (. (extended self.verdict (len self.ledger.views)) regrets)
          lost (dict (zip self.models (@ (np.array self.ledger.visits) (.losses self regrets)))))
    (min (gfor model self.models
               :if (<= (. (winnings (- best (get results model.name)) (len self.arena.seats)) low) 0)
               model)
         :key lost.__getitem__)))


(defn #^ Strategy optimize-by-play [#^ Any players #^ Arena arena
                                    * #^ (| int None) [budget None] #^ int [seed 0] #^ (| int None) [jobs None]
                                    #^ str [name "quasi-optimum"]]
  "Return the combination of `players` that wins most in `arena`, found in at most `budget` episodes.

  If fresh deals do not show it to beat every input, the result is the best input."
  (setv named (named-players players)
        seats (len (. (checked-arena arena) seats))
        episodes (whole "budget" (if (is budget None) USUAL-BUDGET budget) (* 100 seats (+ (len named) 1))))
  (with [advance (task "Optimizing by play" episodes)
         _ (uncollected)]
    (setv contender (Contender arena named episodes seed jobs advance)
          opening (.open contender)
          [tree rounds] (.improve contender)
          [own theirs] (.finish contender tree)))
  (setv margins (dfor [one won] (.items theirs) one (winnings (- own won) seats))
        gained (all (gfor margin (.values margins) (> margin.low 0)))
        best (.best-input contender (dfor one named one (np.concatenate [(get opening one) (get theirs one)])))
        result (.strategy contender (if gained tree (get (habits best) 0))))
  (Strategy name arena.space (if gained (. (simplify result :notes ["from"]) root) best.tree)
            (PlayReport arena.name gained best.name (winnings own seats) margins
                        (| (dict.fromkeys named 0.0) (.shares contender result)) {} contender.slips
                        rounds (// (len own) seats) contender.spent)))
