"The design that combines every level of each variable with every level of the others (QO-1)."

(import numpy :as np
        quasiopt.modelling.experiments.hypotheses [Hypothesis fit polished]
        quasiopt.modelling.experiments.laboratories [Laboratory]
        quasiopt.modelling.experiments.subjects [Subject])

(setv NOT-ASKED -1
      MOST-ANSWERS-TO-POLISH 200_000)


(defn #^ np.ndarray telling-levels [#^ np.ndarray table #^ int axis #^ Laboratory laboratory]
  "Return the places along `axis` of `table` that a fit needs: of a run of equal layers, only those at a change."
  (setv levels (get laboratory.levels axis)
        layers (.reshape (np.moveaxis table axis 0) (get table.shape axis) -1)
        changes (.any (!= (cut layers 1 None) (cut layers -1)) 1))
  (cond
    (not (.any changes)) (np.arange 1)
    (not levels.variable.ordered) (np.arange (len layers))
    True (np.flatnonzero (| (np.append changes False) (np.append False changes)))))


(defn #^ Hypothesis exhaust [#^ Subject subject #^ Laboratory laboratory #^ np.random.Generator rng]
  "Return a small tree that fits the answer in every legal situation."
  (setv [codes legal] laboratory.factorial
        table (np.full (len codes) NOT-ASKED)
        (get table legal) (.ask subject (get codes legal))
        shape (lfor levels laboratory.levels (len (.every levels)))
        kept (.ravel (np.ravel-multi-index
                       (np.ix_ #* (gfor axis (range (len shape))
                                        (telling-levels (.reshape table shape) axis laboratory)))
                       shape))
        kept (get kept (get legal kept)))
  (polished laboratory (fit laboratory (get codes kept) (get table kept) subject.responses rng) rng
            (min 4 (// MOST-ANSWERS-TO-POLISH (len kept)))))
