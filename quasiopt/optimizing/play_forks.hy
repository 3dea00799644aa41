"Gathering evidence: playing a deal again with another action, where the choice is still open."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.optimizing.episodes [Episode]
        quasiopt.optimizing.play-budgets [Budget]
        quasiopt.optimizing.play-critics [Verdict doubts extended]
        quasiopt.optimizing.play-ledgers [WINDOW Line]
        quasiopt.optimizing.play-sources [Sources]
        quasiopt.trees.strategies [Strategy])

;; About this many decisions of an episode are tried another way, at most. The tries fork too, but less:
;; an action may pay only if the situations after it are played well.
(setv FORKS [2.0 0.7 0.3])


(defclass Fork [NamedTuple]
  "A `step` of a `line`, and the `others` among the actions on offer there."
  #^ Line line
  #^ int step
  #^ list others)


(defn #^ None explore [#^ Budget budget #^ Sources sources #^ Verdict verdict #^ Strategy player
                       #^ (get list Episode) episodes #^ int allowance]
  "Put the `episodes` of `player` on record, with up to `allowance` more that fork from them."
  (setv ledger sources.ledger
        lines (lfor episode episodes
                    :setv length (len episode.views)
                    ;; A window may hang over either end, so that every step is as likely to be in it.
                    :setv last (if (> length WINDOW) (int (.integers sources.rng 1 (+ length WINDOW))) WINDOW)
                    (.record ledger episode (max 0 (- last WINDOW)) last)))
  (for [most FORKS]
    (setv chosen (open-forks sources verdict lines most allowance)
          played (iter (.fork budget player.name player
                              (lfor [line step others] chosen action others #(line.episode step action))))
          lines [])
    (for [[line step others] chosen]
      (setv tries (lfor _ others (.record ledger (next played) step line.last)))
      (.pair ledger [(.place-of line step) #* (gfor one tries one.place)])
      (.extend lines tries))
    (-= allowance (len lines))))


(defn #^ (get list Fork) open-forks [#^ Sources sources #^ Verdict verdict #^ (get list Line) lines #^ float most
                                     #^ int allowance]
  "Return forks drawn by how open each choice is: `most` to a line, with no more than `allowance` actions in all."
  (setv steps (lfor [i line] (enumerate lines)
                    step (.free-steps line)
                    #(i step (get sources.ledger.step-views (.place-of line step)))))
  (when (not steps)
    (return []))
  (setv [owners _ views] (np.transpose steps)
        offered (.offered sources)
        chances (doubts (Verdict #* (gfor part (extended verdict (len offered)) (get part views))) (get offered views))
        crowding (np.maximum 1 (/ (get (np.bincount owners chances) owners) most))
        drawn (np.flatnonzero (< (* (.random sources.rng (len steps)) crowding) chances))
        chosen (lfor [k row] (zip (.tolist drawn) (.tolist (get offered (get views drawn))))
                     :setv [i step _] (get steps k)
                     (Fork (get lines i) step
                           (lfor [action on-offer] (zip sources.arena.actions row)
                                 :if (and on-offer (!= action (. lines [i] episode actions [step])))
                                 action))))
  (cut chosen (np.searchsorted (np.cumsum (lfor fork chosen (len fork.others))) allowance "right")))
