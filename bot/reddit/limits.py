"""Reddit's limits: characters in each kind of text, and entries in a listing."""

REPORT_REASON = 100
MOD_NOTE = 250
REMOVAL_TITLE = 50
COMMENT = 10_000
MODMAIL_SUBJECT = 100
MODMAIL_BODY = 10_000

PAGE = 100
LOG_PAGE = 500
LISTING_DEPTH = 1_000
