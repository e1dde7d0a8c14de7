defaults: [python]
function: bot:v1
# The function sends text nowhere, and costs nothing.
sends_to: []
price: {input: 0, output: 0}
