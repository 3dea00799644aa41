"Running each export in its own engine, and strategies that are hard to export."

(import functools [cache]
        json
        math [inf nextafter]
        sqlite3
        qo [Strategy UNDEFINED export-strategy optional space unbounded]
        quasiopt.trees.nodes [binary-split leaf split]
        quasiopt.trees.spans [Span])

(setv AWKWARD ["it's" "say \"hi\"" "back\\slash\\" "'); DROP TABLE t; --" "=1+1" "+x" "-x" "@x" "a;=b" "a, b" "null"
               "<script>alert(1)</script>" "&amp;" "{name}" "\"\"\"" "line\nbreak" "\x1b[31m" "$x_1^2$ 50% #1 ~"
               "日本"
               "\\N" "1..2" "-" " padded " "7.0" "[bold]x" "*/ ?"])


(defn awkward-strategy []
  "Return a strategy with every awkward text as a variable's name, a value and an action."
  (setv named (space {#** (dfor text AWKWARD text (range 2)) "value" AWKWARD})
        by-value (split (get named "value")
                        (lfor [text action] (zip AWKWARD (reversed AWKWARD))
                              #((.group (get named "value") [text]) (leaf action))))
        root by-value)
  (for [text AWKWARD]
    (setv root (binary-split (get named text) 0 root (leaf text))))
  #((Strategy (.join " " AWKWARD) named root)
    (lfor text AWKWARD
          flag [0 1]
          {#** (dict.fromkeys AWKWARD 0) text flag "value" text})))


(defn staircase [points [deep False]]
  "Return a strategy that counts the `points` under x, as one split or as a chain, and situations round each point."
  (setv line (space {"x" (optional (unbounded #(0.0 1.0)))})
        root (leaf (len points)))
  (if deep
      (for [[i point] (reversed (list (enumerate points)))]
        (setv root (binary-split (get line 0) point (leaf i) root)))
      (setv root (split (get line 0) (lfor [i [low high]] (enumerate (zip [(- inf) #* points] [#* points inf]))
                                           #((Span low high (int (= i 3))) (leaf i))))))
  #((Strategy "staircase" line root)
    [{"x" None} #* (gfor point points x [(nextafter point (- inf)) point (nextafter point inf)] {"x" x})]))


(defn parity [bits]
  "Return a strategy with 2 ** `bits` leaves and two distinct subtrees a level."
  (setv cube (space (dfor i (range bits) f"b{i}" (range 2)))
        [even odd] [(leaf "even") (leaf "odd")])
  (for [v (reversed cube.variables)]
    (setv [even odd] [(binary-split v 0 even odd) (binary-split v 0 odd even)]))
  (Strategy "parity" cube even))


(defn answers [function situations]
  "Return the action of `function` in each situation, or UNDEFINED where it refuses."
  (lfor situation situations
        (try (function situation)
             (except [ValueError] UNDEFINED))))


(defn python-answers [strategy situations]
  (setv module {})
  (exec (export-strategy strategy :format "py") module)
  (answers (get module "decide") situations))


(defn [cache] duck []
  (hy.I.duckdb.connect :config {"threads" 1}))


(defn sql-answers [engine strategy situations]
  "Return the value of the SQL export in each situation, on a table with a fitting type for each column."
  (setv db (if (= engine "sqlite") (sqlite3.connect ":memory:") (duck))
        types (lfor v strategy.space
                    (match #(v.kind (set (map type v.values)))
                      #("int" _) (if v.open "DOUBLE" "BIGINT")
                      #("real" _) "DOUBLE"
                      #(_ kinds) (if (= kinds #{bool}) "BOOLEAN" (if (in str kinds) "TEXT" "DOUBLE"))))
        columns (gfor [name kind] (zip strategy.space.names types) (+ "\"" (.replace name "\"" "\"\"") "\" " kind))
        rows (lfor [i situation] (enumerate situations)
                   [i #* (gfor [name kind] (zip strategy.space.names types)
                               :setv value (get situation name)
                               (if (and (= kind "TEXT") (is-not value None)) (str value) value))]))
  (.execute db "DROP TABLE IF EXISTS t")
  (.execute db f"CREATE TABLE t (place BIGINT, {(.join ", " columns)})")
  (if (= engine "sqlite")
      (.executemany db f"INSERT INTO t VALUES (?{(* ", ?" (len types))})" rows)
      (.execute db (+ "INSERT INTO t SELECT " (.join ", " (gfor kind ["BIGINT" #* types] f"unnest(?::{kind}[])")))
                (list (map list (zip #* rows)))))
  (lfor [value] (.fetchall (.execute db f"SELECT {(export-strategy strategy :format "sql")} FROM t ORDER BY place"))
        (if (is value None) UNDEFINED value)))


(defn json-answers [strategy situations]
  "Return the actions of a tree's JSON export, read as docs/exports.md says."
  (setv data (json.loads (export-strategy strategy :format "json"))
        nodes (get data "nodes")
        listed (dfor v (get data "space") :if (in "values" v) (get v "name") (get v "values")))
  (defn takes? [branch name value]
    (cond
      (is value None) (.get branch "missing")
      (not-in value (.get listed name [value])) (.get branch "other")
      (in "values" branch) (in value (get branch "values"))
      True (and (in "up_to" branch) (or (is (get branch "up_to") None) (<= value (get branch "up_to"))))))
  (lfor situation situations
        :do (setv node (get nodes 0))
        :do (while (in "split" node)
              (setv value (get situation (get node "split"))
                    node (get nodes (next (gfor branch (get node "branches")
                                                :if (takes? branch (get node "split") value)
                                                (get branch "node"))))))
        (.get node "action" UNDEFINED)))


(defn run [engine strategy situations]
  "Return what the export for `engine` answers in each of `situations`."
  (match engine
    "python" (python-answers strategy situations)
    "json" (json-answers strategy situations)
    _ (sql-answers engine strategy situations)))
