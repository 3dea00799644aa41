(import re
        quasiopt.shell.demos.diamonds [run])


(defn test-the-combination-beats-every-dealer-on-unseen-sales [capsys]
  (run :seed 3)
  (setv printed (. capsys (readouterr) out)
        errors (dfor [name error] (re.findall r"(?m)^(\w+) +([\d.]+)$" (get (.split printed "no step saw") 1)) name (float error)))
  (assert (in "53,940 diamonds" printed))
  (assert (= (list errors) ["small" "included" "fine" "combined"]))
  (assert (< (.pop errors "combined") (* 0.75 (min (.values errors)))))
  (for [name errors
        word ["good" "bad"]]
    (assert (re.search f"{name} is {word} .* where .*(carat|clarity)" printed))))
