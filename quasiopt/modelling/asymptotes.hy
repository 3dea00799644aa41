"The form that a learning strategy tends to, where that is statistically justified (1983, section 2)."

(import collections.abc [Iterable]
        dataclasses [dataclass]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.support.progress [task]
        quasiopt.support.reports [Grid Report cell-text]
        quasiopt.trees.actions [UNDEFINED Mix]
        quasiopt.trees.nodes [Split]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.unifying [unify]
        quasiopt.trees.walks [trim]
        quasiopt.formulas.regions [Region region-where]
        quasiopt.modelling.snapshots.forecasts [FEWEST-SNAPSHOTS Estimate Forecast]
        quasiopt.modelling.snapshots.matching [sites]
        quasiopt.modelling.snapshots.trends [SETTLES])

(setv MOST-SHOWN 20)


(defclass [(dataclass :frozen True :repr False)] Asymptote [Report]
  "Whether a limit is `justified` everywhere, the `region` where it is not, and each estimate behind that."
  #^ int snapshots
  #^ bool justified
  #^ Region region
  #^ (get tuple #(Estimate ...)) estimates

  (defn [property] #^ (get list Estimate) unsettled [self]
    "The estimates that have no limit."
    (lfor estimate self.estimates :if (!= estimate.verdict SETTLES) estimate))

  (defn #^ list describe [self]
    (setv moving (+ self.unsettled (lfor one self.estimates :if (and (= one.verdict SETTLES) (!= one.last one.limit)) one)))
    [#* (if self.justified
            [f"The {self.snapshots} snapshots converge."]
            [f"No limit is justified on {self.region.share :.1%} of the space's volume, where the action is left undefined:"
             #* (.outline self.region 4)])
     (when moving
       (Grid "" ["what" "where" "verdict" "last" "limit" "95% interval"]
             (lfor one (cut moving MOST-SHOWN)
                   [one.what one.where one.verdict (brief one.last) (brief one.limit)
                    (and one.interval (.join " to " (map brief one.interval)))])))
     (when (> (len moving) MOST-SHOWN)
       f"{(- (len moving) MOST-SHOWN) :,} more are in .estimates.")]))


(defn #^ str brief [#^ object value]
  "Return a point or response with its numbers to a few figures."
  (match value
    (Mix) (.join ", " (gfor [action share] value.shares f"{(brief action)} {share :.1%}"))
    (tuple) f"({(.join ", " (map brief value))})"
    _ (cell-text value)))


(defn #^ Strategy asymptote [#^ Iterable snapshots * #^ (| Iterable None) [times None] #^ (| str None) [name None]]
  "Return the limit of `snapshots`, four or more strategies in order of time, or at these `times`.

  It has the shape of the last snapshot, with each demarcation point and each numeric response
  extrapolated. Where the snapshots drift, oscillate or wander, its action is UNDEFINED. The
  report has `.justified`, that `.region`, and `.estimates` with their 95% intervals."
  (setv given (unify snapshots)
        space (. given [0] space))
  (when (< (len given) FEWEST-SNAPSHOTS)
    (raise (QoError f"No limit is justified by {(len given)} snapshots. Take at least {FEWEST-SNAPSHOTS}.")))
  (setv forecast (Forecast space (checked-times times (len given)))
        found (sites (lfor snapshot given snapshot.tree) space)
        #^ dict built {})
  (with [advance (task "Extrapolating" (len found))]
    (for [[place site] (reversed (list (enumerate found)))]
      (setv (get built place) (if (isinstance site.node Split)
                                  (.split forecast site (lfor child site.children (.pop built child)))
                                  (.leaf forecast site)))
      (advance 1)))
  (setv root (trim (get built 0) space)
        estimates (tuple (reversed forecast.estimates))
        justified (all (gfor estimate estimates (= estimate.verdict SETTLES))))
  (Strategy (or name "asymptote") space root
            (Asymptote (len given) justified
                       (region-where space root (fn [one] (and (not justified) (is one.action UNDEFINED))))
                       estimates)))


(defn #^ np.ndarray checked-times [#^ (| Iterable None) times #^ int count]
  "Return `times`, which default to even steps, if they are `count` rising numbers."
  (try
    (setv found (np.array (list (if (is times None) (range count) times)) float))
    (except [[TypeError ValueError]]
      (setv found (np.empty 0))))
  (when (not (and (= found.shape #(count)) (.all (np.isfinite found)) (.all (> (np.diff found) 0))))
    (raise (QoError f":times needs a rising number for each of the {count} snapshots.")))
  found)
