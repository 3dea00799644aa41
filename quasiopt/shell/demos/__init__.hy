"Whole runs that show what qo does."
