"Consensus: keep only the points that most inputs agree on, give or take a little."

(import bisect [bisect-left])

(defparam quorum 0.5
  "A point needs more than this share of the inputs that cut here at all.")

(defparam slack 0.1
  "Points agree if they lie within this share of the range.")

(deffact ballots :on merge
  "The rising points of each input that has any here."
  (let [by-input {}]
    (for [point (cut term 1 None) name (sources point)]
      (.append (.setdefault by-input name []) point))
    (list (.values by-input))))

(deffact voters :on merge
  "The number of inputs that have a point here."
  (len ballots))

(deffact backers :on merge
  "The function from a point to the number of inputs that have one near it."
  (let [near (* slack (- high low))]
    (fn [point]
      (sum (gfor points ballots
                 :setv i (bisect-left points (- point near))
                 (and (< i (len points)) (<= (get points i) (+ point near))))))))

(defrule drop-minority-point :on merge
  "Drop a point that too few inputs back."
  (points ??before ?point ??after)
  :when (<= (backers ?point) (* quorum voters))
  => (points ??before ??after)
  :example (with {quorum 0.5 voters 3 backers (. {30 1 60 2} get)} (points 30 60) => (points 60)))

(defrule keep-better-backed :on merge
  "Of two points that agree, keep the one with more backers."
  (points ??before ?a ?b ??after)
  :when (<= (- ?b ?a) (* slack (- high low)))
  => (points ??before ~(max ?a ?b :key backers) ??after)
  :example (with {slack 0.1 low 0 high 100 backers (. {50 2 60 3} get)} (points 50 60) => (points 60)))
