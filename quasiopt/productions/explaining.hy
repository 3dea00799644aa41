"Questions about a trace: which firings made something, and where a rule that did not fire failed."

(import collections.abc [Callable Iterable Iterator]
        dataclasses [dataclass]
        itertools [islice]
        math [isclose]
        typing [Any NamedTuple]
        quasiopt.productions.rewriting [Firing Rewriting]
        quasiopt.productions.rules [Rule]
        quasiopt.productions.terms [bindings-text items-of number? term-text]
        quasiopt.support.errors [QoError]
        quasiopt.support.reports [Report cell-text])

(setv SHOWN-PLACES 12
      SHOWN-FIRINGS 20
      MOST-PLACES 1_000)


(defclass Occasion [NamedTuple]
  "A rewriting, and the `place` where it ran. `focus` is the item asked about, and `remarks` what is known of it."
  #^ str place
  #^ Rewriting rewriting
  (setv #^ Any focus None
        #^ (get Iterable str) remarks #()))


(defn #^ (get Iterator Occasion) occasions [#^ Any result #^ tuple where]
  "Return the rewritings behind `result` that `where` picks. A report lists them with its method `rewritings`."
  (setv report (getattr result "report" result))
  (cond
    (isinstance result Rewriting) (iter [(Occasion f"the {result.stage} stage" result #* (cut where 1))])
    (hasattr report "rewritings") (gfor one (.rewritings report #* (map as-asked where)) (Occasion #* one))
    True (raise (QoError (+ "No rules made this, or it was saved and loaded since, so it has no trace. "
                            "Ask about a result of super-tree, prune, quasi-optimize or assign-credit.")))))


(defn #^ Any as-asked [#^ Any part]
  "Return `part` of a question, with a row of a data frame as a dict and a number of numpy's as a plain one."
  (cond
    (hasattr part "to_dict") (.to-dict part)
    (hasattr part "tolist") (.tolist part)
    True part))


(defn #^ Any nearest [#^ Rewriting done #^ Any focus]
  "Return the number in `done` that `focus` is to six figures, as a model's 42.35000038 is typed 42.35."
  (setv terms [done.start #* (gfor firing done.firings #(None firing.after))])
  (min (gfor atom (if (number? focus) (atoms terms) [])
             :if (and (isinstance atom float) (isclose atom focus :rel-tol 1e-6))
             atom)
       :key (fn [atom] (abs (- atom focus)))
       :default focus))


(defn #^ set atoms [#^ Any term]
  "Return the atoms of `term`, at any depth, but for the heads of its parts."
  (setv found (set)
        stack [term])
  (while stack
    (setv item (.pop stack)
          items (items-of item))
    (cond
      (is-not items None)
        (.extend stack (cut items (int (and (> (len items) 0) (isinstance (get items 0) str))) None))
      (isinstance item #(int float str)) (.add found item)))
  found)


(defn #^ (get list Firing) lineage [#^ Rewriting done #^ Any focus]
  "Return the firings that moved, made or removed the atom `focus`, and those that made what they used."
  (setv wanted #{focus}
        found [])
  (for [firing (reversed done.firings)]
    (setv [before after] (gfor side [firing.before firing.after] (set (map hashable (or (items-of side) [side])))))
    (when (is firing.at None)
      (setv [before after] [(- before after) (- after before)]))
    (setv used (atoms #(None #* before)))
    (when (& wanted (| used (atoms #(None #* after))))
      (.append found firing)
      (|= wanted used)))
  (cut found None None -1))


(defn #^ Any hashable [#^ Any item]
  "Return `item` with tuples for its lists."
  (if (isinstance item #(list tuple)) (tuple (map hashable item)) item))


(defclass Account [NamedTuple]
  "The firings at one place, with the derived facts that they read."
  #^ str place
  #^ Any start
  #^ Any term
  #^ (get dict #(str Any)) facts
  #^ (get list Firing) firings
  #^ (get list str) remarks)


(defn #^ str account-text [#^ Account account]
  "Return `account` as indented lines."
  (setv facts (.join ", " (gfor [name value] (.items account.facts)
                                f"{name} {(if (isinstance value float) (cell-text value) (term-text value 1))}"))
        hidden (- (len account.firings) SHOWN-FIRINGS))
  (.join "\n  " [(+ account.place ": " (term-text account.start) (if facts f" with {facts}" ""))
                 #* account.remarks
                 #* (map repr (cut account.firings SHOWN-FIRINGS))
                 #* (if (> hidden 0) [f"... and {hidden :,} more firings"] [])
                 (if account.firings f"leaving {(term-text account.term)}" "No rule changed it.")]))


(defclass [(dataclass :frozen True :repr False)] Explanation [Report]
  "What `why` found: an account for each place. If not `complete`, there are more places than these."
  #^ (get list Account) accounts
  #^ bool complete

  (defn [property] #^ (get list Firing) firings [self]
    (lfor account self.accounts firing account.firings firing))

  (defn #^ list describe [self]
    (if self.accounts
        [#* (map account-text (cut self.accounts SHOWN-PLACES)) (more-places self.accounts self.complete)]
        ["No rule was offered that, and none made it. Leave the point out to see those that were."])))


(defn #^ (| str None) more-places [#^ list places #^ bool complete]
  "Return a sentence on the `places` that are not shown."
  (when (> (len places) SHOWN-PLACES)
    f"... and {(if complete "" "over ")}{(- (len places) SHOWN-PLACES) :,} more. Give a situation to see fewer."))


(defn #^ Explanation why [#^ Any result #^ Any #* where]
  "Return the rule firings behind `result`, as a report whose `.firings` are data.

  (why merged \"x2\" 47) gives those that made or removed a demarcation point, (why result situation)
  those on the way to one action, and (why result) the whole trace, for up to 1,000 places."
  (setv accounts (list (islice (gfor [place done focus remarks] (occasions result where)
                                     :setv firings (if (is focus None) done.firings (lineage done focus))
                                     :if (or firings (is focus None) (in focus (atoms done.start)))
                                     (Account place done.start done.term done.derived firings (list remarks)))
                               (+ MOST-PLACES 1))))
  (Explanation (cut accounts MOST-PLACES) (<= (len accounts) MOST-PLACES)))


(defclass Failure [NamedTuple]
  "The furthest that a rule got at one place.

  `kind` is head, subpattern, repeated variable, guard, action or result, and `form` is its source.
  It is fired if the rule did fire, and outrun if it would have but another rule went first."
  #^ str place
  #^ str kind
  #^ str form
  #^ Any value
  #^ dict bindings)


(defn #^ Failure failure [#^ Occasion occasion #^ Any name]
  "Try the rule `name` on each term that the rewriting went through, and return how far it got."
  (setv [place done focus _] occasion
        rule (.rule done._rules name)
        linked (next (gfor one (. done._rules (plan rule.stage) rules) :if (is one.definition rule) one))
        #^ list furthest [#(False -1) (Failure place "head" (str rule.head) done.start {})])
  (defn #^ bool about? [#^ Any #* parts]
    (or (is focus None) (in focus (atoms #(None #* parts)))))
  (defn #^ None watch [#^ int step #^ str kind #^ str form #^ Any value #^ dict bindings]
    (setv rank #((about? value #* (.values bindings)) step))
    (when (> rank (get furthest 0))
      (setv (cut furthest) [rank (Failure place kind form value bindings)])))
  (when (setx fired (lfor firing done.firings
                          :if (and (= firing.rule rule.name) (about? #(None firing.before) #(None firing.after)))
                          firing))
    (return (Failure place "fired" (repr (get fired 0)) (len fired) (. fired [0] bindings))))
  (for [[term mark] (zip done._states done._marks)
        :if (.heads? rule term)
        [_ _ bindings made] (matches rule (.bound linked done._facts) term watch)
        :if (about? made #* (.values bindings))
        winner (cut done.firings mark None)
        :if (!= winner.rule rule.name)]
    (return (Failure place "outrun" winner.rule term bindings)))
  (get furthest 1))


(defn #^ (get Iterator tuple) matches [#^ Rule rule #^ Callable matcher #^ Any term #^ Callable watch]
  "Yield the first match of `rule` in `term`, or for a window one at each position, and fire none."
  (setv start 1)
  (while (setx found (matcher (if rule.reach (items-of term) term) start watch))
    (yield found)
    (when (not rule.reach)
      (break))
    (setv start (+ (get found 0) 1))))


(defn #^ str failure-text [#^ Failure failure]
  "Return `failure` in words."
  (setv [place kind form value bindings] failure)
  (+ f"{place}: "
     (match kind
       "fired" f"it did fire{(if (> value 1) f" {value} times, first" "")}: {form}"
       "outrun" f"it matched {(term-text value)}, but {form} went first"
       "guard" f"the guard {form} was false"
       "action" f"the action {form} declined"
       "result" "it matched, but would change nothing"
       _ f"the {kind} {form} did not match {(term-text value)}")
     (if (and bindings (!= kind "fired")) f"\n  with {(bindings-text bindings)}" "")))


(defclass [(dataclass :frozen True :repr False)] Diagnosis [Report]
  "What `why-not` found: how far the `rule` got at each place."
  #^ str rule
  #^ (get list Failure) failures
  #^ bool complete

  (defn #^ list describe [self]
    (if self.failures
        [#* (map failure-text (cut self.failures SHOWN-PLACES)) (more-places self.failures self.complete)]
        [f"No term of its stage was offered to {self.rule} there."])))


(defn #^ Diagnosis why-not [#^ Any result #^ Any rule #^ Any #* where]
  "Return the subpattern or guard at which `rule`, a name or a rule, failed in making `result`.

  `where` is as for `why`: (why-not merged \"chain-close-points\" {\"x1\" 80 \"x2\" 50} \"x3\")."
  (when (isinstance result #(str Rule))
    (raise (QoError "why-not takes the result first and then the rule, as in (why-not merged \"thin\").")))
  (setv failures (list (islice (gfor one (occasions result where)
                                     :if (= (. one.rewriting._rules (rule rule) stage) one.rewriting.stage)
                                     :if (or (is one.focus None) (in one.focus (atoms one.rewriting._states)))
                                     (failure one rule))
                               (+ MOST-PLACES 1))))
  (Diagnosis (getattr rule "name" (str rule))
             ;; Terms of another kind are news only if there were no others.
             (cut (or (lfor one failures :if (!= one.kind "head") one) failures) MOST-PLACES)
             (<= (len failures) MOST-PLACES)))
