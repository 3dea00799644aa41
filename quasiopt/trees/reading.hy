"Reading and checking strategies."

(import collections.abc [Callable]
        typing [Any]
        hy.models [Keyword]
        quasiopt.support.collector [uncollected]
        quasiopt.support.errors [LimitError QoError glimpse listing suggestion]
        quasiopt.support.files [PathLike read-text]
        quasiopt.trees.actions [DEEPEST-ACTION UNDEFINED Offers any-of mix]
        quasiopt.trees.branches [read-plain-spans read-spans uncovered]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.nodes [Leaf Node ensemble leaf split-over]
        quasiopt.trees.spaces [USUAL-MISSING-SHARE Space]
        quasiopt.trees.spans [Span meet]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.syntax [Form FormError located read-forms]
        quasiopt.trees.variables [Variable variable])

(setv FORMATS #(1 2))


(defn #^ Strategy read-strategy [#^ Any text]
  "Return the one strategy in `text`, which is .qo text or a quoted (strategy ...) form."
  (import quasiopt.trees.models [model-text])
  (only (read-strategies (if (isinstance text tuple) (model-text text) text) "<text>") "The text" None))


(defn #^ (get list Strategy) load-strategies [#^ PathLike path]
  "Return every strategy in the .qo file at `path`."
  (read-strategies (read-text path) (str path)))


(defn #^ Strategy load-strategy [#^ PathLike path #^ (| str None) [name None]]
  "Return the one strategy in the .qo file at `path`, or the one called `name`."
  (only (load-strategies path) (str path) name))


(defn #^ Strategy only [#^ (get list Strategy) strategies #^ str source #^ (| str None) name]
  "Return the one of `strategies` that is called `name`, or that is alone."
  (setv names (lfor strategy strategies strategy.name))
  (cond
    (in name names) (get strategies (.index names name))
    (is-not name None) (raise (QoError f"{source} has no strategy {name !r}. {(suggestion name names)}"))
    (= (len strategies) 1) (get strategies 0)
    True (raise (QoError (+ f"{source} holds {(len names)} strategies: {(listing names)}. "
                            "Name one, or use load-strategies.")))))


(defn #^ (get list Strategy) read-strategies [#^ str text #^ str source]
  "Return the strategies in `text`. An error names `source`, the line and the cause."
  (when (not (isinstance text str))
    (raise (QoError f"Expected the text of a strategy, not {(glimpse text)}. For a file, use load-strategy.")))
  (try
    (with [(uncollected)]
      (build-strategies (read-forms (.removeprefix text "\ufeff"))))
    (except [error FormError]
      (raise (located error (.removeprefix text "\ufeff") source) :from None))))


(defn #^ (get list Strategy) build-strategies [#^ Form top]
  "Return the strategies among the forms of `top`. One that was copied from the REPL follows a quote."
  (or (lfor form top :if (not (or (= form "'") (version? form))) (reading build-strategy form top))
      (raise (FormError 0 "there is no strategy here."))))


(defn #^ bool version? [#^ Any form]
  "Tell whether `form` states the format, and refuse a later one."
  (match form
    ["format" number] (or (in number FORMATS)
                          (raise (FormError form.at f"this qo reads formats 1 to {(max FORMATS)} only. Upgrade qo.")))
    _ False))


(defn #^ Any reading [#^ Callable build #^ Any form #^ Form parent #^ Any #* arguments]
  "Return `(build form ...)`, with any error placed at `form`, or at its `parent` if it is an atom."
  (try
    (build form #* arguments)
    (except [[FormError LimitError]] (raise))
    (except [error QoError]
      (raise (FormError (. (if (isinstance form Form) form parent) at) (str error)) :from None))))


(defn #^ Strategy build-strategy [#^ Any form]
  "Return the strategy that `form` spells."
  (match form
    ["strategy" (| (str) (int)) :as name ["space" #* _rest] :as declared #* definitions body]
      (do (setv space (reading build-space declared form)
                reader (TreeReader space))
          (for [definition definitions]
            (reading reader.define definition form))
          (Strategy (str name) space (reading reader.root body form)))
    _ (raise (QoError "expected (strategy name (space ...) tree)."))))


(defn #^ Space build-space [#^ Form form]
  "Return the space that `form` spells."
  (Space (gfor declared (cut form 1 None) (reading build-variable declared form))))


(defn #^ Variable build-variable [#^ Any form]
  "Return the variable that `form` spells."
  (match form
    [(str) :as name (str) :as kind #* rest]
      (do (setv end (next (gfor [i item] (enumerate rest) :if (isinstance item Keyword) i) (len rest))
                flags (cut rest end None)
                switches [(Keyword "unbounded") (Keyword "open")]
                [unbounded open] (lfor switch switches (in switch flags)))
          (when (any (gfor item rest (isinstance item Form)))
            (raise (QoError f"write the values of {name !r} without parentheses.")))
          (variable name kind (cut rest end) unbounded
                    (match (lfor flag flags :if (not-in flag switches) flag)
                      [] None
                      [:missing] USUAL-MISSING-SHARE
                      [:missing share] share
                      _ (raise (QoError f"{name !r} may end only in :unbounded, :open and :missing share.")))
                    open))
    _ (raise (QoError "expected a variable, such as (x int 0 100) or (mood one-of calm wild)."))))


(defn #^ Any build-value [#^ Any form #^ int [depth 0]]
  "Return the action, or the value of a note, that `form` spells."
  (defn #^ list inner [#^ list forms]
    (lfor item forms (build-value item (+ depth 1))))
  (defn #^ list pairs [#^ list forms]
    (lfor pair forms (match pair
                       [_ (| (int) (float))] (inner pair)
                       _ (raise (QoError "expected an action and its share, such as (fold 0.3).")))))
  (when (> depth DEEPEST-ACTION)
    (raise (QoError f"an action may nest at most {DEEPEST-ACTION} deep.")))
  (match form
    :undefined UNDEFINED
    (Keyword) (raise (QoError f"expected a value, not {form}."))
    ["vector" #* items] (tuple (inner items))
    ["set" #* items] (frozenset (inner items))
    ["any" #* items] (any-of (inner items))
    ["mix" #* items] (mix (pairs items))
    ["inputs" #* items] (Offers (tuple (gfor item items
                                             (match item
                                               [(str) :as name only] :if (not (isinstance only Form))
                                                 #(name (mix [#((build-value only) 1)]))
                                               [(str) :as name #* offer] #(name (mix (pairs offer)))
                                               _ (raise (QoError "expected (input action) or (input (action share) ...)."))))))
    (Form) (raise (QoError "a compound action starts with vector, set, any, mix or inputs."))
    _ form))


(defn #^ dict build-options [#^ list items]
  "Return the dict that `items` spell as :name value ..."
  (setv names (cut items None None 2))
  (when (or (% (len items) 2) (not (all (gfor name names (isinstance name Keyword)))))
    (raise (QoError "expected pairs of a keyword and a value, such as :quality 80.")))
  (when (< (len (set names)) (len names))
    (raise (QoError "a keyword is given twice.")))
  (dfor [name value] (zip names (cut items 1 None 2)) name.name (build-value value)))


(defn #^ Leaf build-leaf [#^ Form form]
  "Return the leaf that `form` spells."
  (setv notes (build-options (cut form 2 None))
        quality (.get notes "quality" 0)
        probability (.get notes "probability" 0))
  (when (not (all (gfor goal (if (isinstance quality tuple) quality [quality])
                        (and (in (type goal) #(int float)) (< -1e300 goal 1e300)))))
    (raise (QoError f":quality must be a number or a vector of numbers, not {quality !r}.")))
  (when (not (and (in (type probability) #(int float)) (<= 0 probability 1)))
    (raise (QoError f":probability must be from 0 to 1, not {probability !r}.")))
  (leaf (build-value (get form 1)) #** notes))


(defclass TreeReader []
  "Builds the trees of one strategy.

  A gap is some values that reach a split which has no branch for them. Gaps are kept in a
  dict from (variable, span) to that split's place. A shared tree may have gaps, so long as
  no pathway that refers to it leaves them open."

  (defn #^ None __init__ [self #^ Space space]
    (setv self.space space
          #^ dict self.shared {}))

  (defn #^ None define [self #^ Any form]
    "Take in a (shared name tree) form."
    (match form
      ["shared" (| (str) (int)) :as name body]
        (if (in name self.shared)
            (raise (QoError f"the shared tree {name !r} is defined twice."))
            (setv (get self.shared name) (reading self.tree body form)))
      _ (raise (QoError "a strategy has one tree. Before it, only (shared name tree) may stand."))))

  (defn #^ Node root [self #^ Any form]
    "Return the checked tree or ensemble that `form` spells."
    (match form
      ["ensemble" how _ #* _rest]
        (ensemble (match how
                    (str) (combiner how)
                    [(str) :as name #* options] (combiner name #** (build-options options))
                    _ (raise (QoError "expected a combiner, such as vote.")))
                  (lfor member (cut form 2 None) (reading self.whole-tree member form)))
      _ (.whole-tree self form)))

  (defn #^ Node whole-tree [self #^ Any form]
    "Return the tree that `form` spells, which must have no gap."
    (setv [node gaps] (.tree self form))
    (for [[gap at] (.items gaps)]
      (raise (FormError at (uncovered #* gap))))
    node)

  (defn #^ tuple tree [self #^ Any top]
    "Return the node that `top` spells, and its gaps."
    (when (not (isinstance top Form))
      (raise (QoError f"expected a tree, such as (act fold), not {top}.")))
    (setv #^ dict gaps {}
          #^ list stack [#(top {})]
          splits [])
    (try
      (while stack
        (setv [form open] (.pop stack))
        (if (and (> (len form) 2) (= (get form 0) "split") (is (type (get form 1)) str))
            (do (setv variable (get self.space (get form 1))
                      branches (cut form 2 None)
                      [given spans holes] (or (read-plain-spans variable branches) (read-spans variable form))
                      reach (.get open variable))
                (.append splits #(form variable spans))
                (for [hole holes]
                  (when (not (and reach (<= reach.high hole.low) (not hole.bits)))
                    (note-gap gaps open variable hole form.at)))
                (for [[span [#* _label child]] (zip given branches)]
                  (when (not (hasattr child "built"))
                    (.append stack #(child (| open {variable (if (is reach None) span (meet reach span))}))))))
            (setv form.built (.end self form open gaps))))
      (except [[FormError LimitError]] (raise))
      (except [error QoError]
        (raise (FormError form.at (str error)) :from None)))
    (for [[form variable spans] (reversed splits)]
      (setv form.built (split-over variable spans (tuple (lfor branch (cut form 2 None) (. branch [-1] built))))))
    #(top.built gaps))

  (defn #^ Node end [self #^ Form form #^ dict open #^ dict gaps]
    "Return the leaf or shared tree that `form` spells, and note those of its gaps that are `open`."
    (match form
      ["act" _ #* _rest] (build-leaf form)
      ["ref" (| (str) (int)) :as name] :if (in name self.shared)
        (do (for [[gap at] (.items (get self.shared name 1))]
              (note-gap gaps open (get gap 0) (get gap 1) at))
            (get self.shared name 0))
      ["ref" name] (raise (QoError f"no shared tree {name !r} is defined above this point."))
      ["ensemble" #* _rest] (raise (QoError "expected (ensemble combiner tree ...), and only at the root."))
      _ (raise (QoError "expected (split variable branch ...), (act action) or (ref name).")))))


(defn #^ None note-gap [#^ dict gaps #^ dict open #^ Variable variable #^ Span hole #^ int at]
  "Add to `gaps` the part of `hole` that the pathway leaves `open`."
  (when (setx reached (meet hole (.get open variable hole)))
    (.setdefault gaps #(variable reached) at)))
