"""From a session's runs on a server to the cards in a tab.

feed (one per sign-in and session) ── forest ── tree ── journal
  └── viewer (one per tab) ── parts ── card, lines, waits, drawers, placement, context, handoff
"""
