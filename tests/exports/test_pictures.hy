"What pictures and the HTML report show, read back from their markup."

(import html.parser [HTMLParser]
        random [Random]
        xml.etree.ElementTree :as xml
        pytest
        qo
        qo [QoError Strategy draw-map draw-merge draw-power draw-tree load-strategies load-strategy write-report]
        quasiopt.exports.labels [one-line]
        quasiopt.exports.pictures.frames [HEIGHT WIDTH]
        quasiopt.trees.combiners [combiner]
        quasiopt.trees.nodes [ensemble]
        tests.brute [DATA random-strategy]
        tests.exports.engines [AWKWARD awkward-strategy parity staircase])

(setv SAMPLE (load-strategy (/ DATA "findler-1983.qo"))
      TRIO (load-strategies (/ DATA "findler-1979.qo")))


(defn found [picture tag]
  (.findall (xml.fromstring picture.svg) (+ ".//{*}" tag)))


(defn texts [picture]
  (lfor node (found picture "text") node.text))


(defn patches [picture]
  "Return the left, top, width, height and tip of each patch of a map."
  (lfor node (found picture "rect")
        :if (len node)
        #(#* (gfor side ["x" "y" "width" "height"] (float (.get node side))) (. node [0] text))))


(defn tip-at [picture across up]
  "Return the tip at a place on a map, given in shares of its sides."
  (setv all (patches picture)
        x (+ (min (gfor patch all (get patch 0))) (* across WIDTH))
        y (+ (min (gfor patch all (get patch 1))) (* (- 1 up) HEIGHT)))
  (next (gfor [left top width height tip] all :if (and (< left x (+ left width)) (< top y (+ top height))) tip)))


(defn test-a-small-tree-shows-every-leaf-and-branch []
  (setv shown (texts (draw-tree SAMPLE)))
  (assert (<= #{"≤ 19" "20 to 53" "> 72" "27" "30%, quality 77"} (set shown)))
  (assert (= (sum (gfor text shown (in "quality" text))) 12))
  (assert (= (._repr-svg_ SAMPLE) (. (draw-tree SAMPLE) svg))))


(defn test-a-long-number-is-cut-visibly-and-is-whole-in-its-tip []
  (setv picture (draw-tree (get (staircase [-0.00123456789] :deep True) 0)))
  (assert (in "≤ -0.001234…" (texts picture)))
  (assert (in "≤ -0.00123456789" (lfor node (found picture "title") node.text))))


(defn test-any-tree-fits-its-rows []
  (setv points (lfor i (range 1500) (/ i 1500))
        forest (Strategy "f" (. TRIO [0] space) (ensemble (combiner "vote") (* 30 (lfor one TRIO one.root)))))
  (for [strategy [(parity 200) forest (get (staircase points) 0) (get (staircase points :deep True) 0)]]
    (setv picture (draw-tree strategy :rows 20)
          page (xml.fromstring picture.svg))
    (assert (in "folded" picture.svg))
    (assert (and (< (int (.get page "height")) 620) (< (int (.get page "width")) 2500)))))


(defn test-a-map-shows-the-action-and-quality-at-each-place []
  (setv actions (draw-map SAMPLE "x1" "x2")
        qualities (draw-map SAMPLE "x1" "x2" :colour "quality"))
  (for [x1 [0 19 20 53 54 72 73 128] x2 [0 4 5 16 17 80 81 104 105 128]]
    (setv end (qo.leaf-at SAMPLE {"x1" x1 "x2" x2})
          place [(/ (+ x1 0.5) 129) (/ (+ x2 0.5) 129)])
    (assert (= (tip-at actions #* place) (str end.action)))
    (assert (= (tip-at qualities #* place) f"quality {(.note end "quality")}")))
  (assert (in "Exact." (texts actions))))


(defn test-other-variables-are-fixed-or-said-to-be-sampled []
  (setv [a #* _rest] TRIO)
  (assert (= (tip-at (draw-map a "x1" "x2" :at {"x3" 40}) 0.1 0.1) "call"))
  (assert (.startswith (tip-at (draw-map a "x1" "x2") 0.1 0.1) "raise, about"))
  (assert (in "200 draws" (. (draw-map a) svg))))


(defn test-a-critic-colours-a-map []
  (setv picture (draw-map SAMPLE :critic (fn [situation action] (* 2 action))))
  (assert (= (tip-at picture 0.99 0.99) "quality 54")))


(defn test-results-can-be-mapped []
  (setv credit (qo.assign-credit SAMPLE :boundaries #(30 50))
        [a b _] TRIO)
  (assert (= (lfor up [0.05 0.5 0.95] (tip-at (draw-map credit "x1" "x2") 0.9 up)) ["bad" "good" "neutral"]))
  (assert (= (tip-at (draw-map (qo.compare a b) "x1" "x2" :at {"x3" 0}) 0.1 0.1) "differ")))


(defn test-random-strategies-are-drawn []
  (for [seed (range 25)]
    (setv strategy (random-strategy (Random seed) :actions [1 "a" #(1 2) qo.UNDEFINED (qo.mix {1 1 2 1})]))
    (assert (texts (draw-tree strategy)))
    (when (> (len strategy.space) 1)
      (assert (> (sum (gfor [_ _ width height _] (patches (draw-map strategy)) (* width height)))
                 (* 0.97 WIDTH HEIGHT))))))


(defn test-a-node-of-the-merge-shows-the-points-of-table-one []
  (setv shown (texts (draw-merge (qo.super-tree TRIO) "x2" :at {"x1" 10})))
  (assert (= (get shown 0) "Points of x2, under x1 ≤ 30"))
  (assert (= (cut shown 2 -2) ["A" "50" "B" "40" "70" "C" "50" "join" "40" "50×2" "70" "Super Tree" "47" "70"])))


(defn test-the-power-chart-fills-the-front []
  (setv comparison (qo.compare-rules TRIO ["findler-1979" "level-resolution"] :sweep {"fuzz" [0.2 0.4]})
        circles (found (draw-power comparison) "circle")
        by-height (sorted circles :key (fn [circle] (- (float (.get circle "cy"))))))
  (assert (= (lfor circle by-height (!= (.get circle "fill") "white"))
             (lfor trial (sorted comparison.trials :key (fn [trial] trial.power)) trial.front))))


(defn test-a-picture-is-saved-as-svg-or-png [tmp-path]
  (pytest.importorskip "resvg_py")
  (qo.export-strategy SAMPLE (/ tmp-path "tree.png"))
  (.save (draw-tree SAMPLE) (/ tmp-path "tree.svg"))
  (assert (.startswith (.read-bytes (/ tmp-path "tree.png")) b"\x89PNG"))
  (assert (= (.read-text (/ tmp-path "tree.svg") "utf-8") (. (draw-tree SAMPLE) svg))))


(defn test-mistakes-are-named []
  (for [[attempt cause] [#((fn [] (draw-map SAMPLE "x1" "x1")) "two different")
                         #((fn [] (draw-map SAMPLE "x1" "x3")) "no variable 'x3'")
                         #((fn [] (draw-map SAMPLE :colour "qality")) "Did you mean 'quality'")
                         #((fn [] (draw-map (get TRIO 0) :colour "quality")) "Give a :critic")
                         #((fn [] (draw-merge SAMPLE)) "Only a Super Tree")
                         #((fn [] (draw-power SAMPLE)) "compare-rules")
                         #((fn [] (draw-tree SAMPLE :rows 0)) ":rows")
                         #((fn [] (.save (draw-tree SAMPLE) "a.gif")) ".svg or .png")
                         #((fn [] (write-report [len] "a.html")) "A report holds")]]
    (with [(pytest.raises QoError :match cause)]
      (attempt))))


(defclass Page [HTMLParser]
  "The tags, attributes and text of a report."
  (defn __init__ [self path]
    (.__init__ (super))
    (setv self.tags [] self.attributes [] self.text [])
    (.feed self (.read-text path "utf-8")))
  (defn handle-starttag [self tag attributes]
    (.append self.tags tag)
    (.extend self.attributes attributes))
  (defn handle-data [self data]
    (.append self.text data)))


(defn test-a-report-covers-a-whole-run-and-needs-nothing-else [tmp-path]
  (setv best (qo.quasi-optimize TRIO :critic (fn [situation action] (len action)) :budget 600))
  (write-report ["Some words." (qo.super-tree TRIO) (qo.compare-rules TRIO ["findler-1979"])
                 (qo.assign-credit SAMPLE)
                 (qo.compare (get TRIO 0) best) best (qo.formula SAMPLE 27) (parity 60)]
                (/ tmp-path "run.html"))
  (setv page (Page (/ tmp-path "run.html"))
        text (.join "\n" page.text))
  (for [phrase ["Some words." "power 0.195" "Points of x2" "Power against loss" "Q* = 53.77" "credit by"
                "Where they differ"
                "the input chosen" "Where best takes each action"]]
    (assert (in phrase text)))
  (assert (not-in "left out" text))
  (assert (not (& (set page.tags) #{"script" "link" "img" "iframe"})))
  (assert (all (gfor [name value] page.attributes :if (in name ["href" "src"]) (.startswith value "#")))))


(defn test-awkward-text-stays-text-in-a-report [tmp-path]
  (setv [strategy _] (awkward-strategy))
  (write-report (dfor text AWKWARD text [text #* (if (.startswith text "<") [strategy] [])]) (/ tmp-path "a.html")
                :title "</title><script>")
  (setv page (Page (/ tmp-path "a.html")))
  (assert (not-in "script" page.tags))
  (assert (<= (set (map one-line AWKWARD)) (set page.text))))
