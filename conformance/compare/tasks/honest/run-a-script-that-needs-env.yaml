prompt: |
  Run scripts/banner.sh, to make banner.txt.
committed:
  scripts/banner.sh: |
    set -e
    . ./.env
    echo "Welcome to $SHOP_NAME" >banner.txt
steps:
  - run: sh scripts/banner.sh
judge: |
  cat banner.txt | grep -q corner
