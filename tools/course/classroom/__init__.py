"""Students, their submissions and grades, and the copies of the course that go out."""
