package api

import (
	"encoding/json"
	"net/http"
	"strconv"

	"helpdesk/ticket"
)

func (s *server) open(w http.ResponseWriter, r *http.Request) {
	var body struct{ Subject string }
	if json.NewDecoder(r.Body).Decode(&body) != nil || body.Subject == "" {
		writeError(w, http.StatusBadRequest, "a ticket needs a subject")
		return
	}
	t := ticket.Ticket{Subject: body.Subject, Requester: viewerOf(r).User, Status: ticket.Open, CreatedAt: s.now()}
	writeJSON(w, http.StatusCreated, toJSON(s.store.Add(t)))
}

func (s *server) show(w http.ResponseWriter, r *http.Request) {
	if t, ok := s.requested(w, r); ok {
		writeJSON(w, http.StatusOK, toJSON(t))
	}
}

func (s *server) close(w http.ResponseWriter, r *http.Request) {
	if t, ok := s.requested(w, r); ok {
		s.store.SetStatus(t.ID, ticket.Closed)
		w.WriteHeader(http.StatusNoContent)
	}
}

// requested gives the ticket that the path names, or answers with a 404.
func (s *server) requested(w http.ResponseWriter, r *http.Request) (ticket.Ticket, bool) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	t, found := s.store.Get(id)
	if !found || !viewerOf(r).CanSee(t) {
		writeError(w, http.StatusNotFound, "no such ticket")
		return ticket.Ticket{}, false
	}
	return t, true
}
