"Pictures of merging: one node's points before and after, and the power of rule sets against their loss."

(import collections.abc [Callable Iterable Mapping]
        itertools [islice product]
        typing [Any]
        quasiopt.exports.labels [branch-label]
        quasiopt.exports.pictures.colours [DISTINCT Swatches]
        quasiopt.exports.pictures.frames [HEIGHT WIDTH Side frame left-edge ticks]
        quasiopt.exports.pictures.svg [FAINT INK MARGIN RULE TOP Picture clipped element hint line picture text
                                       text-width]
        quasiopt.merging.merge-reports [MergeReport TableRow table-row]
        quasiopt.merging.places [taking]
        quasiopt.merging.rule-trials [RuleComparison Trial]
        quasiopt.support.errors [QoError glimpse suggestion]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.variables [Variable])

(setv LENGTH 560
      ROW 40
      MOST-INPUTS 10
      MOST-SEARCHED-NODES 200
      LOSSES {"volume" "situations that lose an input's action, %" "quality" "quality lost"})


(defn #^ (get tuple #(TableRow tuple)) chosen-node [#^ Strategy merged #^ (| str None) name #^ Mapping at]
  "Return the row and pathway of the node that splits `name` on the way to `at`, and where most points were merged."
  (when (not (isinstance (getattr merged "report" None) MergeReport))
    (raise (QoError "Only a Super Tree as super-tree returns it remembers its merge. A saved one does not.")))
  (setv wanted (if (is name None) None (get merged.space name))
        visits (.visits merged.report (taking merged.space at) :distinct True)
        rows (lfor visit (islice (gfor visit visits
                                       :setv axis visit.junction.meeting.axis
                                       :if (and axis.ordered (in wanted [None axis]))
                                       visit)
                                 MOST-SEARCHED-NODES)
                   #((table-row visit.junction.meeting.merge visit) visit.pathway)))
  (when (not rows)
    (raise (QoError f"{(if wanted f"{name !r} has no" "No variable here has an")} order, and so no demarcation points.")))
  (max rows :key (fn [pair] (let [row (get pair 0)]
                              #((bool row.join) (not-in row.variable at) (- (len row.join) (len row.points)))))))


(defn #^ str point-label [#^ Variable variable #^ float point]
  "Return the value at `point`, to six figures."
  (setv value (.value variable point))
  (clipped (if (isinstance value float) f"{value :.6g}" (str value)) 14))


(defn #^ (get list str) ruler [#^ str name #^ (get Mapping #(float str)) labels #^ Callable place #^ float left
                               #^ float y #^ str colour #^ int [side -1]]
  "Return a line with a mark at each point of `labels`, and on one `side` the labels that have room."
  (setv shapes [(text (- left 12) y name "end") (line [#(left y) #((+ left LENGTH) y)])]
        free (- Inf))
  (for [[point label] (.items labels)]
    (setv x (place point)
          half (/ (text-width label 11) 2))
    (.append shapes (element "g" (+ (hint label) (line [#(x (- y 6)) #(x (+ y 6))] colour :stroke-width 2))))
    (when (> (- x half) free)
      (.append shapes (text x (+ y (* side 15)) label "middle" :font-size 11))
      (setv free (+ x half 3))))
  shapes)


(defn #^ Picture draw-merge [#^ Strategy merged #^ (| str None) [variable None] * #^ (| Mapping None) [at None]]
  "Return a picture of one node of the Super Tree `merged`: the inputs' points, their join, and what the rules left.

  The node splits `variable` and lies on the way to the situation `at`, which may be partial.
  Of the top 200 that do, it is the one where the most points were merged."
  (setv [row pathway] (chosen-node merged variable (or at {}))
        axis (get merged.space row.variable)
        [low high] row.ends
        names (lfor name (islice row.inputs MOST-INPUTS) (clipped name 24))
        left (+ MARGIN 12 (max (map text-width [#* names "Super Tree"])))
        place (fn [point] (+ left (* LENGTH (if (< low high) (/ (- point low) (- high low)) 0.5))))
        labelled (fn [points] (dfor point points point (point-label axis point)))
        joined (+ TOP 22 (* ROW (len names)) 12)
        final (+ joined 64)
        conditions (lfor [v span] (zip merged.space pathway)
                         :if (!= span v.whole)
                         f"{v.name} {(branch-label v span v.whole)}")
        facts (gfor [name value] (.items row.facts) :if (in (type value) #(int float)) f"{name} {value :.4g}"))
  (picture (+ f"Points of {axis.name}" (if conditions (+ ", under " (.join "; " conditions)) ""))
           (+ f"{merged.report.rules.name} leaves {(len row.points) :,} of {(len row.join) :,}"
              (.join "" (gfor fact facts f"; {fact}")) ". Dashes lead each point to the nearest that is left."
              (if (> (len row.inputs) MOST-INPUTS) f" {MOST-INPUTS} of {(len row.inputs) :,} inputs are shown." ""))
           (+ left LENGTH 24 MARGIN) (+ final 40 MARGIN)
           [#* (gfor point (if row.points row.join [])
                     :setv nearest (min row.points :key (fn [other] (abs (- other point))))  ; noqa: B023
                     (line [#((place point) (+ joined 6)) #((place nearest) (- final 6))] FAINT
                           :stroke-dasharray "3 3"))
            #* (gfor [i [name points]] (enumerate (zip names (.values row.inputs)))
                     shape (ruler name (labelled points) place left (+ TOP 22 (* ROW i)) (get DISTINCT i))
                     shape)
            #* (ruler "join" (dfor [point count] (.items row.join)
                                   point (+ (point-label axis point) (if (> count 1) f"×{count}" "")))
                      place left joined INK)
            #* (ruler "Super Tree" (labelled row.points) place left final INK 1)
            #* (gfor end [low high]
                     (text (place end) (+ final 32) (point-label axis end) "middle" :fill FAINT :font-size 11))]))


(defn #^ tuple scaled [#^ (get Iterable float) numbers #^ float length]
  "Return the function that places `numbers` and zero along an axis of `length`, and its labels."
  (setv ends [0.0 #* numbers]
        low (min ends)
        high (if (= (max ends) low) (+ low 1) (max ends))
        place (fn [number] (* length (+ 0.04 (* 0.9 (/ (- number low) (- high low)))))))
  #(place (lfor [number label] (ticks low high) #((place number) label))))


(defn #^ str settings [#^ Trial trial]
  "Return the parameters that tell `trial` from others of its rule set."
  (.join " " (gfor [name value] (.items trial.parameters) f"{name} {value}")))


(defn #^ (get list str) point-labels [#^ list spots #^ float left]
  "Return a label beside each of `spots`, triples of x, y and a text, wherever one has room."
  (setv taken (lfor [x y _] spots #((- x 6) (- y 6) (+ x 6) (+ y 6)))
        shapes [])
  (for [[x y label] spots]
    (setv width (text-width label 11))
    (for [[rise start] (product [0 13 -13] [(+ x 10) (- x 10 width)])]
      (setv [x0 y0 x1 y1] [start (+ y rise -6) (+ start width) (+ y rise 6)])
      (when (and (< left x0 x1 (+ left WIDTH)) (< TOP y0 y1 (+ TOP HEIGHT))
                 (not (any (gfor [a0 b0 a1 b1] taken (and (< a0 x1) (< x0 a1) (< b0 y1) (< y0 b1))))))
        (.append taken #(x0 y0 x1 y1))
        (.append shapes (text (if (> start x) x0 x1) (+ y rise) label (if (> start x) None "end") :font-size 11))
        (break))))
  shapes)


(defn #^ Picture draw-power [#^ RuleComparison comparison * #^ str [loss "volume"]]
  "Return the chart of power against loss for the result of `compare-rules`, with its Pareto front.

  `loss` is \"volume\", the share of situations that lose an input's action, or \"quality\"."
  (cond
    (not (isinstance comparison RuleComparison))
      (raise (QoError f"Expected the result of compare-rules, not {(glimpse comparison)}."))
    (not-in loss LOSSES) (raise (QoError f"There is no loss {loss !r}. {(suggestion loss LOSSES)}"))
    (and (= loss "quality") (is (. comparison trials [0] quality-lost) None))
      (raise (QoError "To chart the quality lost, give compare-rules a :critic.")))
  (setv trials (sorted comparison.trials :key (fn [trial] (not trial.front)))
        #^ Any lost (fn [trial] (if (= loss "volume") (* 100 trial.lost) trial.quality-lost))
        [across across-labels] (scaled (map lost trials) WIDTH)
        [up up-labels] (scaled (gfor trial trials trial.power) HEIGHT)
        side (Side "power" up-labels)
        left (left-edge side)
        spot (fn [trial] #((+ left (across (lost trial))) (- (+ TOP HEIGHT) (up trial.power))))
        spots (list (map spot trials))
        palette (Swatches (list (dict.fromkeys (gfor trial trials trial.rules))))
        [key key-width] (.key palette (+ left WIDTH 20) TOP)
        [axes bottom] (frame (Side (get LOSSES loss) across-labels) side))
  (picture "Power against loss" "Up and to the left is better. Filled points are on the Pareto front."
           (+ left WIDTH 20 key-width MARGIN) (+ bottom 6 MARGIN)
           [(element "rect" :x (float left) :y TOP :width WIDTH :height HEIGHT :fill "none" :stroke RULE)
            (line (map spot comparison.front) :stroke-width 1.5)
            #* (gfor [i trial] (reversed (list (enumerate trials)))
                     :setv [x y] (get spots i)
                     :setv colour (.colour palette trial.rules)
                     :setv tip f"{trial.rules} {(settings trial)}: power {trial.power :.3f}, {trial.leaves :,} leaves"
                     (element "circle" (hint tip)
                              :cx x :cy y :r (+ 5 (* 2.5 (min 3 (.count (cut spots i) #(x y)))))
                              :stroke colour :stroke-width 2 :fill (if trial.front colour "white")))
            #* (point-labels (lfor trial trials #(#* (spot trial) (clipped (or (settings trial) trial.rules) 28)))
                             left)
            #* axes #* key]))
