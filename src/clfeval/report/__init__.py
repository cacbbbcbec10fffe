"""Results become one document, which each format only renders."""
