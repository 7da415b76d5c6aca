"""The Seed accounts whose keys this server holds, so that agents can publish as them."""
