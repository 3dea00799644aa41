"QO-4 as the 1983 report has it, on pathways whose quality is known exactly."

(import dataclasses [replace]
        functools [partial]
        math [isclose]
        numpy :as np
        quasiopt.credit.credits [Credit]
        quasiopt.credit.heuristics [grouping learning]
        quasiopt.credit.ledgers [Ledger]
        quasiopt.credit.parts [CLASSES Component Grounds Part as-component]
        quasiopt.credit.surveys [Audit]
        quasiopt.credit.wishes [Wishes capped]
        quasiopt.trees.actions [UNDEFINED likeliest])

(setv MOST-FINDINGS 100)


(defn #^ Part gathered [#^ str name #^ Grounds grounds #^ np.ndarray places]
  "Return the part made of the pathways at `places`."
  (setv ledger grounds.facts)
  (assert (isinstance ledger Ledger))
  (Part name #* (.measure-rows ledger places) (.area ledger places) grounds (tuple (.tolist (+ places 1)))))


(defn #^ np.ndarray classified [#^ np.ndarray quality #^ tuple boundaries]
  "Return the place in `CLASSES` of each `quality`. One that is on a boundary, or unknown, is neutral."
  (+ 1 (.astype (> quality (get boundaries 1)) int) (- (.astype (< quality (get boundaries 0)) int))))


(defn #^ (get list Component) components [#^ Ledger ledger #^ Credit credit #^ (get list tuple) types]
  "Return the component for each of the response `types`."
  (lfor responses types
        :setv places (.giving ledger responses)
        :setv classes (classified (get ledger.quality places) credit.boundaries)
        (as-component (gathered "" credit._grounds places) responses
                      (lfor [i name] (enumerate CLASSES)
                            (gathered name credit._grounds (get places (= classes i)))))))


(defn #^ Credit exact-credit [#^ Audit audit #^ np.ndarray quality #^ str name #^ Wishes wishes]
  "Return the credit of the pathways in `audit`, which have this `quality`."
  (setv ledger (replace audit.ledger :quality quality)
        grounds (Grounds ledger wishes.rules)
        responses (lfor one ledger.leaves (likeliest one.action))
        acting (np.flatnonzero (lfor response responses (is-not response UNDEFINED)))
        mean (or (. ledger (measure-rows acting) quality) 0.0)
        ;; Rounding must not make a pathway of just average quality bad or good.
        overall (next (gfor level (.tolist quality) :if (isclose level mean :rel-tol 1e-12) level) mean)
        learnt (if wishes.boundaries None (learning wishes.rules quality ledger.probabilities overall))
        [b g] (map float (if learnt (cut learnt.term 1 None) (or wishes.boundaries #())))
        classes (classified (get quality acting) #(b g)))
  (defn #^ Part part [#^ int i #^ str label]
    (setv places (get acting (= classes i))
          weight (* (get ledger.probabilities places) (np.abs (- (get quality places) overall)))
          found (get places (cut (np.argsort (- weight) :kind "stable") (if (= label "neutral") 0 MOST-FINDINGS))))
    (replace (gathered label grounds places)
             :findings (tuple (gfor place found (gathered "" grounds (np.array [place]))))))
  (Credit :name name :quality overall :interval #(overall overall) :boundaries #(b g)
          #** (capped (lfor [i label] (enumerate CLASSES) (part i label)) wishes)
          :source audit.source :notes audit.notes :_grounds grounds :_strategy audit.strategy :_learning learnt
          :_grouping (grouping wishes.rules (gfor place acting (get responses place)) wishes.tolerance)
          :_components (partial components ledger)))
