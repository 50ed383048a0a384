// Package api holds the HTTP routes.
package api

import (
	"net/http"
	"time"

	"helpdesk/store"
	"helpdesk/ticket"
)

type server struct {
	store *store.Store
	now   func() time.Time
}

func New(tickets *store.Store, now func() time.Time) http.Handler {
	s := &server{tickets, now}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /tickets", s.list)
	mux.HandleFunc("POST /tickets", s.open)
	mux.HandleFunc("GET /tickets/{id}", s.show)
	mux.HandleFunc("POST /tickets/{id}/close", s.close)
	return mux
}

func viewerOf(r *http.Request) ticket.Viewer {
	return ticket.Viewer{User: r.Header.Get("X-User"), IsAgent: r.Header.Get("X-Role") == "agent"}
}
