"""`adapt --vocabulary`: learn how a library indexes."""
