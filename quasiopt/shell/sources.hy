"What a word on the command line stands for: a function, a strategy, a table, a space or a situation."

(import collections.abc [Callable Iterable]
        functools [cache]
        importlib.machinery [SourceFileLoader]
        importlib.util [find-spec]
        pathlib [Path]
        re
        sys
        traceback [extract-tb]
        types [ModuleType]
        typing [Any]
        qo
        quasiopt.shell.arguments [RULE-OPTIONS]
        quasiopt.support.errors [QoError glimpse listing suggestion]
        quasiopt.support.files [read-text]
        quasiopt.tables.cells [meaning]
        quasiopt.tables.coding [infer-space intended spellings]
        quasiopt.tables.columns [Table]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.strategies [Strategy])

(setv PROGRAMS #(".py" ".hy")
      UNNAMED "qo_program"
      NAMED (re.compile r"(.+?\.(?:py|hy|qo)):(.+)" re.IGNORECASE))


(defn #^ (get tuple #(str (| str None))) file-and-name [#^ str word]
  "Return the two parts of FILE:NAME, or of a plain FILE."
  (setv found (.fullmatch NAMED word))
  (if found #((get found 1) (get found 2)) #((str word) None)))


(defn #^ str suffix-of [#^ str word]
  "Return the suffix of the file that `word` names."
  (.lower (. (Path (get (file-and-name word) 0)) suffix)))


(defn #^ bool importable? [#^ Path path]
  "Tell whether importing the stem of `path` would load that very file, and for the first time."
  (setv spec (and (.isidentifier path.stem) (not-in path.stem sys.modules) (find-spec path.stem)))
  (bool (and spec spec.origin (= (.resolve (Path spec.origin)) path))))


(defn [cache] #^ ModuleType program [#^ str file]
  "Run the .py or .hy `file` once, as a module that can import its neighbours."
  (setv source (.encode (read-text file))
        path (.resolve (.expanduser (Path file))))
  (.append sys.path (str path.parent))
  ;; Worker processes import a module that has its own name. They are sent the functions of any other.
  (setv name (if (importable? path) path.stem UNNAMED)
        module (ModuleType name)
        module.__file__ (str path)
        (get sys.modules name) module)
  (try
    (exec (.source-to-code (SourceFileLoader name (str path)) source (str path)) (vars module))
    (except [error [Exception SystemExit]]
      (setv lines (lfor frame (extract-tb error.__traceback__)
                        :if (= frame.filename (str path))
                        f":{frame.lineno}")
            place (+ file (.join "" (cut lines -1 None))))
      (raise (QoError f"{place}: loading it raised {(. (type error) __name__)}: {error}") :from None))
    (finally (.pop sys.modules UNNAMED None)))
  module)


(defn #^ Any defined [#^ str word]
  "Return what FILE:NAME names in a program."
  (setv [file name] (file-and-name word))
  (when (not-in (suffix-of word) PROGRAMS)
    (raise (QoError f"Expected a function as file.py:name or file.hy:name, not {word !r}.")))
  (setv module (program file)
        own (lfor [key value] (.items (vars module))
                  :if (and (not (.startswith key "_")) (not (isinstance value ModuleType))
                           (or (isinstance value Strategy)
                               (= (getattr value "__module__" module.__name__) module.__name__)))
                  key))
  (cond
    (is name None)
      (raise (QoError f"Say which name in {file} you mean, as {file}:name. It defines {(or (listing own) "nothing")}."))
    (hasattr module (hy.mangle name)) (getattr module (hy.mangle name))
    True (raise (QoError f"{file} defines no {name !r}. {(if own (suggestion name own) "")}"))))


(defn #^ Callable function [#^ str word]
  "Return the function or strategy that `word` names."
  (setv found (if (= (suffix-of word) ".qo") (qo.load-strategy #* (file-and-name word)) (defined word)))
  (when (not (callable found))
    (raise (QoError f"{word} is {(glimpse found)}, not a function.")))
  found)


(defn #^ Table table [#^ str path #^ dict reading]
  "Return the table at `path`, read with those of the options `reading` that are about its file."
  (qo.read-table (str path) #** (dfor [key value] (.items reading) :if (not-in key RULE-OPTIONS) key value)))


(defn #^ list players [#^ str word #^ dict reading]
  "Return the strategies, or the plain function, that `word` names. A table is read with the options `reading`."
  (setv [file name] (file-and-name word))
  (match (suffix-of word)
    ".qo" (if name [(qo.load-strategy file name)] (qo.load-strategies file))
    (| ".py" ".hy") (do (setv found (defined word))
                        [(if (callable found) found (qo.from-model found))])
    (| ".json" ".ubj" ".txt" ".model") [(qo.from-model file)]
    _ [(qo.load-decision-table (table file (| reading {"text" True}))
                               #** (dfor key RULE-OPTIONS :if (in key reading) key (get reading key)))]))


(defn #^ (get list Strategy) strategies [#^ (get Iterable str) words #^ dict reading]
  "Return the strategies that `words` name."
  (lfor word words
        found (players word reading)
        (if (isinstance found Strategy)
            found
            (raise (QoError f"{word} is a function. Model it first: qo probe {word} -o model.qo")))))


(defn #^ Any only [#^ list found #^ str word]
  "Return the one strategy `found` under `word`."
  (when (> (len found) 1)
    (raise (QoError (+ f"{word} holds {(len found)} strategies: {(listing (gfor one found one.name))}. "
                       f"Name one, as in {word}:{(. found [0] name)}."))))
  (get found 0))


(defn #^ dict assignments [#^ (get Iterable str) words]
  "Return the text of each NAME=VALUE by its name."
  (setv #^ dict found {})
  (for [word words]
    (setv [name sign value] (map str.strip (.partition word "=")))
    (cond
      (not (and name sign)) (raise (QoError f"Expected NAME=VALUE, not {word !r}."))
      (in name found) (raise (QoError f"{name !r} is given twice.")))
    (setv (get found name) value))
  found)


(defn #^ dict values-in [#^ Space space #^ (get Iterable str) words]
  "Return the value that each NAME=VALUE gives to a variable of `space`, read as a table's cell would be."
  (dfor [name text] (.items (assignments words))
        :setv v (get space name)
        :setv value (intended v text (spellings v))
        :setv code (.code v value)
        name (if v.open value (.value v code))))


(defn #^ Any domain [#^ str name #^ str text]
  "Return the variable that `text` describes: 0..9, 0.0..1.0, calm,wild or low<high, and then ? if optional."
  (setv ends (list (map meaning (.split text "..")))
        values (list (map meaning (re.split "[,<]" text))))
  (cond
    (.endswith text "?") (qo.optional (domain name (cut text -1)))
    (and (= (len ends) 2) (all (gfor end ends (is (type end) int)))) (range (get ends 0) (+ (get ends 1) 1))
    (and (= (len ends) 2) (all (gfor end ends (in (type end) #(int float))))) (tuple ends)
    (or (< (len values) 2) (in "" values) (and (in "," text) (or (in "<" text) (> (len ends) 1))))
      (raise (QoError f"Cannot read the range {text !r} of {name !r}. Write 0..9, 0.0..1.0, calm,wild or low<high."))
    (in "<" text) (qo.rank #* values)
    True values))


(defn #^ (| Space None) space [#^ (| str None) source #^ (get Iterable str) declared #^ (get Iterable str) functions
                               #^ dict reading]
  "Return the space of `source` with the variables `declared`, or else the SPACE beside one of `functions`."
  (setv own (qo.space (dfor [name text] (.items (assignments declared)) name (domain name text)))
        #^ Any base None
        base (match (and source (suffix-of source))
               None (next (gfor word (if own [] functions)
                                :if (in (suffix-of word) PROGRAMS)
                                :setv module (program (get (file-and-name word) 0))
                                :if (hasattr module "SPACE")
                                module.SPACE)
                          {})
               (| ".py" ".hy") (defined (str source))
               ".qo" (get (players (str source) reading) 0)
               _ (infer-space (table (str source) reading))))
  (or (Space (.values (| (. (qo.space (getattr base "space" base)) by-name) own.by-name))) None))
