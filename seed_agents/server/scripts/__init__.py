"""Orchestration scripts: JavaScript that a model writes, run in a child process against a journal."""
