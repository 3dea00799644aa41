"An ensemble as a subquery over the CASE expressions of its members."

(import json
        quasiopt.exports.cascades [Plan actions-of]
        quasiopt.exports.scores [Dialect contests score-shape score-steps]
        quasiopt.exports.sql.cases [indented lookup tree-text]
        quasiopt.exports.sql.columns [Columns float-literal literals quoted]
        quasiopt.trees.actions [UNDEFINED action-key distinct-actions spelling-key]
        quasiopt.trees.nodes [Ensemble leaf]
        quasiopt.trees.walks [map-leaves])

;; Both engines refuse an expression 1,000 deep.
(setv LONGEST-SUM 400
      ;; Veltkamp's constant: multiplying by it and subtracting back rounds a double to a single's 24 bits.
      SPLITTER (float-literal (+ (** 2.0 29) 1)))


(defn #^ str best [#^ (get list str) terms #^ (get list str) results]
  "Return the expression for the one of `results` whose term is greatest. A tie goes to the first."
  (if (= (len terms) 1)
      (get results 0)
      (.join " " ["CASE"
                  #* (gfor [i term] (enumerate (cut terms -1))
                           :setv wins (.join " AND " (gfor other (cut terms (+ i 1) None) f"{term} >= {other}"))
                           f"WHEN {wins} THEN {(get results i)}")
                  f"ELSE {(get results -1)} END"])))


;; The exponent is capped so that rounding the power cannot overflow.
(setv SQL (Dialect float-literal
                   (fn [x] f"EXP(CASE WHEN {x} > 680 THEN 680 ELSE {x} END)")
                   (fn [x] f"CASE WHEN {x} < 1e-5 THEN {x} * (1 - {x} / 2) ELSE LN(1 + {x}) END")
                   (fn [terms] (best terms terms))))


(defn #^ str vote-text [#^ Columns columns #^ Ensemble root]
  "Return the query for the commonest action of the members of `root`. A tie goes to the smallest."
  (setv plans (list (map Plan root.children))
        actions (distinct-actions (actions-of plans))
        places (dfor [i action] (enumerate actions) (action-key action) (str i))
        spelt (literals actions columns.space)
        vote (.spare-name columns "qo_vote")
        votes (gfor plan plans (tree-text columns plan (fn [action] (.get places (action-key action) "NULL")) 3)))
  (when (not actions)
    (return "NULL"))
  (+ "(WITH qo_votes(" vote ") AS (VALUES"
     (.join "," (gfor text votes (indented [f"({text})"] 3))) ")"
     (indented [f"SELECT {(lookup vote (enumerate (.values spelt)) 2)}"
                f"FROM qo_votes WHERE {vote} IS NOT NULL GROUP BY {vote} ORDER BY COUNT(*) DESC, {vote} LIMIT 1)"]
               2)))


(defn #^ (get list (get list str)) addend-texts [#^ Columns columns #^ Ensemble root]
  "Return, for each score, the expressions for what the members add to it, in order."
  (setv start root.combiner.start
        width (get (score-shape root) 0)
        spell (fn [number] (if (is number UNDEFINED) "NULL" (float-literal (float (start.dtype.type number)))))
        texts (lfor member root.children
                    i (range width)
                    :setv part (map-leaves (fn [one]
                                             (if (isinstance one.action tuple) (leaf (get one.action i)) one))
                                           member)
                    (tree-text columns (Plan part) spell 4)))
  (lfor i (range (len start)) (cut texts i None (len start))))


(defn #^ str choice-text [#^ Columns columns #^ Ensemble root #^ (get list str) terms]
  "Return the expression for the action that the final scores `terms` give."
  (setv how root.combiner
        results (lfor [labels scores] (contests root terms)
                      :setv spelt (literals labels columns.space)
                      :setv texts (lfor label labels
                                        (if how.several-outputs
                                            (quoted (json.dumps label) "'")
                                            (get spelt (spelling-key label))))
                      (best (if (< (len scores) (len labels))
                                [(float-literal (float (.option how "above"))) #* scores]
                                scores)
                            texts)))
  (if (or how.several-outputs (> (len (or results terms)) 1))
      (+ "'[' || " (.join " || ', ' || " (or results terms)) " || ']'")
      (get (or results terms) 0)))


(defn #^ str scores-text [#^ Columns columns #^ Ensemble root]
  "Return the query for a sum or a mean: a table of totals, then a table for each step to the final scores."
  (setv how root.combiner
        single (= (.option how "precision") 32)
        prefix (.spare-name columns "qo_x")
        turn (.spare-name columns "qo_turn")
        names (fn [count] (lfor i (range count) f"{prefix}{i}"))
        rounded (fn [terms] (lfor x terms (if single f"({x} * {SPLITTER} - ({x} * {SPLITTER} - {x}))" x)))
        commas (fn [texts] (.join ", " texts))
        starts (list (map float-literal (.tolist how.start)))
        addends (addend-texts columns root)
        count (len (get addends 0))
        terms (names (len starts)))
  ;; Rounding after each addition needs a name for the total so far, which only recursion gives.
  (setv tables
        (if (or single (> count LONGEST-SUM))
            [(+ f"qo_sums({turn}, {(commas terms)}) AS (SELECT 0, {(commas starts)} UNION ALL SELECT {turn} + 1, "
                (commas (gfor [total texts] (zip (rounded terms) addends)
                              f"{total} + {(lookup turn (enumerate texts) 3)}"))
                f" FROM qo_sums WHERE {turn} < {count})")
             f"qo_1({(commas terms)}) AS (SELECT {(commas terms)} FROM qo_sums WHERE {turn} = {count})"]
            [(+ f"qo_0({(commas terms)}) AS (SELECT "
                (commas (gfor [start texts] (zip starts addends)
                              (+ start (indented (gfor text texts f"+ {text}") 4))))
                ")")]))
  ;; The LIMIT stops SQLite from copying each step into the next, three times over.
  (for [step (score-steps root SQL)]
    (setv expressions (step (rounded terms))
          terms (names (len expressions))
          last (- (len tables) 1))
    (.append tables f"qo_{(+ last 1)}({(commas terms)}) AS (SELECT {(commas expressions)} FROM qo_{last} LIMIT 1)"))
  (+ "(WITH RECURSIVE"
     (.join "," (gfor table tables (indented [table] 2)))
     (indented [f"SELECT {(choice-text columns root (rounded terms))}"
                f"FROM qo_{(- (len tables) 1)} WHERE {(.join " AND " (gfor x terms f"{x} IS NOT NULL"))})"]
               2)))


(defn #^ str ensemble-text [#^ Columns columns #^ Ensemble root]
  "Return the query for the action of `root`."
  ((if (= root.combiner.name "vote") vote-text scores-text) columns root))
