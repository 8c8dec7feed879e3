CREATE VIEW IF NOT EXISTS calls AS
SELECT seq, payload ->> 'time' AS time, payload ->> 'cycle' AS cycle, payload ->> 'worker' AS worker,
	payload ->> 'runtime' AS runtime, payload ->> 'session' AS session, key AS request,
	payload ->> 'tool' AS tool, payload ->> 'summary' AS summary, payload ->> 'outcome' AS outcome,
	payload ->> '$.decided[0].decision.detail.level' AS level, payload ->> 'error' AS error
FROM events WHERE kind = 'call' AND payload IS NOT NULL;

CREATE VIEW IF NOT EXISTS reasons AS
SELECT seq, payload ->> 'time' AS time, payload ->> 'cycle' AS cycle, payload ->> 'worker' AS worker,
	payload ->> 'runtime' AS runtime, decided.value ->> 'subject' AS subject, strength.key AS strength,
	reason.value ->> 'rule' AS rule, reason.value ->> 'layer' AS layer, reason.value ->> 'message' AS message
FROM events, json_each(payload, '$.decided') AS decided, json_each(decided.value, '$.decision') AS strength,
	json_each(iif(strength.key IN ('deny', 'ask', 'warn'), strength.value, '[]')) AS reason;

CREATE VIEW IF NOT EXISTS steps AS
SELECT seq, payload ->> 'time' AS time, key AS cycle, payload ->> 'worker' AS worker, payload ->> 'action' AS action,
	payload ->> 'from' AS from_state, payload ->> 'to' AS to_state, payload ->> 'note' AS note,
	86400 * (julianday(lead(payload ->> 'time') OVER (PARTITION BY key ORDER BY seq)) - julianday(payload ->> 'time')) AS seconds
FROM events WHERE kind = 'cycle';

CREATE VIEW IF NOT EXISTS gates AS
SELECT seq, payload ->> 'time' AS time, payload ->> 'cycle' AS cycle, payload ->> 'worker' AS worker, events.key AS tree,
	gate.value ->> 'name' AS gate, gate.value ->> 'verdict' AS verdict, gate.value ->> 'metrics' AS metrics
FROM events, json_each(payload, '$.result.gates') AS gate WHERE kind = 'proof';

CREATE VIEW IF NOT EXISTS turns AS
SELECT seq, payload ->> 'time' AS time, key AS cycle, payload ->> 'worker' AS worker, payload ->> 'role' AS role,
	payload ->> 'state' AS state, payload ->> 'ending' AS ending, payload ->> 'seconds' AS seconds,
	payload ->> 'input_tokens' AS input_tokens, payload ->> 'output_tokens' AS output_tokens, payload ->> 'cost_usd' AS cost_usd
FROM events WHERE kind = 'turn';
