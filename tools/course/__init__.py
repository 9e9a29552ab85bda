"""The ./course command. docs/contributing.md maps its packages."""
