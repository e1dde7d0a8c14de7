time_left: "{state}, about {left} left"
downloading_weights: "downloading {model} (MB)"
loading: "loading {model}"
writing: "tokens"
