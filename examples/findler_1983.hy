"The walk-through of Findler and McCall (1983), section 4. Run it with: hy examples/findler_1983.hy"

(import pathlib [Path]
        qo [assign-credit load-strategy meta-strategy])

(setv sample (load-strategy (/ (. (Path __file__) parent) "data" "findler-1983.qo"))
      credit (assign-credit sample :tolerance 2))

(print credit)

(print "\nTable 2: the components and their characteristic features")
(for [component credit.components]
  (print f"  {component.name :<9} situations {(str (list component.pathways)) :<17} {(. component (view) text)}"))

(print "\nTable 3: the contrasting feature of bad and good, in negative terms")
;; (contrast credit.bad credit.good :terms "negative") gives the same as a sympy Boolean.
(print " " (. (& (.view credit.bad) (.view credit.good)) text))

(print "\nTask (v): a player who can shift x2 by up to 10")
(print (meta-strategy credit {"x2" 10}))
