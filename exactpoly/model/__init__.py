"""What the user states: losses, links, problems, and their files."""
