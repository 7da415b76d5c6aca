"""The HTTP and WebSocket API: who is asking, what they may do, and one handler for each action."""
