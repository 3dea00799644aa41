"Settling the categories of a model's inputs, from what it keeps and what the user gives."

(import collections.abc [Iterable Mapping]
        itertools [accumulate]
        math [inf]
        typing [Any]
        quasiopt.modelling.fitted.forms [FAR Feature]
        quasiopt.support.errors [QoError glimpse listing]
        quasiopt.tables.cells [meaning]
        quasiopt.trees.actions [as-action])


(defn #^ (get list Feature) labelled [#^ (get list Feature) features #^ list lists #^ Mapping categories]
  "Return `features` with the model's own `lists` of labels and the user's `categories`, or ask for more."
  (setv given (dfor [i one] (enumerate features)
                    :if (in one.name categories)
                    i (checked-labels one.name (get categories one.name)))
        result (lfor [i one] (enumerate (placed features lists given))
                     (if (in i given) (relabelled one (get given i)) one))
        lost (lfor one result :if (= one.labels {}) one.name))
  (when lost
    (raise (QoError (+ f"The model does not keep the categories of {(listing lost)} in a form that can be read. "
                       "Give those of the training data in the order of their codes, as .cat.categories has them: "
                       f":categories {{\"{(get lost 0)}\" [...]}}. For a column of plain numbers, give None."))))
  ;; Plain codes that the library lists are their own labels.
  (lfor one result (if (and one.seen (not one.labels) (not one.points))
                       (._replace one :labels (dict (zip one.codes one.codes)))
                       one)))


(defn #^ (| tuple None) checked-labels [#^ str name #^ Any labels]
  "Return the `labels` that the user gave for the input `name`, as plain values."
  (cond
    (is labels None) None
    (and (isinstance labels Iterable) (not (isinstance labels #(str Mapping set frozenset)))) (as-action (list labels))
    True (raise (QoError f"The categories of {name !r} are a list in the order of their codes, not {(glimpse labels)}."))))


(defn #^ Feature relabelled [#^ Feature one #^ (| tuple None) labels]
  "Return the input `one` with the user's `labels`. Categories that the model keeps can only be renamed."
  (setv own (list (.values (or one.labels {})))
        needed (or (len own) (+ (max one.codes :default 0) 1)))
  (._replace one :labels (cond
                           (is labels None) (or one.labels None)
                           (and own (<= (set own) (set labels))) one.labels
                           (if own (= (len labels) needed) (>= (len labels) needed)) (dict (enumerate labels))
                           (and own (codes-of? own labels)) (dfor [code label] (enumerate own) code (get labels (int label)))
                           True (raise (QoError f":categories has {(len labels)} for {one.name !r}, which needs {needed}.")))))


(defn #^ bool codes-of? [#^ Iterable numbers #^ Any labels]
  "Tell whether all `numbers` are places in `labels`."
  (<= (set numbers) (set (range (len labels)))))


(defn #^ (get list Feature) placed [#^ (get list Feature) features #^ list lists #^ dict given]
  "Return `features` with `lists`, the labels of some of them in order. Those that are in doubt get none.

  Labels that only repeat their codes change no prediction, so a doubt about those is no matter."
  (setv possible (in-order (lfor labels lists (candidates features labels lists given)))
        named (sfor labels lists i (naming labels given) i)
        usual (lfor [i one] (enumerate features) :if (or (in i named) (and one.categorical (.get given i True))) i)
        likely (if (and (= (len usual) (len lists)) (all (map list.__contains__ possible usual)))
                   (in-order (lfor [labels places i] (zip lists possible usual) (rivals features labels places i)))
                   possible)
        result (list features))
  (for [[labels places left] (zip lists possible likely)]
    (cond
      (= (len left) 1)
        (setv one (get features (get left 0))
              (get result (get left 0))
              (._replace one :labels (dict (enumerate labels))
                         :unlisted (when (or (= places left) (words? labels)) one.unlisted)))
      (!= labels (list (range (len labels))))
        (for [i (or left (range (len features)))]
          (setv (get result i) (._replace (get features i) :labels {})))))
  result)


(defn #^ (get list int) naming [#^ list labels #^ dict given]
  "Return the inputs for which the user has `given` these `labels`."
  (lfor [i own] (.items given) :if (and own (= (set own) (set labels))) i))


(defn #^ (get list int) candidates [#^ (get list Feature) features #^ list labels #^ list lists #^ dict given]
  "Return the inputs that could have `labels`, one of the `lists`."
  (setv named (naming labels given))
  (if (>= (len named) (sum (gfor other lists (= (set other) (set labels)))))
      named
      (lfor [i one] (enumerate features) :if (and (.get given i True) (fits? one labels)) i)))


(defn #^ bool fits? [#^ Feature one #^ list labels]
  "Tell whether the input `one` could have held codes of `labels`. A point between two codes is a multiple of 0.5."
  (and (codes-of? [#* one.codes #* (or one.range [])] labels)
       (all (gfor point one.points (or (> (abs point) FAR) (= (% (round point 6) 0.5) 0))))))


(defn #^ (get list (get list int)) in-order [#^ (get list (get list int)) choices]
  "Return of each list of `choices` those that are part of some rising sequence of one from each."
  (setv firsts (accumulate choices (fn [last own] (min (gfor i own :if (> i last) i) :default inf)) :initial (- inf))
        lasts (accumulate (reversed choices) (fn [last own] (max (gfor i own :if (< i last) i) :default (- inf)))
                          :initial inf))
  (lfor [own before after] (zip choices firsts (cut (list lasts) -2 None -1))
        (lfor i own :if (< before i after) i)))


(defn #^ bool words? [#^ list labels]
  "Tell whether `labels` are text that no code could be taken for."
  (all (gfor label labels (and (isinstance label str) (not (codes-of? [(meaning label)] labels))))))


(defn #^ (get list int) rivals [#^ (get list Feature) features #^ list labels #^ (get list int) places #^ int usual]
  "Return the `places` that stay open for `labels`, which are by default those of the input `usual`.

  The default stands only where a column of plain codes would be refused there. Words refuse their
  own codes. Other labels refuse a code that they lack, as `placed` then closes the variable. Even so, an
  input that spans all the codes stays a rival, unless the labels are words and `usual` spans them too."
  (setv codes (. features [usual] codes)
        ends #(0 (- (len labels) 1)))
  (cond
    (and (words? labels) (<= (set ends) (set codes))) [usual]
    (and (not (words? labels)) (<= (set codes) (set (map meaning labels)))) places
    True (lfor i places :if (or (= i usual) (= (. features [i] range) ends)) i)))
