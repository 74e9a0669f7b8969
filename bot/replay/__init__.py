"""Shadow evaluation of an exported log, through the same pipeline as the live bot."""
