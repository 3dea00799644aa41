"Which columns of a table hold its actions, and which are only remarks."

(import collections.abc [Iterable]
        re
        typing [Any]
        quasiopt.support.errors [QoError listing]
        quasiopt.tables.cells [folded]
        quasiopt.tables.columns [Table]
        quasiopt.tables.reading [as-names])

(setv REMARK (re.compile (+ r"#|rule ?(#|id|no\.?|nr\.?|number|name)|"
                            r"((rule|internal) )?(annotation|comment|description|note|remark)s?( ?[0-9]+| ?\(.*\))?:?"))
      ;; These head a column of row numbers, but may also name a variable. U and F are DMN's hit policies.
      COUNTER (re.compile r"rule|no\.?|nr\.?|id|row|index|unnamed: 0|u|f")
      ;; A last column with such a name is as often about the action as it is the action.
      BESIDE-ACTION (re.compile (+ r"freq(uency)?|counts?|n|rule|reason|explanation|rationale|"
                                   r".*\b(weights?|wg?t|comments?|notes?|remarks?|annotations?)\b.*"))
      LIKE-ACTION #("actions" "decision" "output"))


(defn #^ bool remark? [#^ Table table #^ str title]
  "Tell whether the column `title` holds comments, or numbers the rows."
  (setv name (folded title))
  (bool (or (.fullmatch REMARK name)
            (and (.fullmatch COUNTER name)
                 (or (= name "rule") (= title (next (iter table))))
                 (counts-rows? (.plain (.column table title)))))))


(defn #^ bool counts-rows? [#^ list cells]
  "Tell whether `cells` count up from 0 or 1, as R1, R2, R3 do too."
  (any (gfor start [0 1]
             (all (gfor [i cell] (enumerate cells start) (re.fullmatch f"[^0-9<>=≤≥≠]*0*{i}(\\.0?)?" (str cell)))))))


(defn #^ (get list str) action-names [#^ Table table #^ Any names #^ Iterable [spoken-for #()]]
  "Return the columns `names` as `table` spells them.

  By default that is the one called action, or else the last that is neither a remark nor among
  those `spoken-for`, such as weights and known variables."
  (setv wanted (if (is names None) (default-action table spoken-for) (as-names names)))
  (when (not wanted)
    (raise (QoError f"{(or table.source "The table")} has no column left for the actions. Name one with :action.")))
  (lfor name wanted (.name-of table name)))


(defn #^ (get list str) default-action [#^ Table table #^ Iterable spoken-for]
  "Return the column that must be the action, if one is left, and refuse to choose between two."
  (setv taken (sfor name spoken-for title (.matches table name) title)
        free (lfor title table :if (not-in title taken) title)
        plain (lfor title free :if (not (remark? table title)) title))
  (cond
    (in "action" table) ["action"]
    ;; With two columns, such as codes and their descriptions, there is no choice.
    (= (len table) 2) (cut free -1 None)
    (not plain) []
    True (do (setv [#* others last] plain
                   rivals (lfor title others :if (in (folded title) LIKE-ACTION) title))
             (when (and (.fullmatch BESIDE-ACTION (folded last)) (> (len others) (if taken 0 1)))
               (.append rivals (get others -1)))
             (when rivals
               (raise (QoError (+ f"{(or table.source "The table")} could have its actions in any of "
                                  f"{(listing (dict.fromkeys [#* rivals last]))}. Name the column with :action."))))
             [last])))
