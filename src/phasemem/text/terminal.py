"""Keep stored text from steering a terminal. The hook path loads this."""

#: The control characters but tab and line feed, and those that reverse the direction of text.
_CONTROLS = (*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SPELLED = {code: f"\\u{code:04x}" for code in _CONTROLS}


def for_terminal(text: str) -> str:
    """With each control character spelled out. It is spelled as JSON does, so JSON stays valid and equal."""
    return text if text.replace("\n", "").isprintable() else text.translate(_SPELLED)
