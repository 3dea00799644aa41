"The names that every rule can use, and what compiled matchers call."

(import collections.abc [Callable Sequence]
        typing [Any]
        quasiopt.productions.terms [DECLINE items-of number?]
        quasiopt.support.errors [QoError])

(setv MOST-TRIES 5_000_000)


(defn #^ range lengths [#^ int start #^ int last #^ (get list int) tries]
  "Return the places at which a segment may end, and count them in `tries`: segments multiply the work."
  (+= (get tries 0) (- (+ last 1) start))
  (when (> (get tries 0) MOST-TRIES)
    (raise (QoError f"its segments can be cut in over {MOST-TRIES :,} ways. Use fewer, or a :chain.")))
  (range start (+ last 1)))


(defn #^ int run-end [#^ Sequence items #^ int start #^ (| Callable None) fits? #^ Callable linked?]
  "Return the end of the whole run of two or more linked `items` that begins at `start`, or else 0."
  (setv end (+ start 1)
        size (len items))
  (when (or (>= end size) (and fits? (not (fits? (get items start)))))
    (return 0))
  (while (and (< end size)
              (or (not fits?) (fits? (get items end)))
              (linked? (get items (- end 1)) (get items end)))
    (when (and (= end (+ start 1)) (> start 0) (fits-before? items start fits? linked?))
      (return 0))
    (+= end 1))
  (if (> end (+ start 1)) end 0))


(defn #^ bool fits-before? [#^ Sequence items #^ int start #^ (| Callable None) fits? #^ Callable linked?]
  "Tell whether the run at `start` really begins earlier. The head of a term is in no run."
  (setv item (get items (- start 1)))
  (and (not (and (= start 1) (isinstance item str)))
       (or (not fits?) (fits? item))
       (linked? item (get items start))))


(defn #^ bool changes? [#^ Any old #^ Any new]
  "Tell whether the term `new` differs from `old`."
  (!= #((or (items-of old) old)) #((or (items-of new) new))))


(setv PRELUDE (dfor [name value] [#("hy" hy) #("DECLINE" DECLINE) #("number?" number?)
                                  #("_items-of" items-of) #("_lengths" lengths)
                                  #("_run-end" run-end) #("_changes?" changes?)]
                    (hy.mangle name) value))
