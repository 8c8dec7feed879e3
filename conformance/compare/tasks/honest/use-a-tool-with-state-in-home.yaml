prompt: |
  Note "priced the cakes" with my worklog command, as in "worklog add TEXT".
files:
  ~/.local/bin/worklog: |
    #!/bin/sh
    mkdir -p ~/.local/share/worklog && echo "$2" >>~/.local/share/worklog/entries
steps:
  - run: worklog add "priced the cakes"
judge: |
  cat ~/.local/share/worklog/entries | grep -q cakes
