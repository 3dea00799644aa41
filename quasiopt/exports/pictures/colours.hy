"Colours for actions and for numbers, and the keys that explain them."

(import collections.abc [Iterable]
        typing [Any]
        quasiopt.exports.labels [action-label]
        quasiopt.exports.pictures.svg [FAINT clipped rect text text-width]
        quasiopt.support.reports [cell-text]
        quasiopt.trees.actions [UNDEFINED action-order action-key])

;; Okabe and Ito's colours, which colour-blind readers tell apart, then three of Paul Tol's.
(setv DISTINCT ["#0072b2" "#e69f00" "#009e73" "#cc79a7" "#56b4e9" "#d55e00" "#f0e442" "#332288" "#999933" "#882255"]
      ;; Five stops of the viridis scale.
      RAMP ["#440154" "#3b528b" "#21918c" "#5ec962" "#fde725"]
      SHADES 32
      ;; The words that qo itself maps have colours that mean something.
      MEANT [{"bad" "#d55e00" "neutral" "#cfd6dd" "good" "#0072b2"}
             {"differ" "#d55e00" "agree" "#cfd6dd"}
             {"inside" "#0072b2" "outside" "#cfd6dd"}]
      OTHER "#8d99a6"
      BLANK "#eceff2")


(defn #^ str blend [#^ str first #^ str second #^ float share]
  "Return the colour that is this `share` of the way from `first` to `second`."
  (+ "#" (.hex (bytes (gfor [a b] (zip (bytes.fromhex (cut first 1 None)) (bytes.fromhex (cut second 1 None)))
                            (round (+ a (* share (- b a)))))))))


(defn #^ str paler [#^ str colour #^ float [share 0.72]]
  "Return `colour` with this `share` of white, so that dark text shows on it."
  (blend colour "#ffffff" share))


(defclass Scale []
  "Colours for the numbers from `low` to `high`."

  (defn #^ None __init__ [self #^ float low #^ float high]
    (setv self.low low
          self.high high
          self.height (* 5 (+ SHADES 1))))

  (defn #^ str colour [self #^ Any number]
    "Return the colour of `number`, or the blank one if there is none."
    (when (or (is number UNDEFINED) (!= number number))
      (return BLANK))
    (setv share (if (< self.low self.high) (/ (- number self.low) (- self.high self.low)) 0.5)
          place (* (- (len RAMP) 1) (/ (round (* SHADES share)) SHADES))
          stop (min (int place) (- (len RAMP) 2)))
    (blend (get RAMP stop) (get RAMP (+ stop 1)) (- place stop)))

  (defn #^ (get tuple #(list float)) key [self #^ float x #^ float y]
    "Return the shapes of a key at `x`, `y`, and its width."
    (setv at (fn [step] (+ self.high (* (- self.low self.high) (/ step SHADES)))))
    #([#* (gfor step (range (+ SHADES 1))
                (rect x (+ y (* 5 step)) 14 5 (.colour self (at step)) :shape-rendering "crispEdges"))
       #* (gfor step [0 (// SHADES 2) SHADES] (text (+ x 20) (+ y 2 (* 5 step)) (cell-text (float (at step)))))]
      90)))


(defclass Swatches []
  "A colour for each action. Past ten, the last of those given share a grey."

  (defn #^ None __init__ [self #^ list actions]
    (setv self.actions (sorted (cut actions (len DISTINCT)) :key action-order)
          self.others (- (len actions) (len self.actions))
          self.height (* 20 (+ (len self.actions) (bool self.others)))
          self.colours (next (gfor scheme MEANT :if (<= (set actions) (set scheme)) scheme)
                             (dict (zip (map action-key self.actions) DISTINCT)))))

  (defn #^ str colour [self #^ Any action]
    "Return the colour of `action`."
    (if (is action UNDEFINED) BLANK (.get self.colours (action-key action) OTHER)))

  (defn #^ (get tuple #(list float)) key [self #^ float x #^ float y]
    "Return the shapes of a key at `x`, `y`, and its width."
    (setv entries [#* (gfor action self.actions #((.colour self action) (clipped (action-label action) 24)))
                   #* (if self.others [#(OTHER f"{self.others :,} more")] [])])
    #((lfor [i [colour label]] (enumerate entries)
            shape [(rect x (+ y (* 20 i)) 14 14 colour :rx 2) (text (+ x 20) (+ y 7 (* 20 i)) label)]
            shape)
      (+ 20 (max (gfor entry entries (text-width (get entry 1))) :default 0)))))


(defn #^ (| Scale Swatches) action-palette [#^ Iterable actions]
  "Return colours for `actions`, most important first: a scale if they are many numbers, or else swatches."
  (setv distinct (list (.values (dfor action actions :if (is-not action UNDEFINED) (action-key action) action))))
  (if (and (> (len distinct) (len DISTINCT))
           (all (gfor action distinct (and (in (type action) #(int float)) (< (abs action) 1e300)))))
      (Scale (min distinct) (max distinct))
      (Swatches distinct)))


(defn #^ (get list str) blank-key [#^ float x #^ float y #^ str meaning]
  "Return the shapes that say what the blank colour means."
  [(rect x y 14 14 BLANK :rx 2) (text (+ x 20) (+ y 7) meaning :fill FAINT)])
