"""The errors that hlbench explains to its user, without a traceback."""


class HlbenchError(Exception):
    """A failure with a message that names its cause and its remedy."""


class UsageError(HlbenchError):
    """A system, option or setting was asked for wrongly."""


class DataError(HlbenchError):
    """A file or record can't be used as it is."""


class PluginError(HlbenchError):
    """A plugin failed or broke its contract."""
