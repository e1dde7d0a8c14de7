cache_locked: "Another process holds the lock on {path}. Calls are paused until replies can be saved."
