"One tree as a Python function of nested comparisons, for strategies that decide again and again.

The source holds only numbers of our own making. Names and actions are passed in as values."

(import collections.abc [Callable]
        typing [Any]
        quasiopt.trees.actions [UNDEFINED likeliest]
        quasiopt.trees.deciding [Decider defined steps]
        quasiopt.trees.nodes [Node Split]
        quasiopt.trees.variables [Variable])

;; Past either of these, the rest of a tree is walked. Python nests at most 200 parentheses.
(setv DEEPEST 90
      MOST-TESTS 40_000)


(defn #^ (get list str) reading [#^ int i #^ Variable v]
  "Return the lines that set `x{i}` to the code of `v`. What is not plainly right goes to `Variable.code`."
  (setv [low high] (if v.unbounded #(-1e308 1e308) #(v.low v.high)))
  (if v.values
      [f"x{i} = codes{i}[situation[name{i}]]"]
      [f"x{i} = situation[name{i}]"
       f"if type(x{i}) is not {(if (= v.kind "int") "int" "float")} or not {low !r} <= x{i} <= {high !r}: x{i} = code{i}(x{i})"]))


(defn #^ (get list str) enforcing [#^ int i #^ Variable v]
  "Return the lines that check the value of `v`, which is never tested, if the situation gives one."
  (if v.unrestricted [] [f"if name{i} in situation:" #* (gfor line (reading i v) f"  {line}")]))


(defn #^ Callable specialized [#^ Decider decider]
  "Return a function that decides as `decider` does by walking."
  (setv space decider.space
        #^ (get dict #(str Any)) names
          {"inf" Inf "slowly" decider.decide-by-walking "encode" decider.encode
           "walk" (fn [node codes situation] (defined (likeliest (. decider (walk node codes) action)) situation))}
        tests 0)
  (defn #^ str named [#^ Any value]
    (setv (get names f"v{(id value)}") value)
    f"v{(id value)}")
  (defn #^ str choice [#^ str x #^ list points #^ list children #^ int missing #^ int depth]
    "NaN fails every test, so each is worded to fail towards the child numbered `missing`."
    (nonlocal tests)
    (when (not points)
      (return (expression (get children 0) depth)))
    (+= tests 1)
    (setv half (// (len points) 2)
          low (choice x (cut points half) (cut children (+ half 1)) missing (+ depth 1))
          high (choice x (cut points (+ half 1) None) (cut children (+ half 1) None) (- missing half 1) (+ depth 1)))
    (if (> missing half)
        f"({low} if {x} <= {(get points half) !r} else {high})"
        f"({high} if {x} > {(get points half) !r} else {low})"))
  (defn #^ str expression [#^ Node node #^ int depth]
    (cond
      (and (isinstance node Split) (< depth DEEPEST) (< tests MOST-TESTS))
        (do (setv [points children] (steps node)
                  start (int (and (= (cut points 1) [(- Inf)]) (in (get children 0) (cut children 1 None)))))
            (choice f"x{(get space.positions node.variable)}" (cut points start None) (cut children start None)
                    (- (.index children (get children 0) start) start) (+ depth 1)))
      (or node.children (is (likeliest (get node 1)) UNDEFINED)) f"walk({(named node)}, encode(situation), situation)"
      True (named (likeliest (get node 1)))))
  (for [[i v] (enumerate space)]
    (.update names {f"name{i}" v.name f"code{i}" v.code
                    f"codes{i}" (| v.codes (if (is v.missing None) {} {None NaN}))}))
  (exec (.join "\n" ["def decide(situation):"
                     "  try:"
                     "    situation.keys"
                     #* (gfor [i v] (enumerate space)
                              line ((if (in v decider.tested) reading enforcing) i v)
                              f"    {line}")
                     "  except (AttributeError, LookupError, TypeError):"
                     "    return slowly(situation)"
                     f"  return {(expression decider.root 0)}"])
        names)
  (get names "decide"))
