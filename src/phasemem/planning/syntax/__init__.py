"""What all artifacts share: Markdown, YAML, phase ids and references. This file imports nothing."""
