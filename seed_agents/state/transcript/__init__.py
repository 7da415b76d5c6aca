"""From a session on a server to patches for a tab.

feed (one per sign-in and session) ── log ── rows ── tools (a view for each)
  └── viewer (one per tab, found through `tabs`)
"""
