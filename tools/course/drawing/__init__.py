"""The pictures of `./course show`, from a trace of the emulator."""
