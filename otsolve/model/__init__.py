"""Constraints, tableaux, systems, hierarchies and ranking statements."""
