"""What the readers of artifacts share: the parsed source, outlines, trouble, and statements of change."""
