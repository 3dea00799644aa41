"One tree under the search for fewer leaves: the questions to try, and the tree found."

(import collections.abc [Iterator]
        contextlib [suppress]
        functools [cache reduce]
        itertools [combinations]
        time [monotonic]
        typing [Any]
        numpy :as np
        quasiopt.merging.splitting [BEST CLEAN COUNTLESS DEPTH FIRM FURTHER FURTHER-END LEAST MEASURED
                                    Beam Search measure solve]
        quasiopt.support.errors [LimitError]
        quasiopt.support.limits [Meter]
        quasiopt.trees.actions [AnyOf any-of]
        quasiopt.trees.cells [Cells Question tree-of]
        quasiopt.trees.diagrams [BELOW LOW PAUSED ROWS-A-NODE USED Workshop lengthened]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [ONLY-MISSING has-present? hull]
        quasiopt.trees.variables [Variable])

;; Every grouping of a one-of is tried if it has no more cells than this.
(setv MOST-CELLS-TO-GROUP 10
      MOST-OPTIONS (<< 1 21)
      WORD 62)


(defn #^ (get Iterator Question) further-questions [#^ Cells cells #^ Variable variable]
  "Yield the questions on `variable` that are not a single test: missing goes high, or a group of values."
  (setv spans (get cells.cells variable)
        first (get cells.first variable))
  (cond
    (not variable.ordered)
      (for [side (if (<= (len spans) MOST-CELLS-TO-GROUP)
                     (gfor size (range 1 (len spans)) group (combinations (cut spans 1 None) size) (reduce hull group))
                     [#* spans #* (gfor shape (get cells.shapes variable) span shape span)])]
        (yield (.question cells variable side)))
    variable.whole.bits
      (for [test (range (+ first 1) (+ first (len spans) -1))]
        (setv [_ _ low high] (get cells.tests test))
        (yield (Question variable #(first test) (hull high ONLY-MISSING) (._replace low :bits 0))))))


(defn #^ (get list Leaf) permitted [#^ Leaf node]
  "Return the leaves of one action each that may stand for `node`."
  (if (isinstance node.action AnyOf)
      (lfor action node.action.actions (leaf action #** (dict node.notes)))
      [node]))


(defclass Searcher []
  "The search for one tree `root`. With `narrow`, a leaf that permits several actions may lose some."

  (defn #^ None __init__ [self #^ Space space #^ Node root #^ bool narrow #^ Meter meter]
    (setv cells (Cells space [root])
          [self.rows self.leaves] (.diagram cells root)
          self.shop (Workshop cells.owners meter)
          self.tests cells.tests
          self.questions [#* cells.tests
                          #* (sorted (dict.fromkeys (gfor variable cells.cells
                                                          question (further-questions cells variable)
                                                          :if (> (len question.tests) 1)
                                                          question))
                                     :key (fn [question] (get question.tests -1)))]
          self.complete (all (gfor [variable spans] (.items cells.cells)
                                   (or variable.ordered (<= (len spans) MOST-CELLS-TO-GROUP))))
          self.choices (list (dict.fromkeys (gfor one self.leaves
                                                  :if (and narrow (isinstance one.action AnyOf))
                                                  choice (permitted one)
                                                  choice)))
          self.root PAUSED))

  (defn #^ bool load [self * #^ bool canonical #^ float steps]
    "Start on the tree's canonical form, or on its own. Tell whether that fitted in so many `steps`."
    (setv self.root (.load self.shop self.rows :canonical canonical :steps steps)
          self.canonical canonical)
    (when (= self.root PAUSED)
      (return False))
    (setv self.reduced (.rows self.shop self.root)
          self.root (.load self.shop self.reduced :canonical False)
          room (len self.shop.store.nodes)
          count (len self.questions)
          self.search (Search (np.zeros #(room 4) np.int64) (np.zeros #(room 4) np.int32) (.first-marks self room)
                              (.test-table self)
                              (np.cumsum [0 #* (gfor question self.questions (len question.tests))])
                              (np.array (lfor question self.questions test question.tests test) np.int32)
                              (np.zeros #((+ (len self.tests) (len self.rows) 2) 5) np.int64)
                              (np.empty #((min MOST-OPTIONS (+ 2 (* count (+ 2 (len self.tests))))) 4) np.int64)
                              (np.empty room np.int32) (np.empty (+ count 1) np.int32) (np.zeros 3 np.int64)))
    (.forget-bounds self)
    True)

  (defn #^ np.ndarray test-table [self]
    "Return the `tests` of the search. A point between present values is firm: no tree can do without it."
    (setv table (np.zeros #((+ (len self.questions) 1) 5) np.int64)
          count (len self.tests)
          lasts (lfor question (cut self.questions count None) (get question.tests -1)))
    (when (and self.canonical (not self.choices))
      (for [[i test] (enumerate self.tests)
            :if (and test.variable.ordered (has-present? test.low))]
        (setv (get table #(i [FIRM CLEAN])) [(<< 1 (% i WORD)) (is test.variable.missing None)])))
    (for [[shift column] (enumerate [FURTHER FURTHER-END])]
      (setv (get table #((slice count) column)) (+ count (np.searchsorted lasts (+ shift (np.arange count))))))
    table)

  (defn #^ np.ndarray first-marks [self #^ int room]
    "Return the `marks` of the search, with the bits of the actions that each leaf permits."
    (setv marks (np.zeros #(room (+ 1 (- (// (len self.choices) (- WORD))))) np.int64)
          bits (dfor [i choice] (enumerate self.choices) choice i)
          nodes (cut self.shop.store.nodes (+ self.root 1)))
    (for [node (np.flatnonzero (= (get nodes #(... BELOW)) 0))
          choice (if bits (permitted (get self.leaves (get nodes #(node LOW)))) [])
          :if (in choice bits)]
      (|= (get marks #(node (+ 1 (// (get bits choice) WORD)))) (<< 1 (% (get bits choice) WORD))))
    marks)

  (defn #^ bool run [self #^ Beam beam * #^ float [steps Inf] #^ float [until Inf] #^ float [room 1.0]]
    "Search within `beam`, and tell whether that ended. The best tree so far is kept either way.

    It gives up after so many `steps`, at the time `until`, or at this share of the `room` that the limits leave."
    (.forget-bounds self)
    (setv shop self.shop
          end (+ shop.steps steps)
          (get self.search.frames 0) [self.root COUNTLESS 0 0 -1]
          (get self.search.counters DEPTH) 0
          result PAUSED)
    (with [(suppress LimitError)]
      (while (and (= result PAUSED) (< shop.steps end) (< (monotonic) until)
                  (< (get shop.store.counters USED) (* room ROWS-A-NODE shop.meter.limits.nodes)))
        (setv result (.advance shop solve self.search beam))
        (.keep-up self)))
    (= result 0))

  (defn #^ None keep-up [self]
    "Lengthen the arrays that have a row for each node of the store."
    (setv room (len self.shop.store.nodes))
    (when (< (len self.search.sizes) room)
      (for [name ["sizes" "plans" "marks" "queue"]]
        (setv self.search (._replace self.search #** {name (lengthened (getattr self.search name) room)})))))

  (defn #^ None forget-bounds [self]
    "Drop the lower bounds of a narrow search, which need not hold for a wider one."
    (setv (get self.search.counters MEASURED) 0)
    (.call self.shop measure self.search))

  (defn #^ int best [self]
    "Return the leaves of the smallest diagram found. Its tree may have fewer, as equal branches merge."
    (int (get self.search.sizes #(self.root BEST))))

  (defn #^ int bound [self]
    "Return the most leaves that any part of the tree is known to need. A narrow beam overstates it."
    (int (.max (get self.search.sizes #(... LEAST)))))

  (defn #^ Node tree [self]
    "Return the smallest tree found."
    (setv [sizes plans marks] (cut self.search 3)
          nodes self.shop.store.nodes)
    (defn [cache] #^ Any look [#^ int node]
      (cond
        (> (get sizes #(node BEST)) 1) (do (setv [question low high _] (.tolist (get plans node)))
                                           #((get self.questions question) low high))
        (get nodes #(node BELOW)) (.agreed self (.tolist (get marks #(node (slice 1 None)))))
        True (get self.leaves (get nodes #(node LOW)))))
    (tree-of self.root look (Meter "Building the simplified tree")))

  (defn #^ Leaf agreed [self #^ (get list int) words]
    "Return the leaf that permits the choices whose bits are set in `words`."
    (setv left (lfor [i choice] (enumerate self.choices) :if (& (>> (get words (// i WORD)) (% i WORD)) 1) choice))
    (leaf (any-of (gfor choice left choice.action)) #** (dict (. left [0] notes)))))
