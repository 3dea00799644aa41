"A strategy as JSON. Its nodes are a flat list, so that any parser can read a tree of any depth."

(import json
        math [isfinite]
        typing [Any]
        quasiopt.support.reports [plain-data]
        quasiopt.trees.actions [UNDEFINED AnyOf Mix Offers likeliest]
        quasiopt.trees.nodes [Ensemble Leaf Split]
        quasiopt.trees.spans [MISSING-BIT Span has-present?]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [postorder]
        quasiopt.trees.writing [format-of])


(defn #^ dict variable-data [#^ Variable v]
  "Return the declaration of `v`."
  {"name" v.name
   "kind" v.kind
   #** (if v.values {"values" v.values} {"low" v.low "high" v.high "unbounded" v.unbounded})
   "missing" v.missing
   #** (if v.open {"open" True} {})})


(defn #^ dict branch-data [#^ Variable variable #^ Span span]
  "Return the values that take a branch. A last point with no limit is null."
  {#** (cond
         (not (has-present? span)) {}
         variable.values {"values" (.values-in variable span)}
         True {"up_to" (if (isfinite span.high) span.high None)})
   #** (if (& span.bits variable.other.bits) {"other" True} {})
   #** (if (& span.bits MISSING-BIT) {"missing" True} {})})


(defn #^ list choices [#^ Mix several]
  "Return each action of a mix with its share."
  (lfor [one share] several.shares {#** (action-data one) "share" share}))


(defn #^ dict action-data [#^ Any action]
  "Return what `decide` gives for `action`, with all that it stands for."
  {#** (if (is (likeliest action) UNDEFINED) {"undefined" True} {"action" (likeliest action)})
   #** (match action
         (Mix) {"mix" (choices action)}
         (AnyOf) {"any" action.actions}
         (Offers) {"inputs" (dfor [name offer] action.inputs name (choices offer))}
         _ {})})


(defn #^ dict node-data [#^ Any node #^ dict places]
  "Return `node`, with each child given by its place in the list."
  (match node
    (Leaf) {#** (action-data node.action)
            #** (dfor [name note] node.notes name (if (isinstance note Mix) (choices note) note))}
    (Split) {"split" node.variable.name
             "branches" (lfor [span child] (.branches node)
                              {#** (branch-data node.variable span) "node" (get places child)})}
    (Ensemble) {"ensemble" node.combiner.name
                "options" (dict node.combiner.options)
                "members" (lfor child node.children (get places child))}
    _ (raise (TypeError node))))


(defn #^ dict strategy-data [#^ Strategy strategy]
  "Return `strategy` as plain data. The root is the first node."
  (setv nodes (cut (postorder strategy.root) None None -1)
        places (dfor [i node] (enumerate nodes) node i))
  (plain-data {"format" "qo-strategy"
               "version" (format-of [strategy])
               "name" strategy.name
               "space" (list (map variable-data strategy.space))
               "nodes" (lfor node nodes (node-data node places))}))


(defn #^ str json-text [#^ Strategy strategy]
  "Return `strategy` as JSON, with one variable or node a line."
  (defn #^ str field [#^ Any value]
    (if (isinstance value list)
        (+ "[\n    " (.join ",\n    " (map json.dumps value)) "\n  ]")
        (json.dumps value)))
  (+ "{\n"
     (.join ",\n" (gfor [key value] (.items (strategy-data strategy)) f"  \"{key}\": {(field value)}"))
     "\n}\n"))
