"""The HTTP edge of the site, and its frontend."""
