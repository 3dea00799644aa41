"The Super Tree, voting, simplifying and comparing."
