"Every value of Findler and McCall (1983), recomputed, and QO-4 against brute force."

(import itertools [product]
        random [Random]
        runpy
        numpy :as np
        pytest
        pytest [approx]
        quasiopt.credit.assigning [assign-credit]
        quasiopt.credit.contrasting [contrast]
        quasiopt.credit.steering [meta-strategy]
        quasiopt.formulas.regions [as-region]
        quasiopt.support.errors [QoError]
        quasiopt.trees.deciding [leaf-at]
        quasiopt.trees.reading [load-strategy read-strategy]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [map-leaves]
        tests.brute [DATA random-strategy slow-decide weighted-situations])

(setv SAMPLE (load-strategy (/ DATA "findler-1983.qo"))
      CREDIT (assign-credit SAMPLE :tolerance 2)
      GRID (np.array (list (product (range 129) (range 129))) float))


(defn cells [formula]
  "Return which situations of the grid satisfy the sympy Boolean `formula`."
  (.tolist (.contains (as-region formula SAMPLE.space) GRID)))


(defn ranges [x1 x2]
  "Return which situations of the grid have each variable in one of its closed ranges."
  (.tolist (& #* (gfor [column spans] (zip GRID.T [x1 x2])
                       (np.isin column (lfor [low high] spans value (range low (+ high 1)) value))))))


(defn stated-quality [situation _action]
  (.note (leaf-at SAMPLE situation) "quality"))


(defn test-q-star-under-each-probability-model []
  (assert (= CREDIT.quality (approx 53.77 :abs 0.005)))
  (assert (= (. (assign-credit SAMPLE :probabilities "equal") quality) (approx 49.58 :abs 0.005)))
  (assert (= (. (assign-credit SAMPLE :situations {"x1" [0 0 0 128] "x2" [0 0 0 0]}) quality) (/ (+ (* 3 80) 8) 4)))
  (setv noted (read-strategy "(strategy s (space (x int 0 9))
                                (split x (0 (act a :quality 10 :probability 0.9)) (9 (act b :quality 20 :probability 0.1))))"))
  (assert (= (lfor model [None "observed" "volume"] (. (assign-credit noted :probabilities model) quality))
             (approx [11 11 19]))))


(defn test-the-printed-q-star-comes-from-one-wrong-probability []
  (setv printed [0.006 0.091 0.021 0.036 0.161 0.018 0.084 0.073 0.074 0.057 0.330 0.081]
        ledger CREDIT._grounds.facts)
  (assert (= (get ledger.probabilities 10) (approx 0.296 :abs 0.0005)))
  (assert (= (np.delete ledger.probabilities 10) (approx (np.delete printed 10) :abs 0.0011)))
  (assert (= (sum printed) (approx 1.032)))
  (assert (= (@ printed ledger.quality) (approx 56.3 :abs 0.1))))


(defn test-table-2 []
  (for [[component [responses pathways x1 x2 quality]]
        (zip CREDIT.components
             [[#(4 5 6 7 8) #(1 2 5 8 10) [[0 128]] [[0 80]] 40.37]
              [#(13 15 16) #(3 6 11) [[0 53] [73 128]] [[17 104]] 71.98]
              [#(18 20 22) #(4 7 9) [[0 72]] [[64 128]] 55.25]
              [#(27) #(12) [[73 128]] [[105 128]] 39.00]]
             :strict True)]
    (assert (= #(component.responses component.pathways) #(responses pathways)))
    (assert (= (cells component.feature) (ranges x1 x2)))
    (assert (= component.quality (approx quality :abs 0.005))))
  (assert (= (lfor one CREDIT.components [one.bad.pathways one.neutral.pathways one.good.pathways])
             [[#(8 10) #(5) #(1 2)] [#(3) #() #(6 11)] [#() #(7) #(4 9)] [#() #(12) #()]])))


(defn [(pytest.mark.parametrize "boundaries" [None #(24.5 41.5) #(35.5 56.5) #(30 50)])] test-table-3 [boundaries]
  (setv credit (assign-credit SAMPLE :tolerance 2 :boundaries boundaries))
  (for [[part [pathways x1 x2 quality]]
        (zip credit.parts [[#(3 8 10) [[0 19] [54 128]] [[0 63] [81 98]] 16.84]
                           [#(5 7 12) [[20 53] [73 128]] [[0 78] [88 128]] 39.22]
                           [#(1 2 4 6 9 11) [[0 128]] [[0 128]] 73.60]])]
    (assert (= part.pathways pathways))
    (assert (= (cells part.feature) (ranges x1 x2)))
    (assert (= part.quality (approx quality :abs 0.005))))
  (assert (= (cells (contrast credit.bad credit.good :terms "negative")) (cells credit.bad.feature))))


(defn test-learning-ends-at-30-and-q-star []
  (assert (= CREDIT.boundaries #(30 CREDIT.quality))))


(defn test-learning-keeps-clearly-bad-pathways-bad []
  (setv steps (read-strategy "(strategy s (space (x int 0 3)) (split x (0 (act a :quality 10)) (1 (act a :quality 12))
                                                                      (2 (act a :quality 89)) (3 (act a :quality 90))))"))
  (assert (= (lfor part (. (assign-credit steps) parts) part.pathways) [#(1 2) #() #(3 4)])))


(defn test-the-feature-over-covers []
  (assert (= [CREDIT.bad.probability (. CREDIT bad (view) share) (. CREDIT good (view) share)]
             (approx [0.15 0.47 1] :abs 0.005)))
  (assert (= CREDIT.bad.feature-precision (approx (/ (sum (cells CREDIT.bad.region)) (sum (cells CREDIT.bad.feature)))))))


(defn test-the-three-views []
  (setv views (. CREDIT components [0] features))
  (assert (= (cells (get views "compromise")) (ranges [[0 19]] [[0 16]])))
  (assert (not (any (cells (get views "specialised")))))
  (assert (= (cells (get (. CREDIT components [3] features) "specialised")) (ranges [[73 128]] [[105 128]]))))


(defn test-contrasting-features []
  (setv [a b] (cut CREDIT.components 2)
        [first second] (gfor one [a b] (np.array (cells one.feature))))
  (assert (= (lfor side (contrast a b) (cells side)) [(.tolist (> first second)) (.tolist (< first second))]))
  (assert (= (cells (contrast a b :terms "negative")) (.tolist (& first second))))
  (assert (= (contrast a b :terms "cheaper") (contrast a b :terms "negative"))))


(defn test-with-no-rules-the-result-is-exact-regions []
  (setv plain (assign-credit SAMPLE :tolerance 2 :rules []))
  (assert (= (len plain.components) 12))
  (assert (= plain.boundaries #(plain.quality plain.quality)))
  (for [part plain.parts]
    (assert (= (cells part.feature) (cells part.region)))))


(defn test-a-rule-that-spoils-its-term-is-named [tmp-path]
  (.write-text (/ tmp-path "swap.hy") "(defrule swap :on credit \"Swap.\" (boundaries ?b ?b) => (boundaries 60 40))")
  (with [(pytest.raises QoError :match "swap.*b no more than g")]
    (assign-credit SAMPLE :rules (/ tmp-path "swap.hy"))))


(defn [(pytest.mark.parametrize "budget" [60 2000])] test-a-critic-that-is-fixed-on-pathways-gives-the-report [budget]
  (setv credit (assign-credit SAMPLE :critic stated-quality :budget budget))
  (assert (= credit.quality CREDIT.quality))
  (assert (= credit.bad.pathways #(3 8 10))))


(defn test-meta-strategy-against-brute-force []
  (setv table (np.reshape (lfor [x1 x2] GRID (stated-quality {"x1" x1 "x2" x2} None)) #(129 129))
        best (lfor x1 (range 129) x2 (range 129)
                   (.max (get table #((slice (max 0 (- x1 3)) (+ x1 4)) (slice (max 0 (- x2 2)) (+ x2 11))))))
        meta (meta-strategy CREDIT {"x1" 3 "x2" #(-2 10)}))
  (assert (= meta.quality (approx (np.mean best))))
  (assert (= (stated-quality (meta {"x1" 100 "x2" 10}) None) 77))
  (assert (and (.subs meta.avoid {"x1" 100 "x2" 10}) (.subs meta.seek {"x1" 100 "x2" 20})))
  (assert (= (. (meta-strategy CREDIT ["x1" "x2"]) quality) (approx 84))))


(defn [(pytest.mark.parametrize "seed" (range 30))] test-exact-credit-against-brute-force [seed]
  (setv rng (Random seed)
        drawn (random-strategy rng :actions [1 2 3 5 8 13 "pass"])
        worth (dfor action [1 2 3 5 8 13 "pass"] action (.randint rng 0 100))
        rated (Strategy "s" drawn.space (map-leaves (fn [one] (.noting one :quality (get worth one.action))) drawn.root))
        credit (assign-credit rated :tolerance 1)
        [b g] credit.boundaries
        cases (lfor [situation weight] (weighted-situations rated.space) #(situation weight (slow-decide rated situation)))
        features (lfor part credit.parts (.view part)))
  (assert (= credit.quality (approx (sum (gfor [_ weight action] cases (* weight (get worth action)))))))
  (for [parts [credit.parts credit.components]]
    (assert (= credit.quality (approx (sum (gfor part parts part.contribution))))))
  (for [[situation _ action] cases]
    (setv quality (get worth action)
          own [(< quality b) (<= b quality g) (> quality g)])
    (assert (= (lfor part credit.parts (in situation part.area)) own))
    (assert (in situation (get features (.index own True))))
    (assert (= (lfor one credit.components (in situation one.area)) (lfor one credit.components (in action one.responses))))))


(defn test-the-example-prints-the-tables [capsys]
  (runpy.run-path (str (/ DATA.parent "findler_1983.hy")))
  (setv printed (. capsys (readouterr) out))
  (assert (in "Q* = 53.77" printed))
  (assert (= (.count printed "(x1 in [0, 19] or [54, 128]) and (x2 in [0, 63] or [81, 98])") 2)))
