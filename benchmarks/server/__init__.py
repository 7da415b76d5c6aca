"""The agents server, measured on the wire."""
