"How an ensemble makes one action of its members' actions, for one situation or for many at once.

`vote` takes the commonest action. `sum` and `mean` work on scores, in the order and precision that
the libraries of tree models use, so that they give the same answers. docs/models.md has the options."

(import collections [Counter]
        collections.abc [Callable Sequence]
        functools [cached-property]
        itertools [accumulate]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError glimpse suggestion]
        quasiopt.trees.actions [UNDEFINED action-order as-action likeliest action-key])

(setv NAMES #("vote" "sum" "mean"))


(defn #^ np.ndarray exp [#^ np.ndarray scores]
  "Return e to the `scores`, rounded once to their precision, as C's expf does and numpy's does not."
  (.astype (np.exp scores :dtype np.float64) scores.dtype))


(defn #^ np.ndarray softmax [#^ np.ndarray scores]
  "Return each row of `scores` as probabilities. The total is a double, summed from the left."
  (setv powers (exp (- scores (.max scores :axis 1 :keepdims True))))
  (/ powers (.astype (get (np.cumsum powers :axis 1 :dtype np.float64) #(... [-1])) scores.dtype)))


(setv #^ (get dict #(str Callable)) LINKS
      {"identity" (fn [scores] scores)
       "exp" exp
       "logistic" (fn [scores] (/ 1 (+ 1 (exp (- scores)))))
       "softmax" softmax
       "softplus" (fn [scores] (np.log1p (exp scores)))
       "square" (fn [scores] (* scores (abs scores)))})


(defn #^ bool number? [#^ Any value]
  "Tell whether `value` can be a score."
  (and (isinstance value #(int float)) (< -1e300 value 1e300)))


;; Each option's default, its test, and what the test asks for.
(setv #^ (get dict #(str tuple)) OPTIONS
      {"start" #(#(0.0) (fn [v] (and (isinstance v tuple) v (all (map number? v)))) "a list of numbers")
       "precision" #(64 (fn [v] (in v #(32 64))) "32 or 64")
       "scale" #(1.0 (fn [v] (and (number? v) (> v 0))) "a positive number")
       "link" #("identity" (fn [v] (in v LINKS)) (+ "one of " (.join ", " LINKS)))
       "classes" #(#() (fn [v] (and (isinstance v tuple) (not-in #() v))) "a list of labels")
       "above" #(0.0 number? "a number")
       "probability" #(None (fn [v] (in v ["logistic" "softmax"])) "logistic or softmax")})


(defclass Combiner [tuple]
  "Written `name`, or `(name :option value ...)`. Make one with `combiner`."

  (defn [property] #^ str name [self] (get self 0))

  (defn [property] #^ (get tuple #((get tuple #(str Any)) ...)) options [self] (get self 1))

  (defn #^ Any option [self #^ str name]
    "Return the option `name`, or its default."
    (.get (dict self.options) name (get OPTIONS name 0)))

  (defn [cached-property] #^ np.ndarray start [self]
    "The scores before any member has added to them."
    (np.array (.option self "start") f"float{(int (.option self "precision"))}"))

  (defn [cached-property] #^ bool several-outputs [self]
    "Whether `:classes` holds a list of labels for each of several outputs."
    (any (gfor label (.option self "classes") (isinstance label tuple))))

  (defn [cached-property] #^ tuple outputs [self]
    "The labels of each output. There are none where the scores themselves are the action."
    (setv classes (.option self "classes"))
    (if (or self.several-outputs (not classes)) classes #(classes))))


(defn #^ Combiner combiner [#^ str name / #^ Any #** options]
  "Return the combiner `name`, or refuse one that is not known. Options at their defaults are left out."
  (when (not-in name NAMES)
    (raise (QoError f"There is no combiner {name !r}. {(suggestion name NAMES)}")))
  (setv given (dfor [key value] (.items options) key (as-action value)))
  (for [[key value] (.items given)]
    (cond
      (= name "vote") (raise (QoError "The combiner vote takes no options."))
      (not-in key OPTIONS) (raise (QoError f"The combiner {name} has no option {key !r}. {(suggestion key OPTIONS)}"))
      (not ((get OPTIONS key 1) value))
        (raise (QoError f"The option :{key} must be {(get OPTIONS key 2)}, not {(glimpse value)}."))))
  (setv how (Combiner #(name (tuple (gfor [key [default #* _rest]] (.items OPTIONS)
                                          :if (!= (.get given key default) default)
                                          #(key (get given key))))))
        sizes (lfor labels how.outputs (if (isinstance labels tuple) (len labels) 0)))
  (when (and sizes (not (or (= sizes (* [2] (len how.start))) (and (all sizes) (= (sum sizes) (len how.start))))))
    (raise (QoError "The option :start needs one score for each of the :classes, or one for a pair of them.")))
  how)


(defn #^ np.ndarray addends [#^ Combiner how #^ Sequence actions]
  "Return a row for each of `actions`: one number, or one for each score. UNDEFINED is NaN."
  (setv shown (next (gfor action actions :if (is-not action UNDEFINED) action) 0.0)
        width (if (isinstance shown tuple) (len how.start) 1)
        blank (if (isinstance shown tuple) (* #(np.nan) width) np.nan))
  (try
    (.reshape (.astype (np.array (lfor action actions (if (is action UNDEFINED) blank action)))
                       how.start.dtype :casting "same_kind")
              (len actions) width)
    (except [[TypeError ValueError]]
      (raise (QoError (+ f"The leaves under the combiner {how.name} must all be numbers, or all be lists "
                         f"as long as its :start, which has {(len how.start)}."))
             :from None))))


(defn #^ int rounds [#^ Combiner how #^ int numbers]
  "Return how often each score is added to, by members that give so many `numbers` between them."
  (when (% numbers (len how.start))
    (raise (QoError f"The members must take turns at all {(len how.start)} scores of the combiner {how.name}.")))
  (// numbers (len how.start)))


(defn #^ np.ndarray linked [#^ Combiner how #^ np.ndarray totals #^ int count]
  "Return the final scores for the rows of `totals`, each the sum of `count` rounds."
  (with [(np.errstate :all "ignore")]
    (return ((get LINKS (.option how "link"))
             (* (if (= how.name "mean") (/ totals count) totals) (.option how "scale"))))))


(defn #^ bool probabilistic? [#^ Combiner how]
  "Tell whether `how` chooses among one list of classes by scores that stand for their probabilities."
  (and (= (len how.outputs) 1) (not how.several-outputs)
       (or (= how.name "mean") (in (or (.option how "probability") (.option how "link")) ["logistic" "softmax"]))))


(defn #^ (| np.ndarray None) probabilities [#^ Combiner how #^ np.ndarray totals #^ int count]
  "Return the probability of each class for the rows of `totals`, or None if the scores give none."
  (with [(np.errstate :all "ignore")]
    (setv found ((get LINKS (or (.option how "probability") "identity")) (linked how totals count))))
  (when (and (probabilistic? how) (.all (<= (abs (- found 0.5)) 0.500001)))
    (if (< (len how.start) (len (get how.outputs 0))) (np.hstack [(- 1 found) found]) found)))


(defn #^ np.ndarray chosen [#^ Combiner how #^ np.ndarray scores]
  "Return the place of each output's class, for each row of `scores`. A tie goes to the first."
  (setv sizes (list (map len how.outputs)))
  (if (= (sum sizes) (len how.start))
      (np.column-stack (lfor [end size] (zip (accumulate sizes) sizes)
                             (np.argmax (get scores #(... (slice (- end size) end))) :axis 1)))
      (.astype (> scores (np.float64 (.option how "above"))) np.intp)))


(defn #^ (get tuple #(np.ndarray np.ndarray)) distinct-rows [#^ np.ndarray rows]
  "Return the distinct `rows`, and the place among them of each row."
  (setv packed (np.ascontiguousarray rows)
        [_ firsts places] (np.unique (.ravel (.view packed f"V{(* packed.itemsize (get packed.shape 1))}"))
                                     :return-index True :return-inverse True))
  #((get packed firsts) places))


(defn #^ (get tuple #(Any np.ndarray)) outcomes [#^ Combiner how #^ np.ndarray totals #^ int count]
  "Return some actions, and the place among them of the action for each row of `totals`."
  (setv scores (linked how totals count)
        places (np.arange (len scores))
        #^ Any actions None)
  (cond
    how.several-outputs
      (setv [picks places] (distinct-rows (chosen how scores))
            actions (lfor row picks (tuple (map tuple.__getitem__ how.outputs row))))
    how.outputs (setv actions (get how.outputs 0)
                      places (.ravel (chosen how scores)))
    (> (len how.start) 1) (setv actions (list (map tuple (.tolist scores))))
    True (setv actions (.astype (.ravel scores) float)))
  (setv undefined (.any (np.isnan scores) :axis 1))
  (if (.any undefined)
      #([#* (gfor action actions (if (has-nan? action) UNDEFINED (as-action action))) UNDEFINED]
        (np.where undefined (len actions) places))
      #(actions places)))


(defn #^ bool has-nan? [#^ Any action]
  "Tell whether `action` is a score, or a list of them, that a member left undefined."
  (any (gfor score (if (isinstance action tuple) action [action]) (!= score score))))


(defn #^ Any combine [#^ Combiner how #^ Sequence actions]
  "Return the action of an ensemble whose members take `actions`."
  (when (= how.name "vote")
    (return (majority actions)))
  (setv numbers (addends how actions)
        count (rounds how numbers.size)
        running (np.cumsum (np.vstack [how.start (.reshape numbers count -1)]) :axis 0)
        [found places] (outcomes how (cut running -1 None) count))
  (as-action (get found (get places 0))))


(defn #^ Any majority [#^ Sequence actions]
  "Return the commonest of `actions`. A tie goes to the smallest, and UNDEFINED abstains."
  (setv cast (lfor action (map likeliest actions) :if (is-not action UNDEFINED) action)
        votes (Counter (map action-key cast)))
  (min cast :default UNDEFINED :key (fn [action] #((- (get votes (action-key action))) (action-order action)))))
