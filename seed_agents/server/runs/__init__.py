"""Turns: the queue of each session, the durable engine, and the loop between model and tools."""
