"Rules, derived facts and rule sets, as values."

(import builtins
        collections.abc [Callable Iterable Mapping Set]
        dataclasses [dataclass field]
        dis
        functools [cached-property lru-cache]
        types [CodeType FunctionType]
        typing [Any NamedTuple]
        quasiopt.productions.prelude [PRELUDE]
        quasiopt.productions.stages [facts-of]
        quasiopt.productions.terms [items-of]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.reports [Grid Report])


(defclass Example [NamedTuple]
  "What one rule makes of `term`, given `facts`, a function that returns them."
  #^ str where
  #^ Callable facts
  #^ Any term
  #^ Any result)


(defn [(lru-cache 512)] #^ (get dict #(str int)) free-names [#^ CodeType code]
  "Return each global name that `code` reads, with a line that reads it."
  (dict [#* (gfor inner code.co-consts :if (isinstance inner CodeType) pair (.items (free-names inner)) pair)
         #* (gfor step (dis.get-instructions code)
                  :if (= step.opname "LOAD_GLOBAL")
                  #(step.argval (or (getattr step.positions "lineno" None) 0)))]))


(defclass [(dataclass :frozen True :repr False :eq False)] Definition []
  "What rules and facts share: a name, a place in a file, and a function whose free names a set supplies."
  #^ str name
  #^ str stage
  #^ str doc
  #^ str file
  #^ int line
  #^ Any function

  (defn [cached-property] #^ str where [self]
    f"{self.file}:{self.line}")

  (defn [property] #^ str title [self]
    f"{(.lower (. (type self) __name__))} {self.name}")

  (defn [property] #^ tuple key [self]
    "What a definition shares with one that it overrides. A rule's name is its own across all stages."
    #(self.title (if (isinstance self Fact) self.stage None)))

  (defn [cached-property] #^ (get dict #(str int)) needs [self]
    "The free names of the function, each with a line that uses it."
    (free-names self.function.__code__))

  (defn #^ str __repr__ [self]
    f"<{self.title} on {self.stage}, {self.where}>"))


(defclass Fact [Definition]
  "A value that a rule file derives from the facts of a stage. Make one with `deffact`.")


(defclass [(dataclass :frozen True :repr False :eq False)] Rule [Definition]
  "A production. Make one with `defrule`.

  `head` is what a term must start with, if the pattern says, and `parts` the same for its items.
  `reach` is the number of patterns in the rule's window, or 0 if it rewrites the whole term."
  #^ float priority
  #^ (| str None) head
  #^ (get tuple #(str ...)) parts
  #^ int reach
  #^ (get tuple #(Example ...)) examples

  (defn #^ bool heads? [self #^ Any term]
    "Tell whether `term` starts as this rule needs. If not, the facts that the rule reads may make no sense."
    (or (is self.head None)
        (let [items (items-of term)]
          (and (is-not items None) (> (len items) 0) (isinstance (get items 0) str) (= (get items 0) self.head))))))


(defclass Linked [NamedTuple]
  "A rule or fact in a set: the values of its fixed names, and the facts that it waits for."
  #^ Any definition
  #^ dict constants
  #^ (get tuple #(str ...)) facts

  (defn #^ Callable bound [self #^ Mapping facts]
    "Return the function, with `facts` in its scope."
    (setv scope (.copy self.constants)
          function self.definition.function)
    (for [name self.facts]
      (setv (get scope name) (get facts name)))
    (FunctionType function.__code__ scope None None function.__closure__)))


(defn #^ Linked link [#^ Definition definition #^ Set facts #^ Mapping parameters #^ Mapping helpers]
  "Return `definition` with each free name found: among `facts`, `parameters`, its own globals or `helpers`."
  (setv scopes [parameters definition.function.__globals__ helpers PRELUDE (vars builtins)]
        #^ dict constants {"__builtins__" builtins})
  (for [[name line] (.items definition.needs) :if (not-in name facts)]
    (setv home (next (gfor scope scopes :if (in name scope) scope) None))
    (when (is home None)
      (raise (unbound definition (hy.unmangle name) line [#* facts #* parameters])))
    (setv (get constants name) (get home name)))
  (Linked definition constants (tuple (gfor name definition.needs :if (in name facts) name))))


(defn #^ QoError unbound [#^ Definition definition #^ str name #^ int line #^ list known]
  "Return the error for a `name` that nothing binds."
  (QoError (+ f"{definition.file}:{(max line definition.line)}: {definition.title}: {name} is unbound"
              (if (.startswith name "?")
                  ". A variable must first appear in the pattern, or after :setv."
                  (+ f": it is no fact of the {definition.stage} stage, parameter or definition. "
                     (suggestion name (sorted (map hy.unmangle known)))
                     " To define it, use defparam or deffact, or extend-rules with a file that has it.")))))


(defclass Plan [NamedTuple]
  "What a rule set does at one stage: its rules in the order tried, and its derived facts by Python name."
  #^ (get tuple #(Linked ...)) rules
  #^ (get dict #(str Linked)) facts)


(defclass [(dataclass :frozen True :repr False :eq False)] RuleSet [Report]
  "Rules, derived facts and parameters. Make one with `load-rules`."
  #^ str name
  #^ (get tuple #(Rule ...)) rules
  #^ (get tuple #(Fact ...)) facts
  #^ (get dict #(str Any)) parameters
  (setv #^ Mapping _helpers (field :default-factory dict)
        #^ Any _recipe None
        #^ dict _plans (field :default-factory dict))

  (defn #^ Plan plan [self #^ str stage]
    "Return what this set does at `stage`."
    (when (not-in stage self._plans)
      (for [one [#* self.rules #* self.facts] :if (= one.stage stage)]
        (.check-shadows self one))
      (setv (get self._plans stage) (.linked self stage (.on self stage) #())))
    (get self._plans stage))

  (defn #^ Plan linked [self #^ str stage #^ (get Iterable Rule) rules #^ (get Iterable str) given]
    "Return the plan of just these `rules` of `stage`, to which the `given` names are facts too."
    (setv derived (dfor fact self.facts :if (= fact.stage stage) (hy.mangle fact.name) fact)
          names (.union (facts-of stage) derived given)
          parameters (dfor [name value] (.items self.parameters) (hy.mangle name) value))
    (Plan (tuple (gfor rule rules (link rule names parameters self._helpers)))
          (dfor [name fact] (.items derived) name (link fact names parameters self._helpers))))

  (defn #^ None check-shadows [self #^ Definition definition]
    "Refuse a name in `definition` that could mean either a fact of its stage or something in the rule files."
    (setv own #{#* (map hy.mangle self.parameters) #* self._helpers
                #* (gfor fact self.facts :if (= fact.stage definition.stage) (hy.mangle fact.name))})
    (for [name (& (facts-of definition.stage) own (set definition.needs))]
      (raise (QoError (+ f"{definition.where}: {definition.title}: {(hy.unmangle name)} is a fact of the "
                         f"{definition.stage} stage, and is defined here too. Give yours another name.")))))

  (defn #^ (get list Rule) on [self #^ str stage]
    "Return the rules of `stage` in the order tried: by falling priority, and then as written."
    (sorted (gfor rule self.rules :if (= rule.stage stage) rule) :key (fn [rule] (- rule.priority))))

  (defn #^ bool uses? [self #^ str stage #^ str fact]
    "Tell whether any rule or derived fact of `stage` reads `fact`."
    (any (gfor definition [#* self.rules #* self.facts]
               (and (= definition.stage stage) (in (hy.mangle fact) definition.needs)))))

  (defn #^ Rule rule [self #^ Any name]
    "Return the rule called `name`."
    (setv rules (dfor rule self.rules rule.name rule)
          key (if (isinstance name Rule) name.name (str name))
          key (if (in key rules) key (.replace key "_" "-")))
    (when (not-in key rules)
      (raise (QoError f"{self.name} has no rule {key !r}. {(if rules (suggestion key rules) "It is empty.")}")))
    (get rules key))

  (defn #^ list describe [self]
    [(+ f"Rule set {self.name}"
        (.join "" (gfor [name value] (.items self.parameters) f" :{name} {(hy.repr value)}")))
     (if (or self.rules self.facts)
         (Grid "" ["stage" "definition" "meaning"]
               (lfor one [#* self.facts #* self.rules] [one.stage one.title (.join " " (.split one.doc))]))
         "It has no rules.")])

  (defn #^ dict as-data [self]
    {"name" self.name
     "rules" (lfor rule self.rules rule.name)
     "parameters" (hy.I.quasiopt/support/reports.plain-data self.parameters)})

  (defn #^ tuple __reduce__ [self]
    #(self._recipe.cook #())))
