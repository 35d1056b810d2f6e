"""A copy of the user's own folder, with links spliced into its HTML and Markdown."""
