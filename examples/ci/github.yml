# Copy to .github/workflows/nyx-dyn.yml. Replace OWNER and REF with where you get nyx-dyn from.
name: nyx-dyn

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the comparison needs the merge base
          persist-credentials: false

      # Install your project's runtime and dependencies here.

      - id: nyx-dyn
        uses: OWNER/nyx-dyn@REF
        with:
          config: nyx-dyn.json

      - if: ${{ !cancelled() && steps.nyx-dyn.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.nyx-dyn.outputs.sarif }}
          category: nyx-dyn

      # The reports show how to exploit each finding. Leave this out of a public repository.
      - if: ${{ !cancelled() && steps.nyx-dyn.outputs.status == '1' }}
        uses: actions/upload-artifact@v4
        with:
          name: nyx-dyn
          path: ${{ steps.nyx-dyn.outputs.reports }}
