"The game examples run, on small budgets."

(import runpy
        sys
        pytest
        quasiopt.support.files [shipped])


(defn [(pytest.mark.parametrize "name, budget" [#("blackjack" "600") #("cart_pole" "400") #("leduc" "1000")])]
  test-the-example-reports-its-margins [name budget monkeypatch capsys]
  (.setattr monkeypatch sys "argv" [name budget])
  (runpy.run-path (str (/ (shipped "examples") "games" f"{name}.hy")))
  (assert (in "fresh deals" (. capsys (readouterr) out))))
