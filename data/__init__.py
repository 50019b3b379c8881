"""The bundled data sets, installed as `lmteach.data`."""
