"Run the REPL transcripts in README.md and docs/: the ```hy blocks whose first line starts with `=> `.

A page is one sitting. In what it prints, `...` stands for any text, and all white space is alike."

(import contextlib [redirect-stderr redirect-stdout]
        doctest
        io [StringIO]
        re
        shutil [copytree]
        sys
        pytest
        quasiopt.shell.repl [Repl]
        tools.translating [ROOT])

(setv TRANSCRIPT (re.compile r"^```hy\n(=> .*?)^```" (| re.M re.S))
      PAGES (lfor page [#* (.glob ROOT "README.md") #* (sorted (.glob ROOT "docs/**/*.md"))]
                  :if (.search TRANSCRIPT (.read-text page "utf-8"))
                  (.as-posix (.relative-to page ROOT))))


(defn exchanges [text]
  "Return each prompt of the page `text` as its line number, and the lines from there to the next."
  (lfor block (.finditer TRANSCRIPT text)
        entry (re.finditer r"(?ms)^=> (.*?)(?=^=> |\Z)" (get block 1))
        #((+ 1 (.count text "\n" 0 (+ (.start block 1) (.start entry)))) (.splitlines (get entry 1)))))


(defn typed [repl lines]
  "Type `lines` until the form is whole. Return what that printed, and the lines that are left."
  (setv rest (iter lines))
  (with [screen (redirect-stdout (StringIO))
         _ (redirect-stderr screen)]
    (for [line rest]
      (when (not (.push repl (.removeprefix line "... ")))
        (break))))
  #((.getvalue screen) (.join "\n" rest)))


(defn alike? [expected printed]
  (.check-output (doctest.OutputChecker) (.strip expected) (.strip printed)
                 (| doctest.ELLIPSIS doctest.NORMALIZE-WHITESPACE doctest.DONT-ACCEPT-TRUE-FOR-1)))


(defn [pytest.fixture] repl [tmp-path monkeypatch]
  (copytree (/ ROOT "examples") (/ tmp-path "examples"))
  (copytree (/ ROOT "rules") (/ tmp-path "rules"))
  (.chdir monkeypatch tmp-path)
  (.setitem monkeypatch sys.modules "__main__" (get sys.modules "__main__"))
  (Repl))


(defn [(pytest.mark.parametrize "page" PAGES)] test-the-transcripts-of [page repl]
  (setv faults (lfor [number lines] (exchanges (.read-text (/ ROOT page) "utf-8"))
                     :setv [printed expected] (typed repl lines)
                     :if (not (alike? expected printed))
                     f"{page}:{number}: => {(get lines 0)}\n--- the page says\n{expected}\n--- qo prints\n{printed}"))
  (when faults
    (pytest.fail (.join "\n" faults) :pytrace False)))


(defn test-a-transcript-can-fail [repl]
  (setv page "```hy\n=> (+ 1\n...    2)\n3\n=> (* \"ab\" 3)\n\"ab...\"\n=> (+ 2 2)\n5\n=> (/ 1 0)\n```\n")
  (assert (= (lfor [number lines] (exchanges page) #(number (alike? #* (reversed (typed repl lines)))))
             [#(2 True) #(5 True) #(7 False) #(9 False)])))
