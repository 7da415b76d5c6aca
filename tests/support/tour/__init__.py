"""A walk through every screen, for the accessibility test and for `make screenshots`.

`world` fills a product with agents and chats, `stops` lists what to see, and `guide` goes there.
"""
