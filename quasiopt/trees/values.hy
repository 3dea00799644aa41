"The values that users' rows hold, such as decimals, dates and pandas' NA, as those that a tree can hold."

(import collections.abc [Callable]
        datetime [date datetime time timedelta]
        decimal [Decimal]
        re
        typing [Any]
        numpy :as np
        quasiopt.trees.actions [as-action])

;; Classes of pandas and others whose values are read as their text.
(setv TEXT-LIKE #("Interval" "Period" "UUID"))


(defn #^ str time-text [#^ str text]
  "Return the ISO `text` of a time without the zeros that only tell how it was stored."
  (re.sub r"(?: 00:00:00)?(?:\.0+)?$|(?:(?<=\.[0-9]{3})|(?<=\.[0-9]{6}))(?:000)+$" "" (.replace text "T" " ")))


(defn #^ Any plain-cell [#^ Any cell #^ Callable [otherwise as-action]]
  "Return `cell` as a value that a tree can hold."
  (match cell
    (| (float) (np.floating)) (if (= cell cell) (float cell) None)
    (Decimal) (if (and (.is-finite cell) (= cell (int cell))) (int cell) (plain-cell (float cell)))
    (| (datetime) (np.datetime64)) (if (= cell cell) (time-text (str cell)) None)
    (np.timedelta64) (when (= cell cell)
                       (str (if (= cell (.astype cell "m8[us]")) (.item (.astype cell "m8[us]")) cell)))
    (| (date) (time) (timedelta)) (str cell)
    (bytes) (.decode cell :errors "backslashreplace")
    _ (cond
        (= (. (type cell) __name__) "NAType") None
        (in (. (type cell) __name__) TEXT-LIKE) (str cell)
        True (otherwise cell))))
