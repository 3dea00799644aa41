"Laws across functions: each must agree with a plain reading of the tree, and so with all the others.

The strategies are random, with open, missing and unbounded variables and every kind of action."

(import collections [Counter]
        itertools [product]
        json
        pickle
        random [Random]
        warnings
        hypothesis [given settings strategies :as st]
        pytest
        qo [UNDEFINED Strategy UnseenValues action-region any-of check compare crude-join decide decide-many export-strategy
            formula formula-sexp leaf-at load-decision-table load-strategy mix read-strategy region save-strategy simplify
            to-sexp vote]
        quasiopt.support.reports [plain-data]
        quasiopt.trees.actions [action-order likeliest shares]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.nodes [ensemble]
        quasiopt.trees.spans [holds?]
        quasiopt.trees.specializing [specialized]
        quasiopt.trees.unifying [unify]
        tests.brute [random-limits random-space random-strategy slow-decide weighted-values]
        tests.exports.engines [answers run])

(setv PLAIN ["fold" "call" 0 1 1.0 2.5 True False None #(1 "a") #(1.0 "a") #(True "a") (frozenset ["a" 2])]
      CHOICES [(mix {"fold" 1 "call" 3}) (mix {1 1 "call" 1}) (mix {1.0 1 "call" 1}) (mix {"call" 1})
               (any-of ["fold" "call"]) (any-of [1.0 "call"]) (any-of [1 True]) UNDEFINED])


(defn law [test]
  "Run `test` on the same 60 sources of chance each time."
  ((settings :max-examples 60 :derandomize True :database None :deadline None)
   ((given :rng (.map (st.integers 0 (** 2 32)) Random)) test)))


(defn strategies [rng count]
  "Return `count` strategies whose variables have the same names and kinds, and often other limits."
  (setv base (random-space rng)
        common (random-limits rng base)
        actions (.sample rng (+ PLAIN CHOICES) (.randint rng 1 4)))
  (lfor i (range count)
        (random-strategy rng (if (< (.random rng) 0.5) common (random-limits rng base)) f"s{i}" :actions actions)))


(defn situations [#* given]
  "Return a situation in each cell of the spaces of `given`, and some outside them."
  (setv names (. given [0] space names)
        axes (lfor name names
                   (dict.fromkeys (gfor one given
                                        :setv v (get one.space name)
                                        value [#* (gfor [value _] (weighted-values v) value)
                                               #* (if (and v.open v.ordered) [(+ v.low 0.5)] [])]
                                        value))))
  (lfor values (product #* axes) (dict (zip names values))))


(defn takes? [v value [fractions False]]
  (cond
    (is value None) (is-not v.missing None)
    v.values (or v.open (in value v.values))
    True (and (or v.unbounded (<= v.low value v.high)) (or fractions v.open (= v.kind "real") (= (% value 1) 0)))))


(defn held [strategy situation]
  "Return what the leaf of `situation` holds, or UNDEFINED if `strategy` does not take that situation."
  (if (all (gfor v strategy.space (takes? v (get situation v.name))))
      (slow-decide strategy situation)
      UNDEFINED))


(defn meaning [action]
  "Return a form of a plain action in which equal numbers are equal, and True is not 1."
  (match action
    (bool) (repr action)
    (tuple) (tuple (map meaning action))
    (str) #(str action)
    _ action))


(defn behaviour [action]
  (dfor [one share] (shares action) (meaning one) share))


(defn decided [strategy rows]
  (lfor row rows (meaning (likeliest (held strategy row)))))


(defn whole-numbers [strategies rows]
  "Return those `rows` that have no fraction in an int that one of `strategies` keeps whole."
  (lfor row rows
        :if (all (gfor one strategies v one.space (or (!= v.kind "int") v.open (= (% (or (get row v.name) 0) 1) 0))))
        row))


(defn [law] test-every-way-of-deciding-agrees [rng]
  (setv [s] (strategies rng 1)
        rows (situations s)
        tested (lfor row rows (dfor v s.decider.tested v.name (get row v.name))))
  (for [decider [(fn [row] (decide s row)) (specialized s.decider)]
        asked [rows tested]]
    (assert (= (list (map meaning (answers decider asked))) (decided s rows))))
  (setv acted (lfor row rows :if (is-not (likeliest (held s row)) UNDEFINED) row))
  (with [_ (warnings.catch-warnings :action "ignore" :category UnseenValues)]
    (assert (= (list (map meaning (.tolist (decide-many s acted)))) (decided s acted)))))


(defn takes-other? [s row]
  (setv node s.root)
  (while node.children
    (setv v node.variable
          value (get row v.name))
    (when (and v.values (not-in value [None #* v.values]))
      (return True))
    (setv node (next (gfor [span child] (.branches node) :if (holds? span (.code v value)) child))))
  False)


(defn [law] test-decide-many-names-the-rows-that-take-an-other-branch [rng]
  (setv [s] (strategies rng 1)
        rows (lfor row (situations s) :if (is-not (likeliest (held s row)) UNDEFINED) row))
  (with [caught (warnings.catch-warnings :record True :action "always")]
    (decide-many s rows))
  (assert (= (lfor one caught row one.message.rows row)
             (lfor [i row] (enumerate rows) :if (takes-other? s row) i))))


(defn [law] test-a-saved-strategy-is-the-same-strategy [tmp-path-factory rng]
  (setv [s] (strategies rng 1)
        path (/ (.getbasetemp tmp-path-factory) "law.qo"))
  (save-strategy s path)
  (assert (= s (load-strategy path) (read-strategy (to-sexp s)) (pickle.loads (pickle.dumps s))))
  (assert (= (.startswith (.read-text path "utf-8") "(format 2)") (any (gfor v s.space v.open)))))


(defn as-sql [action]
  "Return the values in which SQL may give `action`."
  (cond
    (or (is action None) (is action UNDEFINED)) [UNDEFINED]
    (isinstance action #(tuple frozenset)) [(json.dumps (plain-data action))]
    True [action (str action)]))


(defn [(pytest.mark.parametrize "engine" ["python" "json" "sqlite" "duckdb"]) law] test-each-program-agrees [engine rng]
  (setv [s] (strategies rng 1)
        rows (situations s))
  (for [[row got] (zip rows (run engine s rows) :strict True)]
    (setv wanted (likeliest (held s row)))
    (match engine
      "python" (assert (= (meaning got) (meaning wanted)))
      "json" (assert (= (repr got) (repr (if (is wanted UNDEFINED) wanted (plain-data wanted)))))
      _ (assert (in got (as-sql wanted))))))


(defn [law] test-a-decision-table-reads-back-as-the-same-behaviour [tmp-path-factory rng]
  (setv [s] (strategies rng 1)
        path (/ (.getbasetemp tmp-path-factory) "law.csv"))
  (when (any (gfor row (situations s) (is-not (held s row) UNDEFINED)))
    (export-strategy s path)
    (assert (. (compare s (load-decision-table path)) equivalent))))


(defn [law] test-compare-covers-all-that-either-takes [rng]
  (setv [a b] (strategies rng 2)
        found (compare a b)
        differ? (fn [row] (!= (behaviour (held a row)) (behaviour (held b row))))
        rows (situations a b)
        whole (whole-numbers [a b] rows))
  (assert (= (bool found.differences) (any (map differ? whole))))
  (assert (= found.compatible (not (any (gfor row rows (and (differ? row) (not-in UNDEFINED [(held a row) (held b row)])))))))
  (assert (not (and found.equivalent (any (map differ? rows)))))
  (assert (= (lfor row whole (in row found.where)) (list (map differ? whole))))
  (assert (all (map differ? found.examples)))
  (assert (= found.equivalent (. (compare b a) equivalent) (in "in no situation" (repr found)))))


(defn [law] test-a-vote-is-the-majority-of-those-that-act [rng]
  (setv voters (strategies rng 3)
        result (vote voters)
        rows (whole-numbers voters (situations #* voters)))
  (defn majority [row]
    (setv cast (lfor one voters :setv action (likeliest (held one row)) :if (is-not action UNDEFINED) action)
          counts (Counter (map meaning cast)))
    (meaning (min cast :default UNDEFINED :key (fn [action] #((- (get counts (meaning action))) (action-order action))))))
  (setv wanted (list (map majority rows)))
  (assert (= (list (map meaning (answers result rows))) wanted))
  (setv unmerged (Strategy "" result.space (ensemble (combiner "vote") (gfor one (unify voters) one.root))))
  (assert (= (list (map meaning (answers unmerged rows))) wanted))
  (assert (= (list (map meaning (run "python" unmerged rows))) wanted)))


(defn [law] test-an-exact-super-tree-holds-what-each-input-does [rng]
  (setv inputs (strategies rng 2)
        merged (crude-join inputs))
  (for [row (whole-numbers inputs (situations #* inputs))]
    (setv offers (dict (. (leaf-at merged row) action inputs)))
    (for [one inputs]
      (assert (= (behaviour (get offers one.name)) (behaviour (held one row)))))))


(defn [law] test-simplify-says-the-same-behaviour-only-when-it-is [rng]
  (setv [s] (strategies rng 1)
        rows (situations s))
  (for [narrow [True False]]
    (setv small (simplify s :narrow narrow)
          same (all (gfor row rows (= (behaviour (held s row)) (behaviour (held small row))))))
    (assert (or same narrow))
    (assert (= same small.report.exact (in "same behaviour" (repr small.report)) (. (compare s small) equivalent)))
    (assert (all (gfor row rows (<= (.keys (behaviour (held small row))) (.keys (behaviour (held s row)))))))))


(defn [law] test-check-is-true-just-when-no-situation-breaks-the-claim [rng]
  (setv [s] (strategies rng 1)
        action (.choice rng PLAIN)
        scope (action-region (random-strategy rng s.space :actions [True False]) True)
        rows (lfor row (situations s) :if (in row scope) row)
        taken (fn [row] (list (behaviour (held s row))))
        [never always] [(check s :never action :when scope.text) (check s :always action :when scope.text)])
  (assert (= never.holds (not (any (gfor row rows (in (meaning action) (taken row)))))))
  (assert (= always.holds (all (gfor row rows (= (taken row) [(meaning action)])))))
  (assert (or never (in (meaning action) (taken never.counterexample))))
  (assert (or always (!= (taken always.counterexample) [(meaning action)])))
  (assert (= never.absent (not (any (gfor row (situations s) (in (meaning action) (taken row))))))))


(defn [law] test-a-formula-in-each-form-is-where-decide-gives-the-action [rng]
  (setv [s] (strategies rng 1)
        rows (lfor row (situations s) :if (all (gfor v s.space (or (!= v.kind "int") (= (% (or (get row v.name) 0) 1) 0)))) row)
        action (likeliest (held s (.choice rng rows)))
        found (action-region s action)
        boolean (formula s action)
        some (.sample rng rows (min 12 (len rows))))
  (for [form [found.text (formula-sexp found) boolean]]
    (assert (not (^ found (region form s)))))
  (assert (= (lfor row some (bool (if boolean.free-symbols (.subs boolean row) boolean)))
             (lfor one (decided s some) (= one (meaning action))))))
