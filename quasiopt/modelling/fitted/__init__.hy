"Fitted tree models from other libraries, read into one plain form."
