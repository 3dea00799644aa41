"A map of two variables, coloured by action or by quality."

(import collections [Counter]
        collections.abc [Callable Iterator Mapping]
        itertools [groupby pairwise]
        math [isnan nan]
        operator [ne]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.credit.credits [Credit]
        quasiopt.exports.labels [action-label listed number-label]
        quasiopt.exports.pictures.colours [BLANK Scale action-palette blank-key paler]
        quasiopt.exports.pictures.frames [HEIGHT WIDTH Side frame left-edge ticks]
        quasiopt.exports.pictures.svg [MARGIN TOP Picture clipped element picture rect]
        quasiopt.formulas.regions [Region]
        quasiopt.merging.comparing [Comparison Located]
        quasiopt.merging.critics [Cases Critic]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.support.limits [Meter]
        quasiopt.support.reports [cell-text]
        quasiopt.tables.columns [Column]
        quasiopt.trees.actions [UNDEFINED likeliest]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Ensemble Split leaf]
        quasiopt.trees.routing [decide-codes route]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spans [Span]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [leaves map-leaves postorder uses])

(setv COLOURS ["action" "quality" "from"]
      MISSING-BAND 22
      MOST-CELLS 110
      MOST-JUDGED-CELLS 32
      MOST-TRIED 16
      TRIAL-ROWS 1000
      MOST-DRAWS 200
      MOST-ROWS 200_000
      MOST-JUDGED-ROWS 16_384)


(defclass Axis [NamedTuple]
  "One side of the map, in pixels from its start: the cells, the code that stands for each, and the labels."
  #^ Variable variable
  #^ list cells
  #^ list codes
  #^ list labels
  #^ bool exact)


(defn #^ Axis axis [#^ Variable v #^ (| set None) points #^ float length #^ int most]
  "Return the axis of `v`, cut at `points`, or evenly if those are not given or too many."
  (setv real (= v.kind "real")
        floor (if real v.low (- v.low 1))
        inner (cond
                (not v.ordered) (range (int v.high))
                (is points None) None
                True (lfor point points :if (< floor point v.high) point))
        exact (and (is-not inner None) (< (len inner) most))
        even (lfor x (cut (np.linspace floor v.high (+ most 1)) 1 -1) (.point v x))
        ends (sorted #{floor v.high #* (if exact (or inner []) even)})
        room (if (is v.missing None) length (- length MISSING-BAND 4))
        place (fn [code] (if (= floor v.high) (/ room 2) (* room (/ (- code floor) (- v.high floor)))))
        cells (or (lfor [low high] (pairwise ends) #((place low) (place high))) [#(0 room)])
        codes (or (lfor [low high] (pairwise ends) (.example v (Span low high 0))) [v.low])
        labels (if v.values
                   (lfor code (range 0 (len v.values) (+ (// (- (len v.values) 1) 20) 1))
                         #((place (- code 0.5)) (clipped (str (get v.values code)) 16)))
                   (lfor [number label] (ticks v.low v.high (not real))
                         #((place (if real number (- number 0.5))) label))))
  (if (is v.missing None)
      (Axis v cells codes labels exact)
      (Axis v [#* cells #((- length MISSING-BAND) length)] [#* codes nan]
            [#* (gfor label labels :if (or v.values (< (get label 0) (- room 24))) label)
             #((- length (/ MISSING-BAND 2)) "missing")]
            exact)))


(defn #^ dict points-by-variable [#^ Strategy strategy]
  "Return the demarcation points of each variable, anywhere in `strategy`."
  (setv #^ dict points (dfor v strategy.space v (set)))
  (for [node (postorder strategy.root) :if (isinstance node Split)]
    (.update (get points node.variable) (gfor span node.spans :if (< span.low span.high) span.high)))
  points)


(defn #^ (get list Variable) by-influence [#^ Strategy strategy #^ (get list Variable) variables]
  "Return `variables`, with those first whose value most often changes the leaf's action or quality in a sample."
  (setv splits (Counter (gfor node (postorder strategy.root) :if (isinstance node Split) node.variable))
        likely (cut (sorted variables :key (fn [v] (- (get splits v)))) MOST-TRIED)
        codes (sample strategy.space TRIAL-ROWS (np.random.default-rng 0)))
  (defn #^ list answers [#^ np.ndarray rows]
    (setv [reached places] (route strategy rows))
    (lfor place (.tolist places) :setv end (get reached place) #(end.action (.note end "quality"))))
  (defn #^ int changes [#^ Variable v]
    (setv column #(... (get strategy.space.positions v))
          stirred (.copy codes)
          (get stirred column) (np.roll (get codes column) 1))
    (sum (map ne before (answers stirred))))
  (setv before (answers codes))
  (if (> (len likely) 2) (sorted likely :key changes :reverse True) likely))


(defn #^ (get list Variable) chosen-variables [#^ Strategy strategy #^ list names #^ Mapping at]
  "Return the variables with these two `names`. For a name of None, take the one that matters most."
  (setv free (lfor v strategy.space :if (not-in v.name [#* names #* at]) v)
        best (if (in None names) (cut (by-influence strategy free) (.count names None)) [])
        spare (gfor v free :if (in v best) v)
        chosen (lfor name names (if (is name None) (next spare None) (get strategy.space name))))
  (when (or (in None chosen) (is #* chosen) (any (gfor name names (in name at))))
    (raise (QoError "A map needs two different variables that :at does not fix.")))
  (list (filter None chosen)))


(defn #^ np.ndarray grid-codes [#^ Strategy strategy #^ Axis across #^ Axis up #^ Mapping at #^ int draws
                                #^ int seed]
  "Return coded rows: for each cell, line by line, the same `draws` of the other variables."
  (setv space strategy.space
        others (sample space draws (np.random.default-rng seed))
        codes (np.tile others #((len up.codes) (len across.codes) 1 1)))
  (for [[v values] [#(across.variable (np.reshape across.codes #(1 -1 1)))
                    #(up.variable (np.reshape up.codes #(-1 1 1)))
                    #* (gfor [name value] (.items at) #((get space name) (.code (get space name) value)))]]
    (setv (get codes #(... (get space.positions v))) values))
  (.reshape codes -1 (len space)))


(defn #^ tuple action-cells [#^ Strategy strategy #^ np.ndarray codes #^ int draws]
  "Return the palette, and for each cell the colour and name of its commonest action, paler where it is less common.

  Where the actions are many numbers, it is their mean instead."
  (setv found (decide-codes strategy codes)
        [distinct places] (. (Column found) labels)
        palette (action-palette (if (isinstance strategy.root Ensemble)
                                    distinct
                                    (gfor one (leaves strategy.root) (likeliest one.action)))))
  (when (isinstance palette Scale)
    (setv numbers (np.array (lfor action distinct (if (is action UNDEFINED) nan action)) float))
    (return #(palette (lfor mean (.tolist (cell-means (.take numbers places) draws))
                            #((.colour palette mean)
                              (cond
                                (isnan mean) "no action"
                                (= draws 1) (number-label mean)
                                True f"about {(rough mean)}"))))))
  #(palette
    (lfor cell (.tolist (.reshape places -1 draws))
          :setv [[place votes]] (.most-common (Counter cell) 1)
          :setv action (get distinct place)
          :setv share (/ (round (/ (* 10 votes) draws)) 10)
          #((if (is action UNDEFINED) BLANK (paler (.colour palette action) (min 0.75 (* 1.3 (- 1 share)))))
            (+ (action-label action) (if (< votes draws) f", about {share :.0%}" ""))))))


(defn #^ np.ndarray cell-means [#^ np.ndarray numbers #^ int draws]
  "Return the mean of each cell's `draws` among `numbers`, leaving out NaN."
  (.filled (.mean (np.ma.masked-invalid (.reshape numbers -1 draws)) :axis 1) nan))


(defn #^ str rough [#^ float number]
  "Return `number` to three figures, so that like neighbours make one patch."
  (cell-text (float (format number ".3g"))))


(defn #^ np.ndarray qualities [#^ Strategy strategy #^ np.ndarray codes #^ (| Callable None) critic]
  "Return the quality in each row of `codes`, by `critic` or by the leaves' notes. NaN is none."
  (setv [reached places] (route strategy codes))
  (when (is critic None)
    (return (.take (np.array (lfor one reached (np.mean (.note one "quality" nan)))) places)))
  (setv actions (lfor one reached (likeliest one.action))
        rows (np.flatnonzero (.take (np.array (lfor action actions (is-not action UNDEFINED))) places))
        found (np.full (len codes) nan))
  (when (len rows)
    (setv (get found rows) (.score (Critic critic) (Cases strategy.space (get codes rows))
                                   (lfor place (get places rows) (get actions place)))))
  found)


(defn #^ tuple quality-cells [#^ np.ndarray found #^ int draws]
  "Return the scale, and for each cell the colour and figure of its mean quality."
  (setv means (cell-means found draws))
  (when (.all (np.isnan means))
    (raise (QoError "No leaf here has a :quality to colour the map by. Give a :critic.")))
  (setv scale (Scale (np.nanmin means) (np.nanmax means)))
  #(scale
    (lfor mean (.tolist means) #((.colour scale mean) (if (isnan mean) "no quality" f"quality {(rough mean)}")))))


(defn #^ (get Iterator tuple) runs [#^ Axis side #^ list contents]
  "Yield the start, end and content of each run of equal `contents` along `side`."
  (for [[[content _] run] (groupby (zip contents side.codes side.cells)
                                   (fn [cell] #((get cell 0) (isnan (get cell 1)))))]
    (setv cells (lfor cell run (get cell 2)))
    (yield #((get cells 0 0) (get cells -1 1) content))))


(defn #^ str patches [#^ Axis across #^ Axis up #^ list cells #^ float left]
  "Return the coloured cells, with equal neighbours as one rectangle."
  (setv count (len across.cells)
        strips (lfor start (range 0 (len cells) count) (list (runs across (cut cells start (+ start count))))))
  (element "g" (.join "\n" (gfor [low high strip] (runs up strips)
                                 [start end [colour tip]] strip
                                 (rect (+ left start) (- (+ TOP HEIGHT) high) (- end start) (- high low) colour
                                       tip)))
           :shape-rendering "crispEdges"))


(defn #^ str caption [#^ bool averaged #^ Mapping at #^ int draws #^ bool exact]
  "Return what a reader must know: what is fixed, and what is sampled."
  (.join " " (filter None [(when at
                             (+ "At " (clipped (listed (lfor [name value] (.items at) f"{name} = {value}")) 60)
                                "."))
                           (cond
                             (= draws 1) ""
                             (not averaged) f"Commonest in {draws} draws of the other variables; paler is less common."
                             True f"Mean of {draws} draws of the other variables.")
                           (cond
                             (not exact) "Sampled on a grid."
                             (= draws 1) "Exact.")])))


(defn #^ Strategy two-sided [#^ Region region #^ str inside #^ str outside]
  "Return the strategy that answers with one word `inside` the region and another `outside`."
  (Strategy "region" region.space (map-leaves (fn [end] (leaf (if end.action inside outside))) region.tree)))


(defn #^ (get tuple #(Strategy str)) painted [#^ Any subject #^ str colour]
  "Return the strategy whose actions or qualities a map of `subject` shows, and the start of its title."
  (match subject
    (Credit) #((Strategy subject.name subject.space
                         (overlay [subject.bad.area.tree subject.good.area.tree]
                                  (fn [ends] (leaf (cond
                                                     (. ends [0] action) "bad"
                                                     (. ends [1] action) "good"
                                                     True "neutral")))
                                  (Meter "Drawing the map")))
               f"{subject.name}: credit")
    (Comparison) #((two-sided subject.where "differ" "agree") "Where they differ,")
    (Located) (painted subject.where colour)
    (Region) #((two-sided subject "inside" "outside") "The region,")
    _ :if (= colour "from")
      #((Strategy (. (checked-strategy subject) name) subject.space
                  (map-leaves (fn [end] (leaf (.note end "from" UNDEFINED))) subject.tree))
        f"{subject.name}: the input chosen,")
    _ #((checked-strategy subject) f"{subject.name}: {colour}")))


(defn #^ Picture draw-map [#^ Any subject #^ (| str None) [x None] #^ (| str None) [y None] *
                           #^ (| Mapping None) [at None] #^ (| str None) [colour None]
                           #^ (| Callable None) [critic None] #^ int [seed 0]]
  "Return a map of the variables `x` and `y`, which default to the two that matter most.

  `subject` is a strategy, a region, or the result of `assign-credit` or `compare`. For a strategy,
  `colour` is \"action\", \"quality\" (by `critic`, or else by the leaves), or \"from\", the input chosen.
  `at` is a dict that fixes other variables. Those left free are sampled, and the caption says so."
  (setv fixed (dict (or at {}))
        shown (or colour (if critic "quality" "action"))
        judge (if (= shown "quality") critic None))
  (when (not-in shown COLOURS)
    (raise (QoError f"A map cannot be coloured by {shown !r}. {(suggestion shown COLOURS)}")))
  (setv [strategy title] (painted subject shown)
        chosen (chosen-variables strategy [x y] fixed)
        points (if judge {} (points-by-variable strategy))
        [across up] (gfor [v length] (zip chosen [WIDTH HEIGHT])
                          (axis v (.get points v) length (if judge MOST-JUDGED-CELLS MOST-CELLS)))
        free (any (gfor v (if judge strategy.space (uses strategy.root))
                        (not (or (in v chosen) (in v.name fixed)))))
        draws (if free
                  (min MOST-DRAWS (// (if judge MOST-JUDGED-ROWS MOST-ROWS) (len across.codes) (len up.codes)))
                  1)
        codes (grid-codes strategy across up fixed draws seed)
        [palette cells] (if (= shown "quality")
                            (quality-cells (qualities strategy codes judge) draws)
                            (action-cells strategy codes draws))
        sides (lfor one [across up] (Side one.variable.name one.labels))
        left (left-edge (get sides 1))
        right (+ left WIDTH 20)
        [key key-width] (.key palette right TOP)
        [axes bottom] (frame #* sides)
        blank (if (any (gfor cell cells (= (get cell 0) BLANK))) (blank-key right (+ TOP HEIGHT -14) "none") []))
  (picture f"{title} by {across.variable.name} and {up.variable.name}"
           (caption (isinstance palette Scale) fixed draws (and across.exact up.exact))
           (+ right (max key-width (if blank 54 0)) MARGIN) (+ bottom 6 MARGIN)
           [(patches across up cells left) #* axes #* key #* blank]))
