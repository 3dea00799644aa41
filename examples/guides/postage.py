"""A made-up postage tariff, in cents, and a rewrite that is meant to charge the same."""

SPACE = {"grams": range(1, 20_001), "zone": ["home", "europe", "world"], "express": [False, True]}


def legacy(grams, zone, express):
    step = 0
    for limit in (500, 2000, 10_000):
        step += grams // (limit + 1) > 0
    cents = 350 + 250 * step
    if zone != "home":
        cents *= 2 if zone[0] == "e" else 3
    if express and not (step == 3 and zone == "world"):
        cents += 600
    return cents


def rewrite(grams, zone, express):
    base = 350 if grams <= 500 else 600 if grams < 2000 else 850 if grams <= 10_000 else 1100
    return base * {"home": 1, "europe": 2, "world": 3}[zone] + (600 if express else 0)
