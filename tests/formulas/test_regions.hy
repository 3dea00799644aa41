(import itertools [combinations product]
        pickle
        random [Random]
        numpy :as np
        pytest [approx mark raises]
        sympy
        quasiopt.formulas.actions [action-region formula]
        quasiopt.formulas.conditions [box-comparisons]
        quasiopt.formulas.printing [formula-latex formula-sexp range-text region]
        quasiopt.formulas.regions [region-of-boxes]
        quasiopt.formulas.shortening [shorten]
        qo [QoError optional read-strategy space]
        quasiopt.trees.spans [Span holds? narrowed]
        quasiopt.trees.walks [pathways]
        tests.brute [all-situations random-strategy slow-decide weighted-situations])

(setv seeds (mark.parametrize "seed" (range 50)))


(defn cells-of [grid box rows]
  (sfor [i codes] (enumerate rows) :if (all (map holds? box codes)) i))


(defn [seeds] test-every-form-is-equivalent-to-its-region [seed]
  (setv rng (Random seed)
        s (random-strategy rng :depth 4)
        folds (action-region s "fold")
        boolean (formula s "fold")
        cases (weighted-situations s.space))
  (for [[situation _] (.sample rng cases (min 25 (len cases)))]
    (assert (is (.subs boolean (dfor symbol boolean.free-symbols symbol.name (get situation symbol.name)))
                (sympy.sympify (= (slow-decide s situation) "fold")))))
  (for [form [folds.text folds.sexp boolean (formula-sexp boolean) (range-text boolean)
              (pickle.loads (pickle.dumps boolean))]]
    (assert (not (^ folds (region form s)))))
  (assert (= (lfor [situation _] cases (in situation (region folds.text s)))
             (lfor [situation _] cases (= (slow-decide s situation) "fold"))))
  (assert (= folds.share (approx (sum (gfor [situation weight] cases :if (in situation folds) weight)))))
  (assert (if folds (in (.example folds) folds) (is (.example folds) None))))


(defn [seeds (mark.parametrize "from_boxes" [False True])] test-no-term-or-comparison-is-redundant [seed from-boxes]
  (setv s (random-strategy (Random seed) :depth 5 :actions ["fold" "call"])
        rows (lfor situation (all-situations s.space) (.encode s.space situation))
        pieces (lfor [box end] (pathways s.root s.space) :if (= end.action "fold") box)
        inside (.union (set) #* (gfor box pieces (cells-of s.space box rows)))
        boxes (. (if from-boxes (region-of-boxes s.space pieces) (action-region s "fold")) boxes)
        covers (lfor box boxes (cells-of s.space box rows)))
  (assert (= (.union (set) #* covers) inside))
  (for [[i box] (enumerate boxes)]
    (assert (!= (.union (set) #* (cut covers i) #* (cut covers (+ i 1) None)) inside))
    (for [[axis [span whole]] (enumerate (zip box s.space.whole))
          wider [whole (._replace span :low whole.low) (._replace span :high whole.high)]]
      (when (and (!= wider span) (or (is wider whole) (< span.low span.high)))
        (assert (not (<= (cells-of s.space (narrowed box axis wider) rows) inside)))))))


(defn [(mark.parametrize "seed" (range 25))] test-small-covers-are-least [seed]
  (setv rng (Random seed)
        grid (space {"x" (range 4) "y" (range 4)})
        rows (list (product (range 4) (range 4)))
        inside (set (.sample rng (range 16) 11))
        spans (lfor [low high] (combinations (range -1 4) 2) (Span low high 0))
        fitting (dfor box (product spans spans)
                      :if (<= (cells-of grid box rows) inside)
                      box (cells-of grid box rows))
        largest (lfor [box held] (.items fitting) :if (not (any (gfor other (.values fitting) (< held other)))) box)
        length (fn [boxes] #((len boxes) (sum (gfor box boxes (box-comparisons grid box)))))
        found (region-of-boxes grid (gfor i inside (lfor code (get rows i) (Span (- code 1) code 0)))))
  (assert (= (length found.boxes)
             (min (gfor size (range 1 9)
                        boxes (combinations largest size)
                        :if (= (.union (set) #* (gfor box boxes (get fitting box))) inside)
                        (length boxes))))))


(defn test-range-notation []
  (setv grid (space {"x1" (range 129) "pot" #(0.0 500.0) "table mood" ["calm" "wild" "or"]}))
  (assert (= (range-text "x1 < 20 or x1 >= 54" grid) "x1 in [0, 19] or [54, 128]"))
  (assert (= (range-text "20.5 < pot < 100 and \"table mood\" != wild" grid)
             "pot in (20.5, 100) and \"table mood\" in {calm, \"or\"}"))
  (assert (= (range-text "x1 < 5 and x1 < 10" grid) "x1 in [0, 4]"))
  (assert (= (range-text '(<= 3 x1 3) grid) "x1 = 3"))
  (assert (= (range-text "pot <= 0" grid) "pot = 0"))
  (assert (= [(range-text "x1 > 200" grid) (range-text "pot >= 0" grid)] ["never" "always"])))


(defn [(mark.parametrize "text,cause" [#("x <" "its end") #("y < 3" "no variable 'y'") #("m < a" "no order")
                                       #("m = c" "not a value") #("x < a" "only with a number")
                                       #("x in [1, 2, 3]" "two ends") #((* "(" 500) "nest")])]
  test-a-bad-condition-names-its-cause [text cause]
  (with [(raises QoError :match cause)]
    (region text (space {"x" (range 9) "m" ["a" "b"]}))))


(defn test-sympy-finds-a-shorter-and-of-ors []
  (setv grid (space (dfor name "abcd" name (range 10)))
        found (region "(a < 5 or b < 5) and (c < 5 or d < 5)" grid))
  (assert (= found.comparisons 8))
  (assert (isinstance found.formula sympy.And))
  (assert (= (len (.atoms found.formula sympy.Rel)) 4))
  (assert (not (^ found (region found.formula grid)))))


(defn test-printed-numbers-read-back-exactly []
  (setv point 0.30000000000000004
        s (read-strategy f"(strategy s (space (x real 0 1)) (split x ({(* 3 point)} (act a)) (1 (act b))))")
        boolean (formula s "a"))
  (for [text [(str boolean) (formula-latex boolean) (range-text boolean)]]
    (assert (or (in (repr (* 3 point)) text) (in (repr (np.nextafter (* 3 point) 1)) text))))
  (assert (.subs boolean {"x" (* 3 point)}))
  (assert (not (.subs boolean {"x" (float (np.nextafter (* 3 point) 1))}))))


(defn test-names-stay-text-in-latex []
  (setv text (formula-latex (region "\"a_b}\" = \"\\\\input\"" (space {"a_b}" ["\\input" "b"]}))))
  (assert (= text r"\text{a\_b\}} \in \{\text{\textbackslash{}input}\}")))


(defn test-named-and-missing-values-lambdify []
  (setv found (region "m in {a, \"b'\"} and (x < 1 or x is missing)" (space {"m" ["a" "b'" "c"] "x" (optional #(0 9))}))
        test (sympy.lambdify (sympy.symbols "m x") found.formula "numpy"))
  (assert (= (list (test (np.array ["a" "b'" "c" "a"]) (np.array [0 np.nan 0 5]))) [True True False False])))


(defn test-an-unknown-value-is-refused-on-substitution []
  (with [(raises QoError :match "not a value")]
    (.subs (. (region "m = a" (space {"m" ["a" "b"]})) formula) {"m" "c"})))


(defn [(mark.parametrize "seed" (range 15))] test-shortening-keeps-its-limits-and-tells-the-truth [seed]
  (setv s (random-strategy (Random seed) :depth 5 :actions ["fold" "call"])
        exact (action-region s "fold")
        short (shorten exact :max-terms 2 :max-comparisons 3)
        [both taken] (lfor part [(& exact short.region) short.region]
                           (sum (gfor [situation weight] (weighted-situations s.space) :if (in situation part) weight))))
  (assert (<= (len short.region.terms) 2))
  (assert (<= short.region.comparisons 3))
  (assert (= [(* short.precision taken) (* short.recall exact.share)] (approx [both both]))))


(defn test-shortening-drops-the-crumbs []
  (setv grid (space {"x" #(0.0 1.0) "y" #(0.0 1.0)})
        short (shorten "(x < 0.5 and y < 0.6) or (x > 0.95 and y > 0.95)" :space grid :max-terms 1))
  (assert (= short.text "x in [0, 0.5) and y in [0, 0.6)"))
  (assert (= [short.precision short.recall] (approx [1 (/ 0.3 0.3025)]))))
