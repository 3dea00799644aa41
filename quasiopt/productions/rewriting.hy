"Rewriting one term with the rules of one stage, within bounds, and keeping the trace."

(import bisect [bisect-left]
        collections.abc [Callable Mapping Sequence]
        dataclasses [dataclass]
        typing [Any NamedTuple NoReturn]
        quasiopt.productions.prelude [changes?]
        quasiopt.productions.rules [Linked Plan Rule RuleSet]
        quasiopt.productions.terms [bindings-text items-of term-text]
        quasiopt.support.errors [LimitError QoError]
        quasiopt.support.limits [check-time]
        quasiopt.support.reports [Report])

;; One term may take BASE-FIRINGS firings, and FIRINGS-AN-ITEM more for each of its items.
(setv BASE-FIRINGS 2_000
      FIRINGS-AN-ITEM 20
      MOST-COPIED 20_000_000)


(defclass Firing [NamedTuple]
  "One application of a rule. If `at` is a position, `before` and `after` are the items there, not the term."
  #^ str rule
  #^ str where
  #^ dict bindings
  #^ Any before
  #^ Any after
  #^ (| int None) at

  (defn #^ str __repr__ [self]
    (setv [before after] (gfor side [self.before self.after]
                               (if (is self.at None) (term-text side) (or (cut (term-text side) 1 -1) "nothing"))))
    f"{self.rule}: {before} => {after}"))


(defclass Allowance []
  "What one rewriting has spent: firings, of at `most` so many, and the items of segments copied."

  (setv __slots__ #("most" "firings" "copied"))

  (defn #^ None __init__ [self #^ float most]
    (setv self.most most
          self.firings 0
          self.copied 0))

  (defn #^ bool spend [self #^ dict bindings]
    "Count a firing with these `bindings`, and tell whether another may follow."
    (check-time)
    (+= self.firings 1)
    (for [value (.values bindings) :if (is (type value) tuple)]
      (+= self.copied (len value)))
    (and (<= self.firings self.most) (<= self.copied MOST-COPIED)))

  (defn #^ (| str None) overdrawn [self]
    "Say which limit was passed, if one was."
    (cond
      (> self.firings self.most)
        f"passed its limit of {self.most :,.0f} firings, which (defparam most-firings n) raises"
      (> self.copied MOST-COPIED) f"copied over {MOST-COPIED :,} items, where a window or a :chain would copy few")))


(defclass Facts [dict]
  "The facts that rules have read, by Python name. Others are derived or fetched when first read."

  (setv __slots__ #("derived" "given" "open"))

  (defn #^ None __init__ [self #^ Mapping derived #^ Any given #^ Any term]
    (setv self.derived derived
          self.given given
          #^ tuple self.open #()
          (get self "term") term))

  (defn #^ Any __missing__ [self #^ str name]
    (setv (get self name)
          (cond
            (and (isinstance self.given dict) (in name self.given)) (get self.given name)
            (in name self.derived) (.derive self name (get self.derived name))
            (isinstance self.given dict) (raise (QoError f"the fact {(hy.unmangle name)} was not given."))
            True (getattr self.given name)))
    (get self name))

  (defn #^ Any derive [self #^ str name #^ Linked fact]
    "Return the value of the derived `fact`."
    (when (in name self.open)
      (raise (QoError f"{fact.definition.title} depends on itself.")))
    (+= self.open #(name))
    (try
      ((.bound fact self))
      (except [error Exception]
        (blame fact.definition f"raised {(error-text error)}" error))
      (finally (setv self.open (cut self.open -1))))))


(defclass RuleError [QoError]
  "A rule or fact went wrong. The message names it, with its bindings.")


(defn #^ str error-text [#^ BaseException error]
  "Return what `error` says, with its type unless it is one of qo's own."
  (if (isinstance error QoError) f"an error: {error}" f"{(. (type error) __name__)}: {error}"))


(defn #^ NoReturn blame [#^ Any definition #^ str deed #^ Exception cause #^ (| dict None) [bindings None]]
  "Raise the error that lays `cause` at the door of `definition`, unless it is laid already."
  (when (isinstance cause #(RuleError LimitError))
    (raise cause))
  (raise (RuleError (+ f"{definition.where}: {definition.title} {deed}"
                       (if bindings f"\n  with {(bindings-text bindings)}" "")))
         :from cause))


(defn #^ dict bindings-at [#^ Exception error #^ Rule rule]
  "Return the variables that `rule` had bound when it raised `error`."
  (dfor [frame _] (hy.I.traceback.walk-tb error.__traceback__)
        :if (is frame.f-code rule.function.__code__)
        [name value] (.items frame.f-locals)
        :if (.startswith (hy.unmangle name) "?")
        (hy.unmangle name) value))


(defclass [(dataclass :repr False :eq False :slots True)] Rewriting [Report]
  "What `rules` made of the term `start`: the final `term`, and the `firings` that led to it."
  #^ str stage
  #^ Any start
  #^ Any term
  #^ (get list Firing) firings
  #^ RuleSet _rules
  #^ Facts _facts
  ;; Each term that the rules were tried on, and the number of firings before it.
  #^ list _states
  #^ (get list int) _marks

  (defn [property] #^ (get dict #(str Any)) derived [self]
    "The derived facts that the rules read, by name, in the order in which they were found."
    (dfor [name value] (.items self._facts) :if (in name self._facts.derived) (hy.unmangle name) value))

  (defn #^ list describe [self]
    [(.join "\n" [(term-text self.start)
                  #* (gfor firing (cut self.firings 40) f"  {firing !r}")
                  #* (if (> (len self.firings) 40) [f"  ... {(- (len self.firings) 40) :,} more in .firings"] [])
                  (if self.firings (term-text self.term) "  No rule fired.")])]))


(defn #^ Rewriting rewrite [#^ RuleSet rules #^ str stage #^ Any term #^ Any [facts None]
                            * #^ (| Callable None) [check None]]
  "Return the Rewriting of `term` by the `rules` of `stage`, which fire until none applies.

  `facts` is a dict by name, or an object whose attributes are read as they are needed.
  `(check term)` returns what a rule made in its proper form, or raises a QoError."
  (run rules (.plan rules stage) stage term facts check))


(defn #^ Rewriting run [#^ RuleSet rules #^ Plan plan #^ str stage #^ Any term #^ Any facts
                       #^ (| Callable None) check]
  "Rewrite `term` by `plan`, a part of `rules`."
  (setv given (if (isinstance facts #(dict (type None)))
                  (dfor [name value] (.items (or facts {})) (python-name name) value)
                  facts)
        done (Rewriting stage term term [] rules (Facts plan.facts given term) [term] [0]))
  (when plan.rules
    (setv allowance (Allowance (or (.get rules.parameters "most-firings")
                                   (+ BASE-FIRINGS (* FIRINGS-AN-ITEM (len (or (items-of term) #())))))))
    (while (step done plan check allowance)
      (when (setx cause (or (.overdrawn allowance) (cycling done)))
        (raise (loop-error done cause)))))
  done)

(setv python-name ((hy.I.functools.lru-cache 256) hy.mangle))


(defn #^ bool step [#^ Rewriting done #^ Plan plan #^ (| Callable None) check #^ Allowance allowance]
  "Let the first rule that applies change the term, and tell whether there was one."
  (setv items (items-of done.term))
  (for [linked plan.rules]
    (setv rule linked.definition)
    (when (.heads? rule items)
      (try
        (setv matcher (.bound linked done._facts)
              [term firings] (if rule.reach
                                 (sweep rule matcher items allowance)
                                 (fire rule matcher done.term allowance)))
        (except [error Exception]
          (blame rule f"raised {(error-text error)}" error (bindings-at error rule))))
      (when firings
        (setv term (if (and check (not (.overdrawn allowance))) (checked rule firings done.term term check) term))
        (when (or rule.reach (changes? done.term term))
          (.extend done.firings firings)
          (.append done._states term)
          (.append done._marks (len done.firings))
          (setv done.term term)
          (return True)))))
  False)


(defn #^ tuple fire [#^ Rule rule #^ Callable matcher #^ Any term #^ Allowance allowance]
  "Return what `rule` makes of the whole `term`, and its one firing, if it applies."
  (match (matcher term 0 None)
    [_ _ bindings made] (do (.spend allowance bindings)
                            #(made [(Firing rule.name rule.where bindings term made None)]))
    _ #(term [])))


(defn #^ tuple sweep [#^ Rule rule #^ Callable matcher #^ Any term #^ Allowance allowance]
  "Slide the window of `rule` along `term` once, stepping back after each firing to see what it made."
  (setv found (matcher term 1 None))
  (when (not found)
    (return #(term [])))
  (setv items (list term)
        #^ list firings [])
  (while found
    (setv [start end bindings made] found)
    (.append firings (Firing rule.name rule.where bindings (tuple (cut items start end)) made start))
    (setv (cut items start end) made
          found (and (.spend allowance bindings) (matcher items (max 1 (- (+ start 1) rule.reach)) None))))
  #((tuple items) firings))


(defn #^ Any replayed [#^ Any term #^ (get Sequence Firing) firings]
  "Return `term` after `firings`, which are all of one rule."
  (when (is (. firings [0] at) None)
    (return (. firings [-1] after)))
  (setv #^ Any items (list term))
  (for [firing firings]
    (setv (cut items firing.at (+ (or firing.at 0) (len firing.before))) firing.after))
  (tuple items))


(defn #^ Any checked [#^ Rule rule #^ list firings #^ Any before #^ Any after #^ Callable check]
  "Return `(check after)`, or blame the one of `firings` that made the term `before` invalid."
  (defn #^ (| Exception None) fault [#^ int last]
    (try
      (check (replayed before (cut firings (+ last 1))))
      (except [error [QoError RecursionError]] (return error)))
    None)
  (try
    (check after)
    (except [error [QoError RecursionError]]
      (setv culprit (bisect-left (range (- (len firings) 1)) True :key (fn [last] (is-not (fault last) None)))
            firing (get firings culprit))
      (blame rule f"made an invalid term: {(fault culprit)}\n  {firing !r}" error firing.bindings))))


(defn #^ (| str None) cycling [#^ Rewriting done]
  "Say so if `done` has come round to the term that it had at the last power of two steps (Brent's method)."
  (setv steps (- (len done._states) 1))
  (when (and (> steps 1) (not (changes? (get done._states (>> (<< 1 (.bit-length (- steps 1))) 1)) done.term)))
    "came back to a term that it had made"))


(defn #^ LimitError loop-error [#^ Rewriting done #^ str cause]
  "Return the error that stops `done`, with the rules that fired last."
  (setv recent (cut done.firings (- (min 40 (max 2 (// (len done.firings) 2)))) None))
  (LimitError (.join "\n  " [(+ f"The {done.stage} stage seems to loop: it {cause}. The rules still firing are "
                                (.join ", " (dict.fromkeys (gfor one recent f"{one.rule} ({one.where})"))) ".")
                             #* (map repr (cut recent -4 None))])))
