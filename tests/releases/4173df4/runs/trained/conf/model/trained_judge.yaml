cut: true
defaults:
- reward
label: trained_judge
path: runs/trained/model
