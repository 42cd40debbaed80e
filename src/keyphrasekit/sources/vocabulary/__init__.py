"""What speaks for the entries of a vocabulary: the text, the meaning, and how a library has indexed before."""
