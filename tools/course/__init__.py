"""The ./course command. cli.py holds the table of commands, and each has a module."""
