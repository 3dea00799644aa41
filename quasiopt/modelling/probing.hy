"Modelling a black box by experiment (QO-1 and QO-3)."

(import numpy :as np
        types [SimpleNamespace]
        quasiopt.modelling.experiments.hypotheses [fit]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.responses [Responses]
        quasiopt.modelling.experiments.subjects [Calling Subject]
        quasiopt.trees.spaces [space :as as-space]
        quasiopt.trees.strategies [Strategy])


(defn probe [f space * [design None] [budget None] [resolution None] [seed 0] [name None] [tolerance None]
             [situations None] [legal None]]
  "Return a model of the black box `f`, a function from a situation in `space` to an action."
  (setv space (as-space space)
        rng (np.random.default-rng seed)
        laboratory (Laboratory space resolution 1000 legal situations)
        budget (or budget (if (= design "exhaustive") laboratory.size 10_000))
        subject (Subject (Calling f) space (Responses tolerance) budget (fn [_] None)))
  (.ask subject (if (<= laboratory.size budget) (.every laboratory) (.draw laboratory budget rng)))
  (Strategy (or name (getattr f "__name__" "model")) space
            (.tree (fit laboratory subject rng (fit laboratory subject rng)))
            (SimpleNamespace :queries (len subject))))
