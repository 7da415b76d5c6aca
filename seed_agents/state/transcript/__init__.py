"""From a session on a server to patches for a tab.

feed (one per sign-in and session) ── log ── rows
  └── viewer (one per tab)
"""
