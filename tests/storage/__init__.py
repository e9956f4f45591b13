"""A real service on a real disk that can be filled, and a plain model of what must survive on it."""
