"""The query functions as tools for assistants, over the Model Context Protocol."""
