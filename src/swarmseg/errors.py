"""The one error that is meant for users."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and is shown as it is."""
