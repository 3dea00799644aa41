"The two axes around a chart."

(import itertools [pairwise]
        math [ceil floor log10]
        typing [NamedTuple]
        quasiopt.exports.pictures.svg [FAINT MARGIN TOP clipped line text text-width])

(setv WIDTH 440
      HEIGHT 360)


(defclass Side [NamedTuple]
  "The name of an axis, and its labels: pairs of a distance in pixels from its start, and a text."
  #^ str name
  #^ list labels)


(defn #^ (get list (get tuple #(float str))) ticks [#^ float low #^ float high #^ bool [whole False]]
  "Return a few round numbers from `low` to `high`, each with its label."
  (when (<= high low)
    (return [#(low f"{low :g}")]))
  (setv power (floor (log10 (max (- (/ high 6) (/ low 6)) (if whole 1 1e-300))))
        step (next (gfor size [1 2 5 10] :setv gap (* size (** 10.0 power)) :if (<= (/ (- high low) gap) 7) gap)))
  (lfor i (range (ceil (- (/ low step) 1e-9)) (+ (floor (+ (/ high step) 1e-9)) 1))
        #((* i step) f"{(* i step) :,.12g}")))


(defn #^ float left-edge [#^ Side up]
  "Return where the chart starts, to the right of the labels of `up`."
  (+ MARGIN 26 (max (gfor [_ label] up.labels (text-width label 11)) :default 0)))


(defn #^ (get tuple #(list float)) frame [#^ Side across #^ Side up]
  "Return the ticks, labels and names of both axes, and the height at which they end."
  (setv left (left-edge up)
        base (+ TOP HEIGHT)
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
     (text (+ left (/ WIDTH 2)) bottom (clipped across.name 50) "middle" :font-weight "bold")
     (text (+ MARGIN 4) middle (clipped up.name 44) "middle" :font-weight "bold"
           :transform f"rotate(-90 {(+ MARGIN 4)} {middle})")]
    bottom))
