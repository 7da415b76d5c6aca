"""Where a browser signs in and out."""

LINK = "/auth/link"
STATUS = "/auth/status"
NEW_WORDS = "/auth/new-words"
WORDS = "/auth/words"
KEY_FILE = "/auth/key-file"
SIGN_OUT = "/auth/sign-out"
