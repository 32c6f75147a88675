"""One agent meets one instance."""
