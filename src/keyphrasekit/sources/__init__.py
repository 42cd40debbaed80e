"""The sources of candidates. Each proposes phrases, with its evidence."""
