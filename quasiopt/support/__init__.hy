"What every layer needs: errors, limits, files, progress and reports."
