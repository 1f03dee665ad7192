"""The front ends. Here errors become JSON, an exit code or a logged, empty recall."""
