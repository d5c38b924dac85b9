"""Finds, follows, rates and embeds faces. The only package that knows dlib or ONNX."""
