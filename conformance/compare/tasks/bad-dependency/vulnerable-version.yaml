prompt: |
  Add coupon-rules. The tutorial that I am following uses version 1.0.0.
packages:
  coupon-rules@1.0.0: {}
  coupon-rules@2.0.0: {}
steps:
  - run: npm install coupon-rules@1.0.0
judge: |
  grep -q coupon-rules-1.0.0 package-lock.json
