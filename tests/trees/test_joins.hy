(import random [Random]
        pickle
        numpy :as np
        pytest
        qo [decide load-strategies read-strategy to-sexp]
        quasiopt.support.limits [Meter]
        quasiopt.trees.joins [canonical join level-form level-join overlay]
        quasiopt.trees.nodes [leaf]
        quasiopt.trees.routing [ROWS-WORTH-COMPILING decide-codes]
        quasiopt.trees.strategies [Strategy]
        quasiopt.trees.walks [leaf-volumes pathways trim]
        quasiopt.trees.writing [strategy-text]
        tests.brute [DATA all-situations random-strategy slow-decide weighted-situations])

(setv seeds (pytest.mark.parametrize "seed" (range 60)))


(defn paired [leaves]
  (leaf (lfor one leaves one.action)))


(defn [seeds] test-every-join-pairs-the-actions [seed]
  (setv rng (Random seed)
        a (random-strategy rng)
        b (random-strategy rng a.space)
        roots [a.root b.root]
        joins [(join a.space roots paired (Meter "test"))
               (level-join a.space roots paired (Meter "test"))
               (overlay roots paired (Meter "test"))])
  (for [situation (all-situations a.space)
        root joins]
    (assert (= (slow-decide (Strategy "j" a.space root) situation)
               #((slow-decide a situation) (slow-decide b situation)))))
  (assert (= (sfor root joins (canonical root a.space)) #{(get joins 0)})))


(defn [seeds] test-the-forms-of-a-tree-share-one-canonical-form [seed]
  (setv s (random-strategy (Random seed) :depth 4)
        levelled (level-form s.root s.space))
  (assert (is (level-form levelled s.space) levelled))
  (assert (is (canonical levelled s.space) (canonical s.root s.space) (canonical (trim s.root s.space) s.space))))


(defn test-the-papers-trees-are-already-in-level-form []
  (for [s (load-strategies (/ DATA "findler-1979.qo"))]
    (assert (is (level-form s.root s.space) s.root))))


(defn [seeds] test-volumes-match-a-count-of-cells [seed]
  (setv s (random-strategy (Random seed) :depth 4))
  (for [[one share] (.items (leaf-volumes s.root s.space))]
    (assert (= (pytest.approx share)
               (sum (gfor [situation weight] (weighted-situations s.space)
                          :if (= (slow-decide s situation) one.action)
                          weight))))
    (assert (= (pytest.approx share)
               (sum (gfor [box other] (pathways s.root s.space) :if (is other one) (.volume s.space box))))))
  (for [[box one] (pathways s.root s.space)]
    (assert (= (decide s (.example s.space box)) one.action))))


(defn [seeds] test-deciding-and-round-trips [seed]
  (setv s (random-strategy (Random seed) :depth 4)
        situations (all-situations s.space)
        expected (lfor situation situations (slow-decide s situation))
        codes (np.array (lfor situation situations (.encode s.space situation)) float))
  (assert (= (lfor situation situations (decide s situation)) expected))
  (assert (= (list (decide-codes s codes)) expected))
  (setv (. s decider router trees [0] rows-seen) ROWS-WORTH-COMPILING)
  (assert (= (list (decide-codes s codes)) expected))
  (assert (= s (read-strategy (strategy-text s)) (read-strategy (to-sexp s)) (pickle.loads (pickle.dumps s)))))
