"""The programs that run in a Harbor trial. docs/hubs.md describes them, and `task_export.harbor` writes the tasks."""
