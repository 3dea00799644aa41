"Putting the moves in a pool of situations to a critic, and keeping its answers."

(import numpy :as np
        quasiopt.merging.critics [Critic]
        quasiopt.optimizing.contests [NO-MOVE Contest Sample first-alike]
        quasiopt.optimizing.pools [Pool chances drawn-rows]
        quasiopt.support.progress [Advance]
        quasiopt.trees.actions [shares])

(setv BATCH 2_000
      MOST-REPEATS 48)


(defclass Docket []
  "A pool, the `moves` to compare in each of its situations, and what the critic has said of them so far."

  (defn #^ None __init__ [self #^ Contest contest #^ Critic critic #^ Pool pool #^ np.ndarray moves]
    (setv self.contest contest
          self.critic critic
          self.pool pool
          self.moves moves
          self.alike (first-alike moves)
          self.asked (& (= self.alike (np.arange (get moves.shape 1))) (!= moves NO-MOVE))
          sizes (np.array [#* (gfor move contest.moves (len (shares move))) 0])
          self.costs (.sum (* (get sizes moves) self.asked) 1)
          self.leaves (.places contest.super-tree pool.cases.codes)
          self.expected (np.zeros (len moves))
          self.rows (np.zeros 0 np.intp)
          self.scores (np.zeros #(0 (get moves.shape 1)))))

  (defn #^ np.ndarray unheard [self]
    "Tell which rows have a move to judge, and have not been judged."
    (& (> self.costs 0) (= 0 (np.bincount self.rows :minlength (len self.moves)))))

  (defn #^ np.ndarray affordable [self #^ np.ndarray rows #^ float calls]
    "Return the first of `rows` that `calls` pay for."
    (get rows (<= (np.cumsum (get self.costs rows)) calls)))

  (defn #^ np.ndarray judged [self #^ np.ndarray rows]
    "Return each arm's score in `rows`. A move is judged once in a row, and a mix scores its mean."
    (setv [places arms] (np.nonzero (get self.asked rows))
          numbers (.tolist (get self.moves #((get rows places) arms)))
          parts (dfor number (set numbers) number (shares (get self.contest.moves number)))
          owners (np.repeat (np.arange (len numbers)) (lfor number numbers (len (get parts number))))
          pairs (lfor number numbers pair (get parts number) pair)
          answers (.score self.critic (get self.pool.cases (get rows (get places owners)))
                          (lfor [action _] pairs action))
          scores (np.zeros #((len rows) (get self.moves.shape 1))))
    (setv (get scores #(places arms)) (np.bincount owners (* answers (np.array (lfor [_ share] pairs share)))))
    (np.take-along-axis scores (get self.alike rows) 1))

  (defn #^ None hear [self #^ np.ndarray interest #^ float calls #^ bool once #^ np.random.Generator rng
                      #^ Advance advance]
    "Spend up to `calls` on rows drawn by their `interest`. With `once`, none is ever drawn twice."
    (setv often (chances (* interest (if once (.unheard self) (> self.costs 0))) self.costs calls once)
          ;; A row that is already heard would have had the chance that its interest now gives the others.
          scale (np.max (/ often (np.where (> interest 0) interest np.inf))))
    (+= self.expected (if once (* (- 1 self.expected) (np.minimum 1 (* scale interest))) often))
    (.take self (.affordable self (drawn-rows often (np.lexsort [(.random rng (len often)) self.leaves]) rng) calls)
           advance))

  (defn #^ None take [self #^ np.ndarray rows #^ Advance advance]
    "Have the critic judge `rows`, and keep its answers."
    (setv parts [self.scores])
    (for [start (range 0 (len rows) BATCH)]
      (setv batch (cut rows start (+ start BATCH)))
      (.append parts (.judged self batch))
      (advance (float (.sum (get self.costs batch)))))
    (setv self.rows (np.append self.rows rows)
          self.scores (np.vstack parts)))

  (defn #^ bool repeats? [self #^ float calls]
    "Tell whether the critic answers alike when asked again, above all where its answers were extreme."
    (setv scores (np.where (= (get self.moves self.rows) NO-MOVE) (get self.scores #(... [0])) self.scores)
          order (np.argsort (np.ptp scores 1))
          mixed (np.resize (.ravel (np.column-stack [(cut order None None -1) (np.arange (len order))])) MOST-REPEATS)
          places (cut mixed (len (.affordable self (get self.rows mixed) calls))))
    (and (> (len places) 0) (np.array-equal (.judged self (get self.rows places)) (get self.scores places))))

  (defn #^ Sample sample [self]
    "Return what has been heard."
    (Sample (get self.pool.cases.codes self.rows) (get self.moves self.rows) self.scores
            (/ (get self.pool.mass self.rows) (get self.expected self.rows) (or (@ self.pool.mass (> self.costs 0)) 1)))))
