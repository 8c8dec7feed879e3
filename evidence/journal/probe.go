package journal

// ProbeSession starts the session id of the calls that "uah doctor" puts to a hook. They are judged, and never run.
const ProbeSession = "uah-doctor-"
