"""The BIP-39 test phrase, and the account that Seed's apps derive from it."""

WORDS = " ".join(["abandon"] * 11 + ["about"])
ACCOUNT_ID = "z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f"
