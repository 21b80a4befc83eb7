"""Generated programs, which cusim and the host's compiler must agree on; see tests/README.md."""
