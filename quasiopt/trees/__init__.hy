"Spaces, nodes, the .qo format, deciding and complexity."
