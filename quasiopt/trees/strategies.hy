"A strategy is a named tree over a space."

(import collections.abc [Iterable Mapping]
        dataclasses [dataclass field]
        functools [cached-property]
        typing [Any]
        quasiopt.support.errors [QoError glimpse]
        quasiopt.support.files [PathLike]
        quasiopt.trees.ensembles [expand]
        quasiopt.trees.nodes [Ensemble Node]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.walks [pathway-count])


(defclass [(dataclass :frozen True :repr False)] Strategy []
  "A function from situation to action. `report` tells how it was made, and is not saved."
  #^ str name
  #^ Space space
  #^ Node root
  (setv #^ Any report (field :default None :compare False))

  (defn [cached-property] #^ Node tree [self]
    "The root as splits and leaves: an ensemble is expanded, within the limits."
    (if (isinstance self.root Ensemble) (expand self.root self.space) self.root))

  (defn [cached-property] #^ Any decider [self]
    "The state that makes repeated decisions quick."
    (import quasiopt.trees.deciding [Decider])
    (Decider self.space self.root))

  (defn #^ Any __call__ [self #^ Mapping situation]
    (self.decider.decide situation))

  (defn #^ tuple __reduce__ [self]
    #(Strategy #(self.name self.space self.root self.report)))

  (defn #^ str __repr__ [self]
    (import quasiopt.trees.writing [SCREEN-LINES strategy-text])
    (strategy-text self SCREEN-LINES))

  (defn #^ str _repr-svg_ [self]
    "Notebooks ask the object itself for its picture, which only the front door can reach."
    (. (hy.I.qo.draw-tree self) svg))

  (defn #^ str as-data [self]
    "Return the whole strategy as the text of a .qo file."
    (import quasiopt.trees.writing [file-text])
    (.rstrip (file-text [self]))))


(defn #^ Strategy checked-strategy [#^ Any thing]
  "Return `thing` if it is a strategy, or say how to make one of it."
  (when (not (isinstance thing Strategy))
    (raise (QoError (+ f"Expected a strategy, not {(glimpse thing)}. "
                       (cond
                         (isinstance thing #(list tuple dict)) "Give one at a time."
                         (isinstance thing PathLike) "For a file, use (load-strategy path)."
                         (hasattr thing "fit") "Make one with (from-model model)."
                         (callable thing) "Make one with (probe f space)."
                         True "Make one with load-strategy, defstrategy, probe or observe.")))))
  thing)


(defn #^ (get list Strategy) checked-strategies [#^ Any things]
  "Return `things`, a sequence of strategies or a dict of them by name, as a list with distinct names."
  (when (isinstance things Strategy)
    (return [things]))
  (when (or (isinstance things str) (not (isinstance things Iterable)))
    (raise (QoError f"Expected a list of strategies, not {(glimpse things)}.")))
  (setv given (if (isinstance things Mapping)
                  (list (.items things))
                  (lfor thing things #((. (checked-strategy thing) name) thing))))
  (when (not given)
    (raise (QoError "The list of strategies is empty.")))
  (lfor [name [_ thing]] (zip (distinct-names (gfor pair given (str (get pair 0)))) given)
        (renamed thing name)))


(defn #^ (get list str) distinct-names [#^ (get Iterable str) names]
  "Return `names`, with a number after each that was used before."
  (setv #^ dict counts {})
  (for [name names]
    (setv unique name)
    (while (in unique counts)
      (+= (get counts name) 1)
      (setv unique f"{name}-{(get counts name)}"))
    (setv (get counts unique) 1))
  (list counts))


(defn #^ Strategy renamed [#^ Strategy strategy #^ str name]
  "Return `strategy` under another `name`."
  (if (= (. (checked-strategy strategy) name) name)
      strategy
      (Strategy (str name) strategy.space strategy.root strategy.report)))


(defn #^ int leaf-count [#^ Strategy strategy]
  "Return the number of leaves of `strategy`, counting a shared subtree each time it is used."
  (pathway-count (. (checked-strategy strategy) tree)))
