# Checks each pull request against the team's evidence, and writes a summary on the job's page. The image must have
# tacet and git. The secret TACET_READ_KEY comes from `tacet serve key add --read --tenant acme`, and the variable
# TACET_SERVER is the server's address. The server is sent digests and commit ids, and never a path or any code.
name: evidence
on: pull_request
permissions:
  contents: read
jobs:
  evidence:
    runs-on: ubuntu-latest
    container: registry.example.com/tacet
    steps:
      - uses: actions/checkout@v4
      # In a container the checkout has another owner, and git would refuse it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The checkout holds one commit. tacet needs the pull request's, and the first one, which names the repository.
      - run: |
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --no-tags --unshallow origin "$GITHUB_SHA"
          fi
      # HEAD is a merge that GitHub made. Its first parent is the base branch, and its second the pull request.
      - run: tacet coverage 'HEAD^1..HEAD^2' --check --format markdown --server "$SERVER" >> "$GITHUB_STEP_SUMMARY"
        env:
          SERVER: ${{ vars.TACET_SERVER }}
          TACET_READ_KEY: ${{ secrets.TACET_READ_KEY }}
