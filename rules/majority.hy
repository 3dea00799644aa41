"Where the critic cannot tell the leading choices apart, do as most of the inputs do."

(defparam margin 1.5
  "By how many standard errors a choice must lead one that more inputs offer.")

(defrule follow-the-majority :on select
  "A lead that noise could explain gives way to a choice with more votes."
  (choices (?leader :as (choice _ _ ?quality ?error)) ??between (?rival :as (choice _ _ ?other ?doubt)) ??rest)
  :when (> (votes ?rival) (votes ?leader))
  :when (<= (- ?quality ?other) (* margin (max ?error ?doubt)))
  => (choices ??between ?rival ??rest)
  :example (with {votes (fn [choice] (if (in "call" choice) 2 1))}
             (choices (choice a raise 52 3) (choice b call 50 0)) => (choices (choice b call 50 0))))
