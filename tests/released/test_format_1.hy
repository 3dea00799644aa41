"A .qo file that release 0.1.0 saved opens whole. Beside it are the decisions that the same release made."

(import json
        pathlib [Path]
        qo [load-strategies save-strategy]
        quasiopt.support.reports [plain-data])

(setv SAVED (.with-name (Path __file__) "format-1.qo"))


(defn test-it-saves-again-as-the-same-text [tmp-path]
  (save-strategy (load-strategies SAVED) (/ tmp-path "again.qo"))
  (assert (= (.read-text (/ tmp-path "again.qo") "utf-8") (.read-text SAVED "utf-8"))))


(defn test-it-decides-as-it-did []
  (setv strategies (dfor one (load-strategies SAVED) one.name one)
        decisions (list (map json.loads (.splitlines (.read-text (.with-name SAVED "format-1-decisions.jsonl") "utf-8")))))
  (assert (= (sfor decision decisions (get decision 0)) (set strategies)))
  (for [[name situation action] decisions]
    (assert (= (plain-data ((get strategies name) situation)) action))))
