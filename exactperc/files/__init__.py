"""Reading tables and JSON, and writing files atomically."""
