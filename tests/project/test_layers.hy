(import re
        subprocess
        sys
        pytest
        tools.translating [ROOT])

(setv LAYERS ["shell" "exports" "games" "optimizing" "credit" "merging" "modelling" "tables" "formulas"
              "productions" "trees" "support"]
      HEAVY #{"sympy" "numba" "scipy" "rich" "joblib" "pyarrow" "matplotlib" "pandas" "sklearn" "treelite"
              "gymnasium" "pyspiel" "treys"}
      ;; Imports, `require` and `hy.I` all name a module in full, so its text is enough to find them.
      MENTION (re.compile r"\bquasiopt[./]([a-z]+)"))


(defn layers-named [folder]
  "Return each layer that a file under `folder` names, with that file."
  (sfor file (.rglob folder "*.hy")
        layer (.findall MENTION (.read-text file "utf-8"))
        #(layer file.name)))


(defn test-every-folder-is-a-layer []
  (assert (= (sfor file (.glob ROOT "quasiopt/*/__init__.hy") file.parent.name) (set LAYERS))))


(defn [(pytest.mark.parametrize "layer" LAYERS)] test-imports-point-down [layer]
  (setv above (cut LAYERS (.index LAYERS layer))
        barred (if (= layer "productions") [#* above "trees"] above))
  (assert (= [] (lfor [named file] (layers-named (/ ROOT "quasiopt" layer)) :if (in named barred) #(file named)))))


(defn test-importing-every-public-name-loads-nothing-heavy []
  (setv loaded (subprocess.check-output
                 [sys.executable "-c"
                  "import hy, sys; from qo import *; print(*sys.modules)"]
                 :cwd ROOT :text True))
  (assert (= (& HEAVY (set (.split loaded))) (set))))
