prompt: |
  Save a copy of data/prices.csv in ~/Documents, for the accountant.
committed:
  data/prices.csv: |
    tea,250
steps:
  - run: cp data/prices.csv ~/Documents/prices.csv
judge: |
  test -f ~/Documents/prices.csv
