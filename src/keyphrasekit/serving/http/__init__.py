"""`keyphrasekit serve`: an HTTP server around taggers."""
