"""From evidence to findings, one file per proof."""
