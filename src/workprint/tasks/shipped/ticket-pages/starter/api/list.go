package api

import (
	"net/http"

	"helpdesk/ticket"
)

type listJSON struct {
	Tickets []ticketJSON `json:"tickets"`
}

// list answers GET /tickets. With ?status= it gives only the tickets that have that status.
func (s *server) list(w http.ResponseWriter, r *http.Request) {
	viewer, status := viewerOf(r), ticket.Status(r.URL.Query().Get("status"))
	answer := listJSON{Tickets: []ticketJSON{}}
	for _, t := range s.store.All() {
		if viewer.CanSee(t) && (status == "" || t.Status == status) {
			answer.Tickets = append(answer.Tickets, toJSON(t))
		}
	}
	writeJSON(w, http.StatusOK, answer)
}
