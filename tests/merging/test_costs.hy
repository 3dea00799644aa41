"Wide tables and much-shared trees are handled rightly, in work that grows as they do."

(import random [Random]
        sys
        pytest
        qo [UNDEFINED Strategy check combine compare leaf-at leaf-count limits simplify space super-tree vote]
        quasiopt.formulas [covers]
        quasiopt.trees [diagrams]
        quasiopt.trees.nodes [leaf split]
        quasiopt.trees.partitions [SpanIndex value-groups]
        quasiopt.trees.spans [Span meet]
        tests.brute [random-space random-spans shared-strategy slow-decide])

(setv STEPS {"simplify" (fn [tables] (simplify (get tables 0) :effort 0))
             "super-tree" super-tree
             "vote" vote
             "combine" (fn [tables] (combine max tables))
             "compare" (fn [tables] (compare #* tables))})


(defn table [keys rows seed]
  "Return a lookup table with a row for each value of the first of `keys`, and each row's price."
  (setv rng (Random seed)
        names (lfor i (range rows) f"k{i}")
        whole (space {"number" (range rows) "text" names "other" names})
        prices (lfor _ names (.randrange rng rows)))
  (defn row [i]
    (if (= keys "two")
        (let [own (.group (get whole "other") [(get names i)])]
          (split (get whole "other") [#(own (leaf (get prices i)))
                                      #((Span 0 0 (- (. whole ["other"] whole bits) own.bits)) (leaf UNDEFINED))]))
        (leaf (get prices i))))
  #((Strategy "table" whole
              (if (= keys "number")
                  (split (get whole "number") (gfor i (range rows) #((Span (- i 1) i 0) (row i))))
                  (split (get whole "text") (gfor i (range rows) #((.group (get whole "text") [(get names i)]) (row i))))))
    prices))


(defn lines-run [work]
  "Return how many lines of code `(work)` runs."
  (setv lines 0
        before (sys.gettrace))
  (defn tracer [#* _event]
    (nonlocal lines)
    (+= lines 1)
    tracer)
  (sys.settrace tracer)
  (try (work) (finally (sys.settrace before)))
  lines)


(defn [(pytest.mark.parametrize "keys" ["number" "text" "two"]) (pytest.mark.parametrize "step" STEPS)]
  test-a-lookup-table-costs-in-proportion-to-its-rows [keys step monkeypatch]
  (monkeypatch.setattr diagrams.Workshop "steps_ever" 0)
  (monkeypatch.setattr diagrams "STEPS_WORTH_COMPILING" Inf)
  (setv [_ small large] (gfor rows [5 60 240]
                              :setv tables (lfor seed [1 2] (get (table keys rows seed) 0))
                              (lines-run (fn [] ((get STEPS step) tables)))))
  (assert (< large (* 5 small))))


(defn [(pytest.mark.parametrize "keys" ["number" "text" "two"])] test-lookup-tables-merge-row-by-row [keys]
  (setv [[a ours] [b theirs]] (gfor seed [1 2] (table keys 100 seed))
        [least most small merged] [(vote [a b]) (combine max [a b]) (simplify a :effort 0) (super-tree [a b] None)]
        differing (. (compare a b) where))
  (for [[i pair] (enumerate (zip ours theirs))]
    (setv row {"number" i "text" f"k{i}" "other" f"k{i}"})
    (assert (= [(least row) (most row) (small row) (in row differing)] [(min pair) (max pair) (get pair 0) (!= #* pair)]))
    (assert (= (tuple (gfor [_ offer] (. (leaf-at merged row) action inputs) (get offer.shares 0 0))) pair))))


(defn [(pytest.mark.parametrize "seed" (range 40))] test-indexes-and-groups-agree-with-every-meet [seed]
  (setv rng (Random seed))
  (for [v (random-space rng)]
    (setv shapes (lfor _ (range 3) (. (split v (gfor span (random-spans rng v v.whole) #(span (leaf 0)))) spans))
          [first second third] shapes)
    (for [span second]
      (assert (= (list (.overlapping (SpanIndex first) span)) (lfor [i own] (enumerate first) :if (meet own span) i))))
    (when (not v.ordered)
      (assert (= (lfor [span _] (value-groups shapes) span)
                 (list (filter None (gfor a first b second c third (meet a (meet b c))))))))))


(defn test-a-formula-over-many-values-is-the-same-as-by-trying-each [monkeypatch]
  (setv prices (get (table "two" 80 1) 0)
        cover (fn [] (setv found (. (check prices :never (fn [price] (< price 40))) where boxes))
                     (+ found (covers.short-cover prices.space found)))
        quick (cover))
  (monkeypatch.setattr covers "FEW_VALUES" Inf)
  (assert (and (> (len quick) 20) (= quick (cover)))))


(defn test-shared-trees-are-compared-and-checked-within-a-small-budget []
  (setv rng (Random 0)
        [a b] (gfor _ (range 2) (shared-strategy rng 16)))
  (with [(limits :nodes 20_000)]
    (setv found (compare a b)
          verdict (check a :never "a" :when found.where)
          [differing failing] [found.where verdict.where]))
  (assert (= (leaf-count a) (** 4 16)))
  (for [_ (range 300)]
    (setv situation (dfor name a.space.names name (.randrange rng 100))
          [ours theirs] (gfor one [a b] (slow-decide one situation)))
    (assert (= (in situation differing) (!= ours theirs)))
    (assert (= (in situation failing) (and (!= ours theirs) (= ours "a"))))))
