verbatim: "{text}"
