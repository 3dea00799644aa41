"Boxes as bit masks, and sets of them as bit sets, so that geometry is a few ANDs.

The points of some boxes cut each variable into cells. A cube has one mask a variable:
bit 0 is the missing value and bit i + 1 is cell i. An ordered variable's cells in one
mask are always neighbours."

(import collections.abc [Callable Iterable Iterator Sequence]
        functools [reduce]
        itertools [accumulate]
        math [prod]
        operator [and_ or_ xor]
        quasiopt.support.limits [Meter]
        quasiopt.trees.spaces [Space]
        quasiopt.trees.spans [MISSING-BIT Box Span bit-positions])

(setv Cube (get tuple #(int ...))
      PRESENT (bnot MISSING-BIT)
      FEW-CUBES 20)


(defn #^ int lowest [#^ int bits]
  "Return the position of the lowest of `bits`."
  (- (.bit-length (& bits (- bits))) 1))


(defn #^ Cube with-mask [#^ Cube cube #^ int axis #^ int mask]
  "Return `cube` with `mask` on `axis`."
  (+ (cut cube axis) #(mask) (cut cube (+ axis 1) None)))


(defn #^ bool cube-within? [#^ Cube inner #^ Cube outer]
  "Tell whether `outer` holds all of `inner`."
  (= (tuple (map and_ inner outer)) inner))


(defclass Remembered [dict]
  "A dict that fills itself by calling `compute` on a new key."
  (defn #^ None __init__ [self #^ Callable compute]
    (setv self.compute compute))
  (defn #^ object __missing__ [self #^ object key]
    (.setdefault self key (self.compute key))))


(defclass Cells []
  "The cells into which the points of `boxes` cut `space`."

  (defn #^ None __init__ [self #^ Space space #^ (get Sequence Box) boxes]
    (setv self.space space
          self.ordered (lfor v space v.ordered)
          self.points (lfor spans (zip space.whole #* boxes)
                            (sorted (sfor span (set spans) :if (< span.low span.high) end (cut span 2) end)))
          self.places (lfor points self.points (dfor [i point] (enumerate points) point i))
          self.whole (.cube self space.whole)))

  (defn #^ Cube cube [self #^ Box box]
    "Return the cube of `box`, whose points must be among the cells'."
    (tuple (gfor [[low high bits] places] (zip box self.places)
                 (if (< low high) (| bits (- (<< 2 (get places high)) (<< 2 (get places low)))) bits))))

  (defn #^ Span span [self #^ int axis #^ int mask]
    "Return the span of `mask`."
    (if (and (get self.ordered axis) (> mask MISSING-BIT))
        (Span (get self.points axis (lowest (>> mask 1))) (get self.points axis (.bit-length (>> mask 1)))
              (& mask MISSING-BIT))
        (Span 0 0 mask)))

  (defn #^ Box box [self #^ Cube cube]
    "Return the box of `cube`."
    (tuple (gfor [axis mask] (enumerate cube) (.span self axis mask))))

  (defn #^ float size [self #^ Cube cube]
    "Return the share of the cells that `cube` holds."
    (prod (gfor [mask whole] (zip cube self.whole) (/ (.bit-count mask) (.bit-count whole)))))

  (defn #^ (get list int) pieces [self #^ int axis #^ int mask #^ int hole]
    "Return the masks that make up `mask` less `hole`."
    (setv rest (& mask (bnot hole))
          under (& rest (- (& (& hole PRESENT) (- (& hole PRESENT))) 1)))
    (list (filter None (if (and (get self.ordered axis) (> under MISSING-BIT)) [under (- rest under)] [rest]))))

  (defn #^ (get Iterator Cube) outside [self #^ Cube cube #^ Cube hole]
    "Yield disjoint cubes that make up `cube` less `hole`, which meets it."
    (for [[axis [mask cover]] (enumerate (zip cube hole))]
      (when (!= (& mask cover) mask)
        (for [piece (.pieces self axis mask cover)]
          (yield (with-mask cube axis piece)))
        (setv cube (with-mask cube axis (& mask cover)))))))


(defclass Axis []
  "One variable's masks in a list of cubes. A query returns a bit set over the cubes."

  (defn #^ None __init__ [self #^ (get Sequence int) masks #^ int whole #^ bool ordered]
    ;; Cell by cell, the cubes that hold it. A cube's bit flips where its mask starts or stops.
    (setv flips (* [0] (+ (.bit-length whole) 1)))
    (for [[i mask] (enumerate masks)
          cell (bit-positions (^ mask (<< mask 1)))]
      (|= (get flips cell) (<< 1 i)))
    (setv self.at (list (accumulate flips xor))
          self.whole whole
          self.ordered ordered
          self.up-to [0 #* (accumulate (cut self.at 1 None) or_)]
          self.on-from (cut (list (accumulate (reversed self.at) or_)) None None -1)
          self.meeters (Remembered self.meeting)
          self.holders (Remembered self.holding)))

  (defn #^ int meeting [self #^ int mask]
    "Return the cubes that have some cell of `mask`."
    (if (and self.ordered (> mask MISSING-BIT))
        (| (& (get self.up-to (- (.bit-length mask) 1)) (get self.on-from (lowest (& mask PRESENT))))
           (if (& mask MISSING-BIT) (get self.at 0) 0))
        (reduce or_ (gfor cell (bit-positions mask) (get self.at cell)) 0)))

  (defn #^ int holding [self #^ int mask]
    "Return the cubes that have every cell of `mask`."
    (if (and self.ordered (> mask MISSING-BIT))
        (& (get self.at (lowest (& mask PRESENT))) (get self.at (- (.bit-length mask) 1))
           (if (& mask MISSING-BIT) (get self.at 0) -1))
        (reduce and_ (gfor cell (bit-positions mask) (get self.at cell))))))


(defclass Shelf []
  "A list of cubes, indexed so that a query returns a bit set over them."

  (defn #^ None __init__ [self #^ Cells cells #^ (get Iterable Cube) cubes]
    (setv self.cells cells
          self.cubes (list cubes)
          self.all (- (<< 1 (len self.cubes)) 1)
          self.shrunk 0
          self.axes (lfor [axis whole] (enumerate cells.whole)
                          (Axis (lfor cube self.cubes (get cube axis)) whole (get cells.ordered axis)))
          self.meeters (lfor axis self.axes axis.meeters)
          self.holders (lfor axis self.axes axis.holders)))

  (defn #^ None shrink [self #^ int i #^ Cube part]
    "Replace cube `i` by a `part` of it. Only `holding` and `covers?` take notice."
    (when (!= part (get self.cubes i))
      (setv (get self.cubes i) part)
      (|= self.shrunk (<< 1 i))))

  (defn #^ int meeting [self #^ Cube cube]
    "Return the cubes that share a cell with `cube`."
    (common self.all self.meeters cube))

  (defn #^ int clear-values [self #^ Cube cube #^ int axis]
    "Return the widest mask that `cube` can have on `axis` and meet none of the cubes."
    (setv whole (get self.cells.whole axis)
          blocking (.meeting self (with-mask cube axis whole)))
    (& whole (bnot (reduce or_ (gfor i (bit-positions blocking) (get self.cubes i axis)) 0))))

  (defn #^ int held-by [self #^ Cube cube]
    "Return the cubes that lie within `cube`."
    (setv found (.meeting self cube))
    (when (< (.bit-count found) FEW-CUBES)
      (return (sum (gfor i (bit-positions found) :if (cube-within? (get self.cubes i) cube) (<< 1 i)))))
    (for [[i [axis mask]] (enumerate (zip self.axes cube))
          piece (.pieces self.cells i axis.whole mask)]
      (&= found (bnot (get axis.meeters piece))))
    found)

  (defn #^ int holding [self #^ Cube cube #^ int among]
    "Return those of the cubes `among` that hold all of `cube`."
    (setv found (common among self.holders cube))
    (if (& found self.shrunk)
        (- found (sum (gfor i (bit-positions (& found self.shrunk))
                            :if (not (cube-within? cube (get self.cubes i)))
                            (<< 1 i))))
        found))

  (defn #^ bool covers? [self #^ Cube cube #^ int among #^ Meter meter]
    "Tell whether the cubes `among` hold all of `cube` together. Earlier cubes are tried first."
    (setv left [cube])
    (while left
      (setv part (.pop left))
      (when (not (.holding self part among))
        (setv first (.holding self (tuple (lfor mask part (& mask (- mask)))) among)
              last (and first (.holding self (tuple (lfor mask part (<< 1 (- (.bit-length mask) 1)))) among)))
        (when (not last)
          (return False))
        (.spend meter)
        (.extend left (.outside self.cells part (get self.cubes (lowest (| first last)))))))
    True))


(defn #^ int common [#^ int found #^ (get Sequence dict) tables #^ (get Iterable int) masks]
  "Return those of `found` that each of `tables` lists under its mask."
  (for [[table mask] (zip tables masks)]
    (&= found (get table mask))
    (when (not found)
      (break)))
  found)
