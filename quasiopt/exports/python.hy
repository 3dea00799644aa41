"A strategy as a Python module that needs only Python."

(import collections.abc [Iterator]
        math [isinf]
        typing [Any]
        quasiopt.exports.cascades [Plan Test actions-of]
        quasiopt.exports.scores [Dialect contests score-shape score-steps]
        quasiopt.trees.actions [UNDEFINED action-key action-order distinct-actions]
        quasiopt.trees.nodes [Ensemble Node]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [uses])

(setv MODULE #[python["""A strategy exported by qo. Call decide(situation); nothing else is needed."""
{imports}
NAME = {name}

MISSING = float("nan")
NO_ACTION = object()

# Each variable: its kind, its values or range (None for no limit), whether it may be missing, and whether
# it is open. An open one-of takes unlisted values, and an open int takes fractions.
SPACE = {{{space}
}}
# A situation needs these variables. Another in SPACE is checked only if it is given.
TESTED = {tested}


def decide(situation):
    """Return the action in `situation`, a dict from variable name to value.

    A situation outside SPACE is a ValueError. A missing value is None or NaN.
    """
    s = situation
    if not _plainly_valid(s):
        s = {{name: _checked(situation, name, *spec) for name, spec in SPACE.items()
             if name in TESTED or name in situation}}
    action = {body}
    if action is NO_ACTION:
        raise ValueError(f"The strategy has no action in the situation {{situation!r}}.")
    return action


{functions}


def _follow(step, s):
    """Run a tree. One that ends in a shared subtree returns that subtree's function."""
    while callable(step):
        step = step(s)
    return step


def _plainly_valid(s):
    """Tell, quickly, that every value is present, in the space and of its usual type."""
    return (
        {valid}
    )


def _checked(situation, name, kind, domain, optional, is_open):
    """Return the value of one variable, or refuse it."""
    keys = [name] if name in situation else [key for key in situation if _plain(key) == _plain(name)]
    if len(keys) != 1:
        raise ValueError(f"The situation has no {{name!r}}.")
    value = situation[keys[0]]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if type(value).__name__ == "Decimal":
        value = float(value)
    if value is None or type(value).__name__ == "NAType" or value != value:
        if optional:
            return MISSING
        raise ValueError(f"{{name!r}} is missing, which its space does not allow.")
    if kind == "one-of" or kind == "rank":
        if not isinstance(value, (str, int, float)) or not (value in domain or is_open and _other(value, domain)):
            raise ValueError(f"{{value!r}} is not a value of {{name!r}}.")
        return value
    if not (isinstance(value, (int, float)) and -1.7e308 < value < 1.7e308):
        raise ValueError(f"{{name!r}} must be a finite number, not {{value!r}}.")
    if kind == "int" and value % 1 and not is_open:
        raise ValueError(f"{{name!r}} must be a whole number, not {{value!r}}.")
    if domain and not domain[0] <= value <= domain[1]:
        raise ValueError(f"{{name!r}} is {{value!r}}, outside its range of {{domain[0]}} to {{domain[1]}}.")
    return float(value) if kind == "real" else value


def _other(value, listed):
    """Tell that an unlisted value is not a listed one as text, as a number, as its code or with a fraction."""
    if str(value) in map(str, listed):
        return False
    if isinstance(value, str):
        return True
    if not all(isinstance(one, str) for one in listed):
        return len(listed) < 3 or abs(value) == float("inf") or int(value) not in listed
    if isinstance(value, bool) and any(one.lower() in ("yes", "no", "true", "false") for one in listed):
        return False
    return not -1 < value < len(listed) or len(listed) == 1 or any(map(str.isdigit, listed))


def _plain(name):
    """Return a name with _ for white space, as LightGBM spells it."""
    return "".join("_" if c.isspace() else c for c in str(name))
]python])

(setv VOTE #[python[# Every action, smallest first. A tree votes for one by its place, and a tie goes to the first.
ACTIONS = {actions}


def _combined(votes):
    cast = [vote for vote in votes if vote is not NO_ACTION]
    return ACTIONS[max(sorted(set(cast)), key=cast.count)] if cast else NO_ACTION]python])

(setv SCORES #[python[def _combined(actions):
    """Add up what the trees give, taking turns at the scores, and turn the totals into an action."""
    if NO_ACTION in actions:
        return NO_ACTION
    totals = list({start})
    numbers = [number for action in actions for number in (action if isinstance(action, tuple) else [action])]
    for i, number in enumerate(numbers):
        totals[i % len(totals)] = _rounded(totals[i % len(totals)] + _rounded(number))
    {steps}
    return {result}


def _rounded(number):
    """Round to the precision of the model."""
    return array.array("{code}", [number])[0]


def _exp(number):
    return math.exp(number) if number < 709.78 else math.inf]python])

(setv PYTHON (Dialect repr (fn [x] f"_exp({x})") (fn [x] f"math.log1p({x})") (fn [xs] f"max([{(.join ", " xs)}])")))


(defn #^ str literal [#^ Any value]
  "Return the Python expression for a plain action or a variable's value."
  (match value
    (tuple) (+ "(" (.join ", " (map literal value)) (if (= (len value) 1) ",)" ")"))
    (frozenset) f"frozenset([{(.join ", " (map literal (sorted value :key action-order)))}])"
    (float) :if (isinf value) f"float('{value}')"
    _ (if (is value UNDEFINED) "NO_ACTION" (repr value))))


(defn #^ str set-literal [#^ Any values]
  "Return the set of `values`, in their order."
  (+ "{" (.join ", " (map literal values)) "}"))


(defn #^ str declaration [#^ Variable v]
  "Return the entry of `v` in SPACE."
  (setv domain (cond
                 v.values (set-literal v.values)
                 v.unbounded "None"
                 True (literal (.domain v))))
  f"\n    {v.name !r}: ({v.kind !r}, {domain}, {(is-not v.missing None)}, {v.open}),")


(defn #^ str quick-check [#^ Variable v]
  "Return the test that the situation `s` has a value of `v` that needs no closer look."
  (setv kind (if v.values (. (type (get v.values 0)) __name__) (if (= v.kind "int") "int" "float"))
        [low high] (if v.unbounded #(-1e300 1e300) #(v.low v.high)))
  (+ f"type(v := s.get({v.name !r})) is {kind} and "
     (if v.values f"v in SPACE[{v.name !r}][1]" f"{low !r} <= v <= {high !r}")))


(defn #^ str condition [#^ Test test]
  "Return `test` as an expression in the checked situation `s`."
  (setv value f"s[{test.variable.name !r}]")
  (+ (match #(test.relation test.operand)
       #("missing" _) f"{value} is MISSING"
       #("present" _) f"{value} is not MISSING"
       #("in" [only]) f"{value} == {(literal only)}"
       #("in" values) f"{value} in {(set-literal values)}"
       #("not in" values) f"{value} is not MISSING and {value} not in {(set-literal values)}"
       #(relation point) f"{value} {relation} {(literal point)}")
     (if test.or-missing f" or {value} is MISSING" "")))


(defn #^ (get list str) tree-functions [#^ Plan plan #^ str name #^ Any answer]
  "Return the function `name` and one for each repeated subtree. A leaf returns `(answer action)`."
  (setv names (dfor [i node] (enumerate (.repeated plan) 1) node f"{name}_part_{i}"))
  (defn #^ str ending [#^ Any node]
    f"return {(if node.children (get names node) (answer node.action))}")
  (defn #^ (get Iterator str) lines [#^ Node node #^ str indent]
    (setv [steps last] (.cascade plan node names))
    (for [[test child] steps]
      (yield f"{indent}if {(condition test)}:")
      (if (and child.children (not-in child names))
          (yield :from (lines child (+ indent "    ")))
          (yield f"{indent}    {(ending child)}")))
    (yield (+ indent (ending last))))
  (lfor [node title] [#(plan.root name) #* (.items names)]
        (.join "\n" [f"def {title}(s):" #* (lines node "    ")])))


(defn #^ str class-choice [#^ Ensemble root #^ tuple labels #^ (get list str) terms]
  "Return the expression for the one of `labels` that the scores `terms` choose. A tie goes to the first."
  (setv scores f"[{(.join ", " terms)}]")
  (if (< (len terms) (len labels))
      f"{(literal labels)}[{(get terms 0)} > {(literal (.option root.combiner "above"))}]"
      f"{(literal labels)}[{scores}.index(max({scores}))]"))


(defn #^ str scoring-functions [#^ Ensemble root]
  "Return the definition of `_combined` for a sum or a mean."
  (setv how root.combiner
        names (fn [count] (lfor i (range count) f"x{i}"))
        terms (names (len how.start))
        lines [f"[{(.join ", " terms)}] = totals"])
  (score-shape root)
  (for [step (score-steps root PYTHON)]
    (setv expressions (step terms)
          terms (names (len expressions)))
    (.append lines f"[{(.join ", " terms)}] = map(_rounded, [{(.join ", " expressions)}])"))
  (setv results (or (lfor [labels scores] (contests root terms) (class-choice root labels scores)) terms))
  (.format SCORES
           :start (literal (tuple (.tolist how.start)))
           :code (if (= (.option how "precision") 32) "f" "d")
           :steps (.join "\n    " lines)
           :result (if (or how.several-outputs (> (len results) 1)) f"({(.join ", " results)},)" (get results 0))))


(defn #^ (get list str) ensemble-functions [#^ Ensemble root]
  "Return the definitions of `_combined` and of TREES, the members of `root`."
  (setv plans (list (map Plan root.children))
        voting (= root.combiner.name "vote")
        actions (if voting (distinct-actions (actions-of plans)) [])
        places (dfor [i action] (enumerate actions) (action-key action) i)
        names (lfor i (range (len plans)) f"_tree_{(+ i 1)}"))
  [(if voting (.format VOTE :actions (literal (tuple actions))) (scoring-functions root))
   #* (gfor [plan name] (zip plans names)
            text (tree-functions plan name (fn [action] (literal (.get places (action-key action) action))))
            text)
   (+ "TREES = [" (.join "" (gfor name names f"\n    {name},")) "\n]")])


(defn #^ str python-text [#^ Strategy strategy]
  "Return the source of a module whose `decide(situation)` acts as `strategy` does."
  (setv root strategy.root
        several (isinstance root Ensemble)
        tested (uses root)
        checked (lfor v strategy.space :if (or (in v tested) (not v.unrestricted)) v)
        quick (gfor v checked (if (in v tested) (quick-check v) f"({v.name !r} not in s or {(quick-check v)})")))
  (.format MODULE
           :imports (if (and (isinstance root Ensemble) (!= root.combiner.name "vote"))
                        "\nimport array\nimport math\n"
                        "")
           :name (repr strategy.name)
           :space (.join "" (map declaration checked))
           :tested (literal (frozenset (gfor v tested v.name)))
           :valid (or (.join "\n        and " quick) "True")
           :body (if several "_combined([_follow(tree, s) for tree in TREES])" "_follow(_tree, s)")
           :functions (.join "\n\n\n" (if (isinstance root Ensemble)
                                          (ensemble-functions root)
                                          (tree-functions (Plan root) "_tree" literal)))))
