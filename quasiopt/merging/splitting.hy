"The search for the splits that give a diagram its fewest leaves.

A question cuts a function into two, each a node of the store, so equal parts are solved once
however they were reached. The search is branch and bound over a beam of the questions whose
parts look smallest. With a beam that holds them all it finds the optimum."

(import math [sqrt]
        typing [Any NamedTuple]
        quasiopt.trees.diagrams [BELOW FUEL HELPERS HIGH LOW PAUSED TEST USED Store made recalled remembered])

(setv [PATHS LEAST BEST GUESS] (range 4)
      [QUESTION FIRST SECOND SEEN] (range 4)
      [NODE LIMIT START NEXT END] (range 5)
      [FIRM CLEAN LAST-SEEN FURTHER FURTHER-END] (range 5)
      [MEASURED DEPTH STAMP] (range 3)
      SCORE 3
      ;; Counts of leaves stop here, so that they never overflow.
      COUNTLESS (<< 1 60)
      TOO-DEEP -2)


(defclass Beam [NamedTuple]
  "At each node: how many options to follow, how much worse than the best they may look, and how many tests to try."
  #^ int width
  #^ float slack
  #^ int tests)


(defclass Search [NamedTuple]
  "All that the search knows, as arrays."
  ;; For each node: its pathways, a lower bound on its leaves, the fewest leaves found, and a guess at the
  ;; fewest there are, the geometric mean of the first two.
  #^ Any sizes
  ;; For each node: the question that gives those leaves, its two parts, and when the node was last seen.
  #^ Any plans
  ;; For each node: a bit for each firm test under it, then words with a bit for each action allowed all over it.
  #^ Any marks
  ;; For each test: its bit if it is firm, so that every tree must make it; whether it is also clean, with no
  ;; missing value that could go either way; when it was last seen; and its range of further questions.
  #^ Any tests
  ;; For each question, its range in `cuts`, which holds the tests at which its side changes.
  #^ Any questions
  #^ Any cuts
  ;; The nodes being solved, and for each a range of options: a question, its two parts and their score.
  #^ Any frames
  #^ Any options
  #^ Any queue
  #^ Any support
  #^ Any counters)


(defn #^ int erased [#^ Store store #^ int node #^ int after #^ int upto]
  "Return `node` without the cells between the tests `after` and `upto`, where -1 is the variable's end.

  They act like the next cell up, or at the top like the next cell down, so a canonical node stays so."
  (setv nodes store.nodes
        stack store.stack
        variable (get store.owners (max after upto))
        key (- -2 after)
        depth 0)
  (while True
    (setv test (get nodes #(node TEST))
          inside (and (= (get store.owners test) variable) (if (< upto 0) (>= test after) (and (< after test) (<= test upto)))))
    (when (and inside (< (min after upto) 0))
      (setv node (get nodes #(node (if (< upto 0) LOW HIGH))))
      (continue))
    (setv result (if (& (get nodes #(node BELOW)) (<< 1 (% variable 31))) (recalled store key upto node) node))
    (when (< result 0)
      (setv (get stack #(depth 0)) (if inside after test)
            (get stack #(depth 1)) node
            (get stack #(depth 2)) -1
            depth (+ depth 1)
            node (get nodes #(node LOW)))
      (continue))
    (while (and (>= result 0) (> depth 0) (>= (get stack #((- depth 1) 2)) 0))
      (setv depth (- depth 1)
            result (remembered store key upto (get stack #(depth 1))
                               (made store (get stack #(depth 0)) (get stack #(depth 2)) result))))
    (when (or (< result 0) (= depth 0))
      (return result))
    (setv (get stack #((- depth 1) 2)) result
          node (get nodes #((get stack #((- depth 1) 1)) HIGH)))))


(defn #^ int part [#^ Store store #^ Search search #^ int node #^ int question #^ int side]
  "Return `node` on one `side`, 0 or 1, of `question`."
  (setv start (get search.questions question)
        end (get search.questions (+ question 1)))
  (for [i (range (- start side) end 2)]
    (when (>= node 0)
      (setv node (erased store node
                         (if (< i start) -1 (get search.cuts i))
                         (if (< (+ i 1) end) (get search.cuts (+ i 1)) -1)))))
  node)


(defn #^ int measure [#^ Store store #^ Search search]
  "Give each new node its first bounds and, if it has none, its own test as its plan."
  (setv marks search.marks
        sizes search.sizes)
  (for [node (range (get search.counters MEASURED) (get store.counters USED))]
    (setv test (get store.nodes #(node TEST))
          low (get store.nodes #(node LOW))
          high (get store.nodes #(node HIGH))
          mixed (!= (get store.nodes #(node BELOW)) 0)
          paths 1
          least 1)
    (when mixed
      (setv firm (| (get search.tests #(test FIRM)) (get marks #(low 0)) (get marks #(high 0)))
            (get marks #(node 0)) firm)
      (while firm
        (setv firm (& firm (- firm 1))
              least (+ least 1)))
      (for [word (range 1 (get marks.shape 1))]
        (setv (get marks #(node word)) (& (get marks #(low word)) (get marks #(high word)))
              mixed (and mixed (= (get marks #(node word)) 0)))))
    (when mixed
      (setv paths (min COUNTLESS (+ (get sizes #(low PATHS)) (get sizes #(high PATHS))))
            least (max least 2)))
    (setv (get sizes #(node PATHS)) paths
          (get sizes #(node LEAST)) least
          (get sizes #(node GUESS)) (int (* 256 (sqrt (* 1.0 paths (if (get marks #(node 0)) least (min paths 2147483647)))))))
    (when (= (get sizes #(node BEST)) 0)
      (setv (get sizes #(node BEST)) paths
            (get search.plans #(node QUESTION)) test
            (get search.plans #(node FIRST)) low
            (get search.plans #(node SECOND)) high)))
  (setv (get search.counters MEASURED) (get store.counters USED))
  0)


(defn #^ int gather [#^ Store store #^ Search search #^ int node #^ int most]
  "Put up to `most` tests under `node` in `support`, from the top down, and return how many."
  (setv stamp (+ (get search.counters STAMP) 1)
        (get search.counters STAMP) stamp
        (get search.queue 0) node
        queued 1
        done 0
        count 0)
  (while (and (< done queued) (< count most))
    (setv here (get search.queue done)
          test (get store.nodes #(here TEST))
          done (+ done 1))
    (when (!= (get search.tests #(test LAST-SEEN)) stamp)
      (setv (get search.tests #(test LAST-SEEN)) stamp
            (get search.support count) test
            count (+ count 1)))
    (for [side (range LOW (+ HIGH 1))]
      (setv child (get store.nodes #(here side)))
      (when (and (get store.nodes #(child BELOW)) (!= (get search.plans #(child SEEN)) stamp))
        (setv (get search.plans #(child SEEN)) stamp
              (get search.queue queued) child
              queued (+ queued 1)))))
  (-= (get store.counters FUEL) done)
  count)


(defn #^ bool apt? [#^ Search search #^ int question]
  "Tell whether each test of `question` is among those last gathered, so that both its sides matter."
  (for [i (range (get search.questions question) (get search.questions (+ question 1)))]
    (when (!= (get search.tests #((get search.cuts i) LAST-SEEN)) (get search.counters STAMP))
      (return False)))
  True)


(defn #^ int raise-bound [#^ Search search #^ int node #^ int question #^ int a #^ int b]
  "Return the bound of `node`, which needs the leaves of either part, and one more if `question` is clean."
  (setv sizes search.sizes
        (get sizes #(node LEAST)) (max (get sizes #(node LEAST))
                                       (+ (max (get sizes #(a LEAST)) (get sizes #(b LEAST)))
                                          (get search.tests #(question CLEAN)))))
  (get sizes #(node LEAST)))


(defn #^ int list-options [#^ Store store #^ Search search #^ int node #^ int start #^ Beam beam]
  "Put the options for `node` that lie in the `beam` in order from `start`, and return where they end."
  (setv options search.options
        sizes search.sizes
        end start)
  (for [i (range (gather store search node beam.tests))]
    (setv test (get search.support i)
          extra (get search.tests #(test FURTHER)))
    (for [j (range (- extra 1) (get search.tests #(test FURTHER-END)))]
      (setv question (if (< j extra) test j))
      (when (not (apt? search question))
        (continue))
      (for [side (range 2)]
        (setv found (part store search node question side)
              (get options #(end (+ FIRST side))) found)
        (when (< found 0)
          (return PAUSED)))
      (measure store search)
      (setv a (get options #(end FIRST))
            b (get options #(end SECOND))
            score (+ (get sizes #(a GUESS)) (get sizes #(b GUESS)))
            place end)
      (raise-bound search node question a b)
      ;; A clean test that cuts off one leaf is as good as any other: the bound then meets its leaves.
      (when (and (get search.tests #(question CLEAN)) (= (min (get sizes #(a BEST)) (get sizes #(b BEST))) 1))
        (setv (get options #(start QUESTION)) question
              (get options #(start FIRST)) a
              (get options #(start SECOND)) b)
        (return (+ start 1)))
      (while (and (> place start) (> (get options #((- place 1) SCORE)) score))
        (for [column (range 4)]
          (setv (get options #(place column)) (get options #((- place 1) column))))
        (-= place 1))
      (setv (get options #(place QUESTION)) question
            (get options #(place FIRST)) a
            (get options #(place SECOND)) b
            (get options #(place SCORE)) score
            end (min (+ end 1) (+ start beam.width)))
      (when (= end (len options))
        (return TOO-DEEP))))
  (while (> (get options #((- end 1) SCORE)) (* beam.slack (get options #(start SCORE))))
    (-= end 1))
  end)


(defn #^ int solve [#^ Store store #^ Search search #^ Beam beam]
  "Work on the frames until the node of each is solved, or is known to need its limit of leaves."
  (setv frames search.frames
        options search.options
        sizes search.sizes)
  (measure store search)
  (while (>= (get search.counters DEPTH) 0)
    (-= (get store.counters FUEL) 1)
    (when (< (get store.counters FUEL) 0)
      (return PAUSED))
    (setv top (get search.counters DEPTH)
          node (get frames #(top NODE))
          bound (min (get frames #(top LIMIT)) (get sizes #(node BEST)))
          option (get frames #(top NEXT)))
    (when (>= (get sizes #(node LEAST)) bound)
      (setv (get sizes #(node LEAST)) (min (get sizes #(node LEAST)) (get sizes #(node BEST)))
            (get search.counters DEPTH) (- top 1))
      (continue))
    (when (< (get frames #(top END)) 0)
      (setv end (list-options store search node option beam))
      (when (< end 0)
        (return end))
      (setv (get frames #(top END)) end)
      (continue))
    (when (= option (get frames #(top END)))
      (setv least COUNTLESS)
      (for [i (range (get frames #(top START)) option)]
        (setv least (min least (+ (get sizes #((get options #(i FIRST)) LEAST))
                                  (get sizes #((get options #(i SECOND)) LEAST))))))
      (setv (get sizes #(node LEAST)) (max least bound))
      (continue))
    (setv a (get options #(option FIRST))
          b (get options #(option SECOND))
          leaves (+ (get sizes #(a BEST)) (get sizes #(b BEST))))
    (when (< leaves (get sizes #(node BEST)))
      (setv (get sizes #(node BEST)) leaves)
      (for [column (range SEEN)]
        (setv (get search.plans #(node column)) (get options #(option column))))
      (continue))
    (when (or (>= (raise-bound search node (get options #(option QUESTION)) a b) bound)
              (>= (+ (get sizes #(a LEAST)) (get sizes #(b LEAST))) bound))
      (setv (get frames #(top NEXT)) (+ option 1))
      (continue))
    (when (> (get sizes #(a GUESS)) (get sizes #(b GUESS)))
      (setv [a b] #(b a)))
    (when (>= (get sizes #(a LEAST)) (get sizes #(a BEST)))
      (setv [a b] #(b a)))
    (setv (get search.counters DEPTH) (+ top 1)
          (get frames #((+ top 1) NODE)) a
          (get frames #((+ top 1) LIMIT)) (- bound (get sizes #(b LEAST)))
          (get frames #((+ top 1) START)) (get frames #(top END))
          (get frames #((+ top 1) NEXT)) (get frames #(top END))
          (get frames #((+ top 1) END)) -1))
  0)


(.extend HELPERS [erased part measure gather apt? raise-bound list-options])
