"""The Constraint Demotion family, the Gradual Learning Algorithm and weighted grammars."""
