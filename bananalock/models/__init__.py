"""The face detectors, the landmark predictor and the embedders. Only this package knows dlib and ONNX."""
