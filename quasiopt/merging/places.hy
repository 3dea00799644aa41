"Naming a node by the pathway to it, and finding the pathways that a situation takes."

(import collections.abc [Callable Iterable Mapping]
        quasiopt.trees.nodes [label]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Span holds?]
        quasiopt.trees.variables [Variable])


(defn #^ str branch-text [#^ Variable variable #^ Span span]
  "Return a branch as the paper names it, by its upper point, or else by its values."
  (.join " " (gfor part (label variable span)
                   (if (isinstance part tuple) f"({(.join " " (map str part))})" (str part)))))


(defn #^ str pathway-text [#^ (get Iterable Variable) variables #^ (get Iterable Span) spans]
  "Return where the branches `spans` of `variables` lead: under x1 30, x2 47."
  (setv steps (lfor [variable span] (zip variables spans) f"{variable.name} {(branch-text variable span)}"))
  (if steps (+ "under " (.join ", " steps)) "at the root"))


(defn #^ (get Callable #([Variable Span] bool)) taking [#^ Space space #^ Mapping situation]
  "Return a test of whether `situation`, which may leave variables open, can take a branch."
  (setv codes (dfor [name value] (.items situation)
                    ;; A whole situation may have other columns. In a partial one they are slips.
                    :if (or (in name space) (not (all (gfor known space.names (in known situation)))))
                    (get space (str name)) (.code (get space name) value)))
  (fn [variable span] (or (not-in variable codes) (holds? span (get codes variable)))))
