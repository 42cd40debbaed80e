"""`tag` on a collection: a copy in any format, written so that a stopped run loses nothing."""
