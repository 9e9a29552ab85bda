// editor.h has declared all that this would.
