"""Links between documents."""
