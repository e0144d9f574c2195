"""Atlas plates and their templates: the model, how it is built, the packaged measurements."""
