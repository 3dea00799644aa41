"The variable that a column of a decision table tests: declared, or implied by its cells."

(import re
        typing [Any]
        quasiopt.trees.actions [action-order]
        quasiopt.trees.reading [build-variable]
        quasiopt.trees.spaces [USUAL-MISSING-SHARE Space]
        quasiopt.trees.syntax [read-forms]
        quasiopt.trees.variables [KINDS Variable variable]
        quasiopt.tables.cells [folded]
        quasiopt.tables.coding [intended spellings]
        quasiopt.tables.conditions [Condition])

(setv DECLARATION (re.compile (+ r"\(.+\s(" (.join "|" KINDS) r")\s.*\)") re.DOTALL))


(defn #^ bool declaration? [#^ str title]
  "Tell whether the header `title` declares a variable, as (age int 0 120) does."
  (bool (.fullmatch DECLARATION title)))


(defn #^ (| Variable None) column-variable [#^ str title #^ (get list Condition) conditions #^ (| Space None) given]
  "Return the variable of the column `title`: that of the `given` space, its header's, or the one its cells imply."
  (setv declared (when (declaration? title)
                   (build-variable (get (read-forms title) 0)))
        v (if (is given None) declared (variable-called (if declared declared.name title) given)))
  (cond
    (is v None) (implied-variable title conditions)
    v.other (do (setv spelt (spellings v))
                (.listing v (gfor bound (bounds-of conditions) (intended v bound.value spelt))))
    ;; An open int would round 17.5 up, and past the test < 18. Only a header that says :open means that.
    (and v.open (not declared)) (.changed v :open False)
    True v))


(defn #^ Variable variable-called [#^ str name #^ Space space]
  "Return the variable of `space` with this `name`, in any case and spacing."
  (get space (if (in name space) name (next (gfor own space.names :if (= (folded own) (folded name)) own) name))))


(defn #^ list bounds-of [#^ (get list Condition) conditions]
  "Return every comparison in `conditions`."
  (lfor condition conditions choice condition.choices bound choice bound))


(defn #^ bool number? [#^ Any value]
  "Tell whether `value` is a number that a range can hold."
  (and (in (type value) #(int float)) (< (abs value) 1e299)))


(defn #^ (| Variable None) implied-variable [#^ str name #^ (get list Condition) conditions]
  "Return the variable that `conditions` test, if they test any: a real for compared numbers, or else a one-of."
  (setv bounds (bounds-of conditions)
        values (lfor bound bounds :if (is-not bound.value None) bound.value)
        numbers (list (filter number? values))
        operators (sfor bound bounds bound.operator)
        missing (cond
                  (< (len values) (len bounds)) USUAL-MISSING-SHARE
                  (or (in "!=" operators) (any (gfor condition conditions condition.negated))) 0.0
                  True None))
  (cond
    (not bounds) None
    (and numbers (- operators #{"=" "!="}))
      ;; The range only weights volume. A margin gives some to the outer branches.
      (do (setv margin (max 1 (// (- (max numbers) (min numbers)) 4)))
          (variable name "real" #((- (min numbers) margin) (+ (max numbers) margin)) True missing))
    (= (set (map type values)) #{bool}) (variable name "one-of" [False True] False missing)
    ;; A one-of must list a value, even if its rules ask only whether it is null.
    True (variable name "one-of" (sorted (dict.fromkeys (or values ["present"])) :key action-order) False missing True)))


(defn #^ bool counting? [#^ (get list Condition) conditions]
  "Tell whether `conditions` have only whole numbers, and one ends at n where another starts at n + 1."
  (setv bounds (lfor bound (bounds-of conditions) :if (number? bound.value) bound)
        starts (sfor bound bounds :if (in bound.operator #(">=" "=")) bound.value))
  (and (all (gfor bound bounds (and (isinstance bound.value int) (< (abs bound.value) 1e14))))
       (any (gfor bound bounds (and (in bound.operator #("<=" "=")) (in (+ bound.value 1) starts))))))
