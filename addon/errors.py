"""The errors that a user can act on. Any other exception is a bug in Supple."""


class SuppleError(Exception):
    """Bad input. The message names the object, the cause and the cure, and no cache was touched."""


class BakeFailedError(SuppleError):
    """The input was accepted but the solver did not finish. The frames that it finished are kept."""


class BakeStoppedError(Exception):
    """The caller asked for the bake to stop. The frames that were finished are kept."""
