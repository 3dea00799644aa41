"Code, tables, pictures and reports out."
