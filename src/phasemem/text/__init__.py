"""Words, stems, quoting and rendering. This file imports nothing, so that the hook path stays light."""
