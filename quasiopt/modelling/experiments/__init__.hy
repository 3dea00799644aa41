"Experiments on a black box: the parts of `probe`."
