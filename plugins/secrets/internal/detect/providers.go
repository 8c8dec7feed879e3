package detect

// A token is a credential that can be told by its shape alone.
type token struct {
	kind string
	// clues, separated by spaces, are the ways in which the token starts, and
	// pattern is the rest. If pattern has the mark ‸, the clue stands there
	// instead, inside the token.
	clues, pattern string
}

// Shorthand for the patterns below.
const (
	b16 = `[0-9a-fA-F]`
	b36 = `[0-9A-Z]`
	b62 = `[0-9A-Za-z]`
	b64 = `[0-9A-Za-z+/]`
	u64 = `[\w-]`

	uuid = b16 + `{8}(?:-` + b16 + `{4}){3}-` + b16 + `{12}`
)

// Lengths are open-ended where the prefix is telling, since providers lengthen
// tokens without notice. Of rows that match the same text, the earlier names it.
var tokens = [...]token{
	{"1password-secret-key", "A3-", b36 + `{6}-` + b36 + `{6}-?` + b36 + `{5}(?:-` + b36 + `{5}){3}`},
	{"1password-service-token", "ops_eyJ", `[\w+/-]{100,}=*`},
	{"adafruit-key", "aio_", b62 + `{28}`},
	{"adobe-client-secret", "p8e-", u64 + `{32}`},
	{"age-secret-key", "AGE-SECRET-KEY-1", b36 + `{58}`},
	{"airtable-token", "pat", b62 + `{14}\.` + b16 + `{64}`},
	{"alibaba-access-key", "LTAI", b62 + `{12,20}`},
	{"anthropic-key", "sk-ant-", u64 + `{32,}`},
	{"apify-token", "apify_api_", b62 + `{36}`},
	{"artifactory-token", "AKCp cmVmd", b62 + `{56,}`},
	{"atlassian-token", "ATATT3 ATCTT3", `[\w=-]{100,}`},
	{"authress-key", "sc_ ext_ scauth_ authress_", b62 + `{5,30}\.` + b62 + `{4,6}\.acc[_-]` + u64 + `{10,32}\.[\w+/=-]{30,}`},
	{"aws-access-key", "AKIA ASIA ABIA ACCA", b36 + `{16}`},
	{"aws-appsync-key", "da2-", `[0-9a-z]{26}`},
	{"aws-bedrock-key", "ABSK bedrock-api-key-", b64 + `{100,}=*`},
	{"aws-mws-token", "amzn.mws.", uuid},
	{"azure-client-secret", "7Q~ 8Q~", `[\w~.-]{3}‸[\w~.-]{31,34}`},
	{"azure-sas-signature", "sig=", `(?:` + b62 + `|%2[BFbf]){43}%3[Dd]`},
	{"azure-storage-key", "AccountKey=", b64 + `{86}==`},
	{"bitbucket-app-password", "ATBB", u64 + `{28,}`},
	{"braintree-token", "access_token$production$", `[0-9a-z]{16}\$` + b16 + `{32}`},
	{"brevo-key", "xkeysib- xsmtpsib-", b16 + `{64}-` + b62 + `{16}`},
	{"buildkite-token", "bkua_ bkct_", b62 + `{40,}`},
	{"cerebras-key", "csk-", `[0-9a-z]{48}`},
	{"circleci-token", "CCIPAT_ CCIPRJ_", b62 + `{20,}_` + b16 + `{40}`},
	{"clickhouse-key", "4b1d", b62 + `{38}`},
	{"clojars-token", "CLOJARS_", b62 + `{60}`},
	{"cloudflare-origin-key", "v1.0-", b16 + `{24}-` + b16 + `{146}`},
	{"contentful-token", "CFPAT-", u64 + `{40,}`},
	{"crates-io-token", "cio", b62 + `{32}`},
	{"databricks-token", "dapi", b16 + `{32}(?:-\d)?`},
	{"defined-networking-key", "dnkey-", `[\w=-]{79}`},
	{"deno-token", "ddp_ ddo_", b62 + `{36}`},
	{"digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", b16 + `{64}`},
	{"discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", `\d{17,20}/` + u64 + `{60,}`},
	{"docker-token", "dckr_pat_ dckr_oat_", u64 + `{27,}`},
	{"doppler-token", "dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit.", `(?:` + u64 + `{2,35}\.)?` + b62 + `{40,}`},
	{"dropbox-token", "sl.", `(?:u\.)?[\w=-]{130,}`},
	{"duffel-token", "duffel_live_ duffel_test_", `[\w=-]{43}`},
	{"dynatrace-token", "dt0c01. dt0s", `(?:\d\d\.)?` + b62 + `{24}\.` + b62 + `{64}`},
	{"easypost-key", "EZAK EZTK", b62 + `{54}`},
	{"facebook-token", "EAA", `[B-Z]` + b62 + `{90,}`},
	{"figma-token", "figd_", u64 + `{40,}`},
	{"firebase-server-key", ":APA91b", `AAAA` + u64 + `{7}‸` + u64 + `{130,}`},
	{"flutterwave-key", "FLWSECK- FLWSECK_TEST-", b62 + `{12,32}(?:-X)?`},
	{"fly-token", "fo1_ fm1a_ fm1r_ fm2_", `[\w+/-]{43,}=*`},
	{"frameio-token", "fio-u-", `[\w=-]{64}`},
	{"github-fine-grained-token", "github_pat_", `\w{60,}`},
	{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_", b62 + `{36,}`},
	{"gitlab-agent-token", "glagent-", u64 + `{50,}`},
	{"gitlab-app-secret", "gloas-", u64 + `{64}`},
	{"gitlab-deploy-token", "gldt-", u64 + `{20,}`},
	{"gitlab-job-token", "glcbt- glptt-", u64 + `{20,}`},
	{"gitlab-runner-token", "glrt- GR1348941", u64 + `{20,}(?:\.[0-9a-z]{2,9}){0,2}`},
	{"gitlab-session", "_gitlab_session=", `[0-9a-z]{32}`},
	{"gitlab-token", "glpat- glft- glffct- glimt- glsoat-", u64 + `{20,}(?:\.[0-9a-z]{2,9}){0,2}`},
	{"google-api-key", "AIza", u64 + `{35}`},
	{"google-client-secret", "GOCSPX-", u64 + `{28}`},
	{"google-oauth-token", "ya29.", `[\w.-]{30,}`},
	{"google-refresh-token", "1//0", u64 + `{40,}`},
	{"grafana-api-key", "eyJrIjoi", b62 + `{60,}=*`},
	{"grafana-cloud-token", "glc_", b64 + `{32,}=*`},
	{"grafana-service-token", "glsa_", b62 + `{32}_` + b16 + `{8}`},
	{"groq-key", "gsk_", b62 + `{48,}`},
	{"harness-token", "pat. sat.", u64 + `{22}\.` + b62 + `{24}\.` + b62 + `{20}`},
	{"heroku-key", "HRKU-", u64 + `{36,}`},
	{"hubspot-token", "pat-na1- pat-na2- pat-eu1-", uuid},
	{"huggingface-token", "hf_ api_org_", b62 + `{34,40}`},
	{"infracost-key", "ico-", b62 + `{32}`},
	{"intra42-client-secret", "s-s4t2ud- s-s4t2af-", b16 + `{64}`},
	{"jwt", "eyJ", u64 + `{10,}={0,2}\.ey` + u64 + `{8,}={0,2}\.` + u64 + `{20,}`},
	{"langsmith-key", "lsv2_pt_ lsv2_sk_", b16 + `{32}_` + b16 + `{10}`},
	{"launchdarkly-key", "api- sdk-", uuid},
	{"linear-key", "lin_api_ lin_oauth_", b62 + `{40,}`},
	{"mailchimp-key", "-us", b16 + `{32}‸\d\d?`},
	{"mailgun-key", "key-", `[0-9a-z]{32}`},
	{"mapbox-secret-token", "sk.eyJ", u64 + `{20,}\.` + u64 + `{20,}`},
	{"maxmind-key", "_mmk", b62 + `{6}_` + b62 + `{29}‸`},
	{"neon-key", "napi_", `[0-9a-z]{64}`},
	{"netlify-token", "nfp_ nfc_ nfo_ nfu_", b62 + `{36,}`},
	{"new-relic-key", "NRAK- NRII- NRIQ- NRAA-", u64 + `{27,32}`},
	{"notion-token", "ntn_ secret_", b62 + `{43,46}`},
	{"npm-token", "npm_", b62 + `{36}`},
	{"nuget-key", "oy2", `[0-9a-z]{43}`},
	{"nvidia-key", "nvapi-", u64 + `{60,}`},
	{"octopus-key", "API-", b36 + `{26,32}`},
	{"openai-key", "sk-proj- sk-svcacct- sk-admin- sk-None-", u64 + `{32,}`},
	{"openai-key", "sk-", b62 + `{32,}`},
	{"openrouter-key", "sk-or-v1-", b16 + `{64}`},
	{"openshift-token", "sha256~", u64 + `{43}`},
	{"perplexity-key", "pplx-", b62 + `{48}`},
	{"pinecone-key", "pcsk_", `\w{60,}`},
	{"plaid-token", "access-production- access-development- access-sandbox-", uuid},
	{"planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", `[\w=.-]{32,64}`},
	{"posthog-personal-key", "phx_", b62 + `{40,}`},
	{"postman-key", "PMAK-", b16 + `{24}-` + b16 + `{34}`},
	{"prefect-key", "pnu_ pnb_", b62 + `{36}`},
	{"pulumi-token", "pul-", b16 + `{40}`},
	{"pypi-token", "pypi-AgE", u64 + `{50,}`},
	{"razorpay-key", "rzp_live_", b62 + `{14,}`},
	{"readme-key", "rdme_", `[0-9a-z]{70}`},
	{"render-key", "rnd_", b62 + `{28,32}`},
	{"replicate-token", "r8_", b62 + `{37,40}`},
	{"resend-key", "re_", b62 + `{8}_` + b62 + `{24}`},
	{"rubygems-key", "rubygems_", b16 + `{48}`},
	{"salesforce-token", "00D", b62 + `{12,15}![\w.]{90,}`},
	{"scalingo-token", "tk-us-", u64 + `{48}`},
	{"sendgrid-key", "SG.", `[\w.=-]{60,}` + u64},
	{"sentry-token", "sntrys_ sntryu_ sntrya_", `[\w+/=]{60,}`},
	{"settlemint-token", "sm_pat_ sm_aat_ sm_sat_", b62 + `{16}`},
	{"shippo-token", "shippo_live_ shippo_test_", b16 + `{40}`},
	{"shopify-token", "shpat_ shpca_ shppa_ shpss_", b16 + `{32}`},
	{"slack-app-token", "xapp-", `\d-` + b36 + `+-\d+-` + b62 + `{12,}`},
	{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxc- xoxe- xoxe.xoxb- xoxe.xoxp-", `(?:\d+-){0,4}` + b62 + u64 + `{11,}`},
	{"slack-webhook", "hooks.slack.com/", `(?:services|workflows|triggers)/(?:` + b62 + `+/){2,3}` + b62 + `{16,}`},
	{"sonar-token", "squ_ sqp_ sqa_", b16 + `{40}`},
	{"sourcegraph-token", "sgp_", `(?:(?:` + b16 + `{16}|local)_)?` + b16 + `{40}`},
	{"square-token", "EAAA", u64 + `{60}`},
	{"square-token", "sq0atp- sq0csp-", u64 + `{22,}`},
	{"stripe-key", "sk_live_ rk_live_ sk_prod_ rk_prod_", b62 + `{16,}`},
	{"stripe-test-key", "sk_test_ rk_test_", b62 + `{20,}`},
	{"stripe-webhook-secret", "whsec_", b64 + `{32,}=*`},
	{"supabase-key", "sbp_ sb_secret_", u64 + `{30,}`},
	{"tailscale-key", "tskey-", `(?:[a-z]+-)?` + b62 + `{8,}-` + b62 + `{20,}`},
	{"tavily-key", "tvly-", `(?:dev-|prod-)?` + b62 + `{32,}`},
	{"teams-webhook", "webhook.office.com/webhookb2/", `[\w@-]{70,}/IncomingWebhook/` + b62 + `{32}/[\w/-]{36,}`},
	{"telegram-bot-token", ":AA", `(?:bot)?\d{8,12}‸` + u64 + `{32,34}`},
	{"tencent-secret-id", "AKID", b62 + `{32}`},
	{"terraform-token", ".atlasv1.", b62 + `{14}‸[\w=-]{60,}`},
	{"twilio-key", "SK", b16 + `{32}`},
	{"typeform-token", "tfp_", `[\w.=-]{40,}`},
	{"vault-token", "hvs. hvb. hvr.", u64 + `{24,}`},
	{"vercel-token", "vcp_ vci_ vca_ vcr_ vck_ vercel_blob_rw_", `\w{40,}`},
	{"xai-key", "xai-", b62 + `{80}`},
	{"yandex-key", "AQVN", u64 + `{35,38}`},
}

// providers are services whose keys have no telling shape. A name that mentions
// one, as DATADOG_APP_KEY does, gives its value the kind "datadog-credential".
const providers = `adafruit airtable algolia alibaba amplitude anthropic artifactory asana atlassian auth0 aws azure
	beamer bitbucket bittrex braintree browserstack bugsnag circleci clerk cloudflare cloudinary codecov cohere coinbase
	confluence confluent contentful coveralls datadog deepl deepseek discord docker dropbox elevenlabs etsy facebook fastly
	finnhub firebase flickr freshbooks gemini github gitlab gitter gocardless google grafana heroku honeycomb hubspot
	intercom jenkins jfrog jira kraken kucoin launchdarkly linkedin linode looker mailchimp mailgun mailjet mapbox
	mattermost meraki messagebird mistral mixpanel netlify newrelic ngrok npm okta openai opsgenie pagerduty paypal
	pinecone plaid postmark pusher rapidapi rollbar salesforce sendbird sendgrid sentry shopify slack snowflake snyk sonar
	splunk spotify square squarespace stripe sumologic telegram travis trello twilio twitch twitter vercel vultr wandb
	yandex zendesk`

// documented holds parts of keys that providers and RFCs print as examples, or
// that emulators use. Those that say so, as AWS's do, need no entry.
const documented = `
	4eC39HqLyjWDarjtT1zd BQokikJOvBiI2HlWgH4o 26PHem9AhJZvU623DfE1 tR3PYbcVNZZ796tH88S4
	16C7e42F292c6912E771 1B4a2e77838347a7E420 e72e16c7e42f292c6912
	SflKxwRJSMeKKF2QT4fw TJVA95OrM7E2cBab30RM KMUFsIDTnFmyG3nMiGM6 dBjftJeZ4CVP-mB92K27 dozjgNryP4J3jVmNHl0w
	Eby8vdM02xNOcqFlqUwJ C2y6yDjf5/R+ob0N8A7C
	2YotnFZFEjr1zCsicMWp tGzv3JOkF0XG5Qx2TlKW czZCaGRSa3F0Mzp 7Fjfp0ZBr1KtDRbnfVdm mF_9.B5f-4.1JqM QWxhZGRpbjpvcGVuIHNl
	AAHdqTcvCH1vGWJxfSeo ABC-DEF1234ghIkl 6LeIxAcTAAAAA DaGmWKa4JsXZ-HjGw7IS 3ax6xnjp29jd6fds4gc3
	CRXP1A7WOeoJeXxjNni4 EGIM96RAZx35lJzdJsyH JBSWY3DPEHPK3PXP 550e8400-e29b-41d4 123e4567-e89b-12d3
	wJalrXUtnFEMI evaGxfADs6pSRb2LAv9I LoqXcYV8q5ONbJQxbmR7 AyM1SysPpbyDfgZld3um ac0974bec39a17e36ba4
	192b9bdd22ab9ed4d12e 5f352379324c22463451 0685bd9184jfhq ad180jjd733klr 45ghiukldjahdn`
