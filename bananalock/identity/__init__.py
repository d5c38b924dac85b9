"""Who is enrolled, whether a face is one of them, and the encrypted store."""
