"A journal that qo wrote always resumes."

(import pathlib [Path]
        shutil
        pytest
        qo [UNDEFINED any-of leaf-at mix optional probe read-strategy]
        quasiopt.support [files]
        quasiopt.trees.actions [Offers spelling-key])

(setv RELEASED (/ (. (Path __file__) parent parent) "released" "journal.jsonl")
      ACTIONS [1 2.5 "é\n" None True #(1.0 "a") (frozenset [1 "a"]) (mix {"fold" 1 "call" 3}) (any-of [1 2]) UNDEFINED
               (** 2 70) Inf])


(defn unasked [situation]
  (pytest.fail f"{situation} was asked again."))


(defn test-a-released-journal-resumes-whole [tmp-path]
  (setv path (shutil.copy RELEASED tmp-path)
        model (probe unasked {"x" (optional (range 12)) "mood" ["calm" 7]} :journal path))
  (assert (= model.report.recalled model.report.queries 26))
  (assert (= (lfor x (range 12) (spelling-key (. (leaf-at model {"x" x "mood" "calm"}) action)))
             (list (map spelling-key ACTIONS))))
  (assert (= [(model {"x" None "mood" 7}) (model {"x" 3 "mood" 7})] ["gone" 0]))
  (assert (= (.read-bytes (Path path)) (.read-bytes RELEASED))))


(defn test-a-journal-cut-at-any-byte-resumes [tmp-path]
  (setv path (/ tmp-path "j")
        run (fn [f] (probe f {"x" (range 3)} :journal path))
        answer (fn [s] (get ACTIONS (+ 2 (get s "x"))))
        model (run answer)
        text (.read-bytes path))
  (for [size (range (len text))]
    (.write-bytes path (cut text size))
    (setv resumed (run answer))
    (assert (is resumed.root model.root (. (run unasked) root)))
    (assert (= resumed.report.recalled (max 0 (- (.count text b"\n" 0 (+ size 1)) 1))))))


(defn test-answers-are-found-in-any-order [tmp-path]
  (setv path (/ tmp-path "j")
        model (probe (fn [s] (get s "x")) {"x" (range 9)} :journal path)
        [heading #* lines] (.splitlines (.read-bytes path) True))
  (.write-bytes path (.join b"" [heading #* (reversed lines)]))
  (assert (is (. (probe unasked {"x" (range 9)} :journal path) root) model.root)))


(defn test-a-journal-may-be-larger-than-other-files [tmp-path monkeypatch]
  (monkeypatch.setattr files "MOST_TEXT_BYTES" 100)
  (setv run (fn [f] (probe f {"x" (range 50)} :journal (/ tmp-path "j"))))
  (assert (is (. (run (fn [s] (get s "x"))) root) (. (run unasked) root))))


(defn test-the-offers-of-a-super-tree-are-kept [tmp-path]
  (setv offers (Offers #(#("a" (mix {1 1 "b" 3}))))
        run (fn [f] (probe f {"x" (range 2)} :journal (/ tmp-path "j"))))
  (run (fn [_] offers))
  (assert (= (. (run unasked) root action) offers)))


(defn [(pytest.mark.parametrize "options" [{} {"design" "adaptive" "budget" 60}
                                           {"budget" 60 "design" "adaptive"
                                            "situations" {"state" ["CA" "WA" None "OR"] "n" [1 2.5 30 4]}}])]
  test-a-journal-serves-open-variables [tmp-path options]
  (setv space (. (read-strategy "(strategy s (space (state one-of CA NY :open :missing 0) (n int 0 9 :open :unbounded))
                                   (act 0))")
                 space)
        run (fn [f] (probe f space :journal (/ tmp-path "j") #** options))
        model (run (fn [s] [(= (get s "state") "CA") (> (get s "n") 4)])))
  (assert (is (. (run unasked) root) model.root)))
