"""The states of each component. A module has one function for each of its pages."""
