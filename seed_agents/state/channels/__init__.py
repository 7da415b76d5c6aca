"""Named agents and their bindings to chat channels."""
