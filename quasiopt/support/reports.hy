"Results are values that describe themselves, once, for text, HTML and JSON alike."

(import collections.abc [Mapping Sequence Set]
        dataclasses
        math [isfinite]
        typing [Any NamedTuple]
        quasiopt.support.limits [timed])


(defclass Grid [NamedTuple]
  "A table inside a report. Its cells are any values."
  #^ str title
  #^ (get Sequence str) headers
  #^ (get Sequence (get Sequence Any)) rows)


(defclass Report []
  "The base of every result. Subclasses are `(dataclass :frozen True :repr False)`."

  (defn #^ list describe [self]
    "Return what a reader should see: a list of sentences, grids and other reports."
    (raise NotImplementedError))

  (defn #^ str __repr__ [self]
    (.join "\n" (gfor block (blocks self)
                      (if (isinstance block Grid) (grid-text block) (inert block)))))

  (defn #^ str _repr-html_ [self]
    (.join "\n" (map block-html (blocks self))))

  (defn #^ Any as-data [self]
    "Return the public fields as plain data for JSON."
    (dfor field (dataclasses.fields self)  ; type: ignore[arg-type]
          :if (not (.startswith field.name "_"))
          field.name (plain-data (getattr self field.name)))))


(defn [(timed "Describing the result")] #^ (get list (| str Grid)) blocks [#^ Report report]
  "Return the sentences and grids of `report`, with those of the reports inside it."
  (lfor part (.describe report)
        :if (is-not part None)
        block (if (isinstance part Report) (blocks part) [part])
        block))


(defn #^ str inert [#^ str text]
  "Return `text` with each character that could steer a terminal spelled out."
  (if (.isprintable text)
      text
      (.join "" (gfor c text (if (or (.isprintable c) (= c "\n")) c (cut (ascii c) 1 -1))))))


(defn #^ str cell-text [#^ Any value]
  "Return `value` as a reader wants it in a table: measures to four or five figures."
  (match value
    None ""
    (bool) (if value "yes" "no")
    (int) f"{value :,}"
    (float) (if (<= 1e4 (abs value) 1e12) f"{value :,.0f}" f"{value :.4g}")
    _ (inert (str value))))


(defn #^ str percent [#^ float share #^ int [figures 3]]
  "Return `share` to so many `figures`, such that a small one does not read as none, nor a large one as all."
  (setv text f"{(* 100 share) :.{figures}g}%")
  (if (and (= text "100%") (< share (- 1 1e-12))) f"over 99.{(* "9" (- figures 2))}%" text))


(defn #^ bool numeric? [#^ Grid grid #^ int column]
  "Tell whether `column` holds only numbers, and so is set to the right."
  (all (gfor row grid.rows (isinstance (get row column) #(int float (type None))))))


(defn #^ str grid-text [#^ Grid grid]
  "Return `grid` as plain text that fits the terminal, with long cells wrapped."
  (import io [StringIO]
          shutil [get-terminal-size]
          rich.console [Console]
          rich.table [Table]
          rich.text [Text])
  (setv table (Table :box None :pad-edge False)
        page (StringIO))
  (for [[column header] (enumerate grid.headers)]
    (.add-column table (Text (inert header)) :overflow "fold"
                 :justify (if (numeric? grid column) "right" "left")))
  (for [row grid.rows]
    (.add-row table #* (gfor cell row (Text (cell-text cell)))))
  (.print (Console :file page :color-system None :force-jupyter False
                   :width (max 60 (. (get-terminal-size #(100 24)) columns)))
          table)
  (.join "\n" (gfor line [#* (if grid.title [(inert grid.title)] []) #* (.splitlines (.getvalue page))]
                    (.rstrip line))))


(defn #^ str block-html [#^ (| str Grid) block]
  "Return a sentence or grid as HTML in which all text stays text."
  (import html [escape])
  (defn #^ str row [#^ str tag #^ Sequence cells]
    (+ "<tr>" (.join "" (gfor cell cells f"<{tag}>{(escape (cell-text cell))}</{tag}>")) "</tr>"))
  (if (isinstance block Grid)
      (.join "\n" [f"<table><caption>{(escape (inert block.title))}</caption>"
                   (row "th" block.headers)
                   #* (gfor cells block.rows (row "td" cells))
                   "</table>"])
      f"<p style=\"white-space: pre-wrap\">{(escape (inert block))}</p>"))


(defn #^ Any plain-data [#^ Any value]
  "Return `value` as the lists, dicts, text and finite numbers that JSON holds."
  (cond
    (hasattr value "as_data") (.as-data value)
    (hasattr value "tolist") (plain-data (.tolist value))
    (isinstance value float) (if (isfinite value) value (str value))
    (isinstance value #(str int (type None))) value
    (hasattr value "_asdict") (plain-data (._asdict value))
    (isinstance value Mapping) (dfor [key item] (.items value) (str key) (plain-data item))
    (isinstance value Set) (lfor item (sorted value :key repr) (plain-data item))
    (isinstance value #(list tuple)) (lfor item value (plain-data item))
    True (str value)))
