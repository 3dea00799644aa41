"Finding the column of actions."

(import pytest
        quasiopt.modelling.observing [observe]
        quasiopt.support.errors [QoError]
        quasiopt.tables.reading [read-table]
        quasiopt.tables.roles [action-names])


(defn action-of [titles [taken ""]]
  (action-names (read-table (dfor title (.split titles) title ["a" "b"])) None (.split taken)))


(defn [(pytest.mark.parametrize "titles, taken, expected"
         [#("x y move" "" "move") #("Action x y" "" "Action") #("x move n" "N" "move") #("move x y" "x y" "move")
          #("x move Notes comment_2" "" "move") #("x action move" "action" "action") #("code description" "" "description")
          #("x y weight" "x y" "weight") #("height weight" "" "weight") #("x weight move" "" "move")])]
  test-the-action-is-the-last-free-column [titles taken expected]
  (assert (= (action-of titles taken) [expected])))


(defn [(pytest.mark.parametrize "titles, taken"
         [#("x move weight" "") #("x move sample_weight" "x") #("x fee reason" "") #("decision x y" "") #("x y" "x y")
          #("x y comment" "x y")])]
  test-a-doubtful-action-is-refused [titles taken]
  (with [(pytest.raises QoError :match ":action")]
    (action-of titles taken)))


(defn [(pytest.mark.parametrize "options" [{"weights" "n"} {"variables" ["x" "n"]} {"space" {"x" (range 3) "n" (range 9)}}])]
  test-observe-passes-over-its-weights-and-variables [options]
  (setv model (observe {"x" [1 1 2 2] "move" ["a" "a" "b" "b"] "n" [5 6 5 6]} #** options))
  (assert (= (lfor x [1 2] (model {"x" x "n" 5})) ["a" "b"])))
