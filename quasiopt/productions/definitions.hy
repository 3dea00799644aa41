"The code that `defrule` and `deffact` stand for."

(import collections.abc [Callable Sequence]
        typing [Any]
        hy.models :as models
        hy.models [Keyword Symbol]
        quasiopt.productions.patterns [compile-rule compound? element form-text headed? literal window?]
        quasiopt.productions.stages [facts-of]
        quasiopt.productions.terms [as-term]
        quasiopt.support.errors [QoError suggestion])

(setv ARROW (Symbol "=>")
      ;; How many forms follow each keyword.
      ARITIES {"on" 1 "priority" 1 "when" 1 "setv" 2 "example" 1 "=>" 1})


(defn #^ (get tuple #(list list)) parsed [#^ Sequence forms]
  "Return the clauses among `forms`, each a keyword with its forms, and the forms that stand alone."
  (setv rest (list forms)
        [clauses alone] [[] []])
  (while rest
    (setv form (.pop rest 0)
          key (cond (isinstance form Keyword) form.name (= form ARROW) "=>"))
    (cond
      (is key None) (.append alone form)
      (not-in key ARITIES) (raise (QoError f"{form} is unknown. {(suggestion key ARITIES)}"))
      (< (len rest) (get ARITIES key)) (raise (QoError f"something must follow {form}."))
      True (.append clauses (models.Tuple [(Keyword key) #* (lfor _ (range (get ARITIES key)) (.pop rest 0))]))))
  #(clauses alone))


(defn #^ list given [#^ list clauses #^ str key]
  "Return the form of each of `clauses` that has this `key`."
  (lfor clause clauses :if (= (. clause [0] name) key) (get clause 1)))


(defn #^ tuple heading [#^ list clauses #^ list alone #^ str what]
  "Return the stage, the docstring and the one other form, `what`, of a definition."
  (setv stages (given clauses "on")
        documented (and (> (len alone) 1) (isinstance (get alone 0) models.String))
        body (cut alone (int documented) None))
  (when (!= (len stages) 1)
    (raise (QoError "it needs one stage, such as :on merge.")))
  (setv stage (.strip (form-text (get stages 0)) "\""))
  (facts-of stage)
  (when (!= (len body) 1)
    (raise (QoError f"it needs one {what}, and has {(or (.join " and " (map form-text body)) "none")}.")))
  #(stage (if documented (get alone 0) "") (get body 0)))


(defn #^ Any example-code [#^ Any form #^ str file]
  "Return code for the example `form`: (term => result), or (with {fact value} term => result)."
  (setv [facts #* parts] (if (and (headed? form "with") (> (len form) 1))
                             (cut form 1 None)
                             [(models.Dict) #* (if (compound? form) form [])]))
  (when (not (and (isinstance facts models.Dict) (= (% (len facts) 2) 0) (= (len parts) 3) (= (get parts 1) ARROW)))
    (raise (QoError f"expected an example such as (with {{mor 15}} term => result), not {(form-text form)}.")))
  `(hy.I.quasiopt/productions/rules.Example
     ~f"{file}:{form.start-line}"
     (fn [] ~(models.Dict (gfor [i part] (enumerate facts) (if (% i 2) part (str (as-term part))))))
     ~(term-code (get parts 0))
     ~(term-code (get parts 2))))


(defn #^ Any term-code [#^ Any form]
  "Return code for the term that `form` spells out."
  (if (compound? form) (models.Tuple (map term-code form)) (literal form)))


(defn #^ (| str None) head-of [#^ Any pattern]
  "Return the text that a term must start with to match `pattern`, if there is one."
  (when (and (compound? pattern) pattern (not (element (get pattern 0)))
             (isinstance (setx head (as-term (get pattern 0))) str))
    head))


(defn #^ Any rule-code [#^ Symbol name #^ Sequence forms #^ str file]
  "Return code that makes the Rule."
  (setv [clauses alone] (parsed forms)
        [stage doc pattern] (heading clauses alone "pattern")
        templates (given clauses "=>")
        guards (lfor clause clauses :if (in (get clause 0) [:when :setv]) clause))
  (when (!= (len templates) 1)
    (raise (QoError "it needs one => with the term to make after it.")))
  `(hy.I.quasiopt/productions/rules.Rule
     ~(str name) ~stage ~doc ~file ~name.start-line
     ~(compile-rule pattern guards (get templates 0))
     (float ~(get [0 #* (given clauses "priority")] -1))
     ~(head-of pattern)
     ~(tuple (gfor part (if (compound? pattern) pattern []) :if (head-of part) (head-of part)))
     ~(if (window? pattern guards (get templates 0)) (- (len pattern) 3) 0)
     #(~@(gfor example (given clauses "example") (example-code example file)))))


(defn #^ Any fact-code [#^ Symbol name #^ Sequence forms #^ str file]
  "Return code that makes the Fact."
  (setv [clauses alone] (parsed forms)
        [stage doc value] (heading clauses alone "expression"))
  (when (> (len clauses) 1)
    (raise (QoError "it takes only :on, a docstring and an expression.")))
  `(hy.I.quasiopt/productions/rules.Fact ~(str name) ~stage ~doc ~file ~name.start-line (fn [] ~value)))


(defn #^ Any declaration [#^ str kind #^ Callable code #^ Any name #^ Sequence forms #^ str file]
  "Return code that declares a rule or fact, or else raises a plain error that says where it is wrong."
  (try
    (when (not (isinstance name Symbol))
      (raise (QoError "it must start with its name.")))
    `(hy.I.quasiopt/productions/loading.declare (globals) ~(code name forms file))
    (except [error QoError]
      `(raise (hy.I.quasiopt/support/errors.QoError
                ~f"{file}:{name.start-line}: {kind} {(form-text name)}: {error}")))))
