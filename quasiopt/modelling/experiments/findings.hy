"The account of a probe: what it proved, what it only sampled, and why it stopped."

(import dataclasses [dataclass]
        math [ceil floor]
        quasiopt.support.errors [listing]
        quasiopt.support.reports [Grid Report])


(defn #^ str wary-percent [#^ float share #^ object [rounding floor]]
  "Return `share` in per cent, rounded down so that it never claims too much."
  f"{(/ (rounding (round (* share 1e4) 6)) 100) :g}%")  ; type: ignore[operator]


(defclass [(dataclass :frozen True :repr False :kw-only True)] ProbeReport [Report]
  "How a model was made by `probe`.

  `fidelity` is its share of agreement on `checked` fresh situations, with a 95% `interval`, and `error` the mean
  distance between numeric actions there. `proved` is the share of all situations that were asked and that it fits.
  `misses` has some situations in which it is wrong, each with the black box's action and the model's."
  #^ str design
  #^ str stopped
  #^ int queries
  #^ int budget
  #^ int recalled
  #^ float proved
  #^ (| float None) fidelity
  #^ (get tuple #(float float)) interval
  #^ int checked
  #^ (| float None) error
  #^ tuple misses
  #^ bool random
  #^ (| bool None) monotonic
  #^ (get tuple #(str ...)) dropped
  #^ (get tuple #(str ...)) unbounded
  #^ (get tuple #(str ...)) unasked
  #^ (| int None) points
  #^ (| int None) exact-points
  #^ (get dict #(str float)) resolution
  #^ (get tuple #(str ...)) remarks

  (defn #^ str proof [self]
    "Return the sentence on what is certain."
    (setv every (+ "every situation" (if (or self.unbounded self.unasked) " in the usual ranges" "")
                   (if self.resolution " at the steps below" "")))
    (cond
      self.random "Proved: nothing, as the black box is random. Each leaf has the frequencies of its queries."
      (= self.proved 1) f"Proved: the model fits {every}, if the black box is deterministic."
      self.monotonic f"Proved: the model fits {every} if the response is monotonic, as it was in each spot check."
      True (+ f"Proved: only the situations asked, {(* 100 self.proved) :.2g}% of them all."
              (if self.points
                  f" {self.exact-points :,} of {self.points :,} demarcation points lie between adjacent levels."
                  ""))))

  (defn #^ (| str None) estimate [self]
    "Return the sentence on what was sampled."
    (setv [low high] self.interval)
    (cond
      (is self.fidelity None) "Sampled: nothing, as the budget left no queries to measure fidelity."
      self.checked (+ f"Sampled: {(if self.random "the likeliest action" "it")} agrees in {(wary-percent self.fidelity)} of "
                      f"{self.checked :,} fresh situations (95% interval {(wary-percent low)} to {(wary-percent high ceil)})."
                      (if self.error f" Its numbers are off by {self.error :.3g} on average." ""))))

  (defn #^ list describe [self]
    [(+ f"The {self.design} design made {self.queries :,} queries"
        (if self.recalled f", {self.recalled :,} of them answered by the journal," "")
        f" and stopped {self.stopped}.")
     #* self.remarks
     (.proof self)
     (.estimate self)
     (when self.resolution
       (+ "Real variables were set in steps of: "
          (.join ", " (gfor [name step] (.items self.resolution) f"{name} {step :g}")) "."))
     (when self.unbounded
       f"Beyond the usual range of {(listing self.unbounded)} the outer branches run on, unproved.")
     (when self.unasked
       f"Unlisted, missing or fractional values of {(listing self.unasked)} were not asked. Their actions are unproved.")
     (when self.dropped
       f"No effect was seen from {(listing self.dropped)}.")
     (when (and self.misses (not self.random))
       (Grid "Where the model is wrong" ["situation" "black box" "model"]
             (lfor miss (cut self.misses 3) (lfor part miss (repr part)))))]))
