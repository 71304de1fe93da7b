"""A view words one kind of result as the blocks of a document."""
