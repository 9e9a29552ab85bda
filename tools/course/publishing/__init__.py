"""The same pages in other forms: a web site and a notebook."""
