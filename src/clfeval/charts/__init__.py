"""Chart records and their two renderers."""
