"""Files on disk and on the Hub: atomic writes, configs, journals, downloads and uploads."""
