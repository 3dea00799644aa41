"The select stage: rules choose among the competing actions at each leaf."

(import collections.abc [Mapping]
        typing [Any NamedTuple]
        hy.models [Keyword]
        numpy :as np
        quasiopt.optimizing.contests [Contest Partition Sample contested partition sole-actions]
        quasiopt.optimizing.leads [standings]
        quasiopt.optimizing.views [best-view view-by-input]
        quasiopt.optimizing.zones [find-zones rough-zones tidied top-down zone-tree]
        quasiopt.productions.rewriting [Rewriting rewrite]
        quasiopt.productions.rules [RuleSet]
        quasiopt.productions.terms [items-of term-text]
        quasiopt.support.errors [QoError]
        quasiopt.support.limits [Meter]
        quasiopt.trees.actions [UNDEFINED shares action-key]
        quasiopt.trees.joins [overlay]
        quasiopt.trees.nodes [Node leaf]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [Box]
        quasiopt.trees.walks [SMALLER-TREE map-leaves trim])

(setv SUBTREE (Keyword "subtree")
      RIGOUR 0.9)


(defclass Entry [NamedTuple]
  "One of the different things that could be done in a cell, and the inputs that offer it, foremost first."
  #^ int arm
  #^ Any action
  #^ (get tuple #(str ...)) sources)


(defclass Facts [NamedTuple]
  "What a select rule may read. docs/combining.md explains each."
  #^ Space space
  #^ Box box
  #^ str best-input
  #^ float share
  #^ int support
  #^ (get dict #(str int)) backers

  (defn [property] #^ dict example [self]
    (.example self.space self.box))

  (defn #^ int votes [self #^ tuple choice]
    (get self.backers (repr (cut choice 1 3)))))


(defn #^ (get list Entry) entries [#^ Contest contest #^ int place #^ (get list int) precedence]
  "Return what competes at the leaf `place` of the Super Tree. Inputs are credited in order of `precedence`."
  (setv offers (. contest super-tree leaves [place] action)
        sole (sole-actions offers contest.names)
        absent (lfor own sole (= own [UNDEFINED]))
        #^ dict found {})
  (for [arm precedence :if (not (all absent))]
    (setv owner (if (get absent arm) (.index absent False) arm)
          action (get (or (get sole owner) [SUBTREE]) 0)
          key (if (is action SUBTREE) owner #((action-key action)))
          sources (if (in key found) (. found [key] sources) #())
          (get found key) (Entry (if sources (. found [key] arm) arm) action
                                 (tuple (dict.fromkeys [#* sources (get contest.names owner)])))))
  [#* (.values found)
   #* (gfor [arm action] (enumerate (get contest.further place) (len sole))
            (Entry arm action (tuple (gfor owner precedence
                                           :setv name (get contest.names owner)
                                           :if (any (gfor [own _] (shares (get (dict offers.inputs) name))
                                                          (= (action-key own) (action-key action))))
                                           name))))])


(defn #^ float plain [#^ float number]
  "Return `number` without the last digits, which hold only the rounding of sums."
  (float f"{number :.14g}"))


(defn #^ tuple checked-choices [#^ Any term #^ list offered]
  "Return `term`, if it holds one or more of the choices `offered`."
  (match (items-of term)
    ["choices" first #* rest] :if (all (gfor choice [first #* rest] (in (items-of choice) offered)))
      #("choices" #* (map items-of [first #* rest]))
    _ (raise (QoError f"A select rule may drop and reorder choices, but it made {(term-text term)}."))))


(defclass Zoning [NamedTuple]
  "A `tree` that numbers the zones, and the input that wins each, if they are not zones `by-action`."
  #^ Node tree
  #^ (get list int) winners
  #^ bool by-action)


(defn #^ Zoning zoning [#^ Contest contest #^ Sample sample #^ Any bench #^ int best]
  "Return the zones that `sample` shows."
  (when (not (.any (contested sample.moves)))
    (return (Zoning (leaf 0) [best] False)))
  ;; With nothing left to chance, only who wins matters, and that gives the fewest zones.
  (setv view (if bench.exact
                 (view-by-input contest sample :winners-only True)
                 ((best-view contest sample bench.rng) contest sample))
        rows (np.arange (len view.rows))
        root (cond
               bench.exact (rough-zones view.sheet rows 0)
               ;; Where the winning action is not offered, the order of the others counts too.
               view.by-action (find-zones view.sheet rows RIGOUR)
               True (tidied (find-zones view.sheet rows RIGOUR)))
        numbers (dfor [i zone] (enumerate (gfor zone (top-down root) :if (not zone.parts) zone)) zone i))
  (Zoning (zone-tree contest.space root numbers.get) (lfor zone numbers (if view.by-action best zone.winner))
          view.by-action))


(defclass Selection [NamedTuple]
  "What was chosen in each of `cells`, and how. `overruled` tells that a rule chose what the best input beats."
  #^ Partition cells
  #^ (get list Node) nodes
  #^ np.ndarray arms
  #^ (get Mapping #(int Rewriting)) rewritings
  #^ bool overruled

  (defn #^ Node tree [self]
    "Return the tree of the choices. Each leaf's :from lists the inputs that offer it."
    (map-leaves (fn [end] (get self.nodes end.action)) self.cells.numbers.root :reduce True)))


(defclass Cell [NamedTuple]
  "A leaf of the Super Tree within one zone, with the input that wins that zone and how each arm stands."
  #^ Box box
  #^ int place
  #^ int winner
  #^ float share
  #^ (get list float) quality
  #^ (get list float) error
  #^ int support)


(defn #^ (get tuple #(Entry (| Rewriting None))) ruling [#^ Contest contest #^ Cell cell #^ int best #^ bool exact
                                                         #^ RuleSet rules]
  "Return the entry that `rules` choose in `cell`, and their trace, unless nothing competes there."
  (setv precedence (list (dict.fromkeys [best cell.winner #* (range (len contest.inputs))]))
        ;; A tie that is certain goes to the simpler choice, and any other to the best input.
        ranked (sorted (entries contest cell.place precedence)
                       :key (fn [entry] #((- (get cell.quality entry.arm)) (and exact (is entry.action SUBTREE))))))
  (when (< (len ranked) 2)
    (return #((if ranked (get ranked 0) (Entry best UNDEFINED #())) None)))
  (setv offered (lfor [arm action sources] ranked
                      #("choice" (get sources 0) action (plain (get cell.quality arm)) (plain (get cell.error arm))))
        facts (Facts contest.space cell.box (next (gfor entry ranked :if (= entry.arm best) (get entry.sources 0)))
                     cell.share cell.support
                     (dfor [choice entry] (zip offered ranked) (repr (cut choice 1 3)) (len entry.sources)))
        done (rewrite rules "select" #("choices" #* offered) facts :check (fn [term] (checked-choices term offered))))
  #((get ranked (.index offered (get done.term 1))) done))


(defn #^ Selection select [#^ Contest contest #^ Sample sample #^ Any bench #^ int best #^ RuleSet rules]
  "Return the choices of `rules` on the evidence of `sample`, where `best` is the best input."
  (setv [zones winners by-action] (zoning contest sample bench best)
        divided (partition contest.space (overlay [zones contest.super-tree.numbers.root]
                                                  (fn [ends] (leaf (lfor end ends end.action)))
                                                  (Meter "Dividing the Super Tree" SMALLER-TREE)))
        [zone-of leaf-of] (np.transpose (lfor end divided.leaves end.action))
        mass (np.bincount (.places divided bench.pool.cases.codes) bench.pool.mass (len zone-of))
        stand (standings sample (.places divided sample.codes) zone-of (get (.labels contest by-action) leaf-of)
                         best bench.exact)
        cells (list (map Cell divided.boxes
                         #* (gfor column [leaf-of (np.take winners zone-of) mass #* stand] (.tolist column))))
        [chosen traces] (zip #* (gfor cell cells (ruling contest cell best bench.exact rules))))
  (Selection divided
             (lfor [entry cell] (zip chosen cells) (entry-node contest entry cell.box (get contest.names cell.winner)))
             (np.array (lfor entry chosen entry.arm))
             (dfor [number done] (enumerate traces) :if done number done)
             (any (gfor [entry cell] (zip chosen cells) (< (get cell.quality entry.arm) (get cell.quality best))))))


(defn #^ Node entry-node [#^ Contest contest #^ Entry entry #^ Box box #^ str winner]
  "Return the tree of `entry` in `box`. The `winner` of its zone gets the credit, if it offers the same."
  (if (is entry.action SUBTREE)
      (trim (. contest inputs [entry.arm] root) contest.space box)
      (leaf entry.action :from (or (sorted entry.sources :key (fn [name] (!= name winner))) None))))
