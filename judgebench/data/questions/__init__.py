"""Questions, references and answers from rows."""
