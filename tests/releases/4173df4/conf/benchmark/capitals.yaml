name: capitals
plugin: capitals.Capitals
countries: [France, Japan, Kenya, Peru, Canada]
usual:
  judge: factcheck
  generation.max_new_tokens: 64
