"Strategies, merges and rule sets as SVG."
