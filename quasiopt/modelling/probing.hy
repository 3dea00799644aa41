"Modelling a black box by experiment (QO-1 and QO-3)."

(import collections.abc [Callable]
        contextlib [closing nullcontext]
        numbers [Integral Real]
        typing [Any NamedTuple]
        warnings
        numpy :as np
        quasiopt.modelling.experiments.adapting [USUAL-PRECISION adapt]
        quasiopt.modelling.experiments.checking [Check Examiner]
        quasiopt.modelling.experiments.chopping [chop]
        quasiopt.modelling.experiments.exhausting [exhaust]
        quasiopt.modelling.experiments.findings [ProbeReport]
        quasiopt.modelling.experiments.journals [Journal]
        quasiopt.modelling.experiments.laboratories [MOST-QUERIES Laboratory]
        quasiopt.modelling.experiments.randomness [frequency-tree sample-frequencies]
        quasiopt.modelling.experiments.responses [Responses]
        quasiopt.modelling.experiments.subjects [Calling Subject by-situation]
        quasiopt.support.errors [LimitError QoError suggestion glimpse]
        quasiopt.support.files [PathLike]
        quasiopt.support.options [function-name whole-number]
        quasiopt.support.progress [task]
        quasiopt.trees.nodes [Node]
        quasiopt.trees.rows [closed opened]
        quasiopt.trees.spaces :as spaces
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [uses])

;; For each design, about how many steps a real variable has when no resolution is given.
(setv STEPS {"exhaustive" 100 "chop" 1000 "adaptive" 1_000_000}
      USUAL-BUDGET 10_000
      ;; How often the exhaustive design asks a random black box in each situation.
      LEAST-REPEATS 10
      USUAL-REPEATS 100
      MOST-MISSES-KEPT 20)


(defclass Outcome [NamedTuple]
  "What a design ends with. With no `check`, every situation was asked."
  #^ str design
  #^ Node root
  #^ str stopped
  (setv #^ (| Check None) check None
        #^ (| tuple None) points None
        #^ bool random False
        #^ (| bool None) monotonic None
        #^ tuple remarks #()))


(defclass Experiment []
  "The three designs, on one black box."

  (defn #^ None __init__ [self #^ Subject subject #^ Laboratory laboratory #^ (| float None) precision #^ Any seed]
    (setv self.subject subject
          self.laboratory laboratory
          self.precision precision
          [self.rng apart] (.spawn (np.random.default-rng seed) 2)
          self.examiner (Examiner subject laboratory apart)))

  (defn #^ Outcome checked [self #^ str design #^ Node root #^ Any #** more]
    "Return the outcome for the frequencies of a random black box, with the rest of the budget spent on a check."
    (Outcome design root "at its budget" (.last self.examiner root) :random True #** more))

  (defn #^ Outcome exhaustive [self]
    (setv subject self.subject)
    (if subject.random
        (do (setv [codes legal] self.laboratory.factorial
                  repeats (max 1 (// (- subject.left self.examiner.reserve) (.sum legal))))
            (.ask subject (np.tile (get codes legal) #(repeats 1)))
            (.checked self "exhaustive" (frequency-tree subject 0 self.rng)))
        (Outcome "exhaustive" (.tree (exhaust subject self.laboratory self.rng)) "when it had asked everything")))

  (defn #^ Outcome adaptive [self]
    (setv subject self.subject)
    (match (if subject.random None (adapt subject self.laboratory self.examiner self.precision self.rng))
      [check points]
        (Outcome "adaptive" check.root
                 (cond (>= (get check.interval 0) (or self.precision USUAL-PRECISION)) "at its precision"
                       (> subject.left self.examiner.reserve) "with no doubt left"
                       True "at its budget")
                 check points
                 :remarks (if (and subject.responses.exact (.smooth? subject.responses (len subject)) check.misses)
                              #("Its numbers seldom repeat. Give a :tolerance within which they count as the same.")
                              #()))
      _ (.checked self "adaptive"
                  (sample-frequencies subject self.laboratory (max 1 (- subject.left self.examiner.reserve)) self.rng)
                  :remarks (if subject.random
                               #()
                               #((+ "The least change in a situation often changed the action, so the black box "
                                    "was taken to be random. If it is not, say :random False."))))))

  (defn #^ Outcome chop [self #^ bool budgeted]
    "Chop, and spot-check the result. Should that fail, go on by a design that assumes nothing."
    (setv subject self.subject
          size self.laboratory.size
          root (chop subject self.laboratory (if budgeted (- subject.budget self.examiner.reserve) subject.budget))
          checks (min subject.left (max 30 (min 100 (// size 20)) (// (len subject) 5)))
          check (and root (.examine self.examiner root checks (.next-risk self.examiner) :anywhere False)))
    (when (and check (not check.misses))
      (return (Outcome "chop" check.root "when every block was constant" check :monotonic True)))
    (setv remark (if check
                     "The response is not monotonic: a spot check in {!r} found {!r} where chopping had inferred {!r}."
                     "Chopping needed more queries than the budget allows.")
          remark (.format remark #* (if check (get check.misses 0) [])))
    (when (not budgeted)
      (setv subject.budget (+ (len subject) USUAL-BUDGET)))
    (setv unasked (- size (.on-levels self.laboratory subject.codes))
          outcome (if (<= unasked subject.left) (.exhaustive self) (.adaptive self))
          remark f"{remark} The {outcome.design} design took over.")
    (warnings.warn remark :stacklevel 4)
    (._replace outcome :monotonic (if check False None) :remarks #(remark #* outcome.remarks))))


(defn #^ ProbeReport report-of [#^ Outcome outcome #^ Subject subject #^ Laboratory laboratory #^ spaces.Space whole]
  "Return the account of `outcome`, for a model over `whole`."
  (setv check outcome.check
        misses (if check check.misses [])
        used (uses outcome.root)
        [points exact] (or outcome.points [None None]))
  (ProbeReport
    :design outcome.design :stopped outcome.stopped :remarks outcome.remarks
    :queries (len subject) :budget subject.budget :recalled subject.recalled
    :proved (cond
              (not check) 1.0
              outcome.random 0.0
              True (/ (max 0 (- (.on-levels laboratory subject.codes) (len misses))) laboratory.size))
    :fidelity (cond (not check) 1.0 check.size (- 1 (/ (len misses) check.size)))
    :interval (if check check.interval #(1.0 1.0))
    :checked (if check check.size 0)
    :error (if check check.error None)
    :misses (tuple (cut misses MOST-MISSES-KEPT))
    :random outcome.random :monotonic outcome.monotonic :points points :exact-points exact
    :unbounded (tuple (gfor v laboratory.space :if v.unbounded v.name))
    :unasked (tuple (gfor [asked v] (zip laboratory.space whole) :if (is-not asked v) v.name))
    :dropped (tuple (gfor v laboratory.space :if (not-in v used) v.name))
    :resolution (dfor levels laboratory.levels :if (= levels.variable.kind "real") levels.variable.name levels.step)))


(defn #^ (| float None) wanted-fidelity [#^ Any precision]
  "Return the fidelity that `precision` asks for: 0.99 and 0.01 mean the same."
  (when (is-not precision None)
    (when (not (and (isinstance precision Real) (<= 1e-9 (float precision) (- 1 1e-9))))
      (raise (QoError f":precision must be a share between 0 and 1, such as 0.99, not {precision !r}.")))
    (max (float precision) (- 1 (float precision)))))


(defn #^ int exhaustive-budget [#^ Laboratory laboratory #^ (| int None) budget #^ bool random]
  "Return the budget of the exhaustive design, or refuse one that does not fit."
  (setv advice "Use :design \"adaptive\", or a coarser :resolution for real variables.")
  (when (> laboratory.size MOST-QUERIES)
    (raise (LimitError f"The space has more than the {MOST-QUERIES :,} situations that can all be asked. {advice}")))
  (setv needed (.legal-size laboratory))
  (when (and budget (> needed budget))
    (raise (QoError f"The exhaustive design needs {needed :,} queries, and the budget is {budget :,}. {advice}")))
  (or budget (if random (max (* 2 needed) (min USUAL-BUDGET (* USUAL-REPEATS needed))) needed)))


(defn #^ str usual-design [#^ Laboratory laboratory #^ int budget]
  "Return exhaustive if that fits `budget`, or else adaptive."
  (if (and (<= laboratory.size (if laboratory.legal (min MOST-QUERIES (* 10 budget)) budget))
           (<= (.legal-size laboratory) budget))
      "exhaustive"
      "adaptive"))


(defn #^ (get tuple #(spaces.Space spaces.Space Any)) probed-space [#^ spaces.Space space #^ Any situations]
  "Return the space of the model, the part of it that is asked, and the coded rows of `situations` if there are any.

  A black box is not asked about unlisted or missing values that have no volume, unless those rows hold them."
  (when (is situations None)
    (return #(space (closed space) None)))
  (import quasiopt.tables.coding [encode holding-cells]
          quasiopt.tables.reading [read-table])
  (setv table (read-table situations space.names)
        whole (holding-cells space table)
        rows (encode table whole))
  #(whole (closed whole rows) rows))


(defn #^ Strategy probe [#^ Callable f #^ Any [space None] *
                         #^ (| str None) [design None] #^ (| int None) [budget None] #^ Any [resolution None]
                         #^ Any [seed 0] #^ (| float None) [precision None] #^ Any [tolerance None]
                         #^ (| Callable None) [legal None] #^ Any [situations None] #^ (| bool None) [random None]
                         #^ (| bool int) [batch False] #^ (| int None) [workers None]
                         #^ (| PathLike None) [journal None] #^ (| str None) [name None]]
  "Return a model of the black box `f`, a function from a situation in `space` to an action.

  design      \"exhaustive\", \"chop\" or \"adaptive\". By default the first if it fits the budget, or else the last.
  budget      The most queries, the check of fidelity included: 10,000 unless you choose another design.
  resolution  The finest step of the real variables, or a dict of steps by name.
  precision   Stop once this fidelity, such as 0.99, is shown with 95% confidence.
  tolerance   How far a number in the model's action may be from the black box's.
  legal       A function that tells whether a situation may be asked.
  situations  A table of situations as they occur, to weight the effort and the fidelity.
  random      True if `f` answers at random, which gives leaves with frequencies. False if it never does.
  batch       True if `f` takes a list of situations and returns a list, or the longest list that it takes.
  workers     How many processes call `f`, or -1 for one a core. `joblib.parallel_config` also applies.
  journal     A file that keeps every answer, so that the same call resumes after a crash.

  The model's `.report` tells what is proved and what is sampled."
  (when (not (callable f))
    (raise (QoError f"The black box must be a function of a situation, not {(glimpse f)}.")))
  (when (not (or (is design None) (and (isinstance design str) (in (str design) STEPS))))
    (raise (QoError f"There is no design {design !r}. {(suggestion design STEPS)}")))
  (when (not (or (is legal None) (callable legal)))
    (raise (QoError f":legal must be a function of a situation, not {(glimpse legal)}.")))
  (when (and (= design "chop") (or legal random))
    (raise (QoError "Chopping needs a sure answer at every corner, so it takes no :legal or :random.")))
  (when (not (or (is workers None) (and (isinstance workers Integral) workers)))
    (raise (QoError f":workers must be a number of processes, or -1 for one a core, not {workers !r}.")))
  (when (and (is space None) (not (isinstance f Strategy)))
    (raise (QoError "Give the space in which to probe: (probe f (space {\"x\" (range 128)})).")))
  (setv [whole space rows] (probed-space (spaces.space (if (and (is space None) (isinstance f Strategy)) f.space space))
                                         situations)
        budget (if (is budget None) None (whole-number "budget" budget 1))
        precision (wanted-fidelity precision)
        responses (Responses tolerance)
        laboratory (Laboratory space resolution (get STEPS (str (or design "adaptive")))
                               (and legal (by-situation legal space)) rows)
        design (str (or design (usual-design laboratory (// (or budget USUAL-BUDGET) (if random LEAST-REPEATS 1)))))
        allowed (match design
                  "exhaustive" (exhaustive-budget laboratory budget (bool random))
                  "chop" (or budget (min MOST-QUERIES (+ laboratory.size 30)))
                  _ (or budget USUAL-BUDGET))
        longest (match batch True MOST-QUERIES False 0 _ (whole-number "batch" batch 1)))
  (with [record (if (is journal None) (nullcontext) (closing (Journal journal whole)))
         advance (task "Probing" (if (= design "chop") budget allowed))]
    (setv subject (Subject (Calling (if longest f (by-situation f space)) longest workers record)
                           space responses allowed advance random)
          experiment (Experiment subject laboratory precision (whole-number "seed" seed 0))
          outcome (match design
                    "exhaustive" (.exhaustive experiment)
                    "chop" (.chop experiment (bool budget))
                    _ (.adaptive experiment))))
  (Strategy (str (or name (if (isinstance f Strategy) f.name (function-name f)) "model"))
            whole (opened outcome.root whole) (report-of outcome subject laboratory whole)))
