"A plugin for coverage.py, which would otherwise skip .hy files and report that all is covered."

(import pathlib [Path]
        types [CodeType]
        coverage
        tools.translating [python-tree])


(defn #^ (get set int) code-lines [#^ CodeType code]
  "Return the lines on which `code`, or any function inside it, has an instruction."
  (.union (sfor [_ _ line] (.co-lines code) :if line line)
          #* (gfor inner code.co-consts :if (isinstance inner CodeType) (code-lines inner))))


(defclass Tracer [coverage.FileTracer]
  (defn #^ None __init__ [self #^ str filename]
    (setv self.filename filename))

  (defn #^ str source-filename [self]
    self.filename))


(defclass Reporter [coverage.FileReporter]
  (defn #^ (get set int) lines [self]
    (code-lines (compile (python-tree (Path self.filename)) self.filename "exec"))))


(defclass Plugin [coverage.CoveragePlugin]
  (defn #^ (| Tracer None) file-tracer [self #^ str filename]
    (when (.endswith filename ".hy")
      (Tracer filename)))

  (defn #^ Reporter file-reporter [self #^ str filename]
    (Reporter filename))

  (defn #^ (get list str) find-executable-files [self #^ str folder]
    (lfor file (.rglob (Path folder) "*.hy") (str file))))


(defn #^ None coverage-init [registry options]
  (.add-file-tracer registry (Plugin)))
