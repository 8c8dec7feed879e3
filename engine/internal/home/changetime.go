package home

import "time"

// SettleTime is longer than any file system's tick. A file younger than this can
// change again without its [ChangeTime] showing it.
const SettleTime = 2 * time.Second
