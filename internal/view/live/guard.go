package live

import (
	"crypto/subtle"
	"net/http"
	"strings"
)

// guard lets only the student's own pages in. The server runs code and shows
// source files, and any site that is open in the browser can send it requests.
type guard struct {
	host  string // "127.0.0.1:41234"
	token string // the first part of every path
	next  http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
		"X-Frame-Options": "DENY", "Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	token, _, hasPath := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch origin := r.Header.Get("Origin"); {
	case r.Host != g.host: // someone else's name may have been pointed at this machine
		http.Error(w, "This server answers only at the address that raftlab printed.", http.StatusForbidden)
	case origin != "" && origin != "http://"+g.host:
		http.Error(w, "This server answers only its own pages.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) != 1 || !hasPath:
		http.Error(w, "Open the whole address that raftlab printed. It is a new one each time.", http.StatusForbidden)
	default:
		http.StripPrefix("/"+g.token, g.next).ServeHTTP(w, r)
	}
}
