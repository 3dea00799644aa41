"The account of an optimization by play."

(import dataclasses [dataclass]
        typing [NamedTuple]
        quasiopt.optimizing.play-margins [Winnings]
        quasiopt.support.reports [Grid Report])


(defclass Round [NamedTuple]
  "One change: the `episodes` spent by the end of its trial, and its `margin` over the combination before it."
  #^ int episodes
  #^ Winnings margin
  #^ bool kept)


(defclass [(dataclass :frozen True :repr False)] PlayReport [Report]
  "What play made of the inputs. If nothing was `gained`, the result is the `best` input.

  `winnings` and the `margins` over each input are those of the last combination, on `deals` that had no
  part in making it. `lead` is the margin over the best input with the trials of the last few candidates
  counted too. `shares` tells how many of the result's decisions are taken from each input, and
  `fidelity` how many of an input's decisions its tree allows, on those deals."
  #^ str game
  #^ bool gained
  #^ str best
  #^ Winnings winnings
  #^ (get dict #(str Winnings)) margins
  #^ Winnings lead
  #^ (get dict #(str float)) shares
  #^ (get dict #(str float)) fidelity
  #^ (get dict #(str int)) slips
  #^ (get list Round) rounds
  #^ int deals
  #^ int episodes

  (defn #^ list describe [self]
    (setv kept (sum (gfor one self.rounds one.kept)))
    [(if self.gained
         (+ f"In {self.game} the combination beats "
            (if (all (gfor margin (.values self.margins) (> margin.low 0))) "every input" f"{self.best}, the best input")
            f". An episode wins {self.winnings}.")
         f"Nothing was gained in {self.game}: no combination was shown to beat {self.best}, which is the result.")
     (Grid f"Margin of the {(if self.gained "" "last ")}combination on up to {self.deals :,} fresh deals"
           ["over" "margin" "95% interval" "decisions taken from it"]
           (lfor [name margin] (.items self.margins)
                 [name margin.mean (.interval margin) f"{(get self.shares name) :.1%}"]))
     (when (and self.gained (<= (. self margins [self.best] low) 0))
       f"The gain is slight. With the last few candidates' fresh deals too, the margin over {self.best} is {self.lead}.")
     f"{self.episodes :,} episodes were played. Changes kept: {kept} of {(len self.rounds)}."
     #* (gfor [name share] (.items self.fidelity)
              :if (< share (if (or self.gained (!= name self.best)) 0.99 1))
              f"The tree made of {name} misses {(- 1 share) :.2%} of its decisions.")
     #* (gfor [name count] (.items self.slips)
              :if count
              f"{name} had no legal action {count :,} times in the opening, and the nearest legal one was played.")]))
