"What a user may ask of credit assignment, and cutting its formulas to the length asked."

(import dataclasses [replace]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.evidence [Evidence]
        quasiopt.credit.heuristics [in-order?]
        quasiopt.credit.parts [CLASSES Part]
        quasiopt.formulas.regions [Region region-of-boxes]
        quasiopt.formulas.shortening [shorten check-caps]
        quasiopt.merging.critics [finite?]
        quasiopt.productions.loading [as-rules]
        quasiopt.productions.rules [RuleSet]
        quasiopt.support.errors [QoError])

(setv ROWS-TO-SHORTEN-BY 20_000)


(defclass Wishes [NamedTuple]
  "The checked options of `assign-credit`. Make them with `wished`."
  #^ RuleSet rules
  #^ float tolerance
  #^ (| (get tuple #(float float)) None) boundaries
  #^ (| int None) max-terms
  #^ (| int None) max-comparisons)


(defn #^ Wishes wished [#^ Any [rules "findler-1983"] #^ Any [tolerance 0] #^ Any [boundaries None]
                        #^ Any [max-terms None] #^ Any [max-comparisons None]]
  "Return these options, if they make sense."
  (when (not (and (finite? tolerance) (>= tolerance 0)))
    (raise (QoError f"The tolerance must be a number, 0 or more, not {tolerance !r}.")))
  (when (not (or (is boundaries None) (in-order? boundaries)))
    (raise (QoError f"The boundaries must be two numbers, B and then G no less than it, not {boundaries !r}.")))
  (check-caps max-terms max-comparisons)
  (Wishes (as-rules rules) tolerance
          (if (is boundaries None) None #((float (get boundaries 0)) (float (get boundaries 1))))
          max-terms max-comparisons))


(defn #^ Part remeasured [#^ Part part #^ Region area]
  "Return `part` as it is with another `area`."
  (Part part.name #* (.measure part._grounds.facts area) area part._grounds))


(defn #^ Part cut-short [#^ Part part #^ Wishes wishes]
  "Return `part` with a formula no longer than `wishes` allow, and what that costs in precision and recall."
  (setv facts part._grounds.facts
        rows (cond
               (isinstance facts Evidence) (get facts.codes (bnot facts.held))
               (!= facts.model "volume") (.draw facts ROWS-TO-SHORTEN-BY (np.random.default-rng 0)))
        short (. (shorten part.area :max-terms wishes.max-terms :max-comparisons wishes.max-comparisons :codes rows)
                 region))
  (when (is short part.area)
    (return part))
  (setv new (remeasured part short)
        common (. facts (measure (& short part.area)) probability))
  (replace new
           :findings (tuple (gfor box short.boxes
                                  (replace (remeasured part (region-of-boxes short.space [box])) :name "")))
           :precision (if new.probability (min 1.0 (/ common new.probability)) 1.0)
           :recall (min 1.0 (/ common part.probability))))


(defn #^ (get dict #(str Any)) capped [#^ (get list Part) parts #^ Wishes wishes]
  "Return the bad, neutral and good `parts` by name. What is cut from a formula turns neutral."
  (setv [bad neutral good] parts)
  (when (or wishes.max-terms wishes.max-comparisons)
    (setv [bad good] (gfor part [bad good] (if part.probability (cut-short part wishes) part))))
  (when (not (and (is bad (get parts 0)) (is good (get parts 2))))
    (setv neutral (remeasured neutral (- (| #* (gfor part parts part.area)) bad.area good.area))))
  (dict (zip CLASSES [bad neutral good])))
