"What each command takes, and its help."

(import argparse [Action ArgumentParser ArgumentTypeError RawDescriptionHelpFormatter]
        typing [Any NamedTuple])


(defclass Source [str]
  "An argument that may name a file to read, which no output may then replace.")


(defn #^ int whole [#^ str text]
  "Return the count that `text` spells, such as 5000, 5,000 or 1e6."
  (setv number (float (.replace text "," "")))
  (when (not (and (>= number 0) (.is-integer number)))
    (raise (ArgumentTypeError f"{text !r} is not a whole number, 0 or more")))
  (int number))


(defn #^ dict option [#^ str metavar #^ str help #^ Any #** more]
  "Return the settings of an argument that takes a value."
  (dict :metavar metavar :help help #** more))


(defn #^ dict flag [#^ str help]
  "Return the settings of an option that is on or absent."
  (dict :action "store_const" :const True :help help))


;; An option has the name of the keyword that it passes. What follows a # only tells two uses apart.
(setv ARGUMENTS
  {"box" (option "FILE:FUNCTION" "the black box: a function of a situation, in a .py or .hy file" :type Source)
   "table" (option "TABLE" "the log: one decision a row" :type Source)
   "strategy" (option "STRATEGY" "the strategy" :type Source)
   "strategies" (option "STRATEGY" "the strategies; a .qo file gives all that it holds" :type Source :nargs "+")
   "subject" (option "STRATEGY|TABLE" "a strategy, or with --quality a table of outcomes" :type Source)
   "situation" (option "NAME=VALUE|TABLE" "one situation, where NAME= is missing, or a table of them"
                       :type Source :nargs "*")
   "output#export" (option "FILE" "the files to write" :nargs "*")
   "name#demo" (dict :nargs "?" :default "diamonds" :choices ["diamonds" "poker"] :help "which demo")
   "--var" (option "NAME=RANGE"
                   (+ "a variable; give one for each: n=0..9 (whole), x=0.0..1.0 (real), mood=calm,wild "
                                   "or 'seat=early<late' (ordered). End with ? if it may be missing")
                   :action "append")
   "--space" (option "SOURCE" (+ "the variables, from a .qo file, a table or FILE:NAME "
                                 "(default: SPACE in the function's file)") :type Source)
   "--design" (dict :choices ["exhaustive" "chop" "adaptive"]
                    :help "how to choose the queries (default: by the size of the space)")
   "--budget" (option "N" "the most calls to make of your function" :type whole)
   "--resolution" (option "STEP" "the finest step of a real variable" :type float)
   "--tolerance" (option "T" "numeric actions this close count as alike" :type float)
   "--random" (flag "the function may answer differently each time")
   "--random#observe" (flag "give each leaf the mix of its actions, not only the commonest")
   "--workers" (option "N" "call the function from this many processes" :type whole)
   "--journal" (option "FILE" "keep each answer here, so that a stopped run resumes")
   "--situations" (option "TABLE" "weight situations as in this table, not by volume" :type Source)
   "--action" (option "COLUMN" "the column of actions; repeat for several (default: action, or the last)"
                      :action "append")
   "--action#credit" (option "COLUMN" "the column of what was done")
   "--allowed" (flag "rows with the same situation list the actions permitted there")
   "--variables" (option "COLUMN" "the columns to decide by (default: all the others)" :nargs "+")
   "--rules" (option "RULES" "a rule set's name, or a rule file, which is run as a program" :type Source)
   "--vote" (flag "make the exact majority strategy instead")
   "--critic" (option "FILE:FUNCTION" "a function of a situation and an action that gives its quality" :type Source)
   "--optimal" (flag "search for the smallest tree, which can take long")
   "--max-leaves" (option "N" "keep at most N leaves, and report what that loses" :type whole)
   "--quality" (option "COLUMN" "the column of outcomes, higher for better; repeat for several goals"
                       :action "append")
   "--episode" (option "COLUMN" "the column that groups rows whose outcome is shared")
   "--strategy" (option "STRATEGY" "the strategy that a table's outcomes came from" :type Source)
   "--boundaries" (dict :nargs 2 :type float :metavar #("B" "G")
                        :help "bad is under B and good over G (default: learnt)")
   "--max-terms" (option "N" "the most terms in a formula" :type whole)
   "--max-comparisons" (option "N" "the most comparisons in a formula" :type whole)
   "--outcomes" (option "TABLE" "judge by a table with a column of outcomes for each strategy" :type Source)
   "--formulas" (flag "show where each action is taken, instead of the tree")
   "--map" (dict :nargs "*" :metavar "VARIABLE" :help "with -o, draw a map of two variables instead of the tree")
   "--colour" (dict :choices ["action" "quality" "from"] :help "what the map shows (default: action)")
   "--at" (option "NAME=VALUE" "fix another variable of the map; repeat for several" :action "append")
   "--format" (option "SUFFIX" "print this format, such as sql, instead of writing a file")
   "--name" (option "NAME" "the name of the result")
   "--seed" (option "N" "the seed of all random choices (default: 0)" :type whole)
   "-o --output" (option "FILE"
                         "write the strategy as .qo, .py, .sql, .csv, .json, .dot, .tex or .svg; repeat for several"
                         :action "append")
   "-o --output#decide" (option "FILE" "write the table with its actions as .csv or .tsv" :action "append")
   "-o --output#show" (option "FILE" "draw it in an .svg or .png file" :action "append")
   "--report" (option "FILE.html" "write a self-contained page about the run")
   "--json" (flag "print the result as JSON")
   "--limit-nodes" (option "N" "the most nodes that one step may make (default: 2,000,000)" :type whole
                           :dest "nodes")
   "--limit-seconds" (option "S" "the longest that the command may take (default: 600 a step)" :type float :dest "seconds")
   "--separator" (option "CHAR" "what stands between cells")
   "--decimal" (dict :choices ["." ","] :metavar "MARK" :help "the decimal mark, . or ,")
   "--encoding" (option "NAME" "such as latin-1 or utf-16 (default: utf-8)")
   "--skip" (option "N" "how many filled rows stand above the header" :type whole)
   "--sheet" (option "NAME" "the sheet of a workbook")
   "--hit" (dict :choices ["unique" "first"] :help "with first, the first rule of a decision table that fits wins")
   "--gaps" (flag "a decision table may leave situations with no action")})

(setv TABLE-OPTIONS ["separator" "decimal" "encoding" "skip" "sheet"]
      RULE-OPTIONS ["hit" "gaps"]
      EVERYWHERE ["--json" "--limit-nodes" "--limit-seconds"]
      MAKING ["--name" "-o --output" "--report"])


(defclass Command [NamedTuple]
  "A line of help, the `ARGUMENTS` taken, and examples."
  #^ str summary
  #^ list arguments
  #^ list examples)


(setv COMMANDS
  {"probe" (Command "model a function by calling it"
                    ["box" "--var" "--space" "--design" "--budget" "--resolution" "--tolerance" "--random"
                     "--workers" "--journal" "--situations" "--seed" #* MAKING]
                    ["legacy.py:price --var weight=0..70 --var zone=home,abroad -o legacy.qo"])
   "observe" (Command "model a log of decisions"
                      ["table" "--action" "--variables" "--allowed" "--random#observe" "--var" "--space"
                       "--max-leaves" "--seed" #* MAKING]
                      ["hands.csv --action move -o rival.qo --report rival.html"])
   "merge" (Command "join strategies into a Super Tree, or by vote"
                    ["strategies" "--rules" "--vote" "--critic" "--situations" "--seed" #* MAKING]
                    ["a.qo b.qo c.qo -o merged.qo" "forest.qo --vote -o majority.qo"])
   "simplify" (Command "say the same in fewer leaves"
                       ["strategy" "--optimal" "--max-leaves" "--situations" "--seed" #* MAKING]
                       ["big.qo -o small.qo" "big.qo --max-leaves 12 -o summary.svg"])
   "credit" (Command "find where a strategy is good and where it is bad"
                     ["subject" "--critic" "--quality" "--strategy" "--action#credit" "--episode" "--variables"
                      "--situations" "--var" "--space" "--budget" "--tolerance" "--boundaries" "--max-terms"
                      "--max-comparisons" "--rules" "--seed" "--report"]
                     ["policy.qo --critic judge.py:profit" "outcomes.csv --quality profit"])
   "optimize" (Command "combine the best parts of several strategies"
                       ["strategies" "--critic" "--outcomes" "--situations" "--var" "--space" "--budget" "--rules"
                        "--seed" #* MAKING]
                       ["old.qo new.qo --critic judge.py:profit -o best.qo"])
   "compare" (Command "show where two strategies differ; the exit code is 1 if they do"
                      ["strategies" "--situations" "--report"]
                      ["legacy.qo rewrite.qo" "team.qo:A team.qo:B --json"])
   "decide" (Command "give the action in one situation, or in each row of a table"
                     ["strategy" "situation" "-o --output#decide"]
                     ["legacy.qo weight=12 zone=home" "legacy.qo parcels.csv -o priced.csv"])
   "show" (Command "print or draw a strategy"
                   ["strategies" "--formulas" "--map" "--colour" "--at" "-o --output#show" "--report"]
                   ["legacy.qo --formulas" "legacy.qo --map weight zone -o map.svg"])
   "export" (Command "write a strategy as code, a table, data or formulas"
                     ["strategy" "output#export" "--format"]
                     ["legacy.qo price.py price.sql" "rules.xlsx --format sql"])})

(setv ABOUT "Model strategies as trees, merge them, find where each is good or bad, and combine the best parts.
With no command, start the REPL."
      SOURCES "A STRATEGY is FILE.qo or FILE.qo:NAME; a decision table; a saved XGBoost or LightGBM
model; or FILE.py:NAME, for a strategy or a fitted model in a program."
      EXIT-CODES "Exit codes: 0 done, 1 strategies differ, 2 bad input, 3 a limit was reached, 4 a fault, 130 stopped.")


(defclass ShowVersion [Action]
  "Looks the version up only when it is asked for."
  (defn #^ None __call__ [self #^ ArgumentParser parser #^ Any #* _rest]  ; type: ignore[override]
    (print "qo" (hy.I.importlib/metadata.version "quasi-optimizer"))
    (.exit parser)))


(defn #^ None add-arguments [#^ Any parser #^ list keys]
  "Give `parser` the `ARGUMENTS` under these `keys`."
  (for [key keys]
    (.add-argument parser #* (.split (get (.partition key "#") 0)) #** (get ARGUMENTS key))))


(defn #^ ArgumentParser command-parser [#^ str name]
  "Return the parser of the command `name`."
  (setv command (get COMMANDS name)
        positional (gfor key command.arguments :if (not (.startswith key "-")) (usage key))
        parser (ArgumentParser :prog f"qo {name}" :formatter-class RawDescriptionHelpFormatter :allow-abbrev False
                               :usage f"qo {name} {(.join " " positional)} [options]"
                               :description (+ (.upper (get command.summary 0)) (cut command.summary 1 None) ".")
                               :epilog (.join "\n" ["examples:"
                                                    #* (gfor example command.examples f"  qo {name} {example}")
                                                    #* (if (in name ["probe" "observe"]) [] ["" SOURCES])])))
  (add-arguments parser [#* command.arguments #* EVERYWHERE])
  (add-arguments (.add-argument-group parser "if a table's file leaves it open")
                 (lfor key [#* TABLE-OPTIONS #* RULE-OPTIONS] f"--{key}"))
  (.set-defaults parser :command name)
  parser)


(defn #^ str usage [#^ str key]
  "Return a positional argument as a line of usage shows it."
  (setv settings (get ARGUMENTS key))
  (+ (get settings "metavar") (if (in "nargs" settings) "..." "")))


(defn #^ Any parsed [#^ (get list str) words]
  "Return the command and arguments that `words` spell. For help, or bad usage, exit."
  (when (in (get words 0) COMMANDS)
    (return (.parse-intermixed-args (command-parser (get words 0)) (cut words 1 None))))
  (setv parser (ArgumentParser :prog "qo" :description ABOUT :formatter-class RawDescriptionHelpFormatter
                               :epilog f"Run qo COMMAND --help for its options.\n{EXIT-CODES}")
        commands (.add-subparsers parser :dest "command" :metavar "COMMAND" :required True))
  (.add-argument parser "--version" :action ShowVersion :nargs 0 :help "print the version and exit")
  (for [[name command] (.items COMMANDS)]
    (.add-parser commands name :help command.summary))
  (add-arguments (.add-parser commands "demo" :help "watch a whole run") ["name#demo" "--seed"])
  (.parse-args parser words))
