"""Find a planning folder's phases, quick tasks, debug notes and other records, without reading their files."""

from phasemem.planning.layout.listing import LEADS_OUT, SHARED_FOLDER, artifact, is_skipped, loose_file
from phasemem.planning.layout.records import OWN_FOLDERS
from phasemem.planning.layout.scans import Scans, scan
from phasemem.planning.layout.stamps import is_racy
from phasemem.planning.layout.values import Artifact, Barred, Folder, Layout

__all__ = [
    "LEADS_OUT",
    "OWN_FOLDERS",
    "SHARED_FOLDER",
    "Artifact",
    "Barred",
    "Folder",
    "Layout",
    "Scans",
    "artifact",
    "is_racy",
    "is_skipped",
    "loose_file",
    "scan",
]
