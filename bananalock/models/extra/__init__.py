"""SFace, YuNet and the MiniFASNet pair, which the user downloads.

`files` and `install` import no vision library, so any process may use them. `loading` runs the models.
"""
