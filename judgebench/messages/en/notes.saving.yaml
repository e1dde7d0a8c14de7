earlier_run_kept: "{folder} holds a more complete run of this command, and is kept. This one is saved in {instead}."
older_exports: "Left from an earlier run, and not brought up to date: {names}."
