"The critic made from play: what each action on offer loses against the best, in each view.

For two actions the evidence is the difference between paired episodes. Zones of like situations
give a first estimate, and each view moves from its zone's as far as its own episodes warrant."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.optimizing.cuts [Scoresheet]
        quasiopt.optimizing.play-ledgers [Ledger]
        quasiopt.optimizing.zones [sketch-zones reached]
        quasiopt.trees.sampling [in-span])

(setv MOST-ROWS 20_000
      SWEEPS 3
      ;; Zones are drawn this many times, each on a share of the pairs, and their estimates are averaged.
      BAGS 4
      BAG-SHARE 0.6
      RIGOUR 0.45
      ;; A zone counts for a view as between this few and this many of the view's own pairs.
      ZONE-WORTH #(3 300))


(defclass Verdict [NamedTuple]
  "By view and action: the `regrets` against the best action on offer, and their standard `errors`."
  #^ np.ndarray regrets
  #^ np.ndarray errors)


(defclass Contest []
  "The pairs that set one action against another, and the zone of each view."

  (defn #^ None __init__ [self #^ Ledger ledger #^ np.ndarray rows #^ np.ndarray views #^ np.ndarray differences
                          #^ np.random.Generator rng]
    (setv self.rows rows
          self.views (get views rows)
          self.weights (get (np.array ledger.pair-weights) rows)
          codes (.codes ledger)
          drawn (< (.random rng (len rows)) (* self.weights (min BAG-SHARE (/ MOST-ROWS (.sum self.weights)))))
          kept (if (.any drawn) (get rows drawn) rows)
          sheet (Scoresheet ledger.space (get codes (get views kept))
                            (np.column-stack [(np.zeros (len kept)) (get differences kept)]) {})
          self.zones (np.zeros (len codes) np.intp))
    (for [[i [_ places]] (enumerate (reached (sketch-zones sheet (np.arange (len kept)) RIGOUR)
                                             (np.arange (len codes))
                                             (fn [test some] (in-span test.low (get codes #(some test.position))))))]
      (setv (get self.zones places) i)))

  (defn #^ (get tuple #(np.ndarray np.ndarray)) estimate [self #^ np.ndarray differences]
    "Return what the second action gains over the first in each view, and the standard error."
    (setv values (get differences self.rows)
          zones (get self.zones self.views)
          by-zone (fn [terms] (get (np.bincount zones (* self.weights terms) (+ (.max self.zones) 1)) self.zones))
          by-view (fn [terms] (np.bincount self.views (* self.weights terms) (len self.zones)))
          sizes (+ (by-zone 1) 1)
          usual (/ (by-zone values) sizes)
          residuals (- values (get usual self.views))
          variances (/ (+ (by-zone (** residuals 2)) (np.mean (** values 2)) 1e-18) sizes)
          counts (by-view 1)
          totals (by-view residuals)
          ;; How far a view's pairs agree with each other tells how much views differ within a zone.
          agreement (/ (np.sum (/ (- (** totals 2) (by-view (* self.weights (** residuals 2)))) variances (+ counts 1)))
                       (+ 1e-9 (np.sum (/ (- (** counts 2) (by-view self.weights)) (+ counts 1)))))
          worth (np.minimum sizes (np.clip (/ 1 (max agreement 1e-9)) #* ZONE-WORTH)))
    #((+ usual (/ totals (+ counts worth))) (np.sqrt (/ variances (+ counts worth))))))


(defn #^ Verdict judge [#^ Ledger ledger #^ np.ndarray offered #^ Verdict earlier #^ np.random.Generator rng]
  "Return the verdict on the actions `offered` in each view, from all the pairs on record.

  The best action in a view depends on those in later views, so this starts from the `earlier`
  verdict and sweeps several times."
  (setv pairs (.pairs ledger)
        actions (get (np.array ledger.step-actions np.intp) pairs)
        views (get (np.array ledger.step-views np.intp) (get pairs #(... 0)))
        verdict (extended earlier (len offered))
        differences (.differences ledger verdict.regrets)
        width (get offered.shape 1)
        keys (@ actions [width 1])
        contests (dfor key (.tolist (np.unique keys))
                       :setv rows (np.flatnonzero (= keys key))
                       (divmod key width) (lfor _ (range BAGS) (Contest ledger rows views differences rng))))
  (for [_ (range SWEEPS)]
    (setv verdict (against-best offered (dfor [two bags] (.items contests)
                                              two (np.mean (lfor bag bags (.estimate bag differences)) 0)))
          differences (.differences ledger verdict.regrets)))
  verdict)


(defn #^ Verdict extended [#^ Verdict verdict #^ int count]
  "Return `verdict` for `count` views, with nothing known of the new ones."
  (setv margins [#(0 (- count (len verdict.regrets))) #(0 0)])
  (Verdict (np.pad verdict.regrets margins) (np.pad verdict.errors margins :constant-values Inf)))


(defn #^ Verdict against-best [#^ np.ndarray offered #^ dict estimates]
  "Return the verdict from the `estimates` for pairs of actions. The best action has the least worst loss."
  (setv duels (lfor [[a b] [gains errors]] (.items estimates)
                    duel [#(a b gains errors) #(b a (- gains) errors)]
                    duel)
        worst (np.where offered 0.0 Inf))
  (for [[a b gains _] duels]
    (setv (get worst #(... a)) (np.maximum (get worst #(... a)) (* gains (get offered #(... b))))))
  (setv best (.argmin worst 1)
        verdict (Verdict (np.zeros offered.shape) (np.full offered.shape Inf)))
  (for [[a b gains errors] duels]
    (setv beaten (np.flatnonzero (& (= best b) (get offered #(... a))))
          (get verdict.regrets #(beaten a)) (np.maximum (get gains beaten) 1e-12)
          (get verdict.errors #(beaten a)) (get errors beaten)))
  verdict)


(defn #^ np.ndarray doubts [#^ Verdict verdict #^ np.ndarray offered]
  "Return, for each view, a number from 0 to 1 for how open the choice among the actions `offered` still is."
  (setv sureness (np.sort (np.where offered (/ verdict.regrets verdict.errors) Inf) 1))
  (if (> (get offered.shape 1) 1)
      (np.where (> (.sum offered 1) 1) (np.maximum 0.04 (np.exp (/ (** (get sureness #(... 1)) 2) -8))) 0.0)
      (np.zeros (len offered))))
