"""ERC logic: Recursive Constraint Demotion, bases, bounding and volumes."""
