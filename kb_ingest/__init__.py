"""Documents in, searchable chunks out: sources, parsers, outline, links, sections, chunks, publish."""
