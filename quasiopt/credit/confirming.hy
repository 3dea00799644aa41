"Boxes are suggested by some rows and tested on the others. What fails the test is neutral."

(import collections.abc [Callable Mapping]
        math [sqrt]
        typing [NamedTuple]
        numpy :as np
        quasiopt.credit.edges [settled]
        quasiopt.credit.evidence [RISK Evidence]
        quasiopt.credit.searching [BAD FEWEST-ROWS GOOD Bounds Search]
        quasiopt.trees.sampling [in-box]
        quasiopt.trees.spans [Box])

(setv NEUTRAL 0)


(defclass Suggestion [NamedTuple]
  "A box that seems to be on the `side` BAD or GOOD, and the mask of the rows `inside` it."
  #^ int side
  #^ Box box
  #^ np.ndarray inside)


(defclass Verdict [NamedTuple]
  "The suggestions `confirmed`, those `doubted`, and the side of the `rest`, where none of them lies."
  #^ (get list Suggestion) confirmed
  #^ (get list Suggestion) doubted
  #^ int rest)


(defn #^ (get list Suggestion) suggestions [#^ Evidence evidence #^ Bounds bounds #^ Mapping points]
  "Return the boxes that the rows not held out suggest. `points` are the demarcation points of the tree."
  (setv seen (bnot evidence.held)
        quality (get evidence.quality seen))
  (when (or (< (len quality) (* 2 FEWEST-ROWS)) (not (np.ptp quality)))
    (return []))
  (setv codes (np.asfortranarray (get evidence.codes seen))
        search (Search evidence.space codes quality bounds))
  (lfor term (.run search)
        :setv box (settled search term codes points)
        (Suggestion term.side box (in-box evidence.space box evidence.codes))))


(defn #^ bool beyond? [#^ Evidence evidence #^ np.ndarray rows #^ int side #^ Bounds bounds #^ float risk]
  "Tell whether the held-out part of `rows` lies beyond the bound on `side`, but for a chance of `risk`.

  A few rows can agree by luck, so their spread is taken to be no less than that of all."
  (setv own (.estimate evidence (& rows evidence.held))
        spread (/ (.std evidence.quality) (sqrt (or (int (.sum (& rows evidence.held))) 1))))
  (bool (> (* side (- own.mean (if (= side BAD) bounds.bad bounds.good)))
           (.margin (._replace own :error (max own.error spread)) risk))))


(defn #^ Verdict tested [#^ (get list Suggestion) suggested #^ Callable holds?]
  "Sort `suggested` by `(holds? suggestion rows risk)`, on the rows that no box confirmed before it holds.

  The risk is divided among them, so that it bounds the chance of any false finding."
  (setv #^ (get list Suggestion) confirmed []
        #^ (get list Suggestion) doubted [])
  (for [one suggested]
    (setv rows (np.logical-and.reduce [one.inside #* (gfor other confirmed
                                                           :if (= other.side one.side)
                                                           (bnot other.inside))]))
    (.append (if (holds? one rows (/ RISK (len suggested))) confirmed doubted) one))
  (Verdict (lfor [i one] (enumerate confirmed)
                 :if (not (any (gfor other (cut confirmed (+ i 1) None) (swallows? other one))))
                 one)
           doubted NEUTRAL))


(defn #^ bool swallows? [#^ Suggestion outer #^ Suggestion inner]
  "Tell whether `outer` says all that `inner` does."
  (and (= outer.side inner.side) (not (.any (> inner.inside outer.inside)))))


(defn #^ bool mixed? [#^ Evidence evidence #^ np.ndarray rows #^ int side #^ Bounds bounds]
  "Tell whether `rows`, which on the whole lie beyond the bound on `side`, seem to hold a box that does not."
  (setv bound (if (= side BAD) bounds.bad bounds.good))
  (any (gfor one (suggestions (Evidence evidence.space (get evidence.codes rows) (get evidence.quality rows)
                                        (get evidence.held rows))
                              (Bounds bound bound True) {})
             (!= one.side side))))


(defn #^ Verdict verdict [#^ Evidence evidence #^ Mapping points #^ (| Bounds None) [given None]]
  "Return what is confirmed to lie beyond the bounds `given`, or else beyond the mean quality.

  Where only bad boxes stand out the rest may be good, and the other way about."
  (setv mean (float (.mean evidence.quality))
        bounds (or given (Bounds mean mean False))
        suggested (suggestions evidence bounds points)
        found (tested suggested (fn [one rows risk] (beyond? evidence rows one.side bounds risk)))
        sides (sfor one found.confirmed one.side)
        rest (np.logical-and.reduce [evidence.everywhere #* (gfor one suggested (bnot one.inside))]))
  (._replace found :rest (next (gfor side [BAD GOOD]
                                     :if (or given (= sides #{(- side)}))
                                     :if (beyond? evidence rest side bounds (/ RISK 4))
                                     :if (not (and given (mixed? evidence rest side given)))
                                     side)
                               NEUTRAL)))
