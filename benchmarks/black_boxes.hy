"Black boxes for the benchmark of queries. Each can also answer a whole matrix of coded rows."

(import collections.abc [Callable]
        random [Random]
        typing [Any NamedTuple]
        numpy :as np
        quasiopt.trees.nodes [binary-split leaf]
        quasiopt.trees.routing [decide-codes]
        quasiopt.trees.sampling [situations-of]
        quasiopt.trees.spaces [Space optional rank space]
        quasiopt.trees.spans [Span narrowed]
        quasiopt.trees.strategies [Strategy])


(defclass BlackBox [NamedTuple]
  "`answers` gives an array of actions for an array of coded rows of `space`."
  #^ Space space
  #^ Callable answers

  (defn #^ Any __call__ [self #^ list situations]
    (self.answers (np.array (lfor situation situations (.encode self.space situation)) float))))


(defn #^ Strategy hidden-tree [#^ int width #^ int size #^ bool even #^ int seed]
  "Return a random tree over integers 0 to 127 with five actions, in which siblings differ.

  It grows a leaf chosen by volume if `even`, or else any leaf, at a uniform variable and threshold."
  (setv rng (Random seed)
        grid (space (dfor i (range width) f"x{i}" (range 128)))
        boxes [grid.whole]
        #^ dict parts {0 0}
        ends [0])
  (while (< (len ends) size)
    (setv [end] (.choices rng ends (if even (lfor i ends (.volume grid (get boxes i))) None))
          position (.randrange rng width)
          [low high _] (get boxes end position))
    (when (> (- high low) 1)
      (setv point (.randrange rng (+ low 1) high)
            (get parts end) #(position point (len boxes)))
      (.remove ends end)
      (for [[span action] (zip [(Span low point 0) (Span point high 0)] (.sample rng (range 5) 2))]
        (setv (get parts (len boxes)) action)
        (.append ends (len boxes))
        (.append boxes (narrowed (get boxes end) position span)))))
  (for [i (reversed (range (len boxes)))]
    (setv (get parts i) (match (get parts i)
                          [position point low] (binary-split (get grid position) point
                                                             (get parts low) (get parts (+ low 1)))
                          action (leaf action))))
  (Strategy "hidden" grid (get parts 0)))


(defn #^ BlackBox hidden [#^ Strategy strategy]
  "Return `strategy` with its tree out of sight."
  (BlackBox strategy.space (fn [codes] (decide-codes strategy codes))))


(defn #^ BlackBox forest [#^ int seed]
  "Return a random forest of 30 full trees, fitted to Fisher's irises."
  (import sklearn.datasets [load-iris]
          sklearn.ensemble [RandomForestClassifier])
  (setv [rows kinds] (load-iris :return-X-y True))
  (BlackBox (space (dfor [i column] (enumerate rows.T) f"x{i}" #((.min column) (.max column))))
            (. (RandomForestClassifier 30 :random-state seed) (fit rows kinds) predict)))


(defn #^ BlackBox wide-forest [#^ int seed]
  "Return a random forest of 30 full trees, fitted to the 13 measurements of Forina's wines."
  (import sklearn.datasets [load-wine]
          sklearn.ensemble [RandomForestClassifier])
  (setv [rows kinds] (load-wine :return-X-y True))
  (BlackBox (space (dfor [i column] (enumerate rows.T) f"x{i}" #((.min column) (.max column))))
            (. (RandomForestClassifier 30 :random-state seed) (fit rows kinds) predict)))


(defn #^ BlackBox lander [#^ int _seed]
  "Return the heuristic pilot that Gymnasium ships with LunarLander. Its boundaries are all oblique."
  (import types [SimpleNamespace]
          gymnasium.envs.box2d.lunar-lander [heuristic])
  (setv env (SimpleNamespace :unwrapped (SimpleNamespace :continuous False)))
  (BlackBox (space {"x" #(-1.0 1.0) "y" #(0.0 1.5) "vx" #(-1.0 1.0) "vy" #(-1.5 0.5) "angle" #(-1.0 1.0)
                    "spin" #(-1.0 1.0) "left leg" (range 2) "right leg" (range 2)})
            (fn [codes] (np.array (lfor row (.tolist codes) (heuristic env row))))))


(setv PARCELS (space {"weight" #(0.0 30.0) "length" (optional (range 1 151) 0.15) "value" (optional #(0.0 2000.0) 0.3)
                      "zone" ["city" "suburb" "north" "south" "east" "west" "island" "abroad"]
                      "service" (rank "economy" "standard" "express") "member" [True False None] "hour" (range 24)}))


(defn #^ int postage [#^ dict parcel]
  "Return the price of sending `parcel`, by a tariff with bands, zones and rules for what is not declared."
  (setv [weight length value zone service member _hour] (.values parcel)
        far (in zone ["island" "abroad"]))
  (cond
    (and far (or (is value None) (> value 1000))) 0
    (or (> weight 25) (> (or length 0) 120)) (if far 90 45)
    (and member (= service "economy") (not far)) 3
    True (+ (cond (<= weight 2) 5 (< weight 10) 8 True 14)
            (cond far 12 (in zone ["city" "suburb"]) 0 True 2)
            (if (= service "express") (if (is length None) 10 6) 0))))


(defn #^ BlackBox pricing [#^ int _seed]
  "Return a pricing function with categories and missing values."
  (BlackBox PARCELS (fn [codes] (np.array (lfor parcel (situations-of PARCELS codes) (postage parcel))))))
