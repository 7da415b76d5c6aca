"""What is stored. Functions here take a `Transaction`, run off the event loop, and publish their changes."""
