# @package _global_
task: explain
