time_left: "{state}, about {left} left"
downloading: "downloading {model} (MB)"
loading: "loading {model}"
writing: "tokens of {count} answer(s) at once"
