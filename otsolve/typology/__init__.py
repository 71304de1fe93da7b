"""The factorial typology, and questions about one."""
