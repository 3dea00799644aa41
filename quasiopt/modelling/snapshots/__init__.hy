"Following a learning strategy through its snapshots."
