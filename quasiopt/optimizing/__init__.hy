"Phase three: one strategy from the best parts of several."
