"Regions and their sympy form."
