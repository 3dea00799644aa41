"A map of two variables, coloured by action or by quality."

(import collections [Counter]
        collections.abc [Callable Iterator Mapping]
        itertools [groupby pairwise]
        math [isnan nan]
        typing [NamedTuple]
        numpy :as np
        quasiopt.exports.labels [action-label listed]
        quasiopt.exports.pictures.colours [BLANK Scale action-palette blank-key paler]
        quasiopt.exports.pictures.svg [FAINT MARGIN TOP Picture clipped element line picture rect text text-width ticks]
        quasiopt.merging.critics [Cases Critic]
        quasiopt.support.errors [QoError suggestion]
        quasiopt.trees.actions [UNDEFINED likeliest tagged]
        quasiopt.trees.nodes [Ensemble Split]
        quasiopt.trees.routing [route]
        quasiopt.trees.sampling [sample]
        quasiopt.trees.spans [Span]
        quasiopt.trees.strategies [Strategy checked-strategy]
        quasiopt.trees.variables [Variable]
        quasiopt.trees.walks [leaves postorder uses])

(setv WIDTH 440
      HEIGHT 360
      MISSING-BAND 22
      MOST-CELLS 110
      MOST-JUDGED-CELLS 32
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
                   (lfor [number label] (ticks v.low v.high (not real)) #((place (if real number (- number 0.5))) label))))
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


(defn #^ (get list Variable) chosen-variables [#^ Strategy strategy #^ list names #^ Mapping at]
  "Return the variables with these two `names`. For a name of None, take the one that is split most."
  (setv splits (Counter (gfor node (postorder strategy.root) :if (isinstance node Split) node.variable))
        free (lfor v strategy.space :if (not-in v.name [#* names #* at]) v)
        best (cut (sorted free :key (fn [v] (- (get splits v)))) (.count names None))
        spare (gfor v free :if (in v best) v)
        chosen (lfor name names (if (is name None) (next spare None) (get strategy.space name))))
  (when (or (in None chosen) (is #* chosen) (any (gfor name names (in name at))))
    (raise (QoError "A map needs two different variables that :at does not fix.")))
  (list (filter None chosen)))


(defn #^ np.ndarray grid-codes [#^ Strategy strategy #^ Axis across #^ Axis up #^ Mapping at #^ int draws #^ int seed]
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
  "Return the palette, and for each cell the colour and name of its commonest action, paler where it is less common."
  (setv [reached places] (route strategy codes)
        actions (dfor one reached (tagged (likeliest one.action)) (likeliest one.action))
        numbers (dfor [i tag] (enumerate actions) tag i)
        distinct (list (.values actions))
        taken (.take (np.array (lfor one reached (get numbers (tagged (likeliest one.action))))) places)
        commonest (gfor cell (.tolist (.reshape taken -1 draws)) (get (.most-common (Counter cell) 1) 0))
        palette (action-palette (if (isinstance strategy.root Ensemble)
                                    distinct
                                    (gfor one (leaves strategy.root) (likeliest one.action)))))
  #(palette
    (lfor [number votes] commonest
          :setv action (get distinct number)
          :setv share (/ (round (/ (* 10 votes) draws)) 10)
          #((if (is action UNDEFINED) BLANK (paler (.colour palette action) (* 0.9 (- 1 share))))
            (+ (action-label action) (if (< votes draws) f", about {share :.0%}" ""))))))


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
  (setv means (.filled (.mean (np.ma.masked-invalid (.reshape found -1 draws)) :axis 1) nan))
  (when (.all (np.isnan means))
    (raise (QoError "No leaf here has a :quality to colour the map by. Give a :critic.")))
  (setv scale (Scale (np.nanmin means) (np.nanmax means)))
  #(scale (lfor mean (.tolist means) #((.colour scale mean) (if (isnan mean) "no quality" f"quality {mean :.3g}")))))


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
                                 (rect (+ left start) (- (+ TOP HEIGHT) high) (- end start) (- high low) colour tip)))
           :shape-rendering "crispEdges"))


(defn #^ (get tuple #(list float)) frame [#^ Axis across #^ Axis up #^ float left]
  "Return the ticks, labels and names of both axes, and the height at which they end."
  (setv base (+ TOP HEIGHT)
        widest (max (gfor [_ label] across.labels (text-width label 11)) :default 0)
        slanted (any (gfor [[a one] [b other]] (pairwise across.labels)
                           (> (text-width (+ one other) 11) (* 2 (- b a 2)))))
        bottom (+ base 34 (if slanted (* 0.64 widest) 0))
        middle (+ TOP (/ HEIGHT 2)))
  #([#* (gfor [place label] across.labels
              :setv x (+ left place)
              shape [(line [#(x base) #(x (+ base 4))] FAINT)
                     (text x (+ base 13) label (if slanted "end" "middle") :font-size 11
                           :transform (if slanted f"rotate(-40 {x :.1f} {(+ base 13)})" None))]
              shape)
     #* (gfor [place label] up.labels
              shape [(line [#((- left 4) (- base place)) #(left (- base place))] FAINT)
                     (text (- left 7) (- base place) label "end" :font-size 11)]
              shape)
     (text (+ left (/ WIDTH 2)) bottom (clipped across.variable.name 50) "middle" :font-weight "bold")
     (text (+ MARGIN 4) middle (clipped up.variable.name 44) "middle" :font-weight "bold"
           :transform f"rotate(-90 {(+ MARGIN 4)} {middle})")]
    bottom))


(defn #^ str caption [#^ str colour #^ Mapping at #^ int draws #^ bool exact]
  "Return what a reader must know: what is fixed, and what is sampled."
  (.join " " (filter None [(when at
                             (+ "At " (clipped (listed (lfor [name value] (.items at) f"{name} = {value}")) 60) "."))
                           (cond
                             (= draws 1) ""
                             (= colour "action") f"Commonest action in {draws} draws of the other variables; paler is less common."
                             True f"Mean of {draws} draws of the other variables.")
                           (cond
                             (not exact) "Sampled on a grid."
                             (= draws 1) "Exact.")])))


(defn #^ Picture draw-map [#^ Strategy strategy #^ (| str None) [x None] #^ (| str None) [y None] *
                           #^ (| Mapping None) [at None] #^ (| str None) [colour None]
                           #^ (| Callable None) [critic None] #^ int [seed 0]]
  "Return a map of the variables `x` and `y`, which default to the two that are split most.

  `colour` is \"action\" or \"quality\". Quality comes from `critic`, or else from the leaves.
  `at` is a dict that fixes other variables. Those left free are sampled, and the caption says so."
  (setv fixed (dict (or at {}))
        shown (or colour (if critic "quality" "action"))
        judge (if (= shown "quality") critic None))
  (when (not-in shown ["action" "quality"])
    (raise (QoError f"A map cannot be coloured by {shown !r}. {(suggestion shown ["action" "quality"])}")))
  (setv chosen (chosen-variables (checked-strategy strategy) [x y] fixed)
        points (if judge {} (points-by-variable strategy))
        [across up] (gfor [v length] (zip chosen [WIDTH HEIGHT])
                          (axis v (.get points v) length (if judge MOST-JUDGED-CELLS MOST-CELLS)))
        free (any (gfor v (if judge strategy.space (uses strategy.root)) (not (or (in v chosen) (in v.name fixed)))))
        draws (if free
                  (min MOST-DRAWS (// (if judge MOST-JUDGED-ROWS MOST-ROWS) (len across.codes) (len up.codes)))
                  1)
        codes (grid-codes strategy across up fixed draws seed)
        [palette cells] (if (= shown "action")
                            (action-cells strategy codes draws)
                            (quality-cells (qualities strategy codes judge) draws))
        left (+ MARGIN 26 (max (gfor [_ label] up.labels (text-width label 11)) :default 0))
        right (+ left WIDTH 20)
        [key key-width] (.key palette right TOP)
        [axes bottom] (frame across up left)
        blank (if (any (gfor cell cells (= (get cell 0) BLANK))) (blank-key right (+ TOP HEIGHT -14) f"no {shown}") []))
  (picture f"{strategy.name}: {shown} by {across.variable.name} and {up.variable.name}"
           (caption shown fixed draws (and across.exact up.exact))
           (+ right (max key-width (if blank 84 0)) MARGIN) (+ bottom 6 MARGIN)
           [(patches across up cells left) #* axes #* key #* blank]))
