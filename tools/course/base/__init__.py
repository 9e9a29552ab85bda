"""What every other package needs: paths, messages, processes and text files."""
