"The account of a combined strategy: what it gains, and what each input gave to it."

(import dataclasses [dataclass]
        functools [cached-property]
        typing [Any]
        quasiopt.formulas.regions [Region region-of-boxes region-where]
        quasiopt.optimizing.origins [donor]
        quasiopt.optimizing.selecting [Selection]
        quasiopt.productions.rewriting [Rewriting]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Grid Report cell-text]
        quasiopt.trees.strategies [Strategy])

(setv TERMS-SHOWN 3)


(defclass [(dataclass :frozen True :repr False)] Part [Report]
  "One input: its `quality` alone, and the `share` of situations in which the result follows it."
  #^ str name
  #^ float quality
  #^ float share
  #^ Strategy _choices

  (defn [cached-property] #^ Region where [self]
    "The region in which the result follows this input."
    (region-where self._choices.space self._choices.root (fn [end] (= (donor end) self.name))))

  (defn [property] #^ Any region [self]
    "The same as a sympy Boolean."
    self.where.formula)

  (defn #^ list row [self]
    [self.name self.quality f"{self.share :.1%}" (.join "\n" (.outline self.where TERMS-SHOWN))])

  (defn #^ list describe [self]
    [(Grid "" ["input" "quality" "share" "followed where"] [(.row self)])]))


(defclass [(dataclass :frozen True :repr False)] Combination [Report]
  "How `quasi-optimize` made a strategy. `gain` is its `quality` less that of `best-input`, measured on `basis`.

  `interval` holds the gain with a chance of 95%. It is None if nothing was left to check on."
  #^ float quality
  #^ float gain
  #^ (| (get tuple #(float float)) None) interval
  #^ str best-input
  #^ str basis
  #^ int checked
  #^ int calls
  #^ (get dict #(str Part)) parts
  #^ (| int None) super-tree-leaves
  #^ int leaves
  #^ str rules
  #^ (get tuple #(str ...)) notes
  #^ Selection _selection

  (defn #^ list describe [self]
    (setv [low high] (or self.interval #(None None))
          reach (if (= low high) "" f" (95% interval {low :+.4g} to {high :+.4g})"))
    [f"Quality {(cell-text self.quality)}: a gain of {self.gain :+.4g}{reach} over {self.best-input}, the best input."
     (+ f"Measured on {self.basis} ({self.checked :,} situations)."
        (if self.calls f" The critic was called {self.calls :,} times." ""))
     (+ (if self.super-tree-leaves f"Leaves: {self.super-tree-leaves :,} in the Super Tree, " "Leaves: ")
        f"{self.leaves :,} in the result. Rules: {self.rules}.")
     (Grid "" ["input" "quality" "share" "followed where"] (lfor part (.values self.parts) (.row part)))
     #* self.notes])

  (defn #^ (get list (get tuple #(str Rewriting))) rewritings [self #^ Any #* where]
    "Return the select stage's work at the leaf of each situation in `where`, or at all leaves. `why` calls this."
    (setv cells self._selection.cells
          done self._selection.rewritings
          places (if where (list (map cells.numbers where)) (list done)))
    (when (not (all (gfor place places (in place done))))
      (raise (QoError "The inputs all do the same there, so there was nothing to select.")))
    (lfor place places #((. (region-of-boxes cells.numbers.space [(get cells.boxes place)]) text) (get done place)))))
