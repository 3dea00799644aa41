"What a Super Tree gives up: the situations in which it no longer tells what an input does."

(import collections.abc [Callable]
        functools [cache]
        typing [Any]
        numpy :as np
        quasiopt.merging.evidence [Evidence leaves-at]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [unwind]
        quasiopt.trees.actions [UNDEFINED Offers likeliest tagged]
        quasiopt.trees.joins [refine settled]
        quasiopt.trees.nodes [Leaf Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Span meet]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [uses])


(defn #^ float scaled [#^ float share #^ float factor]
  "Return `share` times `factor`, but 0 only for no share: a difference may have no volume."
  (and share (max (* share factor) 1e-300)))


(defn #^ (get Callable #([Node Node] float)) differ [#^ Space space #^ (get Callable #([Leaf Leaf] bool)) differs?
                                                     #^ Meter meter]
  "Return a memoised function of two trees: the share of the volume in which their leaves `differs?`.

  It follows the trees' own order of variables, so a deep tree over many variables stays cheap."
  (setv #^ dict memo {})
  (defn #^ Any step [#^ tuple problem]
    (setv [a b context] problem
          top (if a.children a b)
          open (dict context))
    (when (or (is a b) (not top.children))
      (return (float (and (is-not a b) (differs? a b)))))
    (setv variable top.variable
          whole (.get open variable variable.whole)
          volume (.share variable whole)
          total 0.0)
    (for [[span pair] (paired top (if (is top a) b a) whole)]
      (setv (get open variable) span
            [x y] (gfor node pair (settled node open))
            used (| (uses x) (uses y))
            share (yield #(#* (if (is top a) [x y] [y x])
                           (frozenset (gfor item (.items open) :if (in (get item 0) used) item)))))
      (+= total (scaled share (if volume (/ (.share variable span) volume) 0.0))))
    (return total))
  (fn [a b] (unwind step #(a b (frozenset)) meter memo)))


(defn #^ list paired [#^ Any split #^ Any other #^ Span open]
  "Return the spans within `open` that `split` tells apart, each with its child and what is left of `other`."
  (lfor [span pair] (if (and other.children (is other.variable split.variable))
                        (refine split.variable [(list (.branches split)) (list (.branches other))])
                        (gfor [span child] (.branches split) #(span #(child other))))
        :setv part (meet span open)
        :if part
        #(part pair)))


(defn #^ bool acts-otherwise? [#^ Leaf a #^ Leaf b]
  "Tell whether two leaves of an input take different actions."
  (!= (tagged (likeliest a.action)) (tagged (likeliest b.action))))


(defn #^ tuple offered [#^ Leaf leaf #^ int count]
  "Return the likeliest action, if any, of each of `count` inputs at `leaf` of a Super Tree."
  (if (isinstance leaf.action Offers)
      (tuple (gfor [_ offer] leaf.action.inputs
                   (next (gfor [action _] offer.shares :if (is-not action UNDEFINED) action) UNDEFINED)))
      (* #((likeliest leaf.action)) count)))


(defn #^ (get Callable #([Leaf Leaf] bool)) loser [#^ int count]
  "Return a test of whether a merged leaf loses one of the `count` actions of a crude one."
  (setv keys (cache (fn [leaf] (lfor action (offered leaf count) (if (is action UNDEFINED) None (tagged action))))))
  (fn [crude merged]
    (any (gfor [own kept] (zip (keys crude) (keys merged)) (and (is-not own None) (!= own kept))))))


(defn #^ float lost-share [#^ Strategy crude #^ Strategy merged #^ Evidence evidence]
  "Return the share of situations in which some input's action is not the likeliest that `merged` holds for it.

  By volume this is exact. With real situations it is over all of their rows."
  (setv loses? (loser (len evidence.inputs))
        real evidence.population.real
        meter (Meter "Measuring what the merge lost" "Merge fewer or smaller strategies."))
  (if (is real None)
      (round ((differ crude.space loses? meter) crude.root merged.root) 14)
      (float (np.mean (list (map (cache loses?) (leaves-at crude real.codes) (leaves-at merged real.codes)))))))


(defn #^ np.ndarray best-quality [#^ Strategy merged #^ Evidence evidence]
  "Return the critic's quality, in each case, of the best of the inputs' likeliest actions in `merged`."
  (setv choices (cache (fn [leaf] (lfor action (.values (dfor one (offered leaf 1) (tagged one) one))
                                        :if (is-not action UNDEFINED)
                                        action)))
        #^ Any pairs (lfor [row leaf] (enumerate (leaves-at merged evidence.cases.codes))
                           action (choices leaf)
                           #(row action))
        rows (np.array (lfor [row _] pairs row) int)
        best (np.full (len evidence.cases) np.nan))
  (np.fmax.at best rows (.score evidence rows (lfor [_ action] pairs action)))
  best)


(defn #^ float quality-lost [#^ Strategy crude #^ Strategy merged #^ Evidence evidence]
  "Return how much better, on average, the best action that `crude` offers is than the best that `merged` does."
  (setv gaps (- (best-quality crude evidence) (best-quality merged evidence))
        known (get gaps (np.isfinite gaps)))
  (if (len known) (float (.mean known)) 0.0))
