"Users' tables in."
