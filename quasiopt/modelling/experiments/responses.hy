"The distinct answers of a black box, and when two of them count as the same."

(import collections.abc [Iterator]
        math [isfinite]
        typing [Any]
        numpy :as np
        quasiopt.support.errors [QoError]
        quasiopt.trees.actions [action-key])


(defn #^ bool number? [#^ Any action]
  "Tell whether `action` is a number that a tolerance applies to."
  (and (in (type action) #(int float)) (< (abs action) 1e150)))


(defn #^ list numbers-in [#^ Any action]
  "Return the numbers in `action`, which may be a vector or a sequence."
  (cond
    (isinstance action tuple) (lfor item action number (numbers-in item) number)
    (number? action) [action]
    True []))


(defn #^ Any with-numbers [#^ Any action #^ Iterator numbers]
  "Return `action` with each of its numbers replaced by the next of `numbers`."
  (cond
    (isinstance action tuple) (tuple (lfor item action (with-numbers item numbers)))
    (number? action) (next numbers)
    True action))


(defclass Responses []
  "Each distinct action has a label, and a profile: a row with its form and then its numbers.

  A range of profiles is close if one action is within `tolerance` of them all."

  (defn #^ None __init__ [self #^ Any [tolerance None]]
    (setv given (np.ravel (if (is tolerance None) 0 tolerance)))
    (when (not (and (len given) (in given.dtype.kind "iuf") (all (gfor one given (and (isfinite one) (>= one 0))))))
      (raise (QoError f"The tolerance must be a number, 0 or more, or a list of them, not {tolerance !r}.")))
    (setv self.tolerance given
          self.exact (not (.any given))
          #^ list self.actions []
          #^ dict self.labels {}
          #^ dict self.forms {}
          self.known (np.zeros #(0 1))
          self.whole (np.ones 1 bool)))

  (defn #^ int label [self #^ Any action]
    "Return the label of `action`."
    (setv label (.setdefault self.labels (action-key action) (len self.actions)))
    (when (= label (len self.actions))
      (.append self.actions action))
    label)

  (defn [property] #^ np.ndarray profiles [self]
    "The profile of each label. Only actions of one form can be close."
    (when (< (len self.known) (len self.actions))
      (setv rows (lfor action (cut self.actions (len self.known) None) [(.form self action) #* (numbers-in action)])
            width (max (len self.whole) (max (map len rows)))
            more #(0 (- width (len self.whole)))
            rows (lfor row rows (+ row (* [0] (- width (len row))))))
      (when (and (> width 1) (not-in (len self.tolerance) #(1 (- width 1))))
        (raise (QoError f"There are {(len self.tolerance)} tolerances for actions of {(- width 1)} numbers.")))
      (setv self.known (np.vstack [(np.pad self.known [#(0 0) more]) rows])
            self.whole (& (np.pad self.whole more :constant-values True)
                          (np.array (lfor column (zip #* rows) (not-in float (map type column)))))))
    self.known)

  (defn [property] #^ bool numeric [self]
    "Whether all the actions are numbers, or vectors of one length."
    (and (bool self.actions)
         (not-in #() self.actions)
         (all (gfor action self.actions item (if (isinstance action tuple) action [action]) (number? item)))
         (in (sfor action self.actions (if (isinstance action tuple) (len action) -1))
             [#{-1} #{(- (len self.whole) 1)}])))

  (defn #^ bool smooth? [self #^ int count]
    "Tell whether, of `count` answers, so many differ that their numbers say more than their labels."
    (and (> (get self.profiles.shape 1) 1) (> (len self.actions) (max 16 (/ count 20)))))

  (defn #^ (get tuple #(np.ndarray np.ndarray)) beside [self #^ list actions #^ np.ndarray places #^ np.ndarray labels]
    "Return the profiles of a model's `actions` at `places`, and those of `labels`. The actions get no labels."
    (setv width (get self.profiles.shape 1)
          [used which] (np.unique places :return-inverse True)
          rows (lfor i used
                     (cut [(.form self (get actions i)) #* (numbers-in (get actions i)) #* (* [0] width)] width)))
    #((get (np.array rows float) which) (get self.profiles labels)))

  (defn #^ int form [self #^ Any action]
    "Return a number for all that must be equal in `action`: with no tolerance, that is the whole of it."
    (.setdefault self.forms (action-key (if self.exact action (with-numbers action (iter int 1)))) (len self.forms)))

  (defn #^ np.ndarray centre [self #^ np.ndarray least #^ np.ndarray most]
    "Return the profile in the middle of each range. Whole numbers stay whole."
    (np.where self.whole (// (+ least most) 2) (/ (+ least most) 2)))

  (defn #^ np.ndarray near? [self #^ np.ndarray these #^ np.ndarray those]
    "Return which pairs of profiles are within the tolerance of each other."
    (setv apart (np.abs (- these those))
          same-form (= (get apart #(... 0)) 0))
    (if (or self.exact (= (len self.whole) 1))
        same-form
        (& same-form (.all (<= (get apart #(... (slice 1 None))) self.tolerance) -1))))

  (defn #^ np.ndarray close? [self #^ np.ndarray least #^ np.ndarray most]
    "Return which ranges of profiles one action can stand for."
    (when self.exact
      (return (= (get least #(... 0)) (get most #(... 0)))))
    (setv centre (.centre self least most))
    (& (.near? self least centre) (.near? self most centre)))

  (defn #^ Any standing-for [self #^ int label #^ np.ndarray least #^ np.ndarray most]
    "Return the action that stands for a close range of profiles, one of which has `label`."
    (if (or self.exact (np.array-equal least most))
        (get self.actions label)
        (with-numbers (get self.actions label)
                      (gfor [number whole] (cut (list (zip (.centre self least most) self.whole)) 1 None)
                            (if whole (int number) (float number)))))))
