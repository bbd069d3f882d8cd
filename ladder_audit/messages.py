"""Messages that name an option: by its keyword in Python, and by its flag on the command line."""

import json

# Keywords whose flag is not simply the keyword with hyphens.
_FLAGS = {"from_table": "--from", "tables": "--table"}


class Message(str):
    """Text as it reads in Python, which also knows how it reads on the command line.

    Build one by adding text to an `option` with `+`. An f-string or `str.join` would keep only the Python wording.

    >>> message = "Give a zone, such as " + option("tz", "Europe/Paris") + "."
    >>> print(message)
    Give a zone, such as tz="Europe/Paris".
    >>> print(with_flags(message))
    Give a zone, such as --tz Europe/Paris.
    """

    command_line: str

    def __new__(cls, python: str, command_line: str) -> "Message":
        message = super().__new__(cls, python)
        message.command_line = command_line
        return message

    def __add__(self, other: str) -> "Message":
        if not isinstance(other, str):  # such as a Polars expression, which then adds itself
            return NotImplemented
        return Message(f"{self}{other}", self.command_line + with_flags(other))

    def __radd__(self, other: str) -> "Message":
        return Message(f"{other}{self}", with_flags(other) + self.command_line)

    def __reduce__(self) -> tuple[type["Message"], tuple[str, str]]:
        return Message, (f"{self}", self.command_line)


def option(keyword: str, value: object = None) -> Message:
    """An option, with the value to give it if there is one: `order="file"`, or `--order file`."""
    flag = _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
    if value is None:
        return Message(f"{keyword}=", flag)
    if value is True:
        return Message(f"{keyword}=True", flag)
    typed = f" {flag} ".join(f"{key}={one}" for key, one in value.items()) if isinstance(value, dict) else value
    return Message(f"{keyword}={json.dumps(value, ensure_ascii=False)}", f"{flag} {typed}")


def message_of(said: str | BaseException) -> str:
    """The message of an error or warning, with both of its wordings."""
    if isinstance(said, str):
        return said
    return said.args[0] if len(said.args) == 1 and isinstance(said.args[0], str) else str(said)


def with_flags(said: str | BaseException) -> str:
    """A message, error or warning as the command line words it. Findings, coverage and JSON always read this way."""
    message = message_of(said)
    return message.command_line if isinstance(message, Message) else message
