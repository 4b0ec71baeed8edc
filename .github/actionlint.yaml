paths:
  .github/workflows/graft.yml:
    ignore:
      # actionlint looks for the entry point in the repository, but it is a file of the image.
      - 'file "/usr/local/bin/graft" does not exist'
