"""The access log's window."""
