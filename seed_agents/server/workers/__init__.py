"""Several server processes as one service, joined by their Postgres database."""
