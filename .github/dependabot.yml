version: 2
updates:
  # The workflow pins its actions to commits, which would otherwise never move.
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
