"""What every layer uses: array helpers, errors, threads and safe writing."""
