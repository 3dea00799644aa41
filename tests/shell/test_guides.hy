"Run the guides and the page on the command line: their `$ qo` lines, and their Python sessions."

(import doctest
        re
        shlex
        shutil [copytree]
        sys
        pytest
        quasiopt.shell.commands [main]
        quasiopt.support.progress [WATCHERS]
        tools.translating [ROOT])

(setv LOOSELY (| doctest.ELLIPSIS doctest.NORMALIZE-WHITESPACE))


(defn [pytest.fixture] folder [tmp-path monkeypatch]
  (copytree (/ ROOT "examples") (/ tmp-path "examples"))
  (.chdir monkeypatch tmp-path)
  (.setattr monkeypatch sys "path" (list sys.path))
  (setv watchers (list WATCHERS))
  (yield tmp-path)
  (setv (cut WATCHERS) watchers))


(defn [(pytest.mark.parametrize "page" ["command-line.md" "guides/pricing.md" "guides/opponent.md"])]
  test-the-commands-of [page folder capsys]
  (setv exchanges (re.findall r"(?ms)^\$ qo ([^\n]*)\n(.*?)(?=^\$ |^```)"
                              (.read-text (/ ROOT "docs" page) "utf-8")))
  (assert exchanges)
  (for [[line expected] exchanges]
    (setv code (main (shlex.split line))
          printed (.join "" (.readouterr capsys)))
    (assert (.check-output (doctest.OutputChecker) expected printed LOOSELY) f"qo {line}\n{printed}")
    (assert (= (> code 1) (.startswith expected "qo: ")) f"qo {line}\n{printed}")))


(defn test-the-python-of-the-splicing-guide [folder]
  (setv outcome (doctest.testfile (str (/ ROOT "docs" "guides" "splicing.md")) :module-relative False
                                  :optionflags LOOSELY :encoding "utf-8"))
  (assert (and outcome.attempted (not outcome.failed))))
