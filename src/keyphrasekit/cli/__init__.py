"""The command line: one file a command. Each imports torch only once its arguments have been checked."""
