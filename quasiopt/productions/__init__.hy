"The pattern matcher, rule sets and traces. It knows nothing of trees."
