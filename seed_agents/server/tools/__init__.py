"""What the verbs in `protocol.tools` do."""
