"Depart from the best input only on evidence. These are the usual rules of quasi-optimize."

(defparam margin 1.5
  "By how many standard errors a choice must lead the best input's.")

(defrule keep-best-input :on select
  "A lead that noise could explain is no reason to leave the best input."
  (choices (choice _ _ ?quality ?error) ??rivals (?kept :as (choice ~best-input _ ?usual _)) ??rest)
  :when (< (- ?quality ?usual) (* margin ?error))
  => (choices ??rivals ?kept ??rest)
  :example (with {best-input "b"}
             (choices (choice a raise 52 3) (choice b call 50 0)) => (choices (choice b call 50 0))))
