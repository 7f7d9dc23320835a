"""Whether the hooks that follow a tool's use will speak in a checkout, and if not, the remedy."""

from phasemem.checkout.project import Project
from phasemem.checkout.repository import Repository
from phasemem.hosts import agreement, bundles
from phasemem.hosts.changes import Changes
from phasemem.hosts.table import CONVERSATION_HOSTS

#: A bundle that has these hooks names their points.
_POINT = b"tool:read"


def hosts_serving(project: Project) -> list[Changes]:
    """An install of each host that has one here, in the main checkout or for all projects."""
    main = Project(Repository(project).path)
    serving = []
    for host in CONVERSATION_HOSTS:
        installs = [
            Changes(host, project, is_global=False, dry_run=True),
            Changes(host, main, is_global=False, dry_run=True),
            Changes(host, project, is_global=True, dry_run=True),
        ]
        serving += [install for install in installs if install.receipt.path.exists()][:1]
    return serving


def faults(project: Project) -> list[str]:
    found = []
    for install in hosts_serving(project):
        if not any(_POINT in path.read_bytes() for path in bundles.files_below(install.bundle_folder)):
            command = f"phasemem install {install.host}"
            if install.is_global:
                command += " --global"
            found.append(f"an earlier phasemem was installed, with no recall on a read or an error; run {command}")
    if not found and not agreement.is_given(project):
        found.append("recall on a read or an error needs your own word in this repository; run phasemem init")
    return found
