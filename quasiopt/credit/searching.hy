"The search for a few boxes of low or high quality among noisy rows.

A row belongs in a box if it is nearer the box's mean than the mean of the rows in no box.
Each box starts as a pure core, found by descent, and then each of its conditions in turn is
made the best that it can be. A box or a comparison stays only if it saves more squared error
than chance would, and enough to be worth a reader's time."

(import collections.abc [Sequence]
        functools [reduce]
        math [log]
        typing [NamedTuple]
        numpy :as np
        quasiopt.credit.scales [Scale]
        quasiopt.support.limits [check-time]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box])

(setv BAD -1
      GOOD 1
      FEWEST-ROWS 8
      MOST-TERMS 12
      MOST-SWEEPS 8
      DEEPEST 12
      ;; The least share of all that the boxes explain for which one more comparison is worth reading.
      WORTH-READING 0.004
      ;; Where further cuts would explain this share again, quality is smooth. No list of boxes
      ;; is then the whole truth, so a shorter one is better.
      SMOOTH 0.04
      WORTH-READING-IF-SMOOTH 0.012
      ;; Rows in another box count only to break ties, so that boxes overlap rather than abut.
      TIE-BREAK 0.01)


(defclass Term [NamedTuple]
  "A box on the `side` BAD or GOOD: its conditions by variable, the rows that pass each, and those `inside`."
  #^ int side
  #^ dict conditions
  #^ dict passes
  #^ np.ndarray inside)


(defclass Bounds [NamedTuple]
  "What a bad box must be under and a good one over. If `fixed`, these are the very levels of their edges."
  #^ float bad
  #^ float good
  #^ bool fixed)


(defclass Terrain [NamedTuple]
  "What a box is judged by: each row's score, the squared error that a unit of score saves, and the noise."
  #^ np.ndarray scores
  #^ float worth
  #^ float variance)


(defclass Cut [NamedTuple]
  "The condition `allowed` on the variable at `position`, and the squared error that it saves beyond chance."
  #^ float profit
  #^ int position
  #^ (| np.ndarray None) allowed)


(setv NO-CUT (Cut (- Inf) 0 None))


(defclass Search []
  "The coded rows `codes` of `space`, their `quality`, and the boxes found so far."

  (defn #^ None __init__ [self #^ Space space #^ np.ndarray codes #^ np.ndarray quality #^ Bounds bounds]
    (setv self.space space
          self.scales (lfor [variable column] (zip space codes.T) (Scale variable column))
          self.quality (tamed quality)
          self.bounds bounds
          self.everywhere (np.ones (len quality) bool)
          self.chance (+ (* 0.5 (log (len quality))) (* 2 (log (+ 2 (* 2 (len space))))))
          self.variance (float (.var self.quality))
          self.explained 0.0
          self.worth-reading WORTH-READING
          #^ (get list Term) self.terms []))

  (defn #^ (get list Term) run [self]
    "Add the best box while there is one, and return them all, the most telling first."
    (for [_ (range MOST-TERMS)]
      (setv found (lfor side [BAD GOOD] :setv term (.candidate self side) :if term term)
            before self.explained)
      (when (not found)
        (break))
      (.append self.terms (max found :key (fn [term] (.profit self term self.terms))))
      (.revise self)
      (when (<= (abs (- self.explained before)) (* 1e-9 before))
        (break)))
    (.divide self)
    (.take-stock self)
    (when (> (.unexplained self) (* SMOOTH self.explained))
      (setv self.worth-reading WORTH-READING-IF-SMOOTH))
    (for [_ (range 3)]
      (.revise self))
    (sorted self.terms :key (fn [term] (- (.profit self term [])))))

  (defn #^ None revise [self]
    "Polish each box in the light of the others, and drop those that no longer pay."
    (.take-stock self)
    (for [term (list self.terms)]
      (setv others (lfor other self.terms :if (is-not other term) other)
            polished (.polished self term others)
            self.terms (if (> (.profit self polished others) 0) [#* others polished] others)))
    (.take-stock self))

  (defn #^ None take-stock [self]
    "Divide the variance of quality into what the boxes explain and what is left."
    (setv cells (np.zeros (len self.quality) np.intp))
    (for [[i term] (enumerate self.terms 1)]
      (np.putmask cells term.inside i))
    (setv means (/ (np.bincount cells self.quality) (np.maximum 1 (np.bincount cells)))
          self.variance (float (.var (- self.quality (.take means cells))))
          self.explained (* (len cells) (max 0 (- (.var self.quality) self.variance)))))

  (defn #^ float unexplained [self]
    "Return the squared error, beyond chance, that one more cut in each box and in the background would save."
    (sum (gfor inside [(bnot (.covered self self.terms)) #* (gfor term self.terms term.inside)]
               (max 0.0 (. self (best-cut self.quality (np.flatnonzero inside)) profit)))))

  (defn #^ Cut best-cut [self #^ np.ndarray values #^ np.ndarray rows]
    "Return the cut, on any variable, that best sets apart those of `rows` whose `values` are high."
    (when (< (len rows) (* 2 FEWEST-ROWS))
      (return NO-CUT))
    (check-time)
    (setv here (.take values rows)
          centred (- here (.mean here))
          price (* self.chance (max self.variance (.var here))))
    (max (gfor [i scale] (enumerate self.scales) (cut-along i scale rows centred price))
         :key (fn [one] one.profit) :default NO-CUT))

  (defn #^ np.ndarray covered [self #^ (get Sequence Term) terms #^ (| int None) [side None]]
    "Return which rows lie in any of `terms`, or in any on one `side`."
    (reduce np.logical-or
            (gfor term terms :if (in side #(None term.side)) term.inside)
            (bnot self.everywhere)))

  (defn #^ Terrain terrain [self #^ Term term #^ (get Sequence Term) others]
    "Return the scores that draw the edge of `term` halfway between its mean and the background."
    (check-time)
    (setv inner (.compress self.quality term.inside)
          outer (.compress self.quality (bnot (.covered self [term #* others])))
          bound (if (= term.side BAD) self.bounds.bad self.bounds.good)
          mean (if (len inner) (.mean inner) bound)
          halfway (if (or self.bounds.fixed (not (len outer))) bound (/ (+ mean (.mean outer)) 2))
          edge (if (= term.side BAD) (min halfway bound) (max halfway bound))
          scores (* term.side (- self.quality edge)))
    (np.multiply scores TIE-BREAK :out scores :where (.covered self others term.side))
    (Terrain scores
             (* 4 (max 0.0 (* term.side (- mean edge))))
             (max self.variance (if (len inner) (.var inner) 0.0))))

  (defn #^ float price [self #^ float variance #^ float [gain 0.0]]
    "Return the squared error that a comparison must save, in a box that itself saves `gain`."
    (max (* self.chance variance) (* self.worth-reading (max self.explained gain))))

  (defn #^ float profit [self #^ Term term #^ (get Sequence Term) others]
    "Return the squared error that `term` saves beside `others`, less the price of stating it."
    (setv terrain (.terrain self term others)
          own (& term.inside (bnot (.covered self others term.side)))
          size (np.count-nonzero own)
          background (np.count-nonzero (bnot (.covered self [term #* others])))
          ;; Without the box its rows would join the background, and draw the mean of that toward their own.
          gain (* terrain.worth (.sum (.compress terrain.scores own))
                  (if self.bounds.fixed 1 (/ background (or (+ background size) 1))))
          length (sum (gfor [i allowed] (.items term.conditions) (.comparisons (get self.scales i) allowed))))
    (if (and term.conditions terrain.worth (>= size FEWEST-ROWS))
        (- gain (* length (.price self terrain.variance gain)) (* self.chance terrain.variance))
        (- Inf)))

  (defn #^ np.ndarray passing [self #^ dict passes #^ (| int None) [but None]]
    "Return which rows pass every condition `but` one."
    (reduce np.logical-and (gfor [i rows] (.items passes) :if (!= i but) rows) self.everywhere))

  (defn #^ Term restricted [self #^ Term term #^ int i #^ (| np.ndarray None) allowed]
    "Return `term` with the condition `allowed`, or none, on variable `i`."
    (setv conditions (dfor [j old] (.items term.conditions) :if (!= i j) j old)
          passes (dfor j conditions j (get term.passes j)))
    (when (is-not allowed None)
      (setv (get conditions i) allowed
            (get passes i) (.take allowed (. self scales [i] bins))))
    (Term term.side conditions passes (.passing self passes)))

  (defn #^ Term polished [self #^ Term term #^ (get Sequence Term) others]
    "Return `term` once no change to one condition betters it."
    (for [_ (range MOST-SWEEPS)]
      (setv terrain (.terrain self term others)
            before term)
      (when (not terrain.worth)
        (break))
      (setv gain (* terrain.worth (.sum (.compress terrain.scores term.inside)))
            cost (/ (.price self terrain.variance gain) terrain.worth))
      (for [[i scale] (enumerate self.scales)]
        (setv rows (np.flatnonzero (.passing self term.passes i))
              allowed (.best-condition scale (.totals scale rows (.take terrain.scores rows)) cost))
        (when (not (np.array-equal allowed (.get term.conditions i)))  ; type: ignore[arg-type]
          (setv term (.restricted self term i allowed))))
      (when (is term before)
        (break)))
    term)

  (defn #^ (| Term None) candidate [self #^ int side]
    "Return a new box on `side` that pays for itself. Where one core leads nowhere, try beside it."
    (setv open (bnot (.covered self self.terms side)))
    (for [_ (range 3)]
      (setv cores (.cores self (Term side {} {} self.everywhere) open))
      (for [core cores]
        (setv term (.sharpened self (.polished self core self.terms) self.terms))
        (when (> (.profit self term self.terms) 0)
          (return term)))
      (when (not cores)
        (break))
      (setv open (& open (bnot (. cores [-1] inside)))))
    None)

  (defn #^ Term sharpened [self #^ Term term #^ (get Sequence Term) others]
    "Return `term`, or a purer box in it that pays better. A diluted box sets its edge too low to polish itself."
    (for [_ (range 4)]
      (setv purer (.purer self term others))
      (when (or (is purer None) (<= (.profit self purer others) (.profit self term others)))
        (break))
      (setv term purer))
    term)

  (defn #^ (| Term None) purer [self #^ Term term #^ (get Sequence Term) others]
    "Return the polished box that comes of the best cut across `term`, if there is any."
    (match (.cores self term (bnot (.covered self others term.side)) :deepest 1)
      [core] (.polished self core others)
      _ None))

  (defn #^ None divide [self]
    "Replace each box by two that overlap, where it was only their hull."
    (for [term (list self.terms)]
      (setv others (lfor other self.terms :if (is-not other term) other))
      (for [core (.cores self term (bnot (.covered self others term.side)) :deepest 1)]
        (setv rest (.polished self term [#* others core])
              core (.polished self core [#* others rest]))
        (when (> (+ (.profit self core others) (.profit self rest [#* others core])) (.profit self term others))
          (setv self.terms [#* others core rest])))))

  (defn #^ (get list Term) cores [self #^ Term term #^ np.ndarray open #^ int [deepest DEEPEST]]
    "Cut into the `open` rows of `term` again and again, toward its side.

    Return the purest box on the way that chance does not explain, and the one that saves most."
    (setv rows (np.flatnonzero (& open term.inside))
          values (* term.side self.quality)
          start (if (len rows) (.mean (.take values rows)) 0.0)
          balance 0.0
          #^ list path [])
    (for [_ (range deepest)]
      (setv [gain i allowed] (.best-cut self values rows))
      (when (is allowed None)
        (break))
      (setv term (.restricted self term i (& allowed (.get term.conditions i True)))
            rows (.compress rows (.take term.inside rows)))
      (+= balance gain)
      (.append path #(balance (* (len rows) (** (- (.mean (.take values rows)) start) 2)) term)))
    (lfor place (dict.fromkeys (if path (np.argmax (lfor step path (cut step 2)) 0) []))
          (get path place 2)))

  (defn #^ Box box [self #^ Term term]
    "Return `term` as spans, with its edges at the tops of bins."
    (tuple (gfor [i scale] (enumerate self.scales)
                 (if (in i term.conditions) (.span scale (get term.conditions i)) scale.variable.whole)))))


(defn #^ Cut cut-along [#^ int position #^ Scale scale #^ np.ndarray rows #^ np.ndarray centred #^ float price]
  "Return the cut on `scale` that best sets apart the `rows` whose `centred` values are high."
  (setv sums (.totals scale rows centred)
        counts (.totals scale rows)
        best NO-CUT
        edge 0.0
        cost 0.0)
  (for [_ (range 3)]
    (setv allowed (.best-condition scale (- sums (* edge counts)) cost)
          count (if (is allowed None) 0 (@ counts allowed)))
    (when (or (is allowed None) (not (<= FEWEST-ROWS count (- (len rows) 1))))
      (break))
    (setv total (@ sums allowed)
          gap (+ (/ total count) (/ total (- (len rows) count)))
          profit (- (* total gap) (* price (.comparisons scale allowed))))
    (when (or (<= gap 0) (<= profit best.profit))
      (break))
    (setv best (Cut profit position allowed)
          edge (- (/ total count) (/ gap 2))
          cost (/ price 2 gap)))
  best)


(defn #^ np.ndarray tamed [#^ np.ndarray quality]
  "Return `quality` with its wildest values pulled in, so that no box is built around a few of them."
  (setv rising (np.sort quality)
        few (min (// FEWEST-ROWS 2) (// (len quality) 20))
        tail (// (len quality) 100)
        wild (* 2.5 (.std quality)))
  (np.clip quality
           (max (get rising few) (min (get rising tail) (- (.mean quality) wild)))
           (min (get rising (- -1 few)) (max (get rising (- -1 tail)) (+ (.mean quality) wild)))))
