"The meta-strategy, the report's task (v): shifting situations to where a strategy is most proficient."

(import collections [Counter]
        collections.abc [Mapping]
        dataclasses [dataclass]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.credits [Credit checked-credit]
        quasiopt.credit.ledgers [Ledger pathway-places]
        quasiopt.credit.outlooks [outlook]
        quasiopt.credit.parts [folded]
        quasiopt.formulas.regions [Region]
        quasiopt.merging.critics [finite?]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [Grid Report cell-text percent]
        quasiopt.tables.reading [as-names]
        quasiopt.trees.sampling [in-box in-span]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box Span has-present? meet]
        quasiopt.trees.variables [Variable])

(setv MOST-ROWS 40_000)


(defclass Reach [NamedTuple]
  "How far `down` and `up` one variable can be moved, and the values `within` which it must land."
  #^ float down
  #^ float up
  #^ Span within)


(defclass Zone [NamedTuple]
  "Some `boxes` that count as being of one `quality`."
  #^ float quality
  #^ (get list Box) boxes)


(defclass [(dataclass :frozen True :repr False :eq False)] MetaStrategy [Report]
  "Which situations to seek and avoid, and the effective `quality`, against Q* `before`.

  `moved` is the share of situations that are steered. Call it on a situation to steer that one."
  #^ float quality
  #^ float before
  #^ float moved
  #^ Region seek-area
  #^ Region avoid-area
  #^ (get dict #(str tuple)) shares
  #^ Credit _credit
  #^ (get dict #(int Reach)) _reach
  #^ (get list Zone) _zones

  (defn [property] #^ float gain [self] (- self.quality self.before))

  (defn [property] #^ Any seek [self]
    "The situations to steer into, as a sympy Boolean."
    self.seek-area.formula)

  (defn [property] #^ Any avoid [self]
    "The situations to steer out of, as a sympy Boolean."
    self.avoid-area.formula)

  (defn #^ dict __call__ [self #^ Mapping situation]
    (setv space self._credit.space
          codes (np.array [(.encode space situation)] float)
          [landed] (steered space codes (standing self._credit self._zones codes) self._zones self._reach))
    (| (dict situation) (.decode space (.tolist landed))))

  (defn #^ list describe [self]
    (if self.moved
        [(+ f"Steering {(percent self.moved)} of situations takes the effective quality from "
            f"{(cell-text self.before)} to {(cell-text self.quality)}.")
         (Grid "" ["" "where" "share before" "after"]
               (lfor [label area] [#("seek" self.seek-area) #("avoid" self.avoid-area)]
                     :if area
                     [label (folded (.join "\nor " (.outline area)) 64) #* (map percent (get self.shares label))]))]
        [f"No better region is within reach, so the effective quality stays {(cell-text self.before)}."])))


(defn #^ Reach read-reach [#^ Variable variable #^ Any limit]
  "Return the reach that `limit` states for `variable`."
  (defn #^ bool distance? [#^ Any value]
    (and variable.ordered (or (finite? value) (in value [Inf (- Inf)]))))
  (setv step (fn [distance] (.point variable (abs distance))))
  (match limit
    True (Reach Inf Inf variable.whole)
    (| (list) (set) (tuple)) :if (not variable.ordered) (Reach Inf Inf (.group variable limit))
    [down up] :if (and (distance? down) (distance? up) (<= down 0 up)) (Reach (step down) (step up) variable.whole)
    _ :if (and (distance? limit) (>= limit 0)) (Reach (step limit) (step limit) variable.whole)
    _ (raise (QoError (+ f"{limit !r} does not say how far {variable.name !r} can be steered. Use True for anywhere, "
                         (if variable.ordered
                             "a distance, or the least and greatest change, such as #(-5 10)."
                             "or a list of the values that it can be set to."))))))


(defn #^ (get list Zone) zones-of [#^ Credit credit]
  "Return the pathways by quality, or else the three parts, from the worst to the best."
  (setv facts credit._grounds.facts
        #^ dict boxes {})
  (when (not (isinstance facts Ledger))
    (return (sorted (gfor part credit.parts :if (is-not part.quality None) (Zone part.quality part.area.boxes))
                    :key (fn [zone] zone.quality))))
  (for [[box quality] (zip facts.boxes (.tolist facts.quality)) :if (= quality quality)]
    (.append (.setdefault boxes quality []) box))
  (lfor quality (sorted boxes) (Zone quality (get boxes quality))))


(defn #^ np.ndarray standing [#^ Credit credit #^ (get list Zone) zones #^ np.ndarray codes]
  "Return the quality of the zone of each row, which is NaN if it lies in none."
  (setv facts credit._grounds.facts
        levels (np.full (len codes) np.nan))
  (when (and (isinstance facts Ledger) credit._strategy)
    (return (get facts.quality (pathway-places credit._strategy codes))))
  (for [zone zones
        box zone.boxes]
    (setv (get levels (in-box credit.space box codes)) zone.quality))
  levels)


(defn #^ np.ndarray toward [#^ Space space #^ np.ndarray codes #^ Box box #^ (get dict #(int Reach)) reach]
  "Return `codes` with each value that is outside `box` moved as near its middle as `reach` allows."
  (setv moved (.copy codes))
  (for [[i limit] (.items reach)]
    (setv span (meet (get box i) limit.within)
          column (get codes.T i))
    (when (has-present? span)
      (np.copyto (get moved.T i)
                 (np.clip (.example (get space i) span) (- column limit.down) (+ column limit.up))
                 :where (bnot (in-span (get box i) column)))))
  moved)


(defn #^ np.ndarray steered [#^ Space space #^ np.ndarray codes #^ np.ndarray levels #^ (get list Zone) zones
                             #^ (get dict #(int Reach)) reach]
  "Return each row of `codes`, whose zones have the quality `levels`, moved to the best zone within `reach`."
  (setv meter (Meter "Steering" "Make the tree smaller first, with (simplify s :max-leaves n).")
        landed (.copy codes)
        waiting (np.ones (len codes) bool)
        fixed (fn [box] (tuple (gfor [i span] (enumerate box) (if (in i reach) (get space.whole i) span)))))
  (for [zone (reversed zones)]
    (&= waiting (< levels zone.quality))
    (for [box (if (.any waiting) zone.boxes [])]
      (.spend meter)
      (setv rows (np.flatnonzero (& waiting (in-box space (fixed box) codes)))
            moved (toward space (get codes rows) box reach)
            arrived (in-box space box moved)
            (get landed (get rows arrived)) (get moved arrived)
            (get waiting (get rows arrived)) False)))
  landed)


(defn #^ np.ndarray expected-gains [#^ Space space #^ np.ndarray codes #^ np.ndarray quality #^ np.ndarray levels]
  "Return how much better each row in the second half of `codes` is than its like in the first, which has `quality`.

  A situation that barely reaches a part earns its mean only if the edge is sharp. So quality is
  regressed both from the parts' `levels` and afresh, and the closer fit is believed."
  (setv count (len quality)
        folds (np.tile (np.arange count) 2)
        [here there] (min (gfor base [levels (np.zeros (len levels))]
                                (np.split (+ base (outlook space codes (- quality (cut base count)) folds)) 2))
                          :key (fn [halves] (.sum (np.square (- quality (get halves 0)))))))
  (- there here))


(defn #^ MetaStrategy meta-strategy [#^ Credit credit #^ Any steer]
  "Return which regions to seek and avoid, given the `credit` of a strategy, and what its quality then becomes.

  `steer` is a dict from variable to how far a player can move it: a distance (in steps, for a
  rank), the least and greatest change as #(-5 10), the values that a one-of can be set to, or
  True for anywhere. A list of variables means anywhere for each."
  (setv space (. (checked-credit credit) space)
        reach (dfor [name limit] (.items (if (isinstance steer Mapping) steer (dict.fromkeys (as-names steer) True)))
                    :setv variable (get space (str name))
                    (get space.positions variable) (read-reach variable limit))
        evidence credit.evidence
        rows (cut (.permutation (np.random.default-rng 0) (len evidence.codes)) MOST-ROWS)
        codes (np.asfortranarray (get evidence.codes rows))
        zones (zones-of credit)
        start (standing credit zones codes)
        landed (steered space codes start zones reach)
        end (standing credit zones landed)
        gains (if (or credit.exact (not (.any (> end start))))
                  (np.nan-to-num (- end start))
                  (expected-gains space (np.concatenate [codes landed]) (get evidence.quality rows)
                                  (np.nan-to-num (np.concatenate [start end])))))
  (setv [before after] (gfor levels [start end] (Counter (.tolist levels)))
        inflow (fn [zone] (- (get after zone.quality) (get before zone.quality)))
        avoid (lfor zone zones :if (and (< (inflow zone) 0) (< zone.quality credit.quality)) zone)
        gaining (lfor zone zones :if (> (inflow zone) 0) zone)
        seek (or (lfor zone gaining :if (> zone.quality credit.quality) zone) gaining))
  (MetaStrategy (+ credit.quality (float (.mean gains))) credit.quality (float (.mean (> end start)))
                (area-of space seek) (area-of space avoid)
                (dfor [label chosen] [#("seek" seek) #("avoid" avoid)]
                      label (tuple (gfor counts [before after]
                                         (/ (sum (gfor zone chosen (get counts zone.quality))) (len codes)))))
                credit reach zones))


(defn #^ Region area-of [#^ Space space #^ (get list Zone) zones]
  "Return the region that `zones` make."
  (Region space :pieces (lfor zone zones box zone.boxes box)))
