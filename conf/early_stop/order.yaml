# Goes on only with the models whose neighbours in the ranking are unsettled.
goal: order
margin: 0.0           # also stop at differences that are shown to be smaller than this
