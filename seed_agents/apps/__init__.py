"""The apps: routes and a frame."""
