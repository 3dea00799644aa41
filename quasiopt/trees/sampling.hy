"Situations drawn by volume, as coded rows."

(import numpy :as np
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT ONLY-MISSING Box Span has-present? members]
        quasiopt.trees.variables [Variable])


(defn #^ np.ndarray sample-span [#^ Variable variable #^ Span span #^ int count #^ np.random.Generator rng]
  "Return `count` codes drawn evenly from `span`. Unlisted values are drawn only if it holds no other."
  (setv low (max span.low (.below variable variable.low))
        high (min span.high variable.high)
        codes (cond
                (not (has-present? span)) (np.full count np.nan)
                (not variable.ordered) (.choice rng (or (list (members (.listed variable span))) [(len variable.values)]) count)
                (>= low high) (np.full count (.example variable span))
                (= variable.kind "real") (np.clip (.uniform rng low high count) (.above variable low) high)
                True (.integers rng (+ (int low) 1) (int high) count :endpoint True)))
  (if (and variable.missing (& span.bits MISSING-BIT))
      (np.where (< (.random rng count) (/ (.share variable ONLY-MISSING) (.share variable span))) np.nan codes)
      (.astype codes float)))


(defn #^ np.ndarray sample [#^ Space space #^ int count #^ np.random.Generator rng #^ (| Box None) [box None]]
  "Return `count` coded rows drawn by volume from `space`, or from `box` in it."
  (setv codes (np.empty #(count (len space))))
  (for [[i [variable span]] (enumerate (zip space (or box space.whole)))]
    (setv (get codes #((slice None) i)) (sample-span variable span count rng)))
  codes)


(defn #^ np.ndarray in-span [#^ Span span #^ np.ndarray codes]
  "Return which of `codes`, one variable's column, lie in `span`."
  (setv inside (if (> span.bits MISSING-BIT)
                   (np.isin codes (list (members span)))
                   (& (> codes span.low) (<= codes span.high))))
  (if (& span.bits MISSING-BIT) (| inside (np.isnan codes)) inside))


(defn #^ np.ndarray in-box [#^ Space space #^ Box box #^ np.ndarray codes]
  "Return which rows of `codes` lie in `box`."
  (setv inside (np.ones (len codes) bool))
  (for [[span whole column] (zip box space.whole codes.T)]
    (when (!= span whole)
      (&= inside (in-span span column))))
  inside)


(defn #^ (get list dict) situations-of [#^ Space space #^ np.ndarray codes]
  "Return the situation of each row of `codes`."
  (setv columns (lfor [variable column] (zip space codes.T) (list (map variable.value (.tolist column)))))
  (if columns
      (lfor values (zip #* columns) (dict (zip space.names values)))
      (lfor _ codes {})))
