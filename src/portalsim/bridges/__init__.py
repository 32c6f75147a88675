"""portalsim in other frameworks. Each bridge needs its own extra, so nothing here imports one."""
