"""The lessons, their exercises, and how far the learner has got."""
