backend: canned.Canned
reply: It depends.
