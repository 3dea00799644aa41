"The merge of the 1979 paper: the crude join, the Super Tree, and the power of a heuristic."

(import collections.abc [Callable]
        typing [Any]
        quasiopt.merging.baselines [Baseline]
        quasiopt.merging.evidence [Evidence]
        quasiopt.merging.merge-reports [MergeReport relative-saving]
        quasiopt.merging.merges [Merge]
        quasiopt.merging.pruning [Pruning]
        quasiopt.productions.loading [as-rules]
        quasiopt.trees.complexity [level-complexity]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [unify])

(setv SAMPLES 5_000)


(defn #^ Strategy merged [#^ Merge merge #^ Baseline baseline #^ str name]
  "Return the Super Tree of `merge`, pruned by any prune rules that it has."
  (setv grown (.grown merge)
        pruning (when (.on merge.rules "prune") (Pruning merge.rules merge.space grown))
        root (if pruning pruning.root grown))
  (Strategy name merge.space root (MergeReport merge baseline grown pruning (Strategy name merge.space root))))


(defn #^ Strategy super-tree [#^ Any strategies #^ Any [rules "findler-1979"] * #^ (| Callable None) [critic None]
                              #^ Any [situations None] #^ int [samples SAMPLES] #^ int [seed 0]
                              #^ str [name "super-tree"]]
  "Return one tree that holds all of `strategies`, with the demarcation points that `rules` keep.

  Each leaf holds each input's actions with their shares. `.report` gives Table I, the power
  and what was lost. Rules that weigh by probability or quality see up to `samples` situations,
  by volume or from the table `situations`, and ask `critic`."
  (setv evidence (Evidence (unify strategies) critic situations samples seed))
  (merged (Merge evidence (as-rules rules)) (Baseline evidence) name))


(defn #^ Strategy crude-join [#^ Any strategies]
  "Return the join of `strategies`: one variable a level, cut at every input's points, with nothing lost."
  (setv baseline (Baseline (Evidence (unify strategies) None None SAMPLES 0))
        crude baseline.merge.crude)
  (Strategy crude.name crude.space crude.root (MergeReport baseline.merge baseline crude.root None crude)))


(defn #^ float power [#^ Strategy crude #^ Strategy merged]
  "Return the share of the level-complexity of `crude` that `merged` saves (1979, equation 16).

  It can be negative. Alone it rewards throwing everything away, so read it beside `.report.lost`."
  (relative-saving (level-complexity crude) (level-complexity merged)))
