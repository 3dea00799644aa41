"The papers' own setting: six draw poker players become one who beats them all."

(import collections.abc [Callable]
        typing [Any]
        numpy :as np
        qo [assign-credit asymptote decide-many draw-poker leaf-count meta-strategy observe play-critic play-log
            poker-players probe quasi-optimize super-tree tournament]
        quasiopt.optimizing.episodes [Arena]
        quasiopt.optimizing.play-sources [backed]
        quasiopt.support.reports [Grid grid-text]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [trim])

(setv OPPONENTS ["rock" "bully" "bluffer"]
      TUTORS ["caller" "calculator" "bluffer"]
      LESSONS 8
      STEERING {"temper" True "position" 1})


(defn #^ None heading [#^ str text]
  "Start a step of the story."
  (print (+ "\n" text) :flush True))


(defn #^ Strategy limit-of [#^ Any learner #^ Arena table #^ Callable model #^ int seed]
  "Return the asymptote of the snapshots that `model` takes of `learner` as it practises at `table`."
  (setv snapshots [])
  (for [_ (range LESSONS)]
    (setv learner (.practice learner table 800 :seed seed))
    (.append snapshots (model learner)))
  (setv limit (asymptote snapshots))
  (print f"   They settle on {(- 1 limit.report.region.share) :.0%} of the space's volume. Elsewhere the last snapshot stands.")
  (Strategy "learner" table.space (trim (backed limit.root [(. snapshots [-1] root)]) table.space)))


(defn #^ list regions [#^ Strategy model #^ Any critic #^ int seed]
  "Return a row for the region where `model` wins most chips against the others, and one for where it loses most."
  (setv credit (assign-credit model :critic critic :situations critic.situations :budget critic.situations.size
                              :seed seed))
  (lfor [name label part sign] [#(model.name "good" credit.good 1) #("" "bad" credit.bad -1)]
        :setv found (max (gfor one part.findings :if (and (not one.name) (> (* sign one.quality) 0)) one)
                         :key (fn [one] (abs (* one.probability one.quality))) :default None)
        [name label #* (if found
                           [(.title found) f"{found.probability :.0%}" f"{found.quality :+.2f}"]
                           ["nowhere that play confirms" "" ""])]))


(defn #^ Any advice [#^ Strategy player #^ Arena table #^ int seed]
  "Return the meta-strategy of `player`, who may choose a table by its temper and move one place along it."
  (setv log (play-log player table :episodes 40_000 :seed seed)
        openings (dfor name [#* STEERING "result"] name (get (get log name) (= (get log "step") 0))))
  (meta-strategy (assign-credit openings :quality "result" :seed seed
                                :space (dfor name STEERING name (get table.space name)))
                 STEERING))


(defn #^ None run [* #^ int [seed 0]]
  "Model, merge, credit and combine the six players, and hold the result against each on fresh deals."
  (setv players (poker-players)
        table (draw-poker (dfor name OPPONENTS name (get players name))))
  (print f"Six players take turns in one seat of limit {table.name}.")
  (print "qo sees only what they do. Strength runs from 0 to 100: a pair is 25 to 76, and three of a kind 90 to 95.")

  (heading "1. Watch the bluffer, who is random, and probe the others.")
  (setv log (play-log (get players "bluffer") table :episodes 5000 :seed seed)
        model (fn [player [name None]] (probe player table.space :situations log :budget 1500 :name name :seed seed))
        models [(observe log :action "action" :space table.space :random True :unseen False :name "bluffer" :seed seed)
                #* (gfor name ["rock" "caller" "bully" "calculator"] (model (get players name) name))]
        seen (list (.rows (play-log (get players "caller") table :episodes 1000 :seed seed))))
  (print f"   bluffer: {(leaf-count (get models 0))} leaves from {log.size :,} decisions")
  (for [one (cut models 1 None)]
    (setv agreement (np.mean (= (decide-many one seen) (list (map (get players one.name) seen)))))
    (print f"   {one.name}: {(leaf-count one)} leaves from {one.report.queries :,} queries,"
           f"true to {agreement :.1%} of fresh decisions"))

  (heading f"2. Let the learner practise at another table, take {LESSONS} snapshots, and find where they lead.")
  (setv (get players "learner") (limit-of (get players "learner") (draw-poker (map players.get TUTORS)) model seed))
  (.append models (get players "learner"))
  (print f"   The asymptote has {(leaf-count (get models -1))} leaves, and plays for the learner from here on.")

  (heading "3. Merge the six into one tree.")
  (setv merged (super-tree models :rules "by-action"))
  (print f"   The Super Tree has {(leaf-count merged) :,} leaves, at a power of {merged.report.power :.3g}.")

  (heading "4. Replay decisions to find where each wins or loses chips against the others' choices.")
  (setv critic (play-critic players table :episodes 6000 :seed seed))
  (print (grid-text (Grid "" ["player" "" "where" "share" "chips"] (lfor one models row (regions one critic seed) row))))

  (heading "5. Combine them by play.")
  (setv best (quasi-optimize players :arena table :budget 45_000 :seed seed :name "combination"))
  (print f"   {(leaf-count best)} leaves from {best.report.episodes :,} hands. Its decisions come from")
  (print "  " (.join ", " (gfor [name share] (.items best.report.shares) f"{name} {share :.0%}")))

  (heading "6. Play all seven on the same fresh deals.")
  (print (tournament {best.name best #** players} table :deals 1000 :seed seed))

  (heading "7. Advise the combination where to sit. Quality is chips won in a hand.")
  (print (advice best table seed)))
