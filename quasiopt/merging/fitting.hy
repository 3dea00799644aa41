"The tree with a given number of leaves that best fits some binned rows.

It grows too large, is pruned to the best subtree of that size, and then has each split chosen
again given the subtrees under it (Carreira-Perpiñán and Tavallali's alternating optimisation).
That repeats while it helps. Classes and numbers share one loss: the squared distance from a
leaf's vector to a row's, where a class is a unit vector."

(import functools [reduce]
        heapq [heappop heappush]
        itertools [count]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.support.limits [Meter check-time])

(setv MOST-ROUNDS 6
      OVERGROWTH 3)


(defclass Rows [NamedTuple]
  "Each row's bin of each variable, where bin 0 is missing; its weight; and its sparse vector, times that weight."
  #^ np.ndarray bins
  #^ np.ndarray weights
  #^ np.ndarray places
  #^ np.ndarray amounts)


(defclass Twig []
  "A node of the tree being fitted. A split sends low the bins of `column` that `goes-low` marks."

  (defn #^ None __init__ [self #^ np.ndarray rows]
    (setv self.rows rows
          #^ (get list Twig) self.children []
          self.column 0
          self.goes-low (np.empty 0 bool)
          self.vector (np.empty 0)
          self.payoff 0.0))

  (defn #^ (get list "Twig") downward [self]
    "Return this twig and all under it, each before its children."
    (setv order [self])
    (for [twig order]
      (.extend order twig.children))
    order))


(defclass Fitter []
  "Fits `rows`. `named` marks the variables whose bins have no order. With `average`, leaves take means."

  (defn #^ None __init__ [self #^ Rows rows #^ np.ndarray named #^ int depth #^ bool average]
    (setv self.data rows
          self.named named
          self.depth depth
          self.average average
          self.width (+ (int (.max rows.places)) 1)
          self.gappy (np.flatnonzero (& (bnot named) (.any (= rows.bins 0) :axis 0)))
          self.slots (+ rows.bins (* depth (np.arange (len named) :dtype np.int32)))))

  (defn #^ Twig settled [self #^ Twig twig]
    "Return `twig` with the vector that suits its rows best as a leaf, and what that pays."
    (setv weight (.sum (get self.data.weights twig.rows))
          total (np.bincount (.ravel (get self.data.places twig.rows)) (.ravel (get self.data.amounts twig.rows))
                             self.width)
          twig.vector (if self.average (/ total (or weight 1)) (* 1.0 (= (np.arange self.width) (np.argmax total))))
          twig.payoff (- (* 2 (@ total twig.vector)) (* weight (@ twig.vector twig.vector))))
    twig)

  (defn #^ np.ndarray histogram [self #^ np.ndarray slots #^ np.ndarray amounts #^ int [width 1]]
    "Return the sums of the rows' `amounts` by variable, bin and place, as numbered in `slots`."
    (.reshape (np.bincount (.ravel slots) (np.repeat amounts (len self.named)) (* (len self.named) self.depth width))
              (len self.named) self.depth width))

  (defn #^ tuple best-cut [self #^ np.ndarray sums #^ np.ndarray keys #^ Any score]
    "Return the best score, column and low bins, where `(score low high)` judges the `sums` on each side.

    The bins of a named variable are taken in the order of their `keys`. Missing is tried on both sides."
    (setv plain (np.arange self.depth)
          columns (np.concatenate [(np.arange (len self.named)) self.gappy])
          orders (np.vstack [(np.where (get self.named #(... None)) (np.argsort keys :axis 1 :kind "stable") plain)
                             (np.tile (np.roll plain -1) #((len self.gappy) 1))])
          low (np.cumsum (get sums #((get columns #(... None)) orders)) :axis 1)
          scores (score low (- (get low #((slice None) [-1])) low))
          [view first] (np.unravel-index (np.argmax scores) scores.shape)
          ;; Where no row lies in the next bins, the cut goes in the middle of the gap.
          tied (np.cumprod (= (get scores #(view (slice first None))) (get scores #(view first)))))
    #((get scores #(view first)) (get columns view)
      (np.isin plain (get orders #(view (slice (+ first 1 (// (- (.sum tied) 1) 2))))))))

  (defn #^ float plan [self #^ Twig twig]
    "Choose the split of the leaf `twig` that most lowers its rows' variance, and return by how much."
    (setv slots (get self.slots twig.rows)
          [kinds places] (np.unique (get self.data.places twig.rows) :return-inverse True))
    (when (or (< (len twig.rows) 2) (and (= (len kinds) 1) (not self.average)))
      (return 0.0))
    (setv sums (reduce np.add (gfor [place amounts] (zip places.T (. self data amounts [twig.rows] T))
                                    (.histogram self (+ (* slots (len kinds)) (get place #(... None))) amounts (len kinds))))
          weights (.histogram self slots (get self.data.weights twig.rows))
          both (np.concatenate [weights sums] :axis 2)
          total (.sum (get both 0) :axis 0)
          floor (* 1e-12 (get total 0)))
    (defn #^ np.ndarray fit [#^ np.ndarray side]
      (setv [weight vector] #((get side #(... 0)) (get side #(... (slice 1 None)))))
      (np.where (> weight floor) (/ (np.einsum "...k,...k" vector vector) (np.maximum weight floor)) (- Inf)))
    (setv [best twig.column twig.goes-low]
          (.best-cut self both (/ (get sums #(... (np.argmax (cut total 1 None)))) (np.maximum (get weights #(... 0)) floor))
                     (fn [low high] (+ (fit low) (fit high)))))
    (if (> best (- Inf)) (max (- best (fit total)) floor) 0.0))

  (defn #^ (get list np.ndarray) parted [self #^ Twig twig #^ np.ndarray rows]
    "Return those of `rows` that go low at `twig`, and the others."
    (setv low (get twig.goes-low (get self.data.bins #(rows twig.column))))
    [(get rows low) (get rows (bnot low))])

  (defn #^ None grow [self #^ Twig root #^ int leaves #^ Meter meter]
    "Split the most promising leaf under `root`, until there are so many `leaves`."
    (setv fresh (lfor twig (.downward root) :if (not twig.children) twig)
          turns (count)
          #^ list waiting [])
    (for [_ (range (len fresh) leaves)]
      (.spend meter)
      (for [twig fresh]
        (heappush waiting #((- (.plan self twig)) (next turns) twig)))
      (setv [loss _ twig] (heappop waiting))
      (when (= loss 0)
        (break))
      (setv twig.children (lfor rows (.parted self twig twig.rows) (.settled self (Twig rows)))
            fresh twig.children)))

  (defn #^ np.ndarray payoffs [self #^ Twig top #^ np.ndarray rows]
    "Return an array that holds at each of `rows` what that row would be paid under `top`."
    (setv paid (np.empty (len self.data.weights))
          waiting [#(top rows)])
    (for [[twig own] waiting]
      (if twig.children
          (.extend waiting (zip twig.children (.parted self twig own)))
          (setv (get paid own) (- (* 2 (.sum (* (get self.data.amounts own) (get twig.vector (get self.data.places own))) :axis 1))
                                  (* (get self.data.weights own) (@ twig.vector twig.vector))))))
    (get paid rows))

  (defn #^ None rechoose [self #^ Twig root #^ Meter meter]
    "From the top down, give each split the test that sends most rows to the subtree that serves them better."
    (for [twig (.downward root)]
      (.spend meter)
      (.settled self twig)
      (when twig.children
        (setv gain (- #* (gfor child twig.children (.payoffs self child twig.rows)))
              caring (!= gain 0)
              sums (.histogram self (get self.slots (get twig.rows caring)) (get gain caring))
              [best column goes-low] (.best-cut self sums (- (get sums #(... 0))) (fn [low high] (get low #(... 0)))))
        (when (> best (+ 1e-12 (.sum (get sums #(twig.column twig.goes-low)))))
          (setv twig.column column
                twig.goes-low goes-low))
        (for [[child rows] (zip twig.children (.parted self twig twig.rows))]
          (setv child.rows rows)))))

  (defn #^ Twig fit [self #^ int leaves #^ Meter meter]
    "Return the root of a tree of at most so many `leaves`."
    (setv root (.settled self (Twig (np.arange (len self.data.weights))))
          paid root.payoff)
    (for [_ (range MOST-ROUNDS)]
      (.grow self root (+ 8 (* OVERGROWTH leaves)) meter)
      (prune root leaves)
      (.rechoose self root meter)
      (.rechoose self root meter)
      (setv [before paid] #(paid (prune root leaves)))
      (when (< (- paid before) 5e-4)
        (break)))
    root))


(defn #^ float prune [#^ Twig root #^ int leaves]
  "Cut `root` back to its best subtree of at most so many `leaves`, and return what that pays."
  (setv #^ dict best {}
        #^ dict shares {})
  ;; Place i of a twig's `best` is its payoff with at most i + 1 leaves, of which its `shares` go low.
  (for [twig (reversed (.downward root))]
    (check-time)
    (setv [low high] (or (lfor child twig.children (.pop best child)) [[] []])
          paid (np.full (max 1 (min leaves (+ (len low) (len high)))) twig.payoff)
          share (np.zeros (len paid) int))
    (for [[size payoff] (enumerate (cut low (- (len paid) 1)) 1)]
      (setv offers (+ payoff (cut high (- (len paid) size)))
            better (+ size (np.flatnonzero (> offers (+ 1e-12 (cut paid size (+ size (len offers)))))))
            (get paid better) (get offers (- better size))
            (get share better) size))
    (setv (get best twig) paid
          (get shares twig) share))
  (setv waiting [#(root (len (get best root)))])
  (for [[twig size] waiting]
    (setv share (get shares twig (- size 1)))
    (if share
        (.extend waiting (zip twig.children [share (- size share)]))
        (setv twig.children [])))
  (float (get best root -1)))
