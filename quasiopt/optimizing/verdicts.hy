"The account of a combined strategy: what it gains, and what each input gave to it."

(import dataclasses [dataclass]
        functools [cached-property]
        typing [Any]
        numpy :as np
        quasiopt.formulas.regions [MISSING-LEFT-OUT Region region-of-boxes region-where]
        quasiopt.formulas.shortening [shorten]
        quasiopt.optimizing.origins [donor]
        quasiopt.optimizing.pools [Pool]
        quasiopt.optimizing.selecting [Selection]
        quasiopt.productions.rewriting [Rewriting]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Grid Report cell-text]
        quasiopt.trees.strategies [Strategy])

(setv TERMS-SHOWN 3)


(defclass [(dataclass :frozen True :repr False)] Part [Report]
  "One input: its `quality` alone, and the `share` of situations in which the result follows it.

  `basis` tells whether that is a share of rows or of volume."
  #^ str name
  #^ float quality
  #^ float share
  #^ str basis
  #^ Strategy _choices
  #^ Pool _pool

  (defn [cached-property] #^ Region where [self]
    "The region in which the result follows this input."
    (region-where self._choices.space self._choices.root (fn [end] (= (donor end) self.name))))

  (defn [property] #^ Any region [self]
    "The same as a sympy Boolean."
    self.where.formula)

  (defn [property] #^ bool has-missing [self]
    "Whether any of the situations that occur has a missing value."
    (bool (.any (np.isnan self._pool.cases.codes))))

  (defn #^ str summary [self]
    "Return the region in a few terms, and how rough that is among the situations that occur."
    (setv short (shorten self.where :max-terms TERMS-SHOWN :codes self._pool.cases.codes :weights self._pool.mass))
    (.join "\n" [(.join "\nor " (.outline short.region TERMS-SHOWN :abridged (not self.has-missing)))
                 #* (if (is short.region self.where)
                        []
                        [f"(roughly: precision {short.precision :.0%}, recall {short.recall :.0%})"])]))

  (defn #^ list describe [self]
    [(parts-grid [self])]))


(defn #^ Grid parts-grid [#^ (get list Part) parts]
  "Return the table of `parts`."
  (Grid "" ["input" "quality" f"share of {(. parts [0] basis)}" "followed where"]
        (lfor part parts [part.name part.quality f"{part.share :.1%}" (.summary part)])))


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
     (+ f"Measured on {self.basis} ({self.checked :,} situation{(* "s" (!= self.checked 1))})."
        (if self.calls f" The critic was called {self.calls :,} times." ""))
     (+ (if self.super-tree-leaves f"Leaves: {self.super-tree-leaves :,} in the Super Tree, " "Leaves: ")
        f"{self.leaves :,} in the result. Rules: {self.rules}.")
     (parts-grid (list (.values self.parts)))
     (when (any (gfor part (.values self.parts) (and (not part.has-missing) (.abridged? part.where)))) MISSING-LEFT-OUT)
     #* self.notes])

  (defn #^ (get list (get tuple #(str Rewriting))) rewritings [self #^ Any #* where]
    "Return the select stage's work at the leaf of each situation in `where`, or at all leaves. `why` calls this."
    (setv cells self._selection.cells
          done self._selection.rewritings
          places (if where (list (map cells.numbers where)) (list done)))
    (when (not (all (gfor place places (in place done))))
      (raise (QoError "The inputs all do the same there, so there was nothing to select.")))
    (lfor place places #((. (region-of-boxes cells.numbers.space [(get cells.boxes place)]) text) (get done place)))))
