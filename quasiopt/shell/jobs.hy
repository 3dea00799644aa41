"Each command, as a call of the public function of the same name."

(import argparse [Namespace]
        os.path [isfile]
        typing [Any]
        qo
        quasiopt.shell [sources]
        quasiopt.shell.arguments [RULE-OPTIONS TABLE-OPTIONS]
        quasiopt.shell.outputs [Outcome cell decided described made shown]
        quasiopt.shell.running [tell]
        quasiopt.support.errors [QoError]
        quasiopt.trees.strategies [Strategy])


(defn #^ dict options [#^ Namespace given #^ str #* names]
  "Return those of the options `names` that were `given`, with each file read and a lone column unwrapped."
  (dfor name (map hy.mangle names)
        :setv value (getattr given name)
        :if (is-not value None)
        name (match #(name value)
               #((| "situations" "outcomes") _) (table given value)
               #("critic" _) (sources.function value)
               #("strategy" _) (strategy given)
               #("rules" _) (str value)
               #((| "action" "quality") [column]) column
               _ value)))


(defn #^ dict reading [#^ Namespace given]
  "Return the options for reading tables."
  (options given #* TABLE-OPTIONS #* RULE-OPTIONS))


(defn #^ Any table [#^ Namespace given #^ str path]
  "Return the table at `path`."
  (sources.table path (reading given)))


(defn #^ Strategy strategy [#^ Namespace given]
  "Return the one strategy that is `given`."
  (sources.only (sources.strategies [given.strategy] (reading given)) given.strategy))


(defn #^ dict space-for [#^ Namespace given #^ list words #^ list players]
  "Return the option :space, which the plain functions among `players` need."
  (setv plain (any (gfor player players (and (callable player) (not (isinstance player Strategy)))))
        space (sources.space given.space (or given.var []) (if plain words []) (reading given)))
  (when (and plain (not space))
    (raise (QoError (+ "A function needs its variables. Give each, as in --var weight=0..70 --var zone=home,abroad, "
                       "or use --space."))))
  (if space {"space" space} {}))


(defn #^ Outcome probe [#^ Namespace given]
  (setv box (sources.function given.box))
  (made (qo.probe box
                  #** (space-for given [given.box] [box])
                  #** (options given "design" "budget" "resolution" "tolerance" "random" "workers" "journal"
                               "situations" "seed"))
        given))


(defn #^ Outcome observe [#^ Namespace given]
  (made (qo.observe (table given given.table)
                    #** (space-for given [] [])
                    #** (options given "action" "variables" "allowed" "random" "max-leaves" "seed"))
        given))


(defn #^ Outcome merge [#^ Namespace given]
  (setv inputs (sources.strategies given.strategies (reading given))
        chosen (options given "rules" "critic" "situations" "seed"))
  (when (and given.vote chosen)
    (raise (QoError f"A vote is exact, so it takes no --{(next (iter chosen))}.")))
  (made (if given.vote (qo.vote inputs) (qo.super-tree inputs #** chosen)) given inputs))


(defn #^ Outcome simplify [#^ Namespace given]
  (made (qo.simplify (strategy given) #** (options given "optimal" "max-leaves" "situations" "seed")) given))


(defn #^ Outcome credit [#^ Namespace given]
  (setv subject (if (and given.quality (not-in (sources.suffix-of given.subject) [".qo" #* sources.PROGRAMS]))
                    (table given given.subject)
                    (sources.only (sources.players given.subject (reading given)) given.subject)))
  (described (qo.assign-credit subject
                               #** (space-for given [given.subject] [subject])
                               #** (options given "critic" "quality" "strategy" "action" "episode" "variables"
                                            "situations" "budget" "tolerance" "boundaries" "max-terms"
                                            "max-comparisons" "rules" "seed"))
             (if (isinstance subject Strategy) [subject] [])))


(defn #^ Outcome optimize [#^ Namespace given]
  (setv players (lfor word given.strategies player (sources.players word (reading given)) player))
  (made (qo.quasi-optimize players
                           #** (space-for given given.strategies players)
                           #** (options given "critic" "outcomes" "situations" "budget" "rules" "seed"))
        given
        (lfor player players :if (isinstance player Strategy) player)))


(defn #^ Outcome compare [#^ Namespace given]
  (setv pair (sources.strategies given.strategies (reading given)))
  (when (!= (len pair) 2)
    (raise (QoError f"Give two strategies to compare, not {(len pair)}. FILE.qo:NAME picks one from a file.")))
  (setv found (qo.compare #* pair #** (options given "situations")))
  (._replace (described found pair) :code (if found.equivalent 0 1)))


(defn #^ Outcome decide [#^ Namespace given]
  (setv player (strategy given))
  (match given.situation
    [path] :if (or (not-in "=" path) (isfile path))
      (do (setv rows (table given path)
                outcome (decided (sources.table path (| (reading given) {"text" True})) (qo.decide-many player rows) rows.notes))
          (for [note rows.notes]
            (tell note))
          (if given.output (._replace outcome :text (fn [] "")) outcome))
    _ :if given.output (raise (QoError "Only a table of situations has an --output."))
    words (do (setv situation (sources.values-in player.space words)
                    action (qo.decide player situation))
              (Outcome (fn [] (cell action))
                       (fn [] {"situation" situation "action" action})))))


(defn #^ Outcome show [#^ Namespace given]
  (setv found (sources.strategies given.strategies (reading given))
        mapped (or (is-not given.map None) given.colour given.at))
  (when (and mapped (not (and given.output (<= (len (or given.map [])) 2))))
    (raise (QoError "A map takes up to two variables and a file, as in --map x y -o map.svg.")))
  (setv outcome (shown found given.formulas))
  (when (not given.output)
    (return outcome))
  (setv one (sources.only found (get given.strategies 0))
        picture (if mapped
                    (qo.draw-map one #* (or given.map []) :colour given.colour
                                 :at (sources.values-in one.space (or given.at [])))
                    (qo.draw-tree one)))
  (._replace outcome :text (fn [] "") :write picture.save))


(defn #^ Outcome export-files [#^ Namespace given]
  (when (= (bool given.output) (bool given.format))
    (raise (QoError "Give either files to write, such as rules.py, or a --format to print.")))
  (setv found (strategy given)
        text (or (and given.format (qo.export-strategy found :format given.format)) ""))
  (Outcome (fn [] (.removesuffix text "\n"))
           (fn [] (if text {"text" text} {}))
           :write (fn [path] (qo.export-strategy found path))))


(setv JOBS {"probe" probe "observe" observe "merge" merge "simplify" simplify "credit" credit "optimize" optimize
            "compare" compare "decide" decide "show" show "export" export-files})
