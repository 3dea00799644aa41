"Formulas cut to a stated length, with what that costs in precision and recall."

(import collections.abc [Iterator]
        dataclasses [dataclass]
        itertools [combinations]
        typing [Any]
        numpy :as np
        quasiopt.formulas.conditions [box-comparisons]
        quasiopt.formulas.cubes [Remembered]
        quasiopt.formulas.printing [region :as given-region]
        quasiopt.formulas.regions [MOST-PIECES-SHOWN Region region-of-boxes]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Report]
        quasiopt.trees.sampling [in-box in-span sample]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span hull narrowed]
        quasiopt.trees.variables [Variable])

(setv SAMPLE-ROWS 8_000
      SPARE-TERMS 10
      MOST-MOVES-A-BOUND 24)


(defclass [(dataclass :frozen True :repr False)] Shortened [Report]
  "A short `region` that stands for another. `precision` is the share of it that lies in
  the other, and `recall` the share of the other that it holds. Both are by `basis`: volume or rows."
  #^ Region region
  #^ float precision
  #^ float recall
  (setv #^ str basis "volume")

  (defn [property] #^ Any formula [self] self.region.formula)
  (defn [property] #^ str text [self] self.region.text)

  (defn #^ list describe [self]
    [self.region f"Precision {self.precision :.1%}, recall {self.recall :.1%}, by {self.basis}."]))


(defn #^ None check-caps [#^ Any max-terms #^ Any max-comparisons]
  "Refuse a cap on a formula's length that is neither None nor a whole number above 0."
  (for [limit [max-terms max-comparisons]]
    (when (not (or (is limit None) (and (isinstance limit int) (> limit 0))))
      (raise (QoError f"A limit on terms or comparisons must be a whole number above 0, not {limit !r}.")))))


(defn #^ Shortened shorten [#^ Any region * #^ (| int None) [max-terms None] #^ (| int None) [max-comparisons None]
                            #^ Any [space None] #^ (| np.ndarray None) [codes None]
                            #^ (| np.ndarray None) [weights None] #^ int [seed 0]]
  "Return the nearest region to `region` that has at most `max-terms` and `max-comparisons`.

  Precision and recall are exact: by volume, or on the coded rows `codes` if they are given."
  (check-caps max-terms max-comparisons)
  (setv exact (given-region region space)
        most-terms (or max-terms max-comparisons Inf)
        most-comparisons (or max-comparisons Inf))
  (when (or (= most-terms Inf)
            (and (<= exact.piece-count MOST-PIECES-SHOWN)
                 (<= (len exact.terms) most-terms)
                 (<= exact.comparisons most-comparisons)))
    (return (Shortened exact 1.0 1.0)))
  (setv start (.largest exact (+ (int most-terms) SPARE-TERMS))
        judge (Judge exact #* (if (is codes None)
                                  (rows-around exact.space start (np.random.default-rng seed))
                                  #(codes (if (is weights None) (np.ones (len codes)) weights))))
        short (region-of-boxes exact.space (.polished judge (.cut-down judge start most-terms most-comparisons) start))
        [both taken wanted] (lfor part [(& short exact) short exact]
                                  (if (is codes None) part.volume (float (@ judge.weights (.contains part codes))))))
  (Shortened short (if taken (/ both taken) 1.0) (if wanted (/ both wanted) 1.0)
             (if (is codes None) "volume" "rows")))


(defn #^ (get list Span) loosened [#^ Variable variable #^ Span span]
  "Return `span` with each of its comparisons dropped in turn."
  (setv whole variable.whole
        ways (if (and (< span.low span.high) (not variable.values))
                 [(._replace span :low whole.low) (._replace span :high whole.high) whole]
                 [whole]))
  (lfor way (dict.fromkeys [#* ways (._replace span :bits (& span.bits (bnot MISSING-BIT)))])
        :if (and way (!= way span))
        way))


(defn #^ (get tuple #(np.ndarray np.ndarray)) rows-around [#^ Space space #^ (get list Box) boxes
                                                           #^ np.random.Generator rng]
  "Return rows drawn densely in and around `boxes`, with weights that make them stand for volume."
  (setv near (lfor box boxes [axis variable] (enumerate space) span (cut (loosened variable (get box axis)) 1)
                   (narrowed box axis span))
        strata (lfor group [[space.whole] boxes near]
                     box group
                     :if (.volume space box)
                     #(box (max 1 (// SAMPLE-ROWS (* 3 (len group))))))
        codes (np.asfortranarray (np.vstack (lfor [box count] strata (sample space count rng box)))))
  #(codes (np.reciprocal (sum (gfor [box count] strata (* (in-box space box codes) (/ count (.volume space box))))))))


(defclass Judge []
  "Scores lists of boxes by their overlap (intersection over union) with `region` on weighted rows."

  (defn #^ None __init__ [self #^ Region region #^ np.ndarray codes #^ np.ndarray weights]
    (setv inside (.contains region codes)
          self.space region.space
          self.codes codes
          self.weights weights
          self.gains (np.array [(* weights inside) (* weights (bnot inside))] np.float32)
          self.wanted (float (@ weights inside))
          self.columns (Remembered (fn [key] (np.packbits (in-span (get key 1) (get codes.T (get key 0))))))
          self.rows (Remembered (fn [box] (np.bitwise-and.reduce (lfor key (enumerate box) (get self.columns key)))))
          self.lengths (Remembered (fn [box] (box-comparisons self.space box)))))

  (defn #^ float overlap [self #^ (get list Box) boxes]
    (setv held (np.unpackbits (np.bitwise-or.reduce (lfor box boxes (get self.rows box))) :count (len self.codes))
          [right wrong] (@ self.gains (.astype held np.float32)))
    (/ (float right) (or (+ self.wanted (float wrong)) 1)))

  (defn #^ int length [self #^ (get list Box) boxes]
    (sum (gfor box boxes (get self.lengths box))))

  (defn #^ (get Iterator (get list Box)) cuts [self #^ (get list Box) boxes #^ bool of-comparisons]
    "Yield `boxes` less one term, with two joined, or with one comparison dropped."
    (for [[i box] (enumerate boxes)]
      (setv others (+ (cut boxes i) (cut boxes (+ i 1) None)))
      (when others
        (yield others))
      (when of-comparisons
        (yield :from (gfor [axis variable] (enumerate self.space)
                           span (loosened variable (get box axis))
                           [#* others (narrowed box axis span)]))))
    (for [pair (combinations (cut boxes (- (* 2 SPARE-TERMS)) None) 2)]
      (yield [#* (gfor box boxes :if (not-in box pair) box) (tuple (map hull #* pair))])))

  (defn #^ (get list Box) cut-down [self #^ (get list Box) boxes #^ float most-terms #^ float most-comparisons]
    "Make the cut that loses least, again and again, until `boxes` are within the limits."
    (while (> (len boxes) most-terms)
      (setv boxes (max (.cuts self boxes False) :key self.overlap)))
    (while (> (setx length (.length self boxes)) most-comparisons)
      (setv now (.overlap self boxes)
            boxes (min (gfor shorter (.cuts self boxes True) :if (< (.length self shorter) length) shorter)
                       :key (fn [shorter] (/ (- now (.overlap self shorter))
                                             (- length (max (.length self shorter) most-comparisons)))))))
    boxes)

  (defn #^ (get list Span) moves [self #^ int axis #^ Span span #^ list known]
    "Return `span` with one bound moved to a `known` point, or one named value taken in or out."
    (setv variable (get self.space axis)
          stride (+ 1 (// (len known) MOST-MOVES-A-BOUND)))
    (cond
      (= span variable.whole) []
      (not variable.ordered) (lfor code (range (len variable.values)) (Span 0 0 (^ span.bits (<< 2 code))))
      True (lfor point (cut known None None stride)
                 moved [(._replace span :low point) (._replace span :high point)]
                 :if (and (< span.low span.high) (< moved.low moved.high))
                 moved)))

  (defn #^ (get list Box) polished [self #^ (get list Box) boxes #^ (get list Box) sources]
    "Return `boxes` with each bound moved to where it does best among the bounds of `sources`."
    (setv boxes (list boxes)
          points (lfor spans (zip #* sources) (sorted (sfor span spans :if (< span.low span.high) end (cut span 2) end))))
    (for [_ (range 2)
          i (range (len boxes))
          axis (range (len self.space))]
      (setv box (get boxes i)
            (get boxes i) (max [box #* (gfor span (.moves self axis (get box axis) (get points axis))
                                             :setv other (narrowed box axis span)
                                             :if (and span (<= (get self.lengths other) (get self.lengths box)))
                                             other)]
                               :key (fn [other] (.overlap self [#* (cut boxes i) other #* (cut boxes (+ i 1) None)])))))
    boxes))
