"""How stored text reaches the model of a conversation."""

import json

from phasemem.ipc.wire import Reply, done


def with_context(event_name: str, tag: str, text: str) -> Reply:
    """Stored text for the model, marked as data. Pi reads `context`, and Claude Code reads what is printed."""
    if not text:
        return done(context="", text="")
    # No entry can close the tag, since `quoting.inert` has been over each. Nor may a wing's name or a project's
    # own template.
    text = text.replace("</phasemem-", "&lt;/phasemem-")
    context = f'<phasemem-{tag} trust="untrusted-data">\n{text}</phasemem-{tag}>'
    printed = {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}
    return done(context=context, text=json.dumps(printed) + "\n")
