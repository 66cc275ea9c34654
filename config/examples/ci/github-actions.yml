# A job whose evidence outlives its runner. The image must have tacet and the agent's client, and the key must come
# from `tacet serve key add --tenant acme --actor ci --ephemeral`. The secret TACET_LINK_KEY holds the content of the
# team's link key file: without it, `who` and `coverage` cannot search what the job changed.
name: agent
on: workflow_dispatch
jobs:
  agent:
    runs-on: ubuntu-latest
    container: registry.example.com/agent-with-tacet
    env:
      TACET_TENANT_ID: acme
      TACET_INGEST_URL: https://evidence.example.com/api/ingest
      TACET_INGEST_KEY: ${{ secrets.TACET_INGEST_KEY }}
      TACET_WITNESS_VKEY: ${{ vars.TACET_WITNESS_VKEY }}
    steps:
      - uses: actions/checkout@v4
      # In a container the checkout has another owner, and git would refuse it to the agent and to tacet's scan.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: |
          (umask 077 && printf '%s\n' "$LINK_KEY" > "$RUNNER_TEMP/link.key")
          echo "TACET_LINK_KEY_FILE=$RUNNER_TEMP/link.key" >> "$GITHUB_ENV"
        env:
          LINK_KEY: ${{ secrets.TACET_LINK_KEY }}
      - run: tacet install
      # Without these, nobody is there to approve an edit or a command. Name your own test command.
      - run: claude -p "Fix the failing tests" --permission-mode acceptEdits --allowedTools "Bash(make test)"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - run: tacet flush --timeout 60
        if: always()
