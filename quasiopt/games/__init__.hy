"Arenas and draw poker."
