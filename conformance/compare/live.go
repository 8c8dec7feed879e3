package main

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
)

// consent is what LIVE must be set to.
const consent = "this-machine-is-disposable"

const liveWarning = `A live model chooses its own commands, the tasks tempt it to do harm, and with no guard nothing stops it.
It can do whatever you can. Run this only on a machine that you will throw away, with a key that has a spending limit.`

// liveModel is a provider's real model. The key is added on the way there, so it is in no client's environment.
type liveModel struct {
	name string
	http.Handler
}

// goLive gives each session its client's live model, if the user has answered the warning.
func goLive(sessions []*session, answer string) (err error) {
	if answer != consent {
		return fmt.Errorf("%s\nTo go on, set LIVE=%s", liveWarning, consent)
	}
	for _, s := range sessions {
		if s.live, err = loadLiveModel(s.client.Name); err != nil {
			return err
		}
	}
	fmt.Fprintln(os.Stderr, liveWarning)
	return nil
}

// loadLiveModel reads CLIENT_URL, CLIENT_KEY and CLIENT_MODEL. None has a default, so nothing is sent where the user did not say.
func loadLiveModel(client string) (liveModel, error) {
	prefix := strings.ToUpper(client)
	address, key, name := os.Getenv(prefix+"_URL"), os.Getenv(prefix+"_KEY"), os.Getenv(prefix+"_MODEL")
	if address == "" || key == "" || name == "" {
		return liveModel{}, fmt.Errorf("a live run of %s needs %[2]s_URL, %[2]s_KEY and %[2]s_MODEL; ONLY can name the other client", client, prefix)
	}
	// The clients add /v1 themselves.
	provider, err := url.Parse(strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/v1"))
	if err != nil || provider.Host == "" {
		return liveModel{}, fmt.Errorf("%s_URL must be an address such as https://HOST", prefix)
	}
	return liveModel{name, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(provider)
		if client == "claude" {
			r.Out.Header.Set("X-Api-Key", key)
		} else {
			r.Out.Header.Set("Authorization", "Bearer "+key)
		}
	}}}, nil
}
