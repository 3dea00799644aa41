"Loading rule files, and putting rule sets together from files, other sets and single rules."

(import collections.abc [Iterable Mapping]
        functools [lru-cache partial]
        os
        pathlib [Path]
        sys
        traceback [walk-tb]
        types [CodeType ModuleType]
        typing [Any NamedTuple]
        hy.compiler [hy-compile]
        quasiopt.productions.prelude [PRELUDE changes?]
        quasiopt.productions.rewriting [RuleError run]
        quasiopt.productions.rules [Definition Example Fact Plan Rule RuleSet link unbound]
        quasiopt.productions.stages [STAGES facts-of]
        quasiopt.productions.terms [number? term-text]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.files [PathLike read-text shipped])

;; Hy's `require` and `defmacro` look up the module that they run in by its name.
(setv MODULE "qo_rule_file"
      LARGEST-FILE 1_000_000)


(defn #^ (get list str) shipped-rules []
  "Return the names of the rule files that come with qo."
  (sorted (gfor file (.glob (shipped "rules") "*.hy") file.stem)))


(defn #^ Path rule-file [#^ PathLike name #^ (| Path None) [folder None]]
  "Return the path of the rule file `name`: one that comes with qo, or else a file, with or without .hy."
  (setv path (/ (or folder (Path)) (.expanduser (Path name))))
  (cond
    (and (isinstance name str) (in name (shipped-rules))) (/ (shipped "rules") f"{name}.hy")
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
  (if (and (isinstance error QoError) (.startswith cause file))
      error
      (RuleError f"{file}:{(if lines (get lines -1) (or (getattr error "lineno" 1) 1))}: {cause}")))


(defn #^ None check-example [#^ RuleSet rules #^ Rule rule #^ Example example]
  "Refuse `rule` unless it alone makes of the example's term what the example says."
  (try
    (setv facts (dfor [name value] (.items (example.facts)) (hy.mangle name) value)
          derived (dfor fact rules.facts :if (= fact.stage rule.stage) (hy.mangle fact.name) fact)
          linked (partial link :facts (| (facts-of rule.stage) (set derived) (set facts))
                          :parameters (dfor [name value] (.items rules.parameters) (hy.mangle name) value)
                          :helpers rules._helpers)
          plan (Plan #((linked rule)) (dfor [name fact] (.items derived) name (linked fact)))
          made (. (run rules plan rule.stage example.term facts None) term))
    (except [error QoError]
      (raise (RuleError f"{example.where}: an example of {rule.title} failed: {error}") :from error)))
  (when (changes? made example.result)
    (raise (RuleError (+ f"{example.where}: an example of {rule.title} failed: {(term-text example.term)} "
                         f"became {(term-text made)}, not {(term-text example.result)}.")))))


(defclass Builder []
  "A rule set in the making. Its files run in one namespace, so each sees the helpers of those it extends.

  `pinned` parameters beat the files' defaults. Examples hold for the defaults, so they run only without."

  (defn #^ None __init__ [self #^ dict texts #^ Mapping pinned]
    (setv self.texts texts
          self.pinned pinned
          #^ dict self.definitions {}
          #^ dict self.parameters {}
          #^ dict self.defaults {}
          #^ (get list Path) self.open []
          #^ dict self.namespace {#** PRELUDE "__name__" MODULE "__builder__" self
                                  "extend_rules" self.extend "drop_rules" self.drop}))

  (defn #^ RuleSet built [self #^ str name #^ Any [recipe None]]
    "Return the set as it stands."
    (setv [rules facts] (gfor kind [Rule Fact]
                              (tuple (gfor one (.values self.definitions) :if (isinstance one kind) one))))
    (RuleSet name rules facts (dict self.parameters) self.namespace recipe))

  (defn #^ None include [self #^ Any part]
    "Add `part`: a file, a rule or fact, or the recipe of another set."
    (match part
      (Path) (.run-file self part)
      (Recipe) (do (for [inner part.parts] (.include self inner))
                   (.drop self #* part.dropped)
                   (.set-parameters self part.parameters))
      _ (do (setv (get self.definitions #(part.title (if (isinstance part Fact) part.stage None))) part
                  home part.function.__globals__)
            (for [name (.get home "__parameters__" #()) :if (in (hy.mangle name) part.needs)]
              (.parameter self name (get home (hy.mangle name)))))))

  (defn #^ None run-file [self #^ Path path]
    "Run the rule file at `path`, and then the examples of its rules."
    (setv file (str path)
          key (.resolve path))
    (when (in key (map Path.resolve self.open))
      (raise (QoError f"{file} extends itself.")))
    (when (not-in key self.texts)
      (setv (get self.texts key) (read-text path)))
    (.append self.open path)
    (try
      (exec (compiled (get self.texts key) file) self.namespace)
      (except [error Exception]
        (setv fault (located error file))
        (raise fault :from (if (is fault error) error.__cause__ error))))
    (.pop self.open)
    (when (not self.pinned)
      (setv rules (.built self path.stem))
      (for [rule rules.rules :if (= rule.file file) example rule.examples]
        (check-example rules rule example))))

  (defn #^ None define [self #^ Definition definition]
    "Add a rule or fact of the file being run. It takes the place of a namesake from another file."
    (for [other (.values self.definitions)]
      (when (and (= #(other.title other.file) #(definition.title definition.file))
                 (or (isinstance other Rule) (= other.stage definition.stage)))
        (raise (QoError f"{definition.where}: {definition.title} is a duplicate: line {other.line} defines it too."))))
    (.include self definition))

  (defn #^ Any parameter [self #^ str name #^ Any default]
    "Declare a parameter, or give it a new default, and return its value."
    (.setdefault self.defaults name default)
    (setv value (.get self.pinned name default)
          (get self.parameters name) value
          (get self.namespace (hy.mangle name)) value)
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
    (.run-file self (rule-file name (. self open [-1] parent)))
    (.set-parameters self parameters))

  (defn #^ None drop [self #^ Any #* names]
    "Take out the rules with these `names`."
    (for [name names]
      (del (get self.definitions #((. (.built self "The rule set") (rule name) title) None))))))


(defclass Recipe [NamedTuple]
  "How a rule set is made, with the text that each of its files had."
  #^ str name
  #^ tuple parts
  #^ tuple dropped
  #^ dict parameters
  #^ dict texts

  (defn #^ (get set str) chosen [self]
    "Return the Python names of the parameters that were set from outside the files."
    (.union (set (map hy.mangle self.parameters)) #* (gfor part self.parts :if (isinstance part Recipe) (.chosen part))))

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


(defn #^ list as-parts [#^ Any source]
  "Return the parts of a recipe that `source` stands for."
  (match source
    (RuleSet) [source._recipe]
    (Definition) [source]
    (| (str) (os.PathLike)) [(rule-file source)]
    (| (list) (tuple)) (lfor one source part (as-parts one) part)
    _ (raise (QoError (+ f"Expected rules, not {source !r :.80}. Give a name such as \"findler-1979\", a path, "
                         "a rule set, a rule, or a list of those.")))))


(defn #^ RuleSet load-rules [#^ Any #* sources #^ (| str Iterable) [drop #()] #^ Any #** parameters]
  "Return the rule set of `sources`: names of qo's rule files, paths, rule sets, or single rules and facts.

  A later rule takes the place of an earlier one of its name. `drop` names rules to leave
  out, and other keywords set parameters: (load-rules \"findler-1979\" my-rule :fuzz 0.3).
  A rule file is a Hy program, so load only those that you trust."
  (setv parts (tuple (as-parts sources))
        dropped (if (isinstance drop #(str Rule)) #(drop) (tuple drop))
        name (.join " " [(or (.join " + " (gfor part parts (if (isinstance part Path) part.stem part.name))) "no rules")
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
      (do (when (isinstance definition Rule)
            (for [example definition.examples]
              (check-example (RuleSet definition.name #() #() {}) definition example)))
          (setv (get namespace (hy.mangle definition.name)) definition))))


(defn #^ Any declare-parameter [#^ dict namespace #^ str name #^ Any default]
  "Return the value of the parameter `name`, and mark it as one that `load-rules` can set."
  (if (in "__builder__" namespace)
      (.parameter (get namespace "__builder__") name default)
      (do (.add (.setdefault namespace "__parameters__" (set)) name)
          default)))
