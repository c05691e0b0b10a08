"""The library's messages, for someone who has no command line.

A message gives its cause first, and names an option only in a later sentence or clause. That part is taken out, and
the option is named apart, so that a page can offer its own control for it.
"""

import re
from dataclasses import dataclass

# A user's own text is quoted, so it follows neither a space nor a Chinese mark that stands for one.
_OPTION = re.compile(r"(?:^|(?<=[ ，、：（]))--([a-z]+(?:-[a-z]+)*)")
_BETWEEN_PARTS = re.compile(r"(?<=[.?;] )|(?<=[。？；])")
_FULL_STOPS = {";": ".", "；": "。"}


@dataclass(frozen=True)
class Remark:
    detail: str
    options: list[str]  # that could change the outcome, spelled as a request's fields are

    @classmethod
    def of(cls, message: str) -> "Remark":
        cause, *rest = _BETWEEN_PARTS.split(message)
        kept = "".join([cause, *(part for part in rest if not _OPTION.search(part))]).rstrip()
        options = [name.replace("-", "_") for part in rest for name in _OPTION.findall(part)]
        return cls(re.sub("[;；]$", lambda mark: _FULL_STOPS[mark[0]], kept), list(dict.fromkeys(options)))
