"""The project on disk: its root, its workstream, and every call to git. This file imports nothing."""
