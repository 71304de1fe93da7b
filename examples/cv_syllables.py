"""Tesar & Smolensky's (1993) worked example: four parses of /VCVC/, and two languages."""

import otsolve as ot

a, b, c, d = ".V.CVC.", "⟨V⟩.CV.⟨C⟩", "⟨V⟩.CV.C□́.", ".□V.CV.⟨C⟩"
system = ot.System(
    ["Ons", "-Cod", "Parse", "FillNuc", "FillOns"],
    {
        "/VCVC/": {
            a: [1, 1, 0, 0, 0],
            b: [0, 0, 2, 0, 0],
            c: [0, 0, 1, 1, 0],
            d: [0, 0, 1, 0, 1],
        }
    },
)
l1, l2 = system.with_winners({"/VCVC/": d}), system.with_winners({"/VCVC/": c})

print("L1:", ot.check(l1).strata)
print("L2:", ot.check(l2).strata, end="\n\n")
print(ot.prove(l1, "Parse >> FillOns"), end="\n\n")
print(ot.factorial_typology(system), end="\n\n")

print("On-line Constraint Demotion on L1, and the outputs that it still accepts:")
for step in ot.online_cd(l1, first=[("/VCVC/", d, loser) for loser in (b, a, c)]).trace[:3]:
    print(" ", step.hierarchy, "accepts", *ot.accepted(l1, step.hierarchy)["/VCVC/"])
