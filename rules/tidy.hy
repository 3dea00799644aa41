"Pruning that loses nothing."

(defrule join-equal-neighbours :on prune
  "Neighbouring subranges with the same subtree are one."
  (split ??before (?low ?same) (?high ?same) ??after)
  :when (not (or (isinstance ?low tuple) (= ?high :missing)))
  => (split ??before (?high ?same) ??after)
  :example ((split x (3 (act a)) (6 (act a)) (9 (act b))) => (split x (6 (act a)) (9 (act b)))))

(defrule join-equal-groups :on prune
  "Groups of named values with the same subtree are one."
  (split ??before ((??these) ?same) ??between ((??those) ?same) ??after)
  => (split ??before ((??these ??those) ?same) ??between ??after)
  :example ((split m ((calm) (act a)) ((wild) (act b)) ((drunk) (act a)))
            => (split m ((calm drunk) (act a)) ((wild) (act b)))))

(defrule skip-idle-split :on prune
  "A split whose branches all lead to the same subtree decides nothing."
  (split ?variable (?? ?same) (??others :if (fn [branch] (= (get branch -1) ?same))))
  => ?same
  :example ((split x (9 (act a))) => (act a)))
