"The weighted situations that a lossy simplification is fitted to."

(import typing [NamedTuple]
        numpy :as np
        quasiopt.trees.spaces [Space])

(setv NEIGHBOURS 12
      ;; Neighbours are sought within blocks of this many rows, so that the cost stays linear.
      BLOCK 2000
      ;; The least share of the weight that the user's own rows keep among their blends.
      REAL-SHARE 0.15)


(defclass Weighted [NamedTuple]
  "Coded rows, and weights that sum to one."
  #^ np.ndarray codes
  #^ np.ndarray weights)


(defn #^ Weighted evenly [#^ np.ndarray codes]
  "Return `codes` with equal weights."
  (Weighted codes (np.full (len codes) (/ 1 (len codes)))))


(defn #^ Weighted every-cell [#^ Space space #^ (get list list) cells]
  "Return a situation from each cell of the grid that has these `cells` of each variable, with its volume."
  (setv places (.reshape (np.indices (list (map len cells))) (len cells) -1)
        columns (list (zip space cells places)))
  (Weighted (np.column-stack (lfor [v spans place] columns (.take (np.array (list (map v.example spans)) float) place)))
            (np.prod (lfor [v spans place] columns (np.take (list (map v.share spans)) place)) :axis 0)))


(defn #^ np.ndarray neighbours [#^ Space space #^ np.ndarray codes #^ np.random.Generator rng]
  "Return for each row some rows near it, by the ranks of ordered values and the equality of named ones."
  (setv parts (lfor [v column] (zip space codes.T)
                    (if v.ordered
                        (get (/ (np.searchsorted (np.sort column) column) (len column)) #(... None))
                        ;; Random corners stand for the names: any two differ by about as much.
                        (get (.choice rng [0.0 0.25] #((+ v.code-count 1) 8)) (.astype (np.nan-to-num column :nan -1) int))))
        points (.astype (np.hstack parts) np.float32)
        count (min NEIGHBOURS (len codes))
        near (np.empty #((len codes) count) np.intp))
  (for [block (np.array-split (.permutation rng (len codes)) (max 1 (// (len codes) BLOCK)))]
    (setv own (get points block)
          distances (- (.sum (* own own) :axis 1) (* 2 (@ own own.T)))
          (get near block) (get block (get (np.argpartition distances (- count 1) :axis 1) #(... (slice count))))))
  near)


(defn #^ Weighted with-blends [#^ Space space #^ np.ndarray codes #^ int count #^ np.random.Generator rng]
  "Return the rows `codes` and blends of neighbouring rows, `count` in all.

  A few hundred rows leave open where a boundary runs between them. The strategy can be asked about
  the blends, which settle that, as in the MUNGE of Buciluă, Caruana and Niculescu-Mizil."
  (when (>= (len codes) count)
    (return (evenly (get codes (.choice rng (len codes) (min (len codes) (* 4 count)) :replace False)))))
  (setv near (neighbours space codes rng)
        firsts (% (np.arange (- count (len codes))) (len codes))
        a (get codes firsts)
        b (get codes (get near #(firsts (.integers rng (get near.shape 1) :size (len firsts)))))
        swapped (np.where (< (.random rng a.shape) 0.5) a b)
        blends (+ swapped (* (np.nan-to-num (- a b)) (.normal rng 0 0.5 a.shape) (lfor v space v.ordered)))
        share (max REAL-SHARE (/ (len codes) count)))
  (for [[v column] (zip space blends.T)]
    (when (!= v.kind "real")
      (np.rint column :out column))
    (when (and v.ordered (not v.unbounded))
      (np.clip column v.low v.high :out column)))
  (Weighted (np.vstack [codes blends])
            (np.repeat [(/ share (len codes)) (/ (- 1 share) (len blends))] [(len codes) (len blends)])))
