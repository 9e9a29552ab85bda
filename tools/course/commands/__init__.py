"""One module a command, with `add_arguments(parser)` and `main(args) -> int`."""
