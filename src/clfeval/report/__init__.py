"""Text, JSON, Markdown, HTML and Excel from an evaluation."""
