"A grown tree as nodes: where each cut falls between the rows on its two sides."

(import collections.abc [Callable]
        numpy :as np
        quasiopt.support.limits [Meter]
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span interval narrowed]
        quasiopt.trees.variables [Variable]
        quasiopt.modelling.logs.growing [Grown])


(defn #^ float demarcation [#^ Variable v #^ float low #^ float high]
  "Return a plain-looking point about midway from `low` up to, but not including, `high`."
  (if (= v.kind "real")
      (do (setv point (.example v (Span (+ (* 0.6 low) (* 0.4 high)) (+ (* 0.4 low) (* 0.6 high)) 0)))
            (if (and (<= low point) (< point high)) point low))
      (// (+ (int low) (int high) -1) 2)))


(defn #^ (get list Span) sides [#^ Variable v #^ Span open #^ np.ndarray first #^ np.ndarray second]
  "Return two spans that divide `open`, and hold the codes `first` and `second`.

  Values that neither has go with the side of more rows."
  (setv larger (int (> (len second) (len first)))
        missing [(.any (np.isnan first)) (.any (np.isnan second))])
  (if v.ordered
      (do (setv low (float (np.fmax.reduce first))
                high (float (np.fmin.reduce second))
                owner (if (any missing) (.index missing True) larger)
                point (cond (np.isnan low) open.low (np.isnan high) open.high True (demarcation v low high)))
          [(interval open.low point (if owner 0 open.bits)) (interval point open.high (if owner open.bits 0))])
      (do (setv bits (sum (gfor code (.tolist (np.unique (if larger first second)))
                                (if (= code code) (<< 2 (int code)) MISSING-BIT)))
                spans [(Span 0 0 bits) (Span 0 0 (- open.bits bits))])
          (if larger spans (cut spans None None -1)))))


(defn #^ Node as-tree [#^ Grown grown #^ Space space #^ np.ndarray codes
                       #^ (get Callable #([np.ndarray Box] Node)) at-leaf]
  "Return `grown` with each leaf as `(at-leaf rows box)`."
  (setv meter (Meter "Building the observed tree" "Ask for a smaller one with :max-leaves.")
        boxes {0 space.whole}
        #^ list cuts []
        #^ dict built {})
  (.spend meter (* 2 (len grown.leaves)))
  (for [[turn [tree place below]] (enumerate (.walk grown))]
    (.spend meter 0)
    (setv box (.pop boxes turn)
          column (int (get tree.nodes "column" place)))
    (if below
        (do (setv spans (sides (get space column) (get box column)
                               #* (gfor child (.children tree place) (get (get codes.T column) (.rows-at tree child)))))
            (.append cuts #(turn column (zip spans below)))
            (.update boxes (gfor [span child] (zip spans below) #(child (narrowed box column span)))))
        (setv (get built turn) (at-leaf (.rows-at tree place) box))))
  (for [[turn column branches] (reversed cuts)]
    (setv (get built turn) (flat-split (get space column) (lfor [span child] branches #(span (.pop built child))))))
  (get built 0))
