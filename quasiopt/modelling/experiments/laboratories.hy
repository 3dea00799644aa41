"What an experiment may set: the levels of each variable, the legal situations, and how often each occurs."

(import collections.abc [Callable Mapping]
        functools [cached-property]
        math [ceil floor log10 prod]
        numbers [Real]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.sampling [sample situations-of]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.variables [Variable])

(setv MOST-QUERIES 5_000_000
      MOST-TRIES-FOR-A-LEGAL-SITUATION 20_000)


(defclass Levels []
  "The codes at which a variable is probed: `count` of them, `step` apart, and NaN if it can be missing.

  A real variable with no `resolution` gets the power of ten that makes about `steps` steps."

  (defn #^ None __init__ [self #^ Variable variable #^ (| float None) resolution #^ int steps]
    (setv self.variable variable
          width (- variable.high variable.low)
          real (and (= variable.kind "real") (> width 0))
          ;; Rounding to 14 figures makes three steps of 0.1 come to 0.3.
          self.digits (min 300 (- 14 (ceil (log10 (or (max (abs variable.low) (abs variable.high)) 1)))))
          self.step (if real
                        (max (or resolution (** 10.0 (round (- (log10 width) (log10 steps)))))
                             (** 10.0 (- self.digits)))
                        1)
          self.origin (if (and real (not resolution))
                          (* self.step (floor (+ (/ variable.low self.step) 1e-9)))
                          variable.low)
          self.count (+ 1 (max (int real) (ceil (- (/ (- variable.high self.origin) self.step) 1e-9))))))

  (defn #^ np.ndarray at [self #^ Any places]
    "Return the code of the level at each of `places`, which count from 0."
    (setv codes (+ self.origin (* (np.asarray places float) self.step)))
    (np.clip (if (= self.variable.kind "real") (+ (np.round codes self.digits) 0.0) codes)
             self.variable.low self.variable.high))

  (defn #^ np.ndarray place [self #^ Any codes]
    "Return the place of the level nearest to each of `codes`."
    (np.where (>= codes self.variable.high) (- self.count 1) (np.rint (/ (- codes self.origin) self.step))))

  (defn #^ np.ndarray between [self #^ np.ndarray below #^ np.ndarray above]
    "Return the middle level in each gap, or NaN where there is none inside."
    (setv [low high] [(.place self below) (.place self above)]
          first (+ low (<= (.at self low) below))
          last (- high (>= (.at self high) above)))
    (np.where (<= first last) (.at self (// (+ first last) 2)) np.nan))

  (defn #^ np.ndarray every [self]
    "Return the codes of all the levels."
    (np.append (.at self (np.arange self.count)) (if (is self.variable.missing None) [] [np.nan]))))


(defn #^ (get dict #(str float)) resolutions [#^ Space space #^ Any resolution]
  "Return the finest step by name, from None, one number for every real variable, or a dict."
  (setv steps (if (isinstance resolution Mapping)
                  (dict resolution)
                  (dfor v space :if (and (= v.kind "real") (is-not resolution None)) v.name resolution)))
  (for [[name step] (.items steps)]
    (when (!= (. space [name] kind) "real")
      (raise (QoError f"{name !r} is not a real variable, so it takes no :resolution.")))
    (when (not (and (isinstance step Real) (< 0 (float step) Inf)))
      (raise (QoError f"The resolution of {name !r} must be a positive number, not {step !r}."))))
  (dfor [name step] (.items steps) name (float step)))


(defn #^ np.ndarray combined [#^ (get list np.ndarray) axes]
  "Return a row for each combination of one code from each of `axes`. The last varies fastest."
  (setv sizes (lfor axis axes (len axis)))
  (np.column-stack (lfor [i axis] (enumerate axes)
                         (np.tile (.repeat axis (prod (cut sizes (+ i 1) None))) (prod (cut sizes i))))))


(defclass Laboratory []
  "The situations of `space` that can be put to a black box, and the user's distribution over them.

  `low` and `high` bound each variable's codes in the situations that occur."

  (defn #^ None __init__ [self #^ Space space #^ Any resolution #^ int steps
                          #^ (| Callable None) [legal None] #^ (| np.ndarray None) [rows None]]
    (when (not (len space))
      (raise (QoError "The space has no variables, so there is nothing to probe.")))
    (setv given (resolutions space resolution)
          self.space space
          self.levels (lfor v space (Levels v (.get given v.name) steps))
          self.size (prod (gfor levels self.levels (+ levels.count (is-not levels.variable.missing None))))
          self.legal legal
          self.low (np.array (lfor v space v.low) float)
          self.high (np.array (lfor v space v.high) float)
          #^ (| np.ndarray None) self.rows None)
    (when (is-not rows None)
      (setv self.rows (.lawful self rows))
      (when (not (len self.rows))
        (raise (QoError f"The table of situations has no {(if legal "legal " "")}rows.")))
      (setv seen (.any (np.isfinite self.rows) 0)
            self.low (np.where seen (np.fmin.reduce self.rows) self.low)
            self.high (np.where seen (np.fmax.reduce self.rows) self.high))))

  (defn #^ np.ndarray allows [self #^ np.ndarray codes]
    "Return which rows of `codes` are legal."
    (if self.legal
        (np.array (lfor situation (situations-of self.space codes) (.allows-one self situation)) bool)
        (np.ones (len codes) bool)))

  (defn #^ bool allows-one [self #^ dict situation]
    "Tell whether `situation` is legal."
    (try
      (bool (self.legal situation))  ; type: ignore[misc]
      (except [error Exception]
        (raise (QoError f"The :legal function raised {error !r} in the situation {situation !r}.") :from error))))

  (defn #^ np.ndarray lawful [self #^ np.ndarray codes]
    "Return the legal rows of `codes`."
    (get codes (.allows self codes)))

  (defn #^ np.ndarray snapped [self #^ np.ndarray codes]
    "Return `codes` with each real value in its range moved to the nearest level."
    (setv columns (.copy codes.T))
    (for [[levels column] (zip self.levels columns)]
      (when (= levels.variable.kind "real")
        (np.copyto column (.at levels (.place levels column))
                   :where (& (>= column levels.variable.low) (<= column levels.variable.high)))))
    (.copy columns.T))

  (defn #^ int on-levels [self #^ np.ndarray codes]
    "Return how many rows of `codes` are combinations of levels."
    (setv [lows highs] (zip #* (gfor v self.space #(v.low v.high))))
    (int (.sum (.all (| (np.isnan codes) (= codes (.clip (.snapped self codes) lows highs))) 1))))

  (defn #^ np.ndarray draw [self #^ int count #^ np.random.Generator rng * #^ bool [anywhere False]]
    "Return `count` independent legal situations: rows of the user's table, or else by volume.

    Real values are at levels, unless they may be `anywhere`."
    (when (is-not self.rows None)
      (return (get self.rows (.integers rng (len self.rows) :size count))))
    (setv found [(np.empty #(0 (len self.space)))]
          wanted count
          tried 0)
    (while (> wanted 0)
      (when (> tried (* MOST-TRIES-FOR-A-LEGAL-SITUATION (+ 5 (/ (- count wanted) 10))))
        (raise (QoError (+ f"Only {(- count wanted)} of {tried :,} random situations were legal. "
                           "Narrow the space, or give a table of legal ones as :situations."))))
      (setv size (min 100_000 (max wanted (// tried 2)))
            codes (sample self.space size rng))
      (.append found (cut (.lawful self (if anywhere codes (.snapped self codes))) wanted))
      (-= wanted (len (get found -1)))
      (+= tried size))
    (np.concatenate found))

  (defn #^ np.ndarray balanced [self #^ int count #^ np.random.Generator rng]
    "Return `count` legal situations in which each variable's levels occur as evenly as they can."
    (setv drawn (.draw self count rng))
    (when (is-not self.rows None)
      (return drawn))
    (setv columns (lfor levels self.levels
                        :setv missing (or levels.variable.missing 0)
                        :setv shares (/ (+ (.permutation rng count) (.random rng count)) (* (max count 1) (- 1 missing)))
                        (np.where (< shares 1) (.at levels (np.floor (* shares levels.count))) np.nan))
          design (.lawful self (np.column-stack columns)))
    (np.concatenate [design (cut drawn (len design) None)]))

  (defn [cached-property] #^ (get tuple #(np.ndarray np.ndarray)) factorial [self]
    "Every combination of levels, and which of them are legal."
    (setv codes (combined (lfor levels self.levels (.every levels)))
          legal (.allows self codes))
    (when (not (.any legal))
      (raise (QoError "No situation in the space is legal.")))
    #(codes legal))

  (defn #^ int legal-size [self]
    "Return how many combinations of levels are legal."
    (int (.sum (get self.factorial 1)))))
