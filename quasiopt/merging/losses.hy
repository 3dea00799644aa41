"What a Super Tree gives up: the situations in which it no longer tells what an input does."

(import collections [Counter]
        collections.abc [Callable Iterable Iterator Sequence]
        functools [cache]
        typing [Any]
        numpy :as np
        quasiopt.merging.critics [Cases]
        quasiopt.merging.evidence [Evidence leaves-at]
        quasiopt.support.limits [Meter]
        quasiopt.support.recursion [unwind]
        quasiopt.trees.actions [UNDEFINED Offers likeliest action-key]
        quasiopt.trees.joins [refine settled]
        quasiopt.trees.nodes [Leaf Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Span meet]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [context-cost uses])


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
    (.spend meter (context-cost context))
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
  (!= (action-key (likeliest a.action)) (action-key (likeliest b.action))))


(defn #^ tuple offered [#^ Leaf leaf #^ int count]
  "Return the likeliest action, if any, of each of `count` inputs at `leaf` of a Super Tree."
  (if (isinstance leaf.action Offers)
      (tuple (gfor [_ offer] leaf.action.inputs
                   (next (gfor [action _] offer.shares :if (is-not action UNDEFINED) action) UNDEFINED)))
      (* #((likeliest leaf.action)) count)))


(defn #^ list keys [#^ Iterable actions]
  "Return a key for each of `actions`, which is None for no action."
  (lfor action actions (if (is action UNDEFINED) None (action-key action))))


(defn #^ bool loses? [#^ Sequence own #^ Sequence kept]
  "Tell whether any of the `keys` of the inputs' `own` actions is not the one `kept`."
  (any (gfor [mine other] (zip own kept) (and (is-not mine None) (!= mine other)))))


(defn #^ float lost-volume [#^ Strategy crude #^ Strategy merged #^ int count]
  "Return the exact share of the volume in which `merged` loses the action of one of `count` inputs."
  (setv held (cache (fn [leaf] (keys (offered leaf count)))))
  (round ((differ crude.space (fn [a b] (loses? (held a) (held b))) (Meter "Measuring what the merge lost"))
          crude.root merged.root)
         14))


(defn #^ (get Iterator tuple) own-actions [#^ (get Sequence Strategy) inputs #^ Cases cases]
  "Yield the inputs' actions in each of `cases`."
  (zip #* (gfor one inputs (gfor leaf (leaves-at one cases.codes) (likeliest leaf.action)))))


(defn #^ float lost-in-cases [#^ (get Sequence Strategy) inputs #^ Strategy merged #^ Cases cases]
  "Return the share of `cases` in which `merged` loses the action of one of `inputs`."
  (setv counts (Counter (zip #* (gfor one [merged #* inputs] (leaves-at one cases.codes)))))
  (/ (sum (gfor [[held #* own] count] (.items counts)
                :if (loses? (keys (gfor leaf own (likeliest leaf.action))) (keys (offered held (len inputs))))
                count))
     (len cases)))


(defn #^ np.ndarray best-quality [#^ (get Iterable tuple) choices #^ Evidence evidence]
  "Return the critic's quality of the best of the `choices` of actions in each case, or NaN if there are none."
  (setv #^ Any pairs (lfor [row actions] (enumerate choices)
                           action (.values (dict (zip (map action-key actions) actions)))
                           :if (is-not action UNDEFINED)
                           #(row action))
        rows (np.array (lfor [row _] pairs row) int)
        best (np.full (len evidence.cases) np.nan))
  (np.fmax.at best rows (.score evidence rows (lfor [_ action] pairs action)))
  best)


(defn #^ float quality-lost [#^ Strategy merged #^ Evidence evidence]
  "Return how much better, on average, the best of the inputs' actions is than the best that `merged` offers."
  (setv offers (map (cache (fn [leaf] (offered leaf 1))) (leaves-at merged evidence.cases.codes))
        gaps (- (best-quality (own-actions evidence.inputs evidence.cases) evidence)
                (best-quality offers evidence))
        known (get gaps (np.isfinite gaps)))
  (if (len known) (float (.mean known)) 0.0))
