"""Who is enrolled, whether a face is theirs, and whether it is accepted. It uses no Qt and no desktop."""
