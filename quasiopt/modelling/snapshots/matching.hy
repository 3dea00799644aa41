"Finding each demarcation point and leaf of the last snapshot in those before it."

(import typing [Any NamedTuple]
        quasiopt.support.limits [Meter]
        quasiopt.trees.nodes [Node Split]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box Span interval narrowed inner-points]
        quasiopt.trees.walks [SMALLER-TREE leaf-volumes open-branches postorder trim uses]
        quasiopt.trees.joins [settled])


(defclass Part [NamedTuple]
  "What one snapshot does in a `box`: the subtree `node`."
  #^ Node node
  #^ Box box)


(defclass Site [NamedTuple]
  "A node of the last snapshot, with its `box`, and the places of its children among the sites.

  For a split, `spans` are its branches, and `history` has each point's code in each snapshot, or
  None where it has no match. For a leaf, `history` has each snapshot's leaves with their shares of it."
  #^ Any node
  #^ Box box
  #^ list spans
  #^ list history
  #^ range children)


(defn #^ (get list Site) sites [#^ (get list Node) trees #^ Space space]
  "Return the nodes of the last of `trees`, from the top, each with its history in them all."
  (setv meter (Meter "Matching the snapshots" SMALLER-TREE)
        #^ list waiting [(lfor tree trees (Part (trim tree space :reduce False) space.whole))]
        found [])
  (for [parts waiting]
    (.spend meter (len parts))
    (setv [node box] (get parts -1))
    (if (isinstance node Split)
        (do (setv position (get space.positions node.variable)
                  spans (lfor [span _] (open-branches node (get box position)) span)
                  history (point-history parts space position (inner-points spans)))
            (.append found (Site node box spans (list (zip #* (gfor [matched _] history matched)))
                                 (range (len waiting) (+ (len waiting) (len spans)))))
            (.extend waiting (zip #* (gfor [part [_ points]] (zip parts history)
                                           (lfor span (respanned spans points (get part.box position))
                                                 (inside part space position span))))))
        (.append found (Site node box [] (lfor part parts (if (all part.box) (leaf-volumes part.node space part.box) {}))
                             (range 0)))))
  found)


(defn #^ (get list Span) respanned [#^ (get list Span) spans #^ list points #^ Span open]
  "Return `spans` moved to meet at `points`, and to fill `open`. Some may now be empty."
  (setv ends [open.low #* (gfor point points (min (max point open.low) open.high)) open.high])
  (lfor [i span] (enumerate spans)
        (if (< span.low span.high) (interval (get ends i) (get ends (+ i 1)) span.bits) span)))


(defn #^ Part inside [#^ Part part #^ Space space #^ int position #^ Span span]
  "Return `part` narrowed to `span` of the variable at `position`."
  (setv box (narrowed part.box position span))
  (Part (if (all box) (settled part.node (dict (zip space box))) part.node) box))


(defn #^ list point-history [#^ (get list Part) parts #^ Space space #^ int position #^ Any points]
  "Return for each of `parts` its matches for `points`, and the same with the next snapshot's where it has none."
  (setv history [])
  (for [part (reversed parts)]
    (setv matched (paired points (if points (candidates part space position (len points)) []))
          points (sorted (gfor [own later] (zip matched points) (if (is own None) later own))))
    (.append history #(matched points)))
  (cut history None None -1))


(defn #^ list candidates [#^ Part part #^ Space space #^ int position #^ int wanted]
  "Return the points of one variable in `part`: those at its top if there are `wanted` of them, or else all."
  (setv v (get space position))
  (defn #^ list points-of [#^ Node node]
    (if (and (isinstance node Split) (is node.variable v))
        (list (inner-points (gfor [span _] (open-branches node (get part.box position)) span)))
        []))
  (cond
    (not (and (all part.box) (in v (uses part.node)))) []
    (= (len (points-of part.node)) wanted) (points-of part.node)
    True (sorted (sfor node (postorder (trim part.node space part.box)) point (points-of node) point))))


(defn #^ list paired [#^ list points #^ list offered]
  "Return the match of each of `points` among `offered`: in order if as many, or else where each is the other's nearest."
  (defn #^ float nearest [#^ float point #^ list others]
    (min others :key (fn [other] (abs (- other point)))))
  (if (= (len points) (len offered))
      offered
      (lfor point points
            (if (and offered (= (nearest (nearest point offered) points) point)) (nearest point offered) None))))
