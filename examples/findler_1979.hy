"The worked example of Findler and van Leeuwen (1979). Run it with: hy examples/findler_1979.hy"

(import pathlib [Path]
        qo [compare-rules complexity-estimate leaf-count level-complexity load-strategies
            path-entropy super-tree why])

(setv inputs (load-strategies (/ (. (Path __file__) parent) "data" "findler-1979.qo"))
      merged (super-tree inputs :rules "findler-1979"))

(for [tree inputs]
  (print f"{tree.name}: {(leaf-count tree)} leaves, level-complexity {(level-complexity tree) :.3f},"
         f"path-entropy {(path-entropy tree) :.3f}."))
(print f"The paper's estimate for their join is the sum, {(complexity-estimate inputs) :.3f}.\n")

(print merged.report)

(print "\nWhy does the Super Tree cut x1 at 60 (Figure 4)?")
(print (why merged "x1" 60))

(print "\nWhat if points were more or less fuzzy than the paper's quarter?")
(print (compare-rules inputs ["findler-1979"] :sweep {"fuzz" [0.1 0.25 0.4]}))
