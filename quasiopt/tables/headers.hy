"Which of the first rows of a sheet is its header."

(import statistics [mode]
        quasiopt.tables.cells [no-value? numeral?])

(setv TOP-ROWS 100
      MOST-WIDE-TITLES 6)


(defn #^ int header-row [#^ (get list (get list str)) rows]
  "Return the place of the header among `rows`, of which some are filled.

  A row with at most half the cells of a full one is a title. So is a wider one, if `title?` finds so."
  (setv counts (dfor [i row] (enumerate rows) :setv count (sum (gfor cell row (bool (.strip cell)))) :if count i count)
        full (min (max (.values counts)) (mode (gfor i (reversed counts) (len (get rows i)))))
        wide (lfor [i count] (.items counts)
                   :if (or (> (* 2 count) full) (and (= full 2) (not (.strip (get rows i 0)))))
                   i))
  (next (gfor [n i] (enumerate (cut wide 1 (min (+ MOST-WIDE-TITLES 1) (- (len wide) 1))) 1)
              :if (and (>= (reach (get rows i)) full)
                       (not (any (map numeral? (get rows i))))
                       (all (gfor above (cut wide n) (title? rows above i))))
              i)
        (get wide 0)))


(defn #^ bool title? [#^ (get list (get list str)) rows #^ int place #^ int header]
  "Tell whether the row at `place` is a title above the row at `header`, by two signs, one of them its own shape."
  (setv [row names] [(get rows place) (get rows header)]
        below (cut rows (+ header 1) None)
        prose (if (= (len row) 1) (in ", " (get row 0)) (and (spaced? row) (not (spaced? names))))
        uneven (!= (reach row) (reach names))
        set-off (and (not (reach (get rows (- header 1)))) (> (reach (get below 0)) 0))
        names-numbers (any (gfor [i name] (enumerate names)
                                 :setv cells (lfor one below cell (cut one i (+ i 1)) :if (not (no-value? cell)) cell)
                                 (and cells (not (no-value? name)) (all (gfor cell cells (numeral? (.lstrip cell "<>=")))))))
        ;; Columns of text repeat their values, but not their names.
        names-text (and prose (heads? names below)
                        (any (gfor cells (zip #* (filter reach below)) (< (len (set cells)) (len cells)))))
        like-data (and (not prose) (any (map numeral? row))))
  (and (or prose uneven) (>= (- (+ prose uneven set-off (or names-numbers names-text)) like-data) 2)))


(defn #^ bool heads? [#^ (get list str) names #^ (get list (get list str)) below]
  "Tell whether `names` are text that never comes again in the columns `below`."
  (not (any (gfor [i name] (enumerate names) (or (numeral? name) (any (gfor row below (= (cut row i (+ i 1)) [name]))))))))


(defn #^ bool title-in-doubt? [#^ (get list (get list str)) rows]
  "Tell whether the first of `rows` is spaced like a sentence, above unspaced ones that could start with a header."
  (match (list (filter reach rows))
    [first second third #* rest] (return (and (spaced? first) (not (spaced? second)) (not (spaced? third))
                                              (= (reach first) (reach second)) (heads? second [third #* rest]))))
  False)


(defn #^ int reach [#^ (get list str) row]
  "Return how many cells `row` has, up to its last filled one."
  (max (gfor [i cell] (enumerate row 1) :if (.strip cell) i) :default 0))


(defn #^ bool spaced? [#^ (get list str) row]
  "Tell whether `row` has a space after each separator, as a sentence has after its commas."
  (and (> (reach row) 1) (all (gfor cell (cut row 1 (reach row)) (.startswith cell " ")))))


(defn #^ bool names? [#^ (get list str) row]
  "Tell whether `row` could name columns: it has no numbers, but for the 0, 1, 2... of an unnamed frame."
  (setv numerals (lfor cell row :if (numeral? cell) (.strip cell)))
  (= numerals (lfor i (range (len numerals)) (str i))))
