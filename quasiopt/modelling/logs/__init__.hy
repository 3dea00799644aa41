"Growing a tree from rows that were only observed."
