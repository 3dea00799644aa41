"The REPL, the command line and printing."
