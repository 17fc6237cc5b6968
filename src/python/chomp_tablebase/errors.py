"""The package's exceptions."""


class ChompError(Exception):
    """Any failure: no table there, a table in use, too little memory or disk."""


class BadPosition(ChompError, ValueError):
    """A malformed position, bound or setting, or one past a stated limit."""


class NotInTable(ChompError, LookupError):
    """The table does not hold the answer, or does not yet."""


class DamagedTable(ChompError):
    """The table's files or contents are wrong. The message gives the command that repairs it."""
