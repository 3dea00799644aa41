"Strategies from black boxes, logs, snapshots and fitted models."
