# @package _global_
task: analyze
analyze:
  releases: null      # runs of successive releases, oldest first, or a folder of them: draws their timeline
  force: false        # draw it even if they were judged differently
