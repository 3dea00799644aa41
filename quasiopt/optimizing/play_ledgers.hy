"The record of play: the situations visited, and pairs of episodes that differ in one decision."

(import array [array]
        collections.abc [Iterable]
        functools [cache]
        itertools [combinations]
        typing [NamedTuple]
        numpy :as np
        quasiopt.optimizing.episodes [Arena Episode coder])

;; Of a long episode, only this many decisions in a row are kept.
(setv WINDOW 12)


(defclass Line [NamedTuple]
  "The part of an episode that is on record: its steps from `first` to before `last`, kept from `place` on."
  #^ Episode episode
  #^ int first
  #^ int last
  #^ int place

  (defn #^ int place-of [self #^ int step]
    "Return the place of `step` in the record."
    (+ self.place (- step self.first)))

  (defn #^ range free-steps [self]
    "Return the steps on record that were not forced."
    (range (max self.first (len self.episode.start.script)) (min self.last (len self.episode.views)))))


(defclass Ledger []
  "Views are numbered as they are first seen, and actions by their order in the arena.

  Each step on record has a view, an action, its episode's result, and the place where its line ends.
  A pair is two steps that took different actions at the same point of the same deal."

  (defn #^ None __init__ [self #^ Arena arena]
    (setv self.space arena.space
          self.order (dfor [i action] (enumerate arena.actions) action i)
          #^ dict self.numbers {}
          #^ list self.views []
          self.visits (array "d")
          self.known-codes (np.empty #(0 (len arena.space)))
          self.step-views (array "q")
          self.step-actions (array "q")
          self.step-ends (array "q")
          self.step-results (array "d")
          self.step-unfinished (array "b")
          self.pair-steps (array "q")
          self.pair-weights (array "d")))

  (defn #^ int number [self #^ tuple view #^ float visits]
    "Count `visits` to `view`, and return its number."
    (setv number (.setdefault self.numbers view (len self.views)))
    (if (= number (len self.views))
        (do (.append self.views view)
            (.append self.visits visits))
        (+= (get self.visits number) visits))
    number)

  (defn #^ dict situation [self #^ int number]
    "Return the situation of the view with this `number`."
    (dict (zip self.space.names (get self.views number))))

  (defn #^ np.ndarray codes [self]
    "Return the coded row of each view."
    (when (< (len self.known-codes) (len self.views))
      (setv encode (coder self.space)
            self.known-codes (np.vstack [self.known-codes
                                         (lfor number (range (len self.known-codes) (len self.views))
                                               (encode (.situation self number)))])))
    self.known-codes)

  (defn #^ np.ndarray legal [self #^ int first]
    "Tell, for each view from `first` on and each action, whether it is legal. A last column, for none, is false."
    (setv row (cache (fn [legal] [#* (gfor action self.order (in action legal)) False])))
    (np.array (lfor view (cut self.views first None) (row (get view -1)))))

  (defn #^ Line record [self #^ Episode episode #^ int first #^ int last]
    "Put the steps of `episode` from `first` to before `last` on record."
    (setv end (min last (len episode.views))
          place (len self.step-views))
    (for [step (range first end)]
      ;; A forced step is a visit that the episode it forked from has already made.
      (.append self.step-views (.number self (get episode.views step) (>= step (len episode.start.script))))
      (.append self.step-actions (get self.order (get episode.actions step)))
      (.append self.step-ends (+ place (- end first)))
      (.append self.step-results episode.result)
      (.append self.step-unfinished (< end (len episode.views))))
    (Line episode first last place))

  (defn #^ None pair [self #^ (get Iterable int) steps]
    "Record that `steps` took different actions at one point of one deal."
    (for [two (combinations (sorted steps :key self.step-actions.__getitem__) 2)]
      (.extend self.pair-steps two)
      (.append self.pair-weights 1.0)))

  (defn #^ np.ndarray pairs [self]
    "Return a row for each pair: its two steps, with the lower action first."
    (.reshape (np.array self.pair-steps np.intp) -1 2))

  (defn #^ np.ndarray unfinished [self]
    "Tell, for each pair, whether one of its episodes went on past the record."
    (.any (get (np.array self.step-unfinished bool) (.pairs self)) 1))

  (defn #^ None age [self]
    "Halve the weight of the unfinished pairs, as the player who finished them has changed."
    (setv self.pair-weights (array "d" (* (np.array self.pair-weights) (np.where (.unfinished self) 0.5 1.0)))))

  (defn #^ np.ndarray differences [self #^ np.ndarray regrets]
    "Return how much more the second step of each pair won than the first, had later steps been the best.

    `regrets` is what each action loses in each view. Adding back those of the later steps lets
    episodes from every earlier combination speak for the present one. Unfinished pairs stay as they are."
    (setv lost (np.cumsum (get regrets #((np.array self.step-views np.intp) (np.array self.step-actions np.intp))))
          later (- (get lost (- (np.array self.step-ends np.intp) 1)) lost)
          gap (fn [values] (.ravel (np.diff (get values (.pairs self))))))
    (+ (gap (np.array self.step-results)) (np.where (.unfinished self) 0 (gap later))))

  (defn #^ np.ndarray most-visited [self #^ int most #^ np.random.Generator rng #^ (| np.ndarray None) [among None]]
    "Return the numbers of all the views `among` some, or of `most` of them drawn by their visits."
    (setv numbers (if (is among None) (np.arange (len self.views)) among)
          keys (/ (.exponential rng :size (len numbers)) (+ (get (np.array self.visits) numbers) 1e-3)))
    (np.sort (get numbers (cut (np.argsort keys) most)))))
