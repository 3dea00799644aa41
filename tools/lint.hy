"Run ruff on all code and mypy on the source, with findings at .hy lines: hy -m tools.lint [PATH ...]

A comment `; noqa: CODE` or `; type: ignore[code]` on the reported line excuses a finding."

(import fcntl
        hashlib [sha256]
        json
        pathlib [Path]
        re
        subprocess
        sys
        typing [NamedTuple]
        tools.translating [ROOT rule-file? translation])

(setv CODE ["qo.hy" "conftest.py" "quasiopt" "rules" "examples" "benchmarks" "tests" "tools"]
      SOURCE ["qo.hy" "quasiopt"]
      MIRROR (/ ROOT "build" "lint")
      ;; Hy's compiler imports hy, makes temporaries, and returns the last form of every function.
      COMPILER-MADE (re.compile (+ r"`hy` imported but unused|Redefinition of unused `hy`|`_hy_anon_\d+` is assigned"
                                   r"|No return value expected|Explicit return in `__init__`")))


(defclass Finding [NamedTuple]
  #^ Path file
  #^ int line
  #^ str code
  #^ str message)


(defn #^ (get list Path) code-files [#^ list paths]
  "Return the Hy and Python files at or under `paths`."
  (sorted (sfor path paths
                file (if (.is-dir path) (.rglob path "*.[hp]y") [path])
                :if (in file.suffix [".hy" ".py"])
                file)))


(defn #^ Path mirrored [#^ Path file #^ str [suffix ".py"]]
  "Return where the Python form of `file` is kept."
  (.with-suffix (/ MIRROR (.relative-to file ROOT)) suffix))


(defn #^ (get list Finding) mirror [#^ Path file]
  "Bring the Python form of `file` up to date. Return a finding if it does not compile."
  (setv digest (.hexdigest (sha256 (.read-bytes file)))
        record (mirrored file ".json"))
  (when (and (.exists record) (= (get (json.loads (.read-text record)) "digest") digest))
    (return []))
  (try
    (setv [text places] (if (= file.suffix ".hy") (translation file) #((.read-text file "utf-8") None)))
    (except [error Exception]
      (return [(Finding file (or (getattr error "lineno" None) 1) "compile" (str (getattr error "msg" error)))])))
  (.mkdir record.parent :parents True :exist-ok True)
  (.write-text (mirrored file) text "utf-8")
  (.write-text record (json.dumps {"digest" digest "places" places}))
  [])


(defn #^ Finding located [#^ Path python #^ int line #^ int column #^ str code #^ str message]
  "Return a finding in the mirror as one at the line of its source."
  (setv file (/ ROOT (.relative-to python MIRROR))
        places (get (json.loads (.read-text (.with-suffix python ".json"))) "places"))
  (if (is places None)
      (Finding file line code message)
      (Finding (.with-suffix file ".hy")
               (max (gfor [start end source-line] places :if (<= start [line column] end) source-line) :default 1)
               code message)))


(defn #^ (get list dict) tool-findings [#^ list command #^ (get list Path) files]
  "Run a tool that prints one JSON object a finding on the Python forms of `files`."
  (when (not files)
    (return []))
  (setv done (subprocess.run [hy.sys-executable "-m" #* command #* (map mirrored files)]
                             :cwd MIRROR :capture-output True :text True)
        found (lfor line (.splitlines done.stdout) :if (.startswith line "{") (json.loads line)))
  (when (and done.returncode (not found))
    (sys.exit (+ done.stdout done.stderr)))
  found)


(defn #^ (get list Finding) ruff [#^ (get list Path) files]
  (lfor found (tool-findings ["ruff" "check" "--config" (/ ROOT "pyproject.toml") "--output-format=json-lines"] files)
        (located (Path (get found "filename")) (get found "location" "row") (- (get found "location" "column") 1)
                 (get found "code") (get found "message"))))


(defn #^ (get list Finding) mypy [#^ (get list Path) files]
  (lfor found (tool-findings ["mypy" "--config-file" (/ ROOT "pyproject.toml") "--output=json"] files)
        :if (= (get found "severity") "error")
        (located (/ MIRROR (get found "file")) (get found "line") (max 0 (get found "column"))
                 (get found "code") (get found "message"))))


(defn #^ bool excused? [#^ Finding finding]
  "Tell whether `finding` is of the compiler's making, or its line has a comment that names its code."
  (setv text (.read-text finding.file "utf-8")
        line (get (.split text "\n") (- finding.line 1)))
  (bool (or (.search COMPILER-MADE finding.message)
            ;; `fn` and `defmacro` compile to Python functions too, but need no annotations.
            (and (= finding.code "no-untyped-def") (not-in "(defn" line))
            ;; A rule's facts are free names, which qo checks as it loads the rule.
            (and (= finding.code "F821") (or (rule-file? finding.file) (re.search r"\(def(rule|fact) " text)))
            (re.search (+ r"; *(noqa:|type: ignore\[).*\b" (re.escape finding.code) r"\b") line))))


(defn #^ (get list Finding) lint [#^ (get list Path) files]
  "Return the findings in `files`."
  (setv source (code-files (lfor name SOURCE (/ ROOT name)))
        wanted (set (map mirrored (code-files (lfor name CODE (/ ROOT name))))))
  (for [stale (- (set (.rglob MIRROR "*.py")) wanted)]
    (.unlink stale)
    (.unlink (.with-suffix stale ".json")))
  (setv broken (lfor file #{#* files #* source} finding (mirror file) finding)
        sound (sorted (- (set files) (sfor finding broken finding.file))))
  (sorted (sfor finding [#* broken #* (ruff sound) #* (mypy (lfor file sound :if (in file source) file))]
                :if (and (in finding.file files) (not (excused? finding)))
                finding)))


(defn #^ int main [#^ (get list str) paths]
  (.mkdir MIRROR :parents True :exist-ok True)
  (setv files (code-files (or (lfor path paths (.resolve (Path path) :strict True)) (lfor name CODE (/ ROOT name)))))
  ;; Runs share the mirror and mypy's cache, so they take turns.
  (with [lock (open (/ MIRROR "lock") "w")]
    (fcntl.flock lock fcntl.LOCK-EX)
    (setv findings (lint files)))
  (for [[file line code message] findings]
    (print f"{(.relative-to file ROOT)}:{line}: [{code}] {message}"))
  (print f"{(len findings)} findings in {(len files)} files.")
  (int (bool findings)))


(when (= __name__ "__main__")
  (sys.exit (main (cut sys.argv 1 None))))
