"What qo adds to sympy: named values, missing values, and numbers that print exactly."

(import collections.abc [Mapping]
        typing [Any]
        sympy [And Basic Eq Float Ge Gt Le Lt Not Or Rel Symbol Tuple false nan true]
        sympy.core.symbol [Str]
        sympy.logic.boolalg [Boolean BooleanAtom]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.reports [inert]
        quasiopt.trees.syntax [atom-text read-atom]
        quasiopt.trees.variables [OTHER])

(setv LATEX-ESCAPES (str.maketrans (| (dfor c "#$%&_{}" c (+ "\\" c))
                                      {"\\" r"\textbackslash{}" "^" r"\textasciicircum{}" "~" r"\textasciitilde{}"
                                       "<" r"\textless{}" ">" r"\textgreater{}" "\n" " "})))


(defn #^ str latex-word [#^ Any value]
  "Return a name or value as LaTeX in which it stays text."
  (+ r"\text{" (.translate (inert (str value)) LATEX-ESCAPES) "}"))


(defclass ExactFloat [Float]
  "A double that prints with all the digits that it needs."
  (defn #^ str _sympystr [self #^ Any printer] (repr (float self)))
  (setv _latex _sympystr
        _pythoncode _sympystr
        _numpycode _sympystr
        _lambdacode _sympystr))


(defclass TakesValues []
  "Lets `subs` take a situation as it is: text is a value and is never parsed, and None is missing."
  (setv __slots__ #())

  (defn #^ Any subs [self #^ Any #* arguments #^ Any #** options]
    (setv pairs (match arguments
                  [(Mapping) :as given] (.items given)
                  [given] given
                  _ [arguments]))
    (Basic.subs self
                (lfor [old new] pairs #(old (cond (is new None) nan (isinstance new str) (Str new) True new)))
                #** options)))


(defclass AllOf [TakesValues And] "An And over named or missing values.")
(defclass AnyOf [TakesValues Or] "An Or over named or missing values.")
(defclass NoneOf [TakesValues Not] "A Not over named or missing values.")


(defclass Lone [TakesValues]
  "A comparison that is the whole of a formula in a space of named or missing values. It equals sympy's own."
  (setv __slots__ #())
  #^ tuple args
  #^ str rel-op
  (defn #^ Any plain [self] (Rel (get self.args 0) (get self.args 1) self.rel-op :evaluate False))
  (defn #^ bool __eq__ [self #^ object other] (= (.plain self) (if (isinstance other Lone) (.plain other) other)))
  (defn #^ int __hash__ [self] (hash (.plain self))))


(defclass LoneLt [Lone Lt] "x < c")
(defclass LoneLe [Lone Le] "x <= c")
(defclass LoneGt [Lone Gt] "x > c")
(defclass LoneGe [Lone Ge] "x >= c")
(defclass LoneEq [Lone Eq] "x = c")


(defclass Compared [TakesValues Boolean]
  "A comparison of a variable that may be missing, and false if it is. sympy's own would raise."

  (defn #^ Any __new__ [cls #^ Any subject #^ Str op #^ Any number]
    (cond
      (is subject nan) false
      (getattr subject "is_number" False) (Rel subject number op.name)
      True (Boolean.__new__ cls subject op number)))

  (defn [property] #^ Any relation [self]
    "The plain comparison."
    (Rel (get self.args 0) (get self.args 2) (. self args [1] name) :evaluate False))

  (defn #^ str _latex [self #^ Any printer] (._print printer self.relation))
  (defn #^ str _sympystr [self #^ Any printer] f"({(._print printer self.relation)})")
  (setv _pythoncode _sympystr
        _numpycode _sympystr
        _lambdacode _sympystr))


(defclass Missing [TakesValues Boolean]
  "True where its variable is missing, which is NaN once substituted."

  (defn #^ Any __new__ [cls #^ Any subject]
    (cond
      (is subject nan) true
      (isinstance subject Symbol) (Boolean.__new__ cls subject)
      True false))

  (defn #^ str _latex [self #^ Any printer]
    (+ (._print printer (get self.args 0)) r"\text{ is missing}"))

  (defn #^ str _pythoncode [self #^ Any printer]
    f"({(._print printer (get self.args 0))} != {(._print printer (get self.args 0))})")
  (setv _numpycode _pythoncode
        _lambdacode _pythoncode))


(defclass OneOf [TakesValues Boolean]
  "True where its variable has one of some named values. Make one with `one-of`.

  sympy leaves Eq(wild, calm) unevaluated, so this holds the variable's name, the chosen
  values and all the values, with OTHER if it is open, and evaluates as soon as one is substituted."

  (defn #^ Any __new__ [cls #^ Any subject #^ Str name #^ Tuple chosen #^ Tuple known]
    (setv atom (Boolean.__new__ cls subject name chosen known)
          value (match subject
                  (BooleanAtom) (bool subject)
                  (Str) subject.name
                  _ (if (getattr subject "is_Number" False) (float subject) (str subject))))
    (cond
      (is subject nan) false
      (= subject (Symbol name.name)) atom
      (in value atom.known) (if (in value atom.chosen) true false)
      (isinstance subject Symbol) atom
      (in OTHER atom.known) false
      True (raise (QoError f"{value !r} is not a value of {name.name !r}. {(suggestion value atom.known)}"))))

  (defn [property] #^ list chosen [self] (lfor token (get self.args 2) (read-atom token.name 0)))
  (defn [property] #^ list known [self] (lfor token (get self.args 3) (read-atom token.name 0)))

  (defn #^ str _sympystr [self #^ Any printer]
    f"OneOf({(._print printer (get self.args 0))}, {(.join ", " (map atom-text self.chosen))})")

  (defn #^ str _pythoncode [self #^ Any printer]
    (+ "(" (.join " | " (gfor value self.chosen f"({(._print printer (get self.args 0))} == {value !r})")) ")"))
  (setv _numpycode _pythoncode
        _lambdacode _pythoncode)

  (defn #^ str _latex [self #^ Any printer]
    (+ (._print printer (get self.args 0)) r" \in \{" (.join ", " (map latex-word self.chosen)) r"\}")))


(defn #^ OneOf one-of [#^ str name #^ Any chosen #^ Any known]
  "Return the atom that the variable `name`, whose values are `known`, has one of those `chosen`."
  (OneOf (Symbol name) (Str name) #* (gfor values [chosen known] (Tuple #* (gfor value values (Str (atom-text value)))))))
