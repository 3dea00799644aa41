"Pictures, and the few shapes that they are made of."

(import collections.abc [Iterable]
        dataclasses [dataclass]
        html [escape]
        math [ceil]
        pathlib [Path]
        re
        typing [Any]
        unicodedata [east-asian-width]
        quasiopt.exports.labels [one-line]
        quasiopt.support.errors [QoError import-extra]
        quasiopt.support.files [PathLike replacing write-text])

(setv INK "#1f2933"
      FAINT "#616e7c"
      RULE "#b6bfc9"
      FONT-SIZE 12
      MARGIN 16
      ;; The title and the line under it end here.
      TOP 60
      LONG-FRACTION (re.compile r"(?<![\d.])(0\.0*[1-9]\d{3}|[1-9]\d*\.\d{3})\d{3,}")
      FONTS "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif")


(defclass [(dataclass :frozen True :repr False)] Picture []
  "A drawing. A notebook shows it, `svg` is its text, and `save` writes it to a file."
  #^ str title
  #^ str svg

  (defn #^ None save [self #^ PathLike path]
    "Write the picture to an .svg or .png file."
    (match (.lower (. (Path path) suffix))
      ".svg" (write-text path self.svg)
      ".png" (with [draft (replacing path)]
               (.write-bytes draft (bytes (.svg-to-bytes (import-extra "resvg_py" "plot") self.svg :zoom 2))))
      _ (raise (QoError f"Cannot save a picture as {path}. End the name in .svg or .png.")))
    None)

  (defn #^ str _repr-svg_ [self]
    self.svg)

  (defn #^ str __repr__ [self]
    f"<picture: {(one-line self.title)}. To see it, use (.save picture \"name.svg\")>"))


(defn #^ str element [#^ str tag #^ str [inside ""] #^ Any #** attributes]
  "Return an element around the markup `inside`. Attributes that are None are left out."
  (setv opening (.join " " [tag #* (gfor [name value] (.items attributes)
                                         :if (is-not value None)
                                         :setv text (if (isinstance value float) f"{value :.6g}" (str value))
                                         f"{(.replace name "_" "-")}=\"{(escape text)}\"")]))
  (if inside f"<{opening}>{inside}</{tag}>" f"<{opening}/>"))


(defn #^ str hint [#^ str words]
  "Return the element that shows `words` when the pointer rests on its parent."
  (if words (element "title" (escape (one-line words))) ""))


(defn #^ float text-width [#^ str words #^ float [size FONT-SIZE]]
  "Return about how wide `words` are, erring on the wide side."
  (* size (sum (gfor c words (cond
                               (in c "iljtfr.,:;|!()[]' ") 0.37
                               (or (in c "mwMW@%…") (in (east-asian-width c) "WF")) 1.0
                               (or (.isupper c) (in c "<>=≤≥+&")) 0.78
                               True 0.63)))))


(defn #^ str clipped [#^ str words #^ int [most 36]]
  "Return `words` on one line of at most `most` characters. An ellipsis stands for what is cut, digits too."
  (setv line (.sub LONG-FRACTION r"\1…" (one-line words)))
  (if (> (len line) most) (+ (cut line (- most 1)) "…") line))


(defn #^ str text [#^ float x #^ float y #^ str words #^ (| str None) [anchor None] #^ Any #** attributes]
  "Return `words`, centred on the height `y`."
  (element "text" (escape (one-line words)) :x (float x) :y (+ y 4.0) :text-anchor anchor #** attributes))


(defn #^ str rect [#^ float x #^ float y #^ float width #^ float height #^ str fill #^ str [tip ""]
                   #^ Any #** attributes]
  "Return a rectangle that shows `tip` under the pointer."
  (element "rect" (hint tip) :x (float x) :y (float y) :width (float width) :height (float height) :fill fill
           #** attributes))


(defn #^ str line [#^ Iterable points #^ str [stroke RULE] #^ Any #** attributes]
  "Return a line through `points`."
  (element "polyline" :points (.join " " (gfor [x y] points f"{x :.1f},{y :.1f}")) :fill "none" :stroke stroke
           #** attributes))


(defn #^ Picture picture [#^ str title #^ str caption #^ float width #^ float height #^ (get Iterable str) shapes]
  "Return `shapes` on a white page, under a `title` and a one-line `caption`."
  (setv heading (clipped title 80)
        wide (ceil (max width (+ (* 2 MARGIN) (max (text-width heading 16) (text-width caption 11)))))
        high (ceil height))
  (Picture title
           (+ (element "svg"
                       (.join "\n" ["" (rect 0 0 wide high "white")
                                    (text MARGIN 22 heading :font-size 15 :font-weight "bold")
                                    (text MARGIN 41 caption :fill FAINT :font-size 11)
                                    #* shapes ""])
                       :xmlns "http://www.w3.org/2000/svg" :width wide :height high :viewBox f"0 0 {wide} {high}"
                       :role "img" :aria-label (one-line title) :font-family FONTS :font-size FONT-SIZE :fill INK)
              "\n")))
