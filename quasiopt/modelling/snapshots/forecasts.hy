"The limit of each demarcation point and response, as the nodes of a tree."

(import collections [Counter]
        itertools [accumulate]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.trees.actions [UNDEFINED Mix action-key distinct-actions mix shares shares-by-key]
        quasiopt.trees.flattening [flat-split]
        quasiopt.trees.nodes [Leaf Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box Span interval meet]
        quasiopt.trees.variables [Variable]
        quasiopt.formulas.regions [region-of-boxes]
        quasiopt.modelling.snapshots.matching [Site respanned]
        quasiopt.modelling.snapshots.trends [DRIFTS OSCILLATES SETTLES Trend trend])

(setv FEWEST-SNAPSHOTS 4
      TOO-NEW "is too new to call"
      ;; The share of a leaf on which recent snapshots must, on average, agree with it.
      AGREED 0.8)


(defclass Estimate [NamedTuple]
  "What becomes of one demarcation point or response. `limit` and `interval` are None unless it settles."
  #^ str what
  #^ str where
  #^ str verdict
  #^ Any last
  #^ Any limit
  #^ Any interval)


(defclass Forecast []
  "Builds the nodes of the limit, and keeps the `estimates` that it makes."

  (defn #^ None __init__ [self #^ Space space #^ np.ndarray times]
    (setv self.space space
          self.times times
          self.recent (max 3 (// (len times) 3))
          #^ (get list Estimate) self.estimates []
          #^ dict self.known {}))

  (defn #^ Trend trend [self #^ tuple history #^ float rounding]
    "Return the trend of `history`, in which None stands for a snapshot with no match."
    (setv seen (lfor [i value] (enumerate history) :if (is-not value None) i)
          key #(history rounding))
    (when (not-in key self.known)
      (setv (get self.known key)
            (if (and (>= (len seen) FEWEST-SNAPSHOTS) (not-in None (cut history -3 None)))
                (trend (get self.times seen) (np.array (lfor i seen (get history i)) float) rounding)
                (Trend TOO-NEW))))
    (get self.known key))

  (defn #^ None record [self #^ str what #^ Box box #^ Any last #^ Trend found]
    "Keep the estimate of `what` in `box`."
    (setv where (if (= box self.space.whole) "everywhere" (. (region-of-boxes self.space [box]) text)))
    (.append self.estimates (Estimate what where found.verdict last found.limit found.interval)))

  (defn #^ Node split [self #^ Site site #^ (get list Node) children]
    "Return the split of `site` at the limits of its points, with no action where an unsettled one may go."
    (setv v site.node.variable
          trends (lfor history site.history (.trend self history (if (= v.kind "real") 0.0 1.0)))
          points (lfor [history found] (zip site.history trends) (limit-point v found (get history -1)))
          spans (respanned site.spans (list (accumulate points max)) v.whole))
    (for [[history found point] (reversed (list (zip site.history trends points)))]
      (.record self f"point of {v.name}" site.box (.value v (get history -1))
               (if (and v.values found.interval)
                   (Trend SETTLES (.value v point) (tuple (gfor end found.interval (.value v (clipped v (round end))))))
                   (._replace found :limit (and found.interval point)))))
    (setv node (flat-split v (lfor [span child] (zip spans children) :if span #(span child))))
    (for [[i [history found]] (enumerate (zip site.history trends)) :if (!= found.verdict SETTLES)]
      (setv node (undefined-on v (doubtful v history found.verdict (get site.spans i) (get site.spans (+ i 1))) node)))
    node)

  (defn #^ Leaf leaf [self #^ Site site]
    "Return the leaf that the responses at `site` tend to."
    (setv last site.node.action
          rivals (list (map action-shares site.history))
          history (lfor found rivals (if found (get found 0 0) UNDEFINED))
          found (cond
                  (any (gfor action (cut history (- self.recent) None) (isinstance action Mix))) (.mix-trend self history)
                  (measured? history) (.number-trend self history)
                  True (.symbol-trend self last rivals)))
    (.record self "response" site.box last found)
    (if (= found.verdict SETTLES)
        (leaf found.limit :interval (if (and found.interval (!= #* found.interval)) found.interval None))
        (leaf UNDEFINED)))

  (defn #^ Trend symbol-trend [self #^ Any action #^ list rivals]
    "Return whether `action` has held its leaf through the recent snapshots, whose actions there are `rivals`."
    (setv held (lfor found rivals (sum (gfor [other share] found :if (= (action-key other) (action-key action)) share)))
          lately (cut held (- self.recent) None))
    (cond
      (and (> (min lately) 0.5) (>= (np.mean lately) AGREED)) (Trend SETTLES action)
      (> (np.count-nonzero (np.diff (np.greater held AGREED))) 1) (Trend OSCILLATES)
      True (Trend TOO-NEW)))

  (defn #^ Trend number-trend [self #^ list history]
    "Return the trend of responses that are numbers, or vectors of them."
    (setv last (get history -1)
          vector (isinstance last tuple)
          whole (lfor part (if vector last [last]) (isinstance part int))
          found (joint (lfor [i counted] (enumerate whole)
                             (.trend self (tuple (gfor action history
                                                       (cond (not (like? action last)) None vector (get action i) True action)))
                                     (float counted)))))
    (when (!= found.verdict SETTLES)
      (return found))
    (setv limit (tuple (gfor [part counted] (zip found.limit whole) (if counted (round part) part))))
    (if vector
        (._replace found :limit limit)
        (Trend SETTLES (get limit 0) (tuple (gfor end found.interval (get end 0))))))

  (defn #^ Trend mix-trend [self #^ list history]
    "Return the trend of random responses, share by share. Its interval follows the actions in their order."
    (setv tables (list (map shares-by-key history))
          actions (distinct-actions (gfor action (reversed history) [one _] (shares action) :if (is-not one UNDEFINED) one))
          found (joint (lfor action actions
                             (.trend self (tuple (gfor table tables
                                                       (if (in (action-key UNDEFINED) table) None (.get table (action-key action) 0.0))))
                                     0.0))))
    (if (= found.verdict SETTLES)
        (Trend SETTLES (mix (zip actions (np.clip found.limit 0 1))) (tuple (map tuple (.tolist (np.clip found.interval 0 1)))))
        found)))


(defn #^ Trend joint [#^ (get list Trend) parts]
  "Return the trend of a vector, which settles if all its `parts` do."
  (next (gfor part parts :if (!= part.verdict SETTLES) part)
        (Trend SETTLES (tuple (gfor part parts part.limit)) (tuple (zip #* (gfor part parts (or part.interval #())))))))


(defn #^ list action-shares [#^ dict volumes]
  "Return each action among the leaves `volumes` with its share, greatest first."
  (setv #^ Counter totals (Counter))
  (for [[one share] (.items volumes)]
    (+= (get totals (leaf one.action)) share))
  (lfor [one share] (.most-common totals) #(one.action share)))


(defn #^ bool like? [#^ Any action #^ Any other]
  "Tell whether `action` and `other` are both finite numbers, or vectors of as many."
  (if (isinstance other tuple)
      (and (isinstance action tuple) (= (len action) (len other))
           (all (gfor part (+ action other) (like? part 0))))
      (all (gfor part [action other] (and (in (type part) #(int float)) (< (abs part) 1e150))))))


(defn #^ bool measured? [#^ list history]
  "Tell whether the responses `history` are amounts. A few whole numbers may as well be names of actions."
  (setv last (get history -1)
        amounts (sfor action history :if (like? action last) action))
  (and (in last amounts)
       (> (len amounts) (if (in float (map type (if (isinstance last tuple) last [last]))) 1 3))))


(defn #^ float clipped [#^ Variable v #^ float code]
  "Return the code of `v` nearest to `code`."
  (if v.unbounded code (min (max code v.low) v.high)))


(defn #^ float limit-point [#^ Variable v #^ Trend found #^ float last]
  "Return the demarcation point at the limit `found`, or else the `last` one."
  (cond
    (is found.limit None) last
    (= v.kind "real") (clipped v found.limit)
    True (clipped v (round found.limit))))


(defn #^ Span doubtful [#^ Variable v #^ tuple history #^ str verdict #^ Span before #^ Span after]
  "Return where an unsettled point may yet go, given its `history` and the spans `before` and `after` it."
  (setv seen (lfor point history :if (is-not point None) point)
        lately (cut seen (// (len seen) 3) None)
        [low high] [(min lately) (max lately)]
        rising (> (get lately -1) (get lately 0)))
  (meet (interval v.whole.low v.whole.high)
        (cond
          (= low high) (interval before.low after.high)
          (= verdict OSCILLATES) (interval low high)
          (= verdict DRIFTS) (if rising (interval low (max high after.high)) (interval (min low before.low) high))
          True (interval (.point v (- low (- high low))) (.point v (+ high (- high low)))))))


(defn #^ Node undefined-on [#^ Variable v #^ Span span #^ Node node]
  "Return `node` with no action on the interval `span` of `v`."
  (flat-split v (lfor [part child] [#((interval v.whole.low span.low) node) #(span (leaf UNDEFINED))
                                    #((interval span.high v.whole.high) node) #((Span 0 0 v.whole.bits) node)]
                      :if part
                      #(part child))))
