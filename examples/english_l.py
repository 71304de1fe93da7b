"""Gradient well-formedness in English light and dark /l/, after Boersma & Hayes (2001).

The tableaux and the ratings are illustrative. They were made up for this example, and none of these
numbers is the paper's. A rating runs from 1 (impossible) to 7 (perfect).
"""

from statistics import mean

import otsolve as ot

constraints = ["L is dark", "Prevocalic L is light", "Pretonic L is light", "Dark L is postvocalic"]
constraints += ["Ident-OO(word)", "Ident-OO(phrase)"]
dark_is_marked_by = {
    "light": ["Prevocalic L is light", "Pretonic L is light", "Dark L is postvocalic"],
    "allow": ["Prevocalic L is light", "Pretonic L is light"],
    "Hayley": ["Prevocalic L is light"],
    "mailer": ["Prevocalic L is light"],
    "mail it": ["Prevocalic L is light"],
    "bell": [],
}
light_is_also_marked_by = {"mailer": ["Ident-OO(word)"], "mail it": constraints[-2:]}
ratings = {  # of the form with light l, and of that with dark l
    "light": (6.8, 1.8),
    "allow": (6.6, 2.9),
    "Hayley": (6.2, 4.9),
    "mailer": (5.3, 5.8),
    "mail it": (3.7, 6.5),
    "bell": (1.6, 6.8),
}

tableaux = {
    word: {
        "l": dict.fromkeys(["L is dark", *light_is_also_marked_by.get(word, [])], 1),
        "ɫ": dict.fromkeys(marks, 1),
    }
    for word, marks in dark_is_marked_by.items()
}
frequencies = {
    word: dict(zip("lɫ", ot.frequencies_from_ratings(pair), strict=True))
    for word, pair in ratings.items()
}
grammar = ot.gla(ot.System(constraints, tableaux, winners=frequencies), steps=2_000_000, seed=1)

predicted = {
    word: ot.ratings_from_frequencies(shares, mean=mean(ratings[word]), floor=1e-4)
    for word, shares in zip(ratings, grammar.predicted, strict=True)
}
print("word       rated l / ɫ    predicted")
for word, (light, dark) in predicted.items():
    print(f"{word:10} {ratings[word][0]:5} / {ratings[word][1]}    {light:5.1f} / {dark:.1f}")
