name: holostore
version: 0.1.0
description: "Offline memory in one SQLite file: recall by meaning, trust, conflicts and history."
hooks:
  - on_memory_write
  - on_pre_compress
  - on_session_end
