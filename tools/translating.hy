"Hy source as Python, for the tools that know only Python."

(import ast
        hy.compiler [hy-compile]
        importlib
        pathlib [Path]
        sys
        types [ModuleType])

(setv ROOT (. (Path __file__) (resolve) parent parent))


(defn #^ bool rule-file? [#^ Path path]
  "Tell whether `path` is a rule file, in which `defrule` needs no `require`."
  (= path.parent.name "rules"))


(defn #^ ast.Module python-tree [#^ Path path]
  "Return the Python syntax tree of the Hy file at `path`. Its nodes carry Hy's line numbers."
  (setv module (ModuleType "_translated")
        module.__file__ (str path)
        (get sys.modules module.__name__) module)
  (when (rule-file? path)
    (hy.macros.require "quasiopt.productions.macros" module "ALL"))
  (hy-compile (hy.read-many (.read-text path :encoding "utf-8") :filename (str path) :skip-shebang True) module))


(defn #^ ast.Module without-stars [#^ ast.Module tree]
  "Return `tree` with each `import *` spelled out as the names used, so that undefined ones show."
  (setv used (sfor node (ast.walk tree) :if (isinstance node ast.Name) node.id))
  (for [node tree.body]
    (when (and (isinstance node ast.ImportFrom) (= (. node names [0] name) "*"))
      (setv module (importlib.import-module node.module)
            offered (getattr module "__all__" (vars module))
            node.names (lfor name (or (sorted (& used (set offered))) ["__name__"]) (ast.alias name)))))
  tree)


(defn #^ list places [#^ ast.AST reread #^ ast.AST original]
  "Pair the nodes of two like trees, outermost first, as a span of Python and its line of Hy."
  (if (is (type reread) (type original))
      [#* (if (hasattr reread "lineno")
              [[[reread.lineno reread.col-offset] [reread.end-lineno reread.end-col-offset]
                (getattr original "lineno" 0)]]
              [])
       #* (gfor pair (zip (ast.iter-child-nodes reread) (ast.iter-child-nodes original))
                place (places #* pair)
                place)]
      []))


(defn #^ (get tuple #(str list)) translation [#^ Path path]
  "Return the Python text of the Hy file at `path`, and the `places` that lead back from it."
  (setv tree (without-stars (python-tree path))
        text (+ (ast.unparse tree) "\n"))
  #(text (places (ast.parse text) tree)))
