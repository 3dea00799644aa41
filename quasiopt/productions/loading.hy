"Loading rule files, and putting rule sets together from files, other sets and single rules."

(import collections [ChainMap]
        collections.abc [Iterable Mapping]
        functools [lru-cache]
        os
        pathlib [Path]
        sys
        traceback [walk-tb]
        types [CodeType ModuleType]
        typing [Any NamedTuple]
        hy.compiler [hy-compile]
        quasiopt.productions.prelude [PRELUDE changes?]
        quasiopt.productions.rewriting [RuleError run]
        quasiopt.productions.rules [Definition Example Fact Rule RuleSet unbound]
        quasiopt.productions.stages [STAGES]
        quasiopt.productions.terms [number? term-text]
        quasiopt.support.errors [QoError glimpse suggestion]
        quasiopt.support.files [PathLike read-text shipped])

;; Hy's `require` and `defmacro` look up the module that they run in by its name.
(setv MODULE "qo_rule_file"
      LARGEST-FILE 1_000_000)


(defn #^ (get list str) shipped-rules []
  "Return the names of the rule files that come with qo."
  (sorted (gfor file (.glob (shipped "rules") "*.hy") file.stem)))


(defn #^ Path rule-file [#^ PathLike name #^ (| Path None) [folder None]]
  "Return the path of the rule file `name`: one that comes with qo, or else a file, with or without .hy."
  (setv path (.resolve (/ (or folder (Path)) (.expanduser (Path name)))))
  (cond
    (and (isinstance name str) (in name (shipped-rules))) (.resolve (/ (shipped "rules") f"{name}.hy"))
    (= path.suffix ".qo") (raise (QoError f"{name} holds strategies, not rules. Read it with load-strategies."))
    (.is-file path) path
    (.is-file (Path f"{path}.hy")) (Path f"{path}.hy")
    True (raise (QoError f"There is no rule file {(str name) !r}. {(suggestion name (shipped-rules))}"))))


(defn [(lru-cache 64)] #^ CodeType compiled [#^ str text #^ str file]
  "Return the code of a rule file, in which `defrule` and its kin need no `require`."
  (when (> (len text) LARGEST-FILE)
    (raise (QoError f"{file} is longer than the limit of {LARGEST-FILE :,} characters for a rule file.")))
  (setv module (ModuleType MODULE)
        (get sys.modules MODULE) module)
  (hy.macros.require "quasiopt.productions.macros" module "ALL")
  (compile (hy-compile (hy.read-many text :filename file :skip-shebang True) module :filename file :source text)
           file "exec"))


(defn #^ QoError located [#^ Exception error #^ str file]
  "Return `error`, which arose in loading `file`, with the file and line."
  (setv lines (lfor [frame line] (walk-tb error.__traceback__) :if (= frame.f-code.co-filename file) line)
        cause (match error
                (QoError) (str error)
                (SyntaxError) (. (str error.msg) (strip) (splitlines) [-1] (strip))
                _ f"{(. (type error) __name__)}: {error}"))
  (RuleError (if (.startswith cause f"{file}:")
                 cause
                 f"{file}:{(if lines (get lines -1) (or (getattr error "lineno" 1) 1))}: {cause}")))


(defn #^ None check-example [#^ RuleSet rules #^ Rule rule #^ Example example]
  "Refuse `rule` unless it alone makes of the example's term what the example says."
  (try
    (setv facts (dfor [name value] (.items (example.facts)) (hy.mangle name) value)
          made (. (run rules (.linked rules rule.stage [rule] facts) rule.stage example.term facts None) term))
    (except [error Exception]
      (raise (RuleError f"{example.where}: an example of {rule.title} failed: {error}") :from error)))
  (when (changes? made example.result)
    (raise (RuleError (+ f"{example.where}: an example of {rule.title} failed: {(term-text example.term)} "
                         f"became {(term-text made)}, not {(term-text example.result)}.")))))


(defclass Builder []
  "A rule set in the making. A file runs in one namespace with those that it extends, and apart from others.

  `pinned` parameters beat the files' defaults. Examples hold for the defaults, so they run only without."

  (defn #^ None __init__ [self #^ dict texts #^ Mapping pinned]
    (setv self.texts texts
          self.pinned pinned
          #^ dict self.definitions {}
          #^ dict self.parameters {}
          #^ dict self.defaults {}
          #^ Any self.namespaces (ChainMap)
          ;; The files being run, each with what it has defined, and those run to the end in this namespace.
          #^ (get dict #(Path dict)) self.open {}
          #^ (get set Path) self.done (set)))

  (defn #^ RuleSet built [self #^ str name #^ Any [recipe None]]
    "Return the set as it stands."
    (defn #^ tuple of [#^ type kind]
      (tuple (gfor one (.values self.definitions) :if (isinstance one kind) one)))
    (RuleSet name (of Rule) (of Fact) (dict self.parameters) self.namespaces recipe))

  (defn #^ None include [self #^ Any part]
    "Add `part`: a file, the recipe of another set, or a rule or fact from outside any file."
    (match part
      (Path) (do (setv self.done (set)
                       self.namespaces (.new-child self.namespaces {#** PRELUDE "__name__" MODULE "__builder__" self
                                                                    "extend_rules" self.extend
                                                                    "drop_rules" self.drop}))
                 (.run-file self part))
      (Recipe) (do (for [inner part.parts] (.include self inner))
                   (.drop self #* part.dropped)
                   (.set-parameters self part.parameters))
      _ (.adopt self part)))

  (defn #^ None adopt [self #^ Definition definition]
    "Add `definition`, with the parameters and facts that it uses from the REPL or program that made it."
    (setv (get self.definitions definition.key) definition
          home definition.function.__globals__)
    (for [name definition.needs
          :setv value (.get home name)]
      (cond
        (in name (.get home "__parameters__" #())) (.parameter self (hy.unmangle name) value)
        (and (isinstance value Fact) (is-not (.get self.definitions value.key) value)) (.adopt self value))))

  (defn #^ None run-file [self #^ Path path]
    "Run the rule file at `path`, and then the examples of its rules."
    (setv file (str (if (.is-relative-to path (Path.cwd)) (.relative-to path (Path.cwd)) path)))
    (when (in path self.open)
      (raise (QoError f"{path.name} extends itself.")))
    (when (not-in path self.texts)
      (setv (get self.texts path) (read-text path)))
    (setv (get self.open path) {})
    (try
      (exec (compiled (get self.texts path) file) (get self.namespaces.maps 0))
      (except [error RuleError]
        (raise error))
      (except [error Exception]
        (raise (located error file) :from error)))
    (.add self.done path)
    (setv defined (.pop self.open path))
    (when (not self.pinned)
      (.check-examples self (.values defined))))

  (defn #^ None check-examples [self #^ (get Iterable Definition) definitions]
    "Run the examples of `definitions`."
    (setv rules (.built self "examples"))
    (for [rule definitions :if (isinstance rule Rule) example rule.examples]
      (check-example rules rule example)))

  (defn #^ None define [self #^ Definition definition]
    "Add a rule or fact of the file being run. It takes the place of a namesake from another file."
    (setv first (.setdefault (next (reversed (.values self.open))) definition.key definition)
          (get self.definitions definition.key) definition)
    (when (is-not first definition)
      (raise (QoError f"{definition.where}: {definition.title} is a duplicate: line {first.line} defines it too."))))

  (defn #^ Any parameter [self #^ str name #^ Any default]
    "Declare a parameter, or give it a new default, and return its value."
    (.setdefault self.defaults name default)
    (setv value (.get self.pinned name default)
          (get self.parameters name) value
          (get self.namespaces (hy.mangle name)) value)
    value)

  (defn #^ None set-parameters [self #^ Mapping values]
    "Give declared parameters these `values`, by Hy or Python name."
    (setv names (dfor name self.parameters (hy.mangle name) name))
    (for [[given value] (.items values)]
      (setv name (.get names (hy.mangle given)))
      (when (is name None)
        (raise (QoError (+ f"These rules have no parameter {(hy.unmangle given) !r}. "
                           (if names (suggestion given self.parameters) "Declare one with defparam.")))))
      (when (and (number? (get self.defaults name)) (not (and (isinstance value hy.I.numbers.Real) (= value value))))
        (raise (QoError f"The parameter {name} must be a number, not {value !r}.")))
      (.parameter self name value)))

  (defn #^ None extend [self #^ PathLike name #^ Any #** parameters]
    "Take in the rule file `name`, which is one of qo's or lies beside the file being run."
    (setv path (rule-file name (. (next (reversed self.open)) parent)))
    (when (not-in path self.done)
      (.run-file self path))
    (.set-parameters self parameters))

  (defn #^ None drop [self #^ Any #* names]
    "Take out the rules with these `names`."
    (for [name names]
      (del (get self.definitions (. (.built self "The rule set") (rule name) key))))))


(defclass Recipe [NamedTuple]
  "How a rule set is made, with the text that each of its files had."
  #^ str name
  #^ tuple parts
  #^ tuple dropped
  #^ dict parameters
  #^ dict texts

  (defn #^ (get set str) chosen [self]
    "Return the Python names of the parameters that were set from outside the files."
    (.union (set (map hy.mangle self.parameters))
            #* (gfor part self.parts :if (isinstance part Recipe) (.chosen part))))

  (defn #^ RuleSet cook [self]
    "Return the rule set, with all of its names checked."
    (setv builder (Builder self.texts {}))
    (.include builder self)
    (when (any (gfor [name value] (.items builder.parameters) (is-not value (get builder.defaults name))))
      ;; Run the files again, as they may compute from a parameter as they load.
      (setv builder (Builder self.texts builder.parameters))
      (.include builder self))
    (setv rules (.built builder self.name self))
    (for [stage STAGES]
      (.plan rules stage))
    rules))


(defn #^ bool several? [#^ Any source]
  "Tell whether `source` is a list of sources of rules, or anything else that yields them."
  (and (isinstance source Iterable) (not (isinstance source #(str bytes Mapping)))))


(defn #^ list as-parts [#^ Any source]
  "Return the parts of a recipe that `source` stands for."
  (match source
    (RuleSet) [source._recipe]
    (Definition) [source]
    (| (str) (os.PathLike)) [(rule-file source)]
    _ :if (several? source) (lfor one source part (as-parts one) part)
    _ (raise (QoError (+ f"Expected rules, not {(glimpse source)}. Give a name such as \"findler-1979\", a path, "
                         "a rule set, a rule, or a list of those.")))))


(defn #^ RuleSet load-rules [#^ Any #* sources #^ (| str Iterable) [drop #()] #^ Any #** parameters]
  "Return the rule set of `sources`: names of qo's rule files, paths, rule sets, or single rules and facts.

  A later rule takes the place of an earlier one of its name. `drop` names rules to leave
  out, and other keywords set parameters: (load-rules \"findler-1979\" my-rule :fuzz 0.3).
  A rule file is a Hy program, so load only those that you trust."
  (setv parts (tuple (as-parts sources))
        dropped (if (isinstance drop #(str Rule)) #(drop) (tuple drop))
        name (.join " " [(or (.join " + " (gfor part parts (if (isinstance part Path) part.stem part.name)))
                             "no rules")
                         #* (gfor rule dropped f"- {(getattr rule "name" rule)}")]))
  (.cook (Recipe name parts dropped parameters
                 (dfor part parts :if (isinstance part Recipe) [path text] (.items part.texts) path text))))


(defn #^ RuleSet reload-rules [#^ Any rules]
  "Return `rules` made again from their files as those now stand. The old set is never changed."
  (.cook (._replace (. (as-rules rules) _recipe) :texts {})))


(defn #^ RuleSet as-rules [#^ Any rules]
  "Return the rule set that a :rules option stands for. None is the empty set."
  (cond
    (isinstance rules RuleSet) rules
    (is rules None) (load-rules)
    True (load-rules rules)))


(defn #^ None declare [#^ dict namespace #^ Definition definition]
  "Add `definition` to the rule file being loaded. Anywhere else, check it and bind it to its name."
  (for [[name line] (.items definition.needs) :if (.startswith (hy.unmangle name) "?")]
    (raise (unbound definition (hy.unmangle name) line [])))
  (if (in "__builder__" namespace)
      (.define (get namespace "__builder__") definition)
      (let [builder (Builder {} {})]
        (.adopt builder definition)
        (.check-examples builder [definition])
        (setv (get namespace (hy.mangle definition.name)) definition))))


(defn #^ Any declare-parameter [#^ dict namespace #^ str name #^ Any default]
  "Return the value of the parameter `name`, and mark it as one that `load-rules` can set."
  (if (in "__builder__" namespace)
      (.parameter (get namespace "__builder__") name default)
      (do (.add (.setdefault namespace "__parameters__" (set)) (hy.mangle name))
          default)))
