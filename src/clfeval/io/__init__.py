"""Arrays, frames and files become checked label codes, scores and weights."""
