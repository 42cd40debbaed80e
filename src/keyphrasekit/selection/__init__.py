"""From scored candidates to the result: cut, kind, exclude, vocabulary and diversity."""
